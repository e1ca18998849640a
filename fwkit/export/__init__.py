"""Folders that other build systems use with no Python: Make, CMake, Zephyr, Go and Rust."""
