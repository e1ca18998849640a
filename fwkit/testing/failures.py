"""The files that a failed golden test leaves, in a folder of its own."""

import contextlib
import json
from pathlib import Path

import pytest
from PIL import Image

from fwkit.raster.compare import compare

_FILES = ("expected.png", "actual.png", "difference.png", "pixels.json")
_LISTED_PIXELS = 1000


def directory(config: pytest.Config) -> Path:
    """The folder that holds a folder for each failure, and the page."""
    chosen: str | None = config.getoption("golden_failures")
    return config.invocation_params.dir / chosen if chosen else config.rootpath / "golden-failures"


def save(folder: Path, expected: Image.Image | None, actual: Image.Image) -> None:
    folder.mkdir(parents=True, exist_ok=True)
    actual.save(folder / "actual.png")
    if expected is None:
        return
    expected.save(folder / "expected.png")
    size = max(expected.width, actual.width), max(expected.height, actual.height)
    expected, actual = (image.convert("RGBA").crop((0, 0, *size)) for image in (expected, actual))
    difference = compare(expected, actual)
    difference.image().save(folder / "difference.png")
    pixels = [
        {"x": x, "y": y, "expected": expected.getpixel((x, y)), "actual": actual.getpixel((x, y))}
        for x, y in difference.positions(_LISTED_PIXELS)
    ]
    listing = {"count": difference.pixels, "box": difference.box(), "pixels": pixels}
    (folder / "pixels.json").write_text(json.dumps(listing), encoding="utf-8")


def remove(folder: Path) -> None:
    """Take away what an earlier failure left, and nothing else."""
    for name in _FILES:
        (folder / name).unlink(missing_ok=True)
    with contextlib.suppress(OSError):
        folder.rmdir()
