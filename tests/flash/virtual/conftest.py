import functools

import pytest

from tests.flash.virtual.harness import Puppet, build


@pytest.fixture(scope="session")
def idle_firmware(tmp_path_factory):
    return build(tmp_path_factory.mktemp("idle"))


@pytest.fixture
def puppet(idle_firmware):
    return functools.partial(Puppet, idle_firmware)
