"""The intermediate representation: functions of basic blocks in SSA form.

Every value is a scalar. A Cortex-M4 has no vector unit, so vectors, matrices and structs are
taken apart during lowering, and memory is bytes reached through a pointer and an offset.
Integers have no sign; operations do. A half float is the 16-bit integer that encodes it.

No operation is undefined for any operand that lowering gives it: divisors and shift counts
are made safe first, and conversions to integers saturate. Passes may therefore move and
repeat pure instructions freely.

Operations, by group:

    integer   add sub mul udiv sdiv urem srem and or xor shl lshr ashr umin umax smin smax
              smod (the remainder with the divisor's sign)
              uadd_sat sadd_sat usub_sat ssub_sat clz ctz popcount bitreverse
    float     fadd fsub fmul fdiv fneg fabs
    compare   eq ne ult ule slt sle, and feq flt fle, which are false for a NaN
    convert   zext sext trunc fpext fptrunc sitofp uitofp fptosi fptoui bitcast
              ptrtoint inttoptr, and from_unorm and to_unorm, between 0 to 1 and 0 to a maximum
    lanes     pack (8- or 16-bit lanes into a word), lane (one of them out of it),
              dsp (an Armv7E-M instruction that works on whole words)
    other     select, phi, offset (a pointer plus signed bytes), runtime (a pure call)
    memory    alloca, data (the address of a table), load, store, call,
              fresh (an alloca's contents are dead from here), layout (a number of bytes
              that depends on the width of a pointer)
    control   jump, branch, switch, return

A load or a store ends with a guard operand. Where the guard is false the load gives zero and
the store does nothing. Bounds checks stay in that form, free of control flow, until the end.

Three more operations describe one invocation, and the passes remove them:

    ambient   something that the dispatch provides, such as an invocation's ID
    barrier   every invocation of the workgroup arrives before any goes on
    touch     notes which item of a resource is accessed, so that fusing can be checked
"""

import math
import struct
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any, NamedTuple
from weakref import WeakValueDictionary


@dataclass(frozen=True, eq=False)
class Type:
    name: str
    bits: int
    is_integer: bool = False
    is_float: bool = False

    @property
    def mask(self) -> int:
        return (1 << self.bits) - 1

    @property
    def size_bytes(self) -> int:
        return (self.bits + 7) // 8

    def __repr__(self) -> str:
        return self.name


VOID = Type("void", 0)
I1 = Type("i1", 1, is_integer=True)
I8 = Type("i8", 8, is_integer=True)
I16 = Type("i16", 16, is_integer=True)
I32 = Type("i32", 32, is_integer=True)
I64 = Type("i64", 64, is_integer=True)
F32 = Type("f32", 32, is_float=True)
F64 = Type("f64", 64, is_float=True)
# As wide as a host's pointer, since the same layout of saved values serves the C output.
PTR = Type("ptr", 64)

INTEGERS = {8: I8, 16: I16, 32: I32, 64: I64}


class Location(NamedTuple):
    file: str
    line: int

    def __str__(self) -> str:
        return f"{self.file}:{self.line}" if self.line else self.file


class Value:
    __slots__ = ("type",)
    type: Type
    # The operation that makes the value, so that any value can be matched against a pattern.
    op: str


class Constant(Value):
    """A bit pattern. Make one with `constant`, so that equal constants are one object."""

    __slots__ = ("__weakref__", "bits")
    op = "constant"

    def __init__(self, type: Type, bits: int) -> None:
        self.type = type
        self.bits = bits

    @property
    def signed(self) -> int:
        return self.bits - ((self.bits >> (self.type.bits - 1)) << self.type.bits)

    @property
    def real(self) -> float:
        encoded = self.bits.to_bytes(self.type.size_bytes, "little")
        return float(struct.unpack("<f" if self.type is F32 else "<d", encoded)[0])

    def __repr__(self) -> str:
        return f"{self.type} {self.real if self.type.is_float else self.bits}"


_constants: WeakValueDictionary[tuple[Type, int], Constant] = WeakValueDictionary()


def from_bits(type: Type, bits: int) -> Constant:
    key = (type, bits & type.mask)
    return _constants.get(key) or _constants.setdefault(key, Constant(*key))


def constant(type: Type, number: int | float) -> Constant:
    """Return `number` in `type`: wrapped for an integer, rounded to nearest for a float."""
    if not type.is_float:
        return from_bits(type, int(number))
    try:
        encoded = struct.pack("<f" if type is F32 else "<d", number)
    except OverflowError:
        return constant(type, math.copysign(math.inf, number))
    return from_bits(type, int.from_bytes(encoded, "little"))


TRUE = from_bits(I1, 1)
FALSE = from_bits(I1, 0)


class Argument(Value):
    __slots__ = ()
    op = "argument"

    def __init__(self, type: Type) -> None:
        self.type = type


class Access(NamedTuple):
    """What is known about the memory that a load or a store reaches."""

    # Two accesses can overlap only if one's space starts with the other's.
    space: tuple[str, ...] = ()
    # The address is a multiple of this, or of the value's size if that is less.
    alignment: int = 4
    # Nothing writes here during a dispatch.
    read_only: bool = False
    # It is read-only and can be read at any time, so a load is a pure instruction.
    pure: bool = False
    volatile: bool = False


class Ambient(NamedTuple):
    """Something that the dispatch provides."""

    # "arguments" is a pointer, and "workspace" one that is `number` bytes into the workspace.
    # "local_id", "group_id" and "group_count" are integers for the axis `number`. "private" is
    # the address of the variable with that number.
    kind: str
    number: int = 0
    size_bytes: int = 0


@dataclass(frozen=True, eq=False)
class Data:
    """Initialised memory that lasts as long as the program."""

    contents: bytes
    writable: bool = False


TERMINATORS = frozenset({"jump", "branch", "switch", "return"})
# Instructions that must stay although nothing uses their value.
EFFECTS = TERMINATORS | {"store", "call", "barrier", "touch", "fresh"}
_IMPURE = EFFECTS | {"phi", "alloca", "load"}


class Instruction(Value):
    """An operation, and the value that it gives.

    `attribute` is the operation's fixed detail: an `Access`, an `Ambient`, a callee, a size.
    `blocks` are a terminator's targets, or the predecessors that a phi's operands come from.
    A switch's first target is its default, and its attribute holds the others' values.
    """

    __slots__ = ("attribute", "blocks", "location", "op", "operands")

    def __init__(
        self,
        op: str,
        type: Type,
        operands: list[Value],
        attribute: Any = None,
        location: Location | None = None,
    ) -> None:
        self.op = op
        self.type = type
        self.operands = operands
        self.attribute = attribute
        self.location = location
        self.blocks: list[Block] = []

    @property
    def is_pure(self) -> bool:
        """Whether the value depends on the operands alone, and computing it has no effect."""
        return self.op not in _IMPURE or (self.op == "load" and self.attribute.pure)

    @property
    def has_effect(self) -> bool:
        return self.op in EFFECTS or (self.op == "load" and self.attribute.volatile)

    def __repr__(self) -> str:
        return f"<{self.op} {self.type}>"


@dataclass(eq=False, repr=False)
class Block:
    phis: list[Instruction] = field(default_factory=list)
    # The last one is the terminator.
    instructions: list[Instruction] = field(default_factory=list)

    @property
    def terminator(self) -> Instruction:
        return self.instructions[-1]

    @property
    def successors(self) -> list["Block"]:
        return self.instructions[-1].blocks


@dataclass(eq=False, repr=False)
class Function:
    name: str
    arguments: list[Argument] = field(default_factory=list)
    result: Type = VOID
    # The first is the entry, which holds every alloca and has no predecessor.
    blocks: list[Block] = field(default_factory=lambda: [Block()])
    location: Location | None = None
    exported: bool = False
    # "cold" asks for small code out of line; "outline" only for a call.
    placement: str = ""

    def instructions(self) -> Iterator[Instruction]:
        for block in self.blocks:
            yield from block.phis
            yield from block.instructions

    @property
    def size(self) -> int:
        return sum(len(block.phis) + len(block.instructions) for block in self.blocks)
