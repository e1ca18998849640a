"""What every command has in common."""

import os
import subprocess
import sys
from importlib.metadata import version
from pathlib import Path

import pytest

from fwkit.cli.main import COMMANDS

SCRIPT = Path(sys.executable).with_name("fwkit")


@pytest.mark.parametrize("command", COMMANDS)
def test_help_has_an_example_and_offers_json(cli, command):
    text = cli(command, "--help").stdout
    assert f"fwkit {command}" in text.partition("Example")[2]
    assert "--json" in text


def test_version(cli):
    assert cli("--version").stdout == f"fwkit {version('fwkit')}\n"


def test_a_failure_under_json_is_one_object_too(cli):
    result = cli("flags", "--board", "nonesuch", "--json")
    assert result.exit_code == result.json["exit_code"] == 1
    assert "nonesuch" in result.json["error"]


def test_a_mistake_in_usage_is_exit_2(cli):
    assert cli("nonesuch").exit_code == 2
    assert cli("render").exit_code == 2


@pytest.mark.parametrize(
    ("typed", "offered"),
    [("fwkit fl", ["flags", "flash"]), ("fwkit flash --board stm32f46", ["stm32f469disco"])],
)
def test_the_shell_completes_commands_and_boards(typed, offered):
    words = {"COMP_WORDS": typed, "COMP_CWORD": str(typed.count(" "))}
    environment = os.environ | words | {"_FWKIT_COMPLETE": "bash_complete"}
    lines = subprocess.check_output([SCRIPT], env=environment, text=True).split()
    assert [line.removeprefix("plain,") for line in lines if line.startswith("plain")] == offered
