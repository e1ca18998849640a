"""Source languages, each turned into SPIR-V by its own compiler."""
