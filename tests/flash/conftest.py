import libusb_package
import pytest
import serial.tools.list_ports
from pyocd.probe import aggregator
from pyocd.probe.stlink import usb as stlink_usb

from fwkit.boards.loader import load_board
from fwkit.flash.virtual.probe import VirtualProbe
from tests.flash.stlink import FakeStLink


@pytest.fixture
def usb_bus(monkeypatch):
    """The devices that are plugged in. A developer's own probes and ports are out of reach."""
    devices = []

    def find(find_all, custom_match=None, **_):
        return [device for device in devices if not custom_match or custom_match(device)]

    monkeypatch.setattr(stlink_usb, "usb_find", find)
    monkeypatch.setattr(libusb_package, "find", find)
    monkeypatch.setattr(serial.tools.list_ports, "comports", list)
    monkeypatch.setattr(aggregator, "PROBE_CLASSES", {"stlink": aggregator.PROBE_CLASSES["stlink"]})
    return devices


@pytest.fixture
def stlink(usb_bus):
    """A blank stm32f469disco behind an ST-Link: the one probe that is attached."""
    chip = VirtualProbe(load_board("stm32f469disco"), name=None)
    chip.open()
    usb_bus.append(FakeStLink(chip))
    yield usb_bus[0]
    chip.close()


@pytest.fixture
def fwkit(cli, tmp_path, monkeypatch):
    """Run a command for stm32f469disco, in an empty folder and with blank virtual boards."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("FWKIT_STATE_DIR", str(tmp_path / "state"))
    monkeypatch.delenv("FWKIT_PROBE", raising=False)
    return lambda command, *arguments: cli(command, "--board", "stm32f469disco", *arguments)
