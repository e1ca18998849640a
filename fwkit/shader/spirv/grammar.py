"""The names of SPIR-V's numbers, and the operands that each instruction takes.

tools/spirv_grammar.py derives the tables from Khronos's grammar. A signature has a letter for
each operand: T the result's type, R the result, i an id, l a literal and s a string. It may
end in + for any number of ids, or in ? for anything else that is optional.
"""

import json
from functools import cache
from pathlib import Path
from typing import NamedTuple


class Opcode(NamedTuple):
    name: str
    signature: str = ""


@cache
def _tables() -> dict[str, dict[str, str]]:
    return dict(json.loads(Path(__file__).with_name("grammar.json").read_bytes()))


@cache
def opcodes(instruction_set: str = "core") -> dict[int, Opcode]:
    """Return the instructions of "core", "GLSL.std.450" or "OpenCL.std" by number."""
    return {int(n): Opcode(*text.split()) for n, text in _tables()[instruction_set].items()}


def enumerant(enumeration: str, number: int) -> str:
    """Return a value's name, or its number as text if it has none."""
    return _tables()[enumeration].get(str(number), str(number))
