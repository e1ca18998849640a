"""Vector graphics and compute shaders for Cortex-M4 chips."""
