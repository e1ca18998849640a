"""Where board support's C files are."""

from pathlib import Path

from fwkit.boards.board import Board

_FOLDER = Path(__file__).parent
_SUPPORT = _FOLDER / "support"

INCLUDE_DIRECTORY = _FOLDER / "include"

# The small C library that firmware has when the compiler brings none.
LIBC_INCLUDE_DIRECTORY = _FOLDER / "libc" / "include"
LIBC_SOURCES = tuple(sorted((_FOLDER / "libc").glob("*.c")))

NEWLIB_SOURCES = (_SUPPORT / "newlib.c",)


def support_sources(board: Board) -> tuple[Path, ...]:
    sources = [path for path in sorted(_SUPPORT.glob("*.c")) if path not in NEWLIB_SOURCES]
    if board.display:
        sources += sorted((_SUPPORT / "display").glob("*.c"))
    return tuple(sources)
