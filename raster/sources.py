"""Where the device's C code is, for whatever builds or exports firmware."""

from pathlib import Path

INCLUDE_DIRECTORY = Path(__file__).with_name("include")
# Private headers sit beside the sources.
SOURCE_DIRECTORY = Path(__file__).with_name("device")
SOURCES = tuple(sorted(SOURCE_DIRECTORY.glob("*.c")))


def feature_defines(features: int) -> dict[str, str]:
    """The macros that leave every other feature out of a link that drops unused sections."""
    return {"FWKIT_RASTER_FEATURES": f"{int(features):#x}u"}
