"""Appends instructions to a function, checking their types and folding what it can.

Wherever a method takes two operands of one type, either may be a Python number.
Operands of the wrong type raise `TypeMismatchError`.
"""

from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from typing import Any

from fwkit.shader.ir.folding import fold
from fwkit.shader.ir.values import (
    FALSE,
    I1,
    I32,
    INTEGERS,
    PTR,
    TRUE,
    VOID,
    Access,
    Ambient,
    Block,
    Constant,
    Function,
    Instruction,
    Location,
    Type,
    Value,
    constant,
)

Operand = Value | int | float

_SWAPPED = {"ugt": "ult", "uge": "ule", "sgt": "slt", "sge": "sle", "fgt": "flt", "fge": "fle"}
_ANY_MEMORY = Access()


class TypeMismatchError(ValueError):
    """An operation was given operands that it does not take."""


def _require(condition: bool, op: str, *operands: Value) -> None:
    if not condition:
        types = " and ".join(operand.type.name for operand in operands)
        raise TypeMismatchError(f"{op} does not take {types}")


def _pair(a: Operand, b: Operand) -> tuple[Value, Value]:
    if isinstance(a, Value):
        return a, b if isinstance(b, Value) else constant(a.type, b)
    assert isinstance(b, Value)
    return constant(b.type, a), b


class Builder:
    def __init__(self, function: Function) -> None:
        self.function = function
        self.block = function.blocks[0]
        self.location: Location | None = function.location

    def append(
        self, op: str, type: Type, operands: Sequence[Value] = (), attribute: Any = None
    ) -> Instruction:
        """Add an instruction as it is."""
        instruction = Instruction(op, type, list(operands), attribute, self.location)
        self.block.instructions.append(instruction)
        return instruction

    def emit(
        self, op: str, type: Type, operands: Sequence[Value] = (), attribute: Any = None
    ) -> Value:
        """Add an instruction, unless a simpler value equals it."""
        simpler = fold(self, op, type, operands, attribute)
        return simpler or self.append(op, type, operands, attribute)

    # Arithmetic

    def binary(self, op: str, a: Operand, b: Operand) -> Value:
        """Apply an operation that ir.values lists. Shifts and divisions are not made safe."""
        a, b = _pair(a, b)
        suits = a.type.is_float if op[0] == "f" else a.type.is_integer
        _require(suits and a.type is b.type, op, a, b)
        _require(a.type is not I1 or op in ("and", "or", "xor"), op, a, b)
        return self.emit(op, a.type, (a, b))

    def unary(self, op: str, a: Value) -> Value:
        """Apply fneg, fabs, clz, ctz, popcount or bitreverse. Zero has all its bits counted."""
        _require(a.type.is_float if op[0] == "f" else a.type in INTEGERS.values(), op, a)
        return self.emit(op, a.type, (a,))

    def add(self, a: Operand, b: Operand) -> Value:
        return self._arithmetic("add", a, b)

    def sub(self, a: Operand, b: Operand) -> Value:
        return self._arithmetic("sub", a, b)

    def mul(self, a: Operand, b: Operand) -> Value:
        return self._arithmetic("mul", a, b)

    def _arithmetic(self, op: str, a: Operand, b: Operand) -> Value:
        a, b = _pair(a, b)
        return self.binary("f" + op if a.type.is_float else op, a, b)

    def fdiv(self, a: Operand, b: Operand) -> Value:
        return self.binary("fdiv", a, b)

    def and_(self, a: Operand, b: Operand) -> Value:
        return self.binary("and", a, b)

    def all_of(self, conditions: Iterable[Value]) -> Value:
        result: Value = TRUE
        for condition in conditions:
            result = self.and_(result, condition)
        return result

    def or_(self, a: Operand, b: Operand) -> Value:
        return self.binary("or", a, b)

    def xor(self, a: Operand, b: Operand) -> Value:
        return self.binary("xor", a, b)

    def not_(self, a: Value) -> Value:
        return self.binary("xor", a, -1)

    def shift(self, op: str, a: Operand, count: Operand) -> Value:
        """Apply shl, lshr or ashr, with a count of any width taken modulo the width of `a`."""
        a, count = _pair(a, count)
        return self.binary(op, a, self.and_(self.resize(count, a.type), a.type.bits - 1))

    def divide(self, op: str, a: Operand, b: Operand) -> Value:
        """Apply udiv, urem, sdiv, srem or smod so that nothing traps. The remainder by 0 is 0."""
        a, b = _pair(a, b)
        if op[0] == "u":
            return self.binary(op, a, self.binary("umax", b, 1))
        # Dividing by -1 overflows for the least integer, so multiply by -1 and 0 instead.
        awkward = self.compare("ult", self.add(b, 1), 2)
        result = self.binary(op, a, self.select(awkward, 1, b))
        return self.mul(result, self.select(awkward, b, 1)) if op == "sdiv" else result

    def compare(self, op: str, a: Operand, b: Operand) -> Value:
        """Compare by eq, ne, or u, s or f followed by lt, le, gt or ge, or by feq or fne.

        Only fne is true for a NaN.
        """
        a, b = _pair(a, b)
        if op == "fne":
            return self.not_(self.compare("feq", a, b))
        if op in _SWAPPED:
            op, a, b = _SWAPPED[op], b, a
        if op in ("eq", "ne"):
            suits = a.type.is_integer or a.type is PTR
        else:
            suits = a.type.is_float if op[0] == "f" else a.type in INTEGERS.values()
        _require(suits and a.type is b.type, op, a, b)
        return self.emit(op, I1, (a, b))

    def select(self, condition: Value, if_true: Operand, if_false: Operand) -> Value:
        a, b = _pair(if_true, if_false)
        _require(condition.type is I1 and a.type is b.type, "select", condition, a, b)
        return self.emit("select", a.type, (condition, a, b))

    def call_runtime(self, name: str, result: Type, *operands: Value) -> Value:
        """Call a pure function of the maths runtime."""
        return self.emit("runtime", result, operands, name)

    # Conversions

    def resize(self, a: Value, type: Type, signed: bool = False) -> Value:
        """Truncate or extend an integer."""
        _require(a.type.is_integer and type.is_integer and type is not I1, "resizing", a)
        if type is a.type:
            return a
        if type.bits < a.type.bits:
            return self.emit("trunc", type, (a,))
        return self.emit("sext" if signed else "zext", type, (a,))

    def convert(self, a: Value, type: Type, signed: bool = False) -> Value:
        """Convert a number. To an integer, a float is truncated and saturates, and NaN is 0."""
        _require(a.type is not PTR and type not in (PTR, I1), "conversion", a)
        if a.type.is_integer and type.is_integer:
            return self.resize(a, type, signed)
        if type is a.type:
            return a
        if a.type.is_integer:
            return self.emit("sitofp" if signed else "uitofp", type, (a,))
        if type.is_integer:
            return self.emit("fptosi" if signed else "fptoui", type, (a,))
        return self.emit("fpext" if type.bits > a.type.bits else "fptrunc", type, (a,))

    def bitcast(self, a: Value, type: Type) -> Value:
        if type is a.type:
            return a
        if PTR in (type, a.type):
            other = a.type if type is PTR else type
            _require(other in INTEGERS.values(), "a pointer cast", a)
            return self.emit("inttoptr" if type is PTR else "ptrtoint", type, (a,))
        _require(type.bits == a.type.bits, f"a bit cast to {type}", a)
        return self.emit("bitcast", type, (a,))

    def pack(self, lanes: Sequence[Value]) -> Value:
        """Join integers of one type into a wider one, the first in the lowest bits."""
        lane = lanes[0].type
        wide = INTEGERS.get(lane.bits * len(lanes))
        suits = lane in INTEGERS.values() and all(other.type is lane for other in lanes)
        _require(suits and wide is not None, "packing", *lanes)
        assert wide is not None
        return self.emit("pack", wide, lanes) if len(lanes) > 1 else lanes[0]

    def unpack(self, a: Value, lane: Type) -> list[Value]:
        """Undo `pack`."""
        _require(a.type.is_integer and a.type.bits >= lane.bits >= 8, "unpacking", a)
        if a.type is lane:
            return [a]
        return [self.emit("lane", lane, (a,), index) for index in range(a.type.bits // lane.bits)]

    # Memory

    def alloca(self, size_bytes: int) -> Value:
        """Reserve stack memory, aligned to 8 bytes, until the function returns."""
        instruction = Instruction("alloca", PTR, [], size_bytes, self.location)
        self.function.blocks[0].instructions.insert(0, instruction)
        return instruction

    def ambient(self, kind: str, number: int = 0, size_bytes: int = 0) -> Value:
        type = PTR if kind in ("arguments", "workspace", "private") else I32
        return self.append("ambient", type, (), Ambient(kind, number, size_bytes))

    def offset(self, pointer: Value, count_bytes: Value | int) -> Value:
        if isinstance(count_bytes, int):
            count_bytes = constant(I32, count_bytes)
        _require(pointer.type is PTR, "addressing", pointer)
        return self.emit("offset", PTR, (pointer, self.resize(count_bytes, I32, signed=True)))

    def load(
        self, type: Type, pointer: Value, access: Access = _ANY_MEMORY, guard: Value = TRUE
    ) -> Value:
        _require(pointer.type is PTR, "a load", pointer)
        return self.emit("load", type, (pointer, guard), access)

    def store(
        self, pointer: Value, value: Value, access: Access = _ANY_MEMORY, guard: Value = TRUE
    ) -> None:
        _require(pointer.type is PTR, "a store", pointer)
        if guard is not FALSE:
            self.append("store", VOID, (pointer, value, guard), access)

    def call(self, callee: Function, operands: Sequence[Value]) -> Value:
        expected = [argument.type for argument in callee.arguments]
        _require([operand.type for operand in operands] == expected, callee.name, *operands)
        return self.append("call", callee.result, operands, callee)

    # Control flow

    def new_block(self) -> Block:
        block = Block()
        self.function.blocks.append(block)
        return block

    def phi(self, type: Type, incoming: Sequence[tuple[Block, Value]] = ()) -> Instruction:
        phi = Instruction("phi", type, [value for _, value in incoming], None, self.location)
        phi.blocks = [block for block, _ in incoming]
        self.block.phis.append(phi)
        return phi

    def jump(self, target: Block) -> None:
        self.append("jump", VOID).blocks = [target]

    def branch(
        self, condition: Value, if_true: Block, if_false: Block, likely: bool = False
    ) -> None:
        _require(condition.type is I1, "a branch", condition)
        self.append("branch", VOID, (condition,), likely).blocks = [if_true, if_false]

    def switch(self, selector: Value, default: Block, cases: dict[int, Block]) -> None:
        _require(selector.type in INTEGERS.values(), "a switch", selector)
        switch = self.append("switch", VOID, (selector,), tuple(cases))
        switch.blocks = [default, *cases.values()]

    def return_(self, value: Value | None = None) -> None:
        self.append("return", VOID, () if value is None else (value,))

    def choose(
        self,
        condition: Value,
        if_true: Callable[[], Sequence[Value]],
        if_false: Callable[[], Sequence[Value]],
    ) -> list[Value]:
        """Run the code that one of two functions builds, and return the values that it gives."""
        if isinstance(condition, Constant):
            return list(if_true() if condition.bits else if_false())
        starts, join = (self.new_block(), self.new_block()), self.new_block()
        self.branch(condition, *starts)
        arms = []
        for start, build in zip(starts, (if_true, if_false), strict=True):
            self.block = start
            values = build()
            arms.append([(self.block, value) for value in values])
            self.jump(join)
        self.block = join
        return [self.phi(pair[0][1].type, pair) for pair in zip(*arms, strict=True)]

    @contextmanager
    def when(self, condition: Value) -> Iterator[None]:
        """Run the enclosed code only if `condition` holds."""
        inside, after = self.new_block(), self.new_block()
        self.branch(condition, inside, after)
        self.block = inside
        yield
        self.jump(after)
        self.block = after

    @contextmanager
    def loop(self, start: Value | int, end: Value | int) -> Iterator[Value]:
        """Repeat the enclosed code with a 32-bit counter from `start` up to before `end`."""
        start, end = (constant(I32, n) if isinstance(n, int) else n for n in (start, end))
        before, body, after = self.block, self.new_block(), self.new_block()
        self.branch(self.compare("ult", start, end), body, after)
        self.block = body
        counter = self.phi(I32, [(before, start)])
        yield counter
        following = self.add(counter, 1)
        counter.operands.append(following)
        counter.blocks.append(self.block)
        self.branch(self.compare("ult", following, end), body, after)
        self.block = after
