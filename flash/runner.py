"""Letting firmware run until it stops, and working out why it stopped."""

import time
from collections.abc import Callable
from dataclasses import dataclass

from pyocd.core.target import Target

from fwkit.flash import report as reports
from fwkit.flash.debugger import DWT_CYCCNT, CyclesSource, Debugger
from fwkit.flash.errors import ImageError, TargetError
from fwkit.flash.faults import describe_fault, read_fault
from fwkit.flash.images import Image
from fwkit.flash.report import Report, State
from fwkit.flash.symbols import Symbols
from fwkit.flash.waiting import Wait

# Board support calls this once the report is final.
HALT_FUNCTION = "fwkit_halt"

# Each look at the chip borrows its bus for a few cycles, so looks are not made back to back.
_POLL_INTERVAL_S = 0.005

# The FWKIT_ERROR_ codes of <fwkit/renderer.h>.
_RENDERER_ERRORS = {
    -1: "an argument is wrong",
    -2: "the scene is damaged",
    -3: "the scene is of a later version",
    -4: "the scene uses a feature that it lacks",
    -5: "the workspace is too small",
}

_NEVER_FINISHES = "for firmware that never finishes, give --until SYMBOL or --duration MS"


@dataclass(frozen=True)
class Outcome:
    """What a run came to.

    If `is_marked`, the counts cover what lay between `fwkit_measure_begin` and
    `fwkit_measure_end` since the reset. If not, they cover all of this run.
    """

    finished: bool
    is_marked: bool
    cycles: int
    cycles_source: CyclesSource
    instructions: int | None  # only the virtual board counts these
    mode: str | None  # how the virtual board modelled the cycles
    workspace_bytes: int | None
    stack_bytes: int | None
    renderer: str | None

    def fields(self) -> dict[str, object]:
        """The counts, under the keys that `--json` gives them."""
        fields: dict[str, object] = {"cycles": self.cycles, "cycles_source": self.cycles_source}
        if self.instructions is not None:
            fields |= {"instructions": self.instructions, "mode": self.mode}
        return fields


class Runner:
    """Runs the firmware that is in the flash. `image`, if known, supplies its symbols."""

    def __init__(self, debugger: Debugger, image: Image | None = None) -> None:
        self._debugger = debugger
        self._target = debugger.target
        self.symbols = image.symbols if image else Symbols("the firmware on the board")
        self.last_run_cycles = 0  # marked or not
        self._report_address: int | None
        if "fwkit_report" in self.symbols:
            self._report_address = self.symbols["fwkit_report"].address
        else:
            vector_table = image.start & ~3 if image else debugger.board.flash.start
            self._report_address = reports.report_address_from_vectors(debugger, vector_table)

    def reset(self) -> None:
        self._debugger.reset()
        if self.report():
            # RAM outlives a reset, and the last run's "finished" with it.
            self._target.write32(self._report_address, 0)

    def report(self) -> Report | None:
        if self._report_address is None:
            return None
        return reports.decode_report(self._debugger.read(self._report_address, reports.SIZE_BYTES))

    def run(self, wait: Wait, on_poll: Callable[[], object] | None = None) -> Outcome:
        """Go on from where the core is, and leave it halted. Raise if the firmware fails."""
        until = None if wait.until is None else code_address(self.symbols, wait.until)
        breakpoints = [] if until is None else [until]
        if HALT_FUNCTION in self.symbols:
            breakpoints.append(self.symbols[HALT_FUNCTION].address)

        self._target.halt()
        stopwatch = _Stopwatch(self._debugger)
        ending = "stopped"
        if not self._has_stopped():
            if self._debugger.register("pc") == until:
                self._target.step()  # or the breakpoint would be met again at once
            for address in breakpoints:
                if not self._target.set_breakpoint(address, Target.BreakpointType.HW):
                    raise TargetError(f"no breakpoint is free for {self.symbols.name_at(address)}")
            if self._report_address is None:
                self._target.set_vector_catch(Target.VectorCatch.HARD_FAULT)
            ending = self._wait(wait, stopwatch, on_poll)
            for address in breakpoints:
                self._target.remove_breakpoint(address)
            self._target.set_vector_catch(Target.VectorCatch.NONE)
        stopwatch.update()
        self.last_run_cycles = stopwatch.cycles
        if on_poll:
            on_poll()

        report = self.report()
        self._raise_failure(report, ending)
        self._raise_unless_expected(report, ending, wait, until)
        return self._outcome(report, stopwatch)

    def _has_stopped(self) -> bool:
        report = self.report()
        return report is not None and report.has_stopped

    def _wait(
        self, wait: Wait, stopwatch: "_Stopwatch", on_poll: Callable[[], object] | None
    ) -> str:
        """Gives "stopped", "duration", "idle", "lockup" or "time-out", with the core halted."""
        virtual = self._debugger.virtual
        if virtual:
            virtual.halt_after(wait.duration_ms)  # in the board's own time
        self._target.resume()
        started = time.monotonic()
        while True:
            state = self._target.get_state()
            elapsed_s = time.monotonic() - started
            if state == Target.State.HALTED:
                was_asked = self._target.get_halt_reason() == Target.HaltReason.DEBUG
                return "duration" if was_asked and wait.duration_ms is not None else "stopped"
            if state == Target.State.LOCKUP:
                ending = "lockup"
            elif HALT_FUNCTION not in self.symbols and self._has_stopped():
                ending = "stopped"
            elif virtual and wait.duration_ms is None and virtual.status().idle:
                ending = "idle"
            elif not virtual and wait.duration_ms is not None and elapsed_s >= wait.duration_s:
                ending = "duration"
            elif wait.timeout_s is not None and elapsed_s >= wait.timeout_s:
                ending = "time-out"
            else:
                if on_poll:
                    on_poll()
                if not virtual:  # which runs only while it is polled
                    stopwatch.update()
                    if not wait.is_sampling:
                        time.sleep(_POLL_INTERVAL_S)
                continue
            self._target.halt()
            # A breakpoint may have come between the look and the halt.
            met_breakpoint = self._target.get_halt_reason() == Target.HaltReason.BREAKPOINT
            return "stopped" if met_breakpoint else ending

    def _raise_failure(self, report: Report | None, ending: str) -> None:
        debugger = self._debugger
        status = debugger.virtual.status() if debugger.virtual else None
        if status and status.passed_over:
            debugger.warn(f"passed over what is not modelled: {', '.join(status.passed_over)}")
        if report and report.state == State.FAULTED:
            raise TargetError(describe_fault(debugger, report.fault, self.symbols))
        if status and status.stop_reason:
            raise TargetError(f"the virtual board stopped: {status.stop_reason}\n  {self._where()}")
        if ending == "lockup":
            cause = describe_fault(debugger, read_fault(debugger), self.symbols)
            raise TargetError(f"the core locked up, after a fault that it could not take: {cause}")
        if self._target.get_halt_reason() == Target.HaltReason.VECTOR_CATCH and self._in_handler():
            raise TargetError(describe_fault(debugger, read_fault(debugger), self.symbols))
        if report is None:
            return
        if report.state == State.TIMED_OUT:
            awaited = debugger.read_string(report.message)
            raise TargetError(f"the firmware timed out waiting for {awaited}")
        if report.state == State.PANICKED:
            raise TargetError(f"the firmware panicked: {debugger.read_string(report.message)}")
        if report.renderer_status < 0:
            cause = _RENDERER_ERRORS.get(report.renderer_status, "for a reason of its own")
            raise TargetError(f"the renderer failed: {cause} (status {report.renderer_status})")
        if report.has_stopped and report.exit_code:
            raise TargetError(f"the firmware finished with exit code {report.exit_code}")

    def _raise_unless_expected(
        self, report: Report | None, ending: str, wait: Wait, until: int | None
    ) -> None:
        if self._debugger.register("pc") == until or ending == "duration":
            return
        if report and report.has_stopped:
            if until is not None:
                raise TargetError(f"the firmware finished without reaching {wait.until}")
            return
        is_patient = wait.is_watching or wait.timeout_s is None
        if ending in ("time-out", "idle") and is_patient and until is None:
            return
        goal = "finish" if until is None else f"reach {wait.until}"
        hint = f"\n  {_NEVER_FINISHES}" if until is None else ""
        if ending == "time-out":
            problem = f"timed out: the firmware did not {goal} within {wait.timeout_s:g} s"
        elif ending == "idle":
            problem = f"the firmware would time out: it idles for good, and will never {goal}"
        elif self._target.get_halt_reason() == Target.HaltReason.BREAKPOINT:
            problem = "the firmware stopped at a breakpoint instruction"
        else:
            problem, hint = "something else halted the core, such as another debugger", ""
        raise TargetError(f"{problem}\n  {self._where()}{hint}")

    def _in_handler(self) -> bool:
        return bool(self._debugger.register("xpsr") & 0x1FF)

    def _where(self) -> str:
        return f"at {self.symbols.describe(self._debugger.register('pc'))}"

    def _outcome(self, report: Report | None, stopwatch: "_Stopwatch") -> Outcome:
        debugger = self._debugger
        status = debugger.virtual.status() if debugger.virtual else None
        cycles, instructions = stopwatch.cycles, stopwatch.instructions
        is_marked = False
        if report and report.measurements:
            if report.cycles == 0:
                raise TargetError("the firmware measured no cycles: DWT_CYCCNT does not count")
            is_marked = True
            cycles = report.cycles
            instructions = status.measured_instructions if status else None
        return Outcome(
            finished=report is not None and report.has_stopped,
            is_marked=is_marked,
            cycles=cycles,
            cycles_source=debugger.cycles_source,
            instructions=instructions,
            mode=status.mode if status else None,
            workspace_bytes=report.workspace_bytes if report else None,
            stack_bytes=self._stack_bytes(report) if report else None,
            renderer=debugger.read_string(report.renderer_name) or None if report else None,
        )

    def _stack_bytes(self, report: Report) -> int | None:
        if report.has_stopped:
            return report.stack_bytes
        size_bytes = report.stack_top - report.stack_limit
        region = self._debugger.board.region_at(report.stack_limit)
        if region is None or size_bytes <= 0 or not region.contains(report.stack_limit, size_bytes):
            return None
        stack = self._debugger.read(report.stack_limit, size_bytes)
        return (len(stack.lstrip(bytes([reports.STACK_PAINT]))) + 3) & ~3


def code_address(symbols: Symbols, name: str) -> int:
    """Where to stop for a symbol. The core's breakpoints reach only what lies below RAM."""
    address = symbols[name].address
    if address >= 0x1000_0000:
        raise ImageError(f"cannot stop at {name}: it is at {address:#010x}, not code in flash")
    return address


class _Stopwatch:
    """Counts from when it is made, past the 32 bits of DWT_CYCCNT if it is updated often."""

    def __init__(self, debugger: Debugger) -> None:
        self._debugger = debugger
        self.cycles = 0
        self.instructions: int | None = None
        # The virtual board skips through sleep, by more than the counter can hold.
        self._status_at_start = debugger.virtual.status() if debugger.virtual else None
        self._updated_at = time.monotonic()
        self._counter = debugger.read_word(DWT_CYCCNT)

    def update(self) -> None:
        debugger = self._debugger
        if debugger.virtual and self._status_at_start:
            status = debugger.virtual.status()
            self.cycles = status.cycles - self._status_at_start.cycles
            self.instructions = status.instructions - self._status_at_start.instructions
            return
        now = time.monotonic()
        counter = debugger.read_word(DWT_CYCCNT)
        elapsed = (counter - self._counter) % 2**32
        possible = (time.monotonic() - self._updated_at + 1) * debugger.board.clock_hz * 2
        if elapsed > possible:
            debugger.warn("the firmware wrote to DWT_CYCCNT, so some cycles went uncounted")
            elapsed = counter
        self.cycles += elapsed
        self._counter, self._updated_at = counter, now
