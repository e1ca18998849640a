"""Vector graphics and compute shaders for Cortex-M4 chips.

The names in `__all__` are the public API; the modules that hold them are not. Each is loaded on
first use, because numba, LLVM and pyocd take a second to import. __init__.pyi lists them for
type checkers.
"""

import importlib

_NAMES_BY_MODULE = {
    "artwork": "load_artwork render_image",
    "boards.board": "Board",
    "boards.errors": "BoardError",
    "boards.flags": "command_line_flags",
    "boards.loader": "board_names load_board",
    "conformance.check": "check_renderer",
    "conversion": "convert_artwork convert_font_file convert_gio",
    "deploy": "flash_firmware",
    "errors": "BuildError MalformedShaderError ShaderError UnsupportedShaderError",
    "export.export": "export_project",
    "firmware.build": "build_firmware",
    "firmware.options": "BuildOptions",
    "flash.connection": "Connection connect",
    "flash.errors": "BudgetError ImageError ProbeError TargetError",
    "flash.profiling.budget": "check_budget",
    "flash.profiling.profile": "Profile",
    "inspection": "inspect_file",
    "profiling": "profile_firmware",
    "raster.builder": "SceneBuilder",
    "raster.errors": "SceneError",
    "raster.font": "Font",
    "raster.font_import": "convert_font",
    "raster.paints": "ImagePaint LinearGradient RadialGradient",
    "raster.rasterizer": "Rasterizer",
    "raster.scene": "Scene",
    "raster.scene_file": "load_font load_scene",
    "shader.compile": "compile_shader",
    "shader.run": "run_shader",
}
_MODULES = {name: module for module, names in _NAMES_BY_MODULE.items() for name in names.split()}

__all__ = sorted(_MODULES)


def __getattr__(name: str) -> object:
    if name not in _MODULES:
        raise AttributeError(f"module 'fwkit' has no attribute '{name}'")
    return getattr(importlib.import_module(f"fwkit.{_MODULES[name]}"), name)


def __dir__() -> list[str]:
    return __all__
