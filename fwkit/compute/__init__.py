"""A vector renderer in GLSL compute, and the selector that falls back from it."""
