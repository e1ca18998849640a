"""How much of each region of a board firmware takes."""

import io
from dataclasses import dataclass

from elftools.elf.constants import SH_FLAGS
from elftools.elf.elffile import ELFFile

from fwkit.boards.board import Board


@dataclass(frozen=True)
class Usage:
    region: str
    kind: str
    used_bytes: int  # from the first byte in use to the last
    size_bytes: int


def memory_usage(contents: bytes, board: Board) -> tuple[Usage, ...]:
    """Initialised data counts twice: where it runs, and in flash."""
    elf = ELFFile(io.BytesIO(contents))
    spans = [
        (section["sh_addr"], section["sh_size"])
        for section in elf.iter_sections()
        if section["sh_flags"] & SH_FLAGS.SHF_ALLOC
    ]
    spans += [(segment["p_paddr"], segment["p_filesz"]) for segment in elf.iter_segments("PT_LOAD")]
    usage = []
    for region in board.memory:
        inside = [(start, start + size) for start, size in spans if size and region.contains(start)]
        used_bytes = max(end for _, end in inside) - min(inside)[0] if inside else 0
        if used_bytes or region.kind != "external-flash":
            usage.append(Usage(region.name, region.kind, used_bytes, region.size_bytes))
    return tuple(usage)
