"""Turning a scene into pixels: the format, its importers, the rasteriser and its twin."""
