import errno
import os
from pathlib import Path

import pytest

from fwkit.flash.virtual.options import Faults
from tests.flash.firmware import binary, saved
from tests.flash.stlink import FakeStLink


@pytest.fixture
def app(tmp_path):
    return saved(tmp_path / "app.bin", binary(256))


@pytest.mark.parametrize("command", ["flash", "profile", "monitor", "reset", "gdbserver"])
def test_with_no_probe_the_virtual_board_is_named_but_not_chosen(usb_bus, fwkit, command):
    result = fwkit(command, "--json")
    assert result.exit_code == result.json["exit_code"] == 3
    assert result.stderr.startswith("error: no probe is attached")  # and nothing was built first
    assert "--probe virtual" in result.stderr


def test_several_probes_are_listed_and_part_of_an_id_chooses_one(stlink, usb_bus, fwkit, app):
    usb_bus.append(FakeStLink(chip=None, serial_number="0670FF484849785087123456"))
    result = fwkit("flash", app)
    assert result.exit_code == 3
    assert all(f"  {device.serial_number}  STM32 STLink" in result.stderr for device in usb_bus)
    assert fwkit("flash", app, "--probe", "066dff").exit_code == 0
    for name, cause in [("ff", "2 probes match 'ff'"), ("virtaul", "no probe matches 'virtaul'")]:
        result = fwkit("flash", app, "--probe", name)
        assert result.exit_code == 3 and cause in result.stderr


@pytest.mark.parametrize("name", ["remote:", "remote:host:port", "remote:host:70000", "serial:1"])
def test_a_malformed_probe_name_is_exit_3(usb_bus, fwkit, app, name):
    result = fwkit("flash", app, "--probe", name)
    assert result.exit_code == 3
    assert "remote:HOST:PORT" in result.stderr or "unknown debug probe type" in result.stderr


def test_a_probe_that_another_program_holds_says_so(stlink, fwkit, app, monkeypatch):
    monkeypatch.setattr("pyocd.probe.stlink_probe.create_mbed_detector", lambda: None)
    stlink.usb_errno = errno.EBUSY
    result = fwkit("flash", app)
    assert result.exit_code == 3
    assert "another program may be using it" in result.stderr


def test_the_oldest_st_link_firmware_that_pyocd_takes_works(stlink, fwkit, app, monkeypatch):
    monkeypatch.setattr("pyocd.probe.stlink_probe.create_mbed_detector", lambda: None)
    stlink.firmware = 24
    assert fwkit("flash", app, "--json").json["sectors_written"] == [0]


@pytest.mark.parametrize("probe", [(), ("--probe", "virtual")])
def test_pyocd_files_in_the_working_folder_are_ignored(stlink, fwkit, app, monkeypatch, probe):
    folder = Path.cwd()
    for name in ("pyocd_user.py", ".pyocd_user.py"):
        Path(name).write_text(f"open({str(folder / 'ran')!r}, 'w').close()")
    Path("pyocd.yaml").write_text("- not a mapping, which pyocd refuses")
    monkeypatch.setenv("PYOCD_PROJECT_DIR", os.fspath(folder.parent))
    assert fwkit("flash", app.name, *probe).exit_code == 0
    assert not (folder / "ran").exists()
    assert Path.cwd() == folder


def test_a_core_alone_is_refused_before_any_probe_is_looked_for(usb_bus, cli, app):
    result = cli("flash", app, "--board", "cortex-m4f")
    assert result.exit_code == 1 and "cortex-m4f describes a core alone" in result.stderr


def test_doctor_needs_no_probe_and_prints_the_udev_rule(usb_bus, cli):
    result = cli("doctor")
    assert result.exit_code == 0
    assert 'ATTRS{idProduct}=="374b"' in result.stdout


def test_doctor_describes_the_probe_and_the_chip(stlink, fwkit):
    stlink.chip.faults = Faults(write_protected_sectors=(0, 1, 23))
    checks = {check["name"]: check["detail"] for check in fwkit("doctor", "--json").json["checks"]}
    assert "firmware V2J37M26, target at 3.3 V" in checks[f"probe {stlink.serial_number}"]
    assert checks["chip"] == "STM32F469NI, not read-protected"
    assert checks["write protection"] == "on sectors 0-1, 23"
