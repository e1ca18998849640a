"""Artwork, fonts and shaders, as things to link, each with a header that an app includes."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from fwkit.embed import asset_name, embed
from fwkit.errors import BuildError
from fwkit.firmware.options import BuildOptions
from fwkit.toolchain import Toolchain

# An array of numbers in C would take the compiler seconds for a photograph.
_ASSEMBLY = """\
    .section .rodata.{name}, "a", %progbits
    .balign 4
    .global {name}
    .type {name}, %object
{name}:
    .incbin "{name}.data"
    .size {name}, . - {name}
"""


@dataclass(frozen=True)
class Asset:
    source: Path
    name: str  # in C
    header: str
    object: Path
    warnings: Sequence[str] = ()
    size_bytes: int = 0  # of a scene or a font
    features: int = 0  # that a scene uses
    stack_bytes: int = 0  # that a shader needs


def artwork_asset(path: Path, toolchain: Toolchain, options: BuildOptions) -> Asset:
    from fwkit.artwork import load_artwork

    artwork = load_artwork(path, strict=options.strict, fonts=options.fonts)
    scene = artwork.scene
    return _data_asset(path, "scene", scene.data, toolchain, artwork.warnings, scene.features)


def font_asset(path: Path, toolchain: Toolchain) -> Asset:
    if path.suffix.lower() == ".font":
        from fwkit.raster.scene_file import load_font

        return _data_asset(path, "font", load_font(path).data, toolchain)

    from fwkit.raster.font_import import convert_font

    converted = convert_font(path)
    return _data_asset(path, "font", converted.font.data, toolchain, converted.warnings)


def _data_asset(
    path: Path,
    kind: str,
    data: bytes,
    toolchain: Toolchain,
    warnings: Sequence[str] = (),
    features: int = 0,
) -> Asset:
    name = asset_name(path, kind)
    assembly = _ASSEMBLY.format(name=name).encode()
    folder = toolchain.cache.store({f"{name}.s": assembly, f"{name}.data": data})
    product = toolchain.compile(folder / f"{name}.s")
    return Asset(path, name, embed(data, name).header, product.path, warnings, len(data), features)


def shader_asset(
    path: Path, toolchain: Toolchain, options: BuildOptions, *, unchecked: bool = False
) -> Asset:
    from fwkit.shader.compile import compile_shader

    shader = compile_shader(
        path,
        toolchain.board,
        optimization=options.optimization,
        debug=True,
        include_directories=options.include_dirs,
        defines=options.macros(),
        unchecked=unchecked,
    )
    object_path = toolchain.cache.store_file(f"{path.name}.o", shader.contents)
    stack_bytes = shader.stack_bytes or 0
    return Asset(path, shader.name, shader.header, object_path, shader.warnings, 0, 0, stack_bytes)


def header_folder(assets: Sequence[Asset], toolchain: Toolchain) -> Path:
    """A folder with STEM.h for each asset. logo.svg and logo.ttf share logo.h."""
    owners: dict[str, Path] = {}
    headers: dict[str, bytes] = {}
    for asset in assets:
        if asset.name in owners:
            raise BuildError(
                f"{owners[asset.name]} and {asset.source} would both be {asset.name} in C; "
                "rename one"
            )
        owners[asset.name] = asset.source
        name = f"{asset.source.stem}.h"
        headers[name] = headers.get(name, b"") + asset.header.encode()
    return toolchain.cache.store(headers)
