"""Lowering SPIR-V to the scalar SSA form, one module for each family of instructions."""
