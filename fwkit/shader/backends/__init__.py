"""Printers: LLVM IR, portable C and the typed header."""
