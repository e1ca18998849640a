"""The entry point that pyocd loads while it is being imported, so it imports little."""

from pyocd.core.plugin import Plugin


class VirtualProbePlugin(Plugin):
    name = "virtual"
    description = "fwkit's virtual STM32F4 board"

    def should_load(self) -> bool:
        return False
