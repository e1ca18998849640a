"""Reading SPIR-V: words to instructions, and instructions to a checked module."""
