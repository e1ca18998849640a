"""Rewrites one operation into something simpler with exactly the same value.

LLVM does the thorough job later. The rules here are those that our own passes depend on:
specialisation constants must become numbers, addresses must show their constant part,
and equal conditions must look alike.
"""

import math
import operator
from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING, Any

from fwkit.shader.ir.values import (
    F32,
    FALSE,
    I1,
    TRUE,
    Constant,
    Instruction,
    Type,
    Value,
    constant,
    from_bits,
)

if TYPE_CHECKING:
    from fwkit.shader.ir.builder import Builder

COMPARISONS = frozenset({"eq", "ne", "ult", "ule", "slt", "sle"})
# With its operands swapped, each is true where the other is false.
OPPOSITES = {"eq": "ne", "ne": "eq", "ult": "ule", "ule": "ult", "slt": "sle", "sle": "slt"}
_COMMUTATIVE = frozenset(
    {"add", "mul", "and", "or", "xor", "umin", "umax", "smin", "smax", "eq", "ne"}
)


def _truncated_quotient(a: int, b: int) -> int:
    return abs(a) // abs(b) * (1 if (a < 0) == (b < 0) else -1)


_ON_UNSIGNED: dict[str, Callable[..., int]] = {
    "add": operator.add,
    "sub": operator.sub,
    "mul": operator.mul,
    "udiv": operator.floordiv,
    "urem": operator.mod,
    "and": operator.and_,
    "or": operator.or_,
    "xor": operator.xor,
    "shl": operator.lshift,
    "lshr": operator.rshift,
    "umin": min,
    "umax": max,
    "usub_sat": lambda a, b: max(a - b, 0),
    "eq": operator.eq,
    "ne": operator.ne,
    "ult": operator.lt,
    "ule": operator.le,
    "zext": int,
    "trunc": int,
}
_ON_SIGNED: dict[str, Callable[..., int]] = {
    "sdiv": _truncated_quotient,
    "srem": lambda a, b: a - b * _truncated_quotient(a, b),
    "smod": operator.mod,
    "ashr": operator.rshift,
    "smin": min,
    "smax": max,
    "slt": operator.lt,
    "sle": operator.le,
    "sext": int,
}
# A double holds more than twice a float's digits, so rounding twice does no harm here.
_ON_REALS: dict[str, Callable[..., float]] = {
    "fadd": operator.add,
    "fsub": operator.sub,
    "fmul": operator.mul,
    "fdiv": operator.truediv,
    "fneg": operator.neg,
    "fabs": abs,
    "feq": operator.eq,
    "flt": operator.lt,
    "fle": operator.le,
    "fpext": float,
    "fptrunc": float,
}


def fold(b: "Builder", op: str, type: Type, operands: Sequence[Value], detail: Any) -> Value | None:
    """Return a simpler value, which may be built with `b`, or None."""
    if not operands:
        return None
    constants = [operand for operand in operands if isinstance(operand, Constant)]
    if len(constants) == len(operands) and (known := _evaluate(op, type, constants, detail)):
        return known
    if op in _COMMUTATIVE and constants == [operands[0]]:
        return b.emit(op, type, (operands[1], operands[0]))
    if len(operands) == 2 and op != "pack":
        left, right = operands
        if isinstance(right, Constant):
            return _with_constant(b, op, type, left, right)
        return _with_itself(op, left) if left is right else None
    if op == "select":
        return _select(b, *operands)
    if op == "pack":
        return _whole_of(operands, type)
    source = operands[0]
    return (
        _undo_conversion(b, op, type, source, detail) if isinstance(source, Instruction) else None
    )


def _evaluate(op: str, type: Type, operands: list[Constant], detail: Any) -> Constant | None:
    first = operands[0]
    if op in ("udiv", "urem", "sdiv", "srem", "smod", "fdiv") and _is_zero(operands[1]):
        return None
    if op in ("shl", "lshr", "ashr") and operands[1].bits >= type.bits:
        return None
    if op in _ON_UNSIGNED:
        return from_bits(type, _ON_UNSIGNED[op](*(operand.bits for operand in operands)))
    if op in _ON_SIGNED:
        return from_bits(type, _ON_SIGNED[op](*(operand.signed for operand in operands)))
    if op in _ON_REALS:
        real = _ON_REALS[op](*(operand.real for operand in operands))
        # Which NaN comes out is the target's business.
        return None if math.isnan(real) else constant(type, real)
    if op in ("sitofp", "uitofp"):
        number = first.signed if op == "sitofp" else first.bits
        rounds_twice = type is F32 and float(number) != number
        return None if rounds_twice else constant(type, float(number))
    if op in ("fptosi", "fptoui"):
        low = -(1 << (type.bits - 1)) if op == "fptosi" else 0
        real = 0.0 if math.isnan(first.real) else first.real
        return from_bits(type, int(min(max(real, low), low + type.mask)))
    if op == "bitcast" or (op in ("ptrtoint", "inttoptr") and first.bits == 0):
        return from_bits(type, first.bits)
    if op == "lane":
        return from_bits(type, first.bits >> (detail * type.bits))
    if op == "pack":
        width = first.type.bits
        return from_bits(type, sum(lane.bits << (i * width) for i, lane in enumerate(operands)))
    return None


def _is_zero(value: Constant) -> bool:
    return value.real == 0 if value.type.is_float else value.bits == 0


def operands_of(value: Value, *ops: str) -> list[Value]:
    """Return the operands of a value that one of `ops` makes, and otherwise none."""
    return value.operands if isinstance(value, Instruction) and value.op in ops else []


def split_constant(value: Value, op: str = "add") -> tuple[Value, int]:
    """See `value` as something plus a constant. With `op` "offset" this works for pointers."""
    if isinstance(value, Instruction) and value.op == op:
        base, amount = value.operands
        if isinstance(amount, Constant):
            return base, amount.signed
    return value, 0


def are_opposites(a: Value, b: Value) -> bool:
    """Whether one condition is plainly the negation of the other."""
    if not (isinstance(a, Instruction) and isinstance(b, Instruction)):
        return False
    if a.op == "xor":
        return a.operands == [b, TRUE]
    swapped = a.operands == b.operands[::-1]
    return OPPOSITES.get(a.op) == b.op and (
        swapped or (a.op[0] in "en" and a.operands == b.operands)
    )


def _with_constant(b: "Builder", op: str, type: Type, left: Value, right: Constant) -> Value | None:
    bits, ones = right.bits, right.type.mask
    if op == "load":
        return from_bits(type, 0) if right is FALSE else None
    if bits == 0 and op in ("add", "sub", "or", "xor", "shl", "lshr", "ashr", "offset", "usub_sat"):
        return left
    if (bits == 1 and op in ("mul", "udiv", "sdiv")) or (bits == ones and op in ("and", "umin")):
        return left
    if (bits == 0 and op in ("mul", "and")) or (bits == ones and op == "or"):
        return right
    if bits == 0 and op == "ult":
        return FALSE
    if op == "smod" and right.signed > 0 and bits.bit_count() == 1:
        return b.and_(left, bits - 1)
    if op == "sub":
        return b.add(left, -bits)
    if not isinstance(left, Instruction):
        return None
    if op in ("add", "offset") and left.op == op and isinstance(left.operands[1], Constant):
        total = from_bits(right.type, bits + left.operands[1].bits)
        return b.emit(op, type, (left.operands[0], total))
    if op == "xor" and type is I1:
        if left.op in OPPOSITES:
            return b.emit(OPPOSITES[left.op], I1, left.operands[::-1])
        if left.op == "xor" and left.operands[1] is TRUE:
            return left.operands[0]
    if op == "ne" and bits == 0 and left.op == "zext" and left.operands[0].type is I1:
        return left.operands[0]
    return None


def _with_itself(op: str, operand: Value) -> Value | None:
    if op in ("and", "or", "umin", "umax", "smin", "smax"):
        return operand
    if op in ("sub", "xor"):
        return from_bits(operand.type, 0)
    if op in COMPARISONS:
        return TRUE if op in ("eq", "ule", "sle") else FALSE
    return None


def _select(b: "Builder", condition: Value, if_true: Value, if_false: Value) -> Value | None:
    if condition is TRUE or if_true is if_false:
        return if_true
    if condition is FALSE:
        return if_false
    if if_true is TRUE:
        return b.or_(condition, if_false)
    if if_false is FALSE:
        return b.and_(condition, if_true)
    return None


def _whole_of(lanes: Sequence[Value], type: Type) -> Value | None:
    """Return the value whose lanes these are, in order."""
    whole = None
    for index, lane in enumerate(lanes):
        if not (isinstance(lane, Instruction) and lane.op == "lane" and lane.attribute == index):
            return None
        whole = whole or lane.operands[0]
        if lane.operands[0] is not whole or whole.type is not type:
            return None
    return whole


def _undo_conversion(
    b: "Builder", op: str, type: Type, source: Instruction, detail: Any
) -> Value | None:
    if not source.operands:
        return None
    original = source.operands[0]
    if op == "lane" and source.op == "pack" and original.type is type:
        index: int = detail
        return source.operands[index]
    if op == "trunc":
        if source.op in ("zext", "sext", "trunc"):
            return b.resize(original, type, signed=source.op == "sext")
        # Physical64 kernels compute addresses in 64 bits, of which the chip needs the low half.
        if source.op in ("add", "mul") and isinstance(source.operands[1], Constant):
            return b.binary(source.op, b.resize(original, type), source.operands[1].bits)
    if op == "to_unorm" and source.op == "from_unorm" and source.attribute == detail:
        return original
    if op == "bitcast" and source.op == "bitcast":
        return b.bitcast(original, type)
    if op == "inttoptr" and source.op == "ptrtoint" and source.type.bits >= 32:
        return original
    return None
