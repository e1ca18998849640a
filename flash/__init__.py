"""Talking to a board, real or virtual: programming, the console and profiling."""
