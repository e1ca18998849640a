import subprocess

import pytest

from tests.fwkit.compute import host as hosts


@pytest.fixture(scope="session")
def library(tmp_path_factory):
    return hosts.sanitized_library(tmp_path_factory.mktemp("library"))


@pytest.fixture(scope="session")
def host_program(library, tmp_path_factory):
    return hosts.link_program(tmp_path_factory.mktemp("host"), [hosts.HERE / "host.c"], library)


@pytest.fixture
def host(host_program):
    with subprocess.Popen([host_program], stdin=subprocess.PIPE, stdout=subprocess.PIPE) as process:
        yield hosts.Program(process)
    assert process.returncode == 0
