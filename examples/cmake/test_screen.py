"""Pins the firmware's last frame and its speed. Build it first."""

from pathlib import Path

from PIL import Image

FIRMWARE = Path(__file__).parent / "build" / "app.elf"


def test_screen(fwkit_board, golden):
    fwkit_board.run(FIRMWARE, until="finished", max_cycles=4_800_000)
    pixels = fwkit_board.connection.read("pixels")
    golden(Image.frombytes("RGB", (160, 120), pixels, "raw", "BGR;16"))
