"""The entry point that pyocd loads while it is being imported, so it imports little."""

from pyocd.core.options import OptionInfo
from pyocd.core.plugin import Plugin


class VirtualProbePlugin(Plugin):
    name = "virtual"
    description = "fwkit's virtual STM32F4 board"
    options = (
        OptionInfo("virtual.board", str, "stm32f469disco", "A board's name, or its TOML file."),
        OptionInfo("virtual.panel", str, None, "The panel controller that is fitted."),
        OptionInfo("virtual.lenient", bool, False, "Pass over registers that are not modelled."),
        OptionInfo("virtual.exact_memory", bool, False, "Watch every access, for timing."),
    )

    def load(self) -> type:
        from fwkit.flash.virtual.probe import VirtualProbe

        return VirtualProbe
