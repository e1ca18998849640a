"""Half floats are held as their 16 bits, and widened to f32 for each operation.

An f32 has more than twice their digits, so rounding the f32 result gives the right half.
"""

import math
import struct

from fwkit.shader.ir.builder import Builder
from fwkit.shader.ir.values import F32, I16, I32, Constant, Value, constant


def half_bits(number: float) -> int:
    try:
        return int.from_bytes(struct.pack("<e", number), "little")
    except OverflowError:
        return half_bits(math.copysign(math.inf, number))


def widen_half(b: Builder, bits: Value) -> Value:
    if bits.type is not I16:
        raise ValueError(f"{bits.type} is not a half float")
    if isinstance(bits, Constant):
        return constant(F32, struct.unpack("<e", bits.bits.to_bytes(2, "little"))[0])
    return b.call_runtime("fwkit_from_half_f32", F32, b.resize(bits, I32))


def narrow_to_half(b: Builder, value: Value) -> Value:
    if not value.type.is_float:
        raise ValueError(f"{value.type} is not a float")
    if isinstance(value, Constant):
        return constant(I16, half_bits(value.real))
    return b.resize(b.call_runtime(f"fwkit_to_half_{value.type}", I32, value), I16)
