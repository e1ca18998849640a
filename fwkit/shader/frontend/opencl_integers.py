"""The integer functions of OpenCL.std. Those that begin s_ are signed, and u_ unsigned."""

from functools import partial

from fwkit.shader.frontend import formulas
from fwkit.shader.frontend.arithmetic import multiply_extended
from fwkit.shader.frontend.extended import ExtendedCall
from fwkit.shader.frontend.formulas import ScalarFormula, binary, unary
from fwkit.shader.ir.values import INTEGERS, Value, constant


def _high_product(sign: str, call: ExtendedCall, x: Value, y: Value) -> Value:
    return multiply_extended(call.builder, x, y, signed=sign == "s")[1]


def _high_product_plus(sign: str, call: ExtendedCall, x: Value, y: Value, z: Value) -> Value:
    return call.builder.add(_high_product(sign, call, x, y), z)


def _saturated_multiply_add(sign: str, call: ExtendedCall, x: Value, y: Value, z: Value) -> Value:
    b, top = call.builder, x.type.bits - 1
    low = b.add(b.binary("mul", x, y), z)
    high = b.add(_high_product(sign, call, x, y), b.resize(b.compare("ult", low, z), x.type))
    if sign == "u":
        return b.select(b.compare("eq", high, 0), low, -1)
    high = b.add(high, b.binary("ashr", z, top))
    limit = b.xor(b.binary("ashr", high, top), x.type.mask >> 1)
    return b.select(b.compare("eq", high, b.binary("ashr", low, top)), low, limit)


def _absolute_difference(sign: str, call: ExtendedCall, x: Value, y: Value) -> Value:
    b = call.builder
    return b.sub(b.binary(f"{sign}max", x, y), b.binary(f"{sign}min", x, y))


def _half_difference(sign: str, call: ExtendedCall, x: Value, y: Value) -> Value:
    return call.builder.binary("ashr" if sign == "s" else "lshr", call.builder.xor(x, y), 1)


def _mean_rounded_down(sign: str, call: ExtendedCall, x: Value, y: Value) -> Value:
    return call.builder.add(call.builder.and_(x, y), _half_difference(sign, call, x, y))


def _mean_rounded_up(sign: str, call: ExtendedCall, x: Value, y: Value) -> Value:
    return call.builder.sub(call.builder.or_(x, y), _half_difference(sign, call, x, y))


def _multiply_add(call: ExtendedCall, x: Value, y: Value, z: Value) -> Value:
    return call.builder.add(call.builder.binary("mul", x, y), z)


def _rotate(call: ExtendedCall, x: Value, count: Value) -> Value:
    b = call.builder
    return b.or_(b.shift("shl", x, count), b.shift("lshr", x, b.sub(0, count)))


def _select_bits(call: ExtendedCall, if_clear: Value, if_set: Value, mask: Value) -> Value:
    b = call.builder
    formulas.require((if_clear.type,), if_set, mask)
    word = INTEGERS.get(mask.type.bits, mask.type)
    x, y, m = (b.bitcast(operand, word) for operand in (if_clear, if_set, mask))
    return b.bitcast(b.xor(x, b.and_(b.xor(x, y), m)), if_clear.type)


def _select(call: ExtendedCall, if_false: Value, if_true: Value, test: Value) -> Value:
    """A vector's lanes are chosen by their top bit, and a scalar by being non-zero."""
    op = "slt" if len(call.result_types) > 1 else "ne"
    chosen = call.builder.compare(op, test, constant(test.type, 0))
    return call.builder.select(chosen, if_true, if_false)


def _of_sign(sign: str) -> dict[str, ScalarFormula]:
    return {
        "abs": formulas.signed_abs if sign == "s" else lambda call, x: x,
        "abs_diff": partial(_absolute_difference, sign),
        "add_sat": binary(f"{sign}add_sat"),
        "sub_sat": binary(f"{sign}sub_sat"),
        "hadd": partial(_mean_rounded_down, sign),
        "rhadd": partial(_mean_rounded_up, sign),
        "clamp": formulas.signed_clamp if sign == "s" else formulas.unsigned_clamp,
        "max": binary(f"{sign}max"),
        "min": binary(f"{sign}min"),
        "mul_hi": partial(_high_product, sign),
        "mad_hi": partial(_high_product_plus, sign),
        "mad_sat": partial(_saturated_multiply_add, sign),
        "mul24": binary("mul"),
        "mad24": _multiply_add,
        "upsample": lambda call, high, low: call.builder.pack([low, high]),
    }


BY_LANE: dict[str, ScalarFormula] = {
    **{f"{sign}_{name}": formula for sign in "su" for name, formula in _of_sign(sign).items()},
    "clz": unary("clz"),
    "ctz": unary("ctz"),
    "popcount": unary("popcount"),
    "rotate": _rotate,
    "bitselect": _select_bits,
    "select": _select,
}
