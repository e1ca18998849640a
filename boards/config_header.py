"""A board's facts as C macros: the text of <fwkit/board_config.h>.

The macros hold the numbers of the board file as they are. Register values are
made from them in board support, beside the code that writes the registers.
"""

from collections.abc import Iterable

import msgspec

from fwkit.boards.board import HSI_HZ, Board, Signal, split_pin

Macros = dict[str, object]


def config_header(board: Board) -> str:
    board.require_complete()
    groups = [
        _core(board),
        _clock(board),
        _console(board),
        _sdram(board),
        _display(board),
        _signals("LED", board.leds),
        _signals("BUTTON", board.buttons),
        _interrupts(board),
    ]
    blocks = [
        "/* Written by fwkit from the board's description. */\n"
        "#ifndef FWKIT_BOARD_CONFIG_H\n#define FWKIT_BOARD_CONFIG_H",
        *("\n".join(_define(*macro) for macro in group.items()) for group in groups),
        "#endif\n",
    ]
    return "\n\n".join(blocks)


def _define(name: str, value: object) -> str:
    if isinstance(value, bool):
        value = int(value)
    elif isinstance(value, int):
        value = f"{value:#x}u" if name.endswith(("_START", "_ADDRESS")) else f"{value}u"
    return f"#define FWKIT_{name} {value}"


def _list(entries: Iterable[str]) -> str:
    return "".join(f" \\\n    X({entry})" for entry in entries)


def _pin(pin: str) -> int:
    port, number = split_pin(pin)
    return 16 * port + number


def _numbers(prefix: str, table: msgspec.Struct) -> Macros:
    fields = msgspec.structs.asdict(table).items()
    return {f"{prefix}_{key.upper()}": value for key, value in fields if isinstance(value, int)}


def _core(board: Board) -> Macros:
    return {
        "HAS_FPU": board.has_fpu,
        "RAM_START": board.ram.start,
        "HAS_CCM": board.region("ccm") is not None,
    }


def _clock(board: Board) -> Macros:
    clock, chip = board.clock, board.chip
    assert clock and chip
    return {
        "CLOCK_HZ": clock.core_hz,
        "RESET_CLOCK_HZ": HSI_HZ,
        "USES_HSE": clock.source != "hsi",
        "HSE_BYPASS": clock.source == "bypass",
        "PLL_M": clock.pll_m,
        "PLL_N": clock.pll_n,
        "PLL_P": clock.pll_p,
        "PLL_Q": clock.pll_q,
        "PLL_R": clock.pll_r or 0,
        "APB1_DIVIDER": clock.apb1_divider,
        "APB2_DIVIDER": clock.apb2_divider,
        "FLASH_WAIT_STATES": clock.flash_wait_states,
        "NEEDS_OVERDRIVE": clock.core_hz > (chip.overdrive_above_hz or chip.max_clock_hz),
    }


def _console(board: Board) -> Macros:
    console = board.console
    if console is None:
        return {"HAS_CONSOLE": False}
    return {
        "HAS_CONSOLE": True,
        "CONSOLE_ADDRESS": console.address,
        "CONSOLE_APB": console.apb,
        "CONSOLE_ENABLE_BIT": console.enable_bit,
        "CONSOLE_TX": _pin(console.tx),
        "CONSOLE_RX": _pin(console.rx),
        **_numbers("CONSOLE", console),
    }


def _sdram(board: Board) -> Macros:
    sdram, region = board.sdram, board.region("sdram")
    if sdram is None or region is None:
        return {"HAS_SDRAM": False}
    masks = [0] * 11
    for port, number in map(split_pin, sdram.pins):
        masks[port] |= 1 << number
    return {
        "HAS_SDRAM": True,
        "SDRAM_START": region.start,
        "SDRAM_BYTES": region.size_bytes,
        "SDRAM_PIN_MASKS": "{" + ", ".join(f"{mask:#06x}" for mask in masks) + "}",
        **_numbers("SDRAM", sdram),
    }


def _display(board: Board) -> Macros:
    display = board.display
    if display is None or board.clock is None:
        return {"HAS_DISPLAY": False}
    panels = sorted(display.panels, key=lambda panel: panel.name != display.default_panel)
    return {
        "HAS_DISPLAY": True,
        "DISPLAY_RESET": _pin(display.reset),
        "DISPLAY_PIXEL_HZ": display.pixel_hz(board.clock),
        "DISPLAY_LANE_BYTE_HZ": display.lane_byte_hz(board.clock),
        **_numbers("DISPLAY", display),
        # The default comes first.
        "PANELS(X)": _list(", ".join(map(str, msgspec.structs.astuple(p))) for p in panels),
    }


def _signals(kind: str, signals: tuple[Signal, ...]) -> Macros:
    return {
        **{f"{kind}_{signal.name.upper()}": index for index, signal in enumerate(signals)},
        f"{kind}_COUNT": len(signals),
        f"{kind}S(X)": _list(f"{_pin(each.pin)}, {int(each.active == 'high')}" for each in signals),
    }


def _interrupts(board: Board) -> Macros:
    interrupts = sorted(board.interrupts, key=lambda interrupt: interrupt.number)
    return {
        **{f"IRQ_{interrupt.name}": interrupt.number for interrupt in interrupts},
        "INTERRUPT_COUNT": str(interrupts[-1].number + 1 if interrupts else 1),
        "INTERRUPTS(X)": _list(f"{each.number}, {each.name}_IRQHandler" for each in interrupts),
    }
