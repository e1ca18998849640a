"""What goes wrong while shaders and firmware are built."""


class BuildError(Exception):
    """An input is unusable, or a compiler or the linker failed."""


class ShaderError(BuildError):
    """A shader cannot be compiled."""


class MalformedShaderError(ShaderError):
    """A shader breaks the rules of its language."""


class UnsupportedShaderError(ShaderError):
    """A shader is valid, but uses something that fwkit does not compile."""
