"""Counting a run's cycles from the host."""

import time

from fwkit.flash.debugger import DWT_CYCCNT, Debugger


class Stopwatch:
    """Counts from when it is made, past the 32 bits of DWT_CYCCNT if it is updated often."""

    def __init__(self, debugger: Debugger) -> None:
        self._debugger = debugger
        self.cycles = 0
        self.instructions: int | None = None
        self._status_at_start = debugger.virtual.status() if debugger.virtual else None
        self._updated_at = time.monotonic()
        self._counter = debugger.read_word(DWT_CYCCNT)

    def update(self) -> None:
        debugger = self._debugger
        if debugger.virtual and self._status_at_start:
            # The virtual board skips through sleep, by more than the counter can hold.
            status = debugger.virtual.status()
            self.cycles = status.cycles - self._status_at_start.cycles
            self.instructions = status.instructions - self._status_at_start.instructions
            return
        now = time.monotonic()
        counter = debugger.read_word(DWT_CYCCNT)
        elapsed = (counter - self._counter) % 2**32
        # Firmware that zeroes the counter seems to have wrapped it, far faster than its clock can.
        generous_s = 2 * (time.monotonic() - self._updated_at + 1)
        if elapsed > generous_s * debugger.board.clock_hz:
            debugger.warn("the firmware wrote to DWT_CYCCNT, so some cycles went uncounted")
            elapsed = counter
        self.cycles += elapsed
        self._counter, self._updated_at = counter, now
