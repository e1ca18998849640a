"""The scalar SSA form that lies between SPIR-V and the printed output."""
