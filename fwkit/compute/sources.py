"""Where the compute renderer's code is, for whatever builds or exports firmware."""

from pathlib import Path

INCLUDE_DIRECTORY = Path(__file__).with_name("include")
SOURCE_DIRECTORY = Path(__file__).with_name("device")
GLSL_DIRECTORY = Path(__file__).with_name("shaders")

# These also include private headers from the rasteriser's source folder.
SOURCES = tuple(SOURCE_DIRECTORY / name for name in ("compute.c", "encode.c", "stages.c"))
SELECTOR_SOURCES = (SOURCE_DIRECTORY / "selector.c", SOURCE_DIRECTORY / "auto.c")

# The SPIR-V is shipped so that users need no glslang. `make spirv` renews it.
STAGES = ("flatten", "bin", "shade")
SHADERS = tuple(
    Path(__file__).with_name("spirv") / f"fwkit_compute_{stage}.spv" for stage in STAGES
)

# FWKIT_COMPUTE_WORKSPACE_BYTES
WORKSPACE_BYTES = 192 * 1024
