"""The maths functions that compiled shaders call, in C."""
