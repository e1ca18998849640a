"""Which renderers `--renderer` links on a board."""

from dataclasses import dataclass

from fwkit.boards.board import Board
from fwkit.compute.sources import WORKSPACE_BYTES

# What `auto` leaves beside the workspace, for the stack and the app's own data.
SPARE_RAM_BYTES = 48 * 1024


@dataclass(frozen=True)
class Choice:
    name: str  # "raster", "compute", or "auto" for both behind the selector
    note: str | None = None
    warning: str | None = None


def choose_renderer(requested: str, board: Board) -> Choice:
    if requested == "auto":
        return _choose_automatically(board)
    if requested == "compute" and not board.uses_fpu:
        return Choice(
            "compute",
            warning=f"{_why_no_fpu(board)}, so the compute renderer uses soft float and is "
            "several times slower; --renderer raster needs no FPU",
        )
    return Choice(requested)


def _choose_automatically(board: Board) -> Choice:
    needed_bytes = WORKSPACE_BYTES + SPARE_RAM_BYTES
    if not board.uses_fpu:
        reason = _why_no_fpu(board)
    elif board.memory and board.ram.size_bytes < needed_bytes:  # a core alone states no RAM
        reason = (
            f"{board.name} has {board.ram.size_bytes // 1024} KiB of RAM, and the compute "
            f"renderer is chosen from {needed_bytes // 1024} KiB"
        )
    else:
        return Choice("auto", "renderer: compute, with the rasteriser behind it")
    return Choice("raster", f"renderer: the rasteriser alone, because {reason}")


def _why_no_fpu(board: Board) -> str:
    if board.has_fpu:
        return "--float-abi soft leaves the FPU off"
    return f"{board.name} has no FPU"
