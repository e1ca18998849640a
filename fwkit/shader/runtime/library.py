"""Picks, from the C files beside this one, the functions that a shader needs.

The same text is pasted into portable C and compiled into LLVM IR, so both give the same
bits. It uses only IEEE 754's basic operations, so the float ABI changes no result either.

A function whose name ends in `_fN` is written once for both widths; `_WIDTHS` gives the
words that are replaced in it. A definition starts in the first column, and ends at a
closing brace there or on its first line.
"""

import re
from collections.abc import Iterable
from functools import cache
from pathlib import Path

_WIDTHS = {
    "_f32": {
        "real": "float",
        "real_bits": "uint32_t",
        "SIGN_BIT": "0x80000000u",
        "INFINITY_BITS": "0x7f800000u",
        "FRACTION_BITS": "23",
        "EXPONENT_BIAS": "127",
        "EPSILON": "0x1p-23f",
        "ROUNDER": "0x1.8p23f",
    },
    "_f64": {
        "real": "double",
        "real_bits": "uint64_t",
        "SIGN_BIT": "0x8000000000000000u",
        "INFINITY_BITS": "0x7ff0000000000000u",
        "FRACTION_BITS": "52",
        "EXPONENT_BIAS": "1023",
        "EPSILON": "0x1p-52",
        "ROUNDER": "0x1.8p52",
    },
}

_CONSTANTS = {
    "PI": "(real)3.14159265358979323846",
    "LN2": "(real)0.69314718055994530942",
    "LOG2_E": "(real)1.44269504088896340736",
    # ln 2 in two parts. The first has 15 bits, so its product with an exponent is exact.
    "LN2_HIGH": "(real)0.693145751953125",
    "LN2_LOW": "(real)1.42860682030941723212e-6",
}

_DEFINITION = re.compile(
    r"^(?:FWKIT_MATH|static const).*?\b(fwkit_\w+)[(\[](?:[^\n]*\};?$|.*?^\};?$)",
    re.MULTILINE | re.DOTALL,
)

# FWKIT_MATH_RARE marks what is slow or seldom reached, so that it is never copied inline.
_PORTABLE_PRELUDE = """\
#include <stdint.h>

#define FWKIT_MATH static inline
#if defined(__GNUC__)
#define FWKIT_MATH_RARE static __attribute__((noinline, unused))
#else
#define FWKIT_MATH_RARE static
#endif
"""

_LINKED_PRELUDE = """\
#include <stdint.h>

#define FWKIT_MATH_FOR_LLVM
#define FWKIT_MATH
#define FWKIT_MATH_RARE __attribute__((noinline))
"""


@cache
def _templates() -> dict[str, str]:
    texts = (path.read_text(encoding="utf-8") for path in Path(__file__).parent.glob("*.c"))
    return {found[1]: found[0] for text in texts for found in _DEFINITION.finditer(text)}


@cache
def _definition(name: str) -> str:
    suffix = "_f64" if name.endswith("_f64") else "_f32"
    text = _templates().get(name) or _templates()[name.removesuffix(suffix) + "_fN"]
    for words in (_CONSTANTS, _WIDTHS[suffix]):
        for word, replacement in words.items():
            text = re.sub(rf"\b{word}\b", replacement, text)
    return text.replace("_fN", suffix)


def function_name(operation: str, bits: int, relaxed: bool = False) -> str:
    """The C name of an operation, in its relaxed form if that is allowed and there is one."""
    relaxed_name = f"fwkit_{operation}_relaxed_f{bits}"
    if relaxed and relaxed_name in _templates():
        return relaxed_name
    return f"fwkit_{operation}_f{bits}"


def source(names: Iterable[str], *, for_llvm: bool = False) -> str:
    """C for the named functions and all that they call: static, unless it is `for_llvm`."""
    ordered: dict[str, str] = {}

    def add(name: str) -> None:
        if name in ordered:
            return
        for used in re.findall(r"\bfwkit_\w+", _definition(name)):
            if used != name:
                add(used)
        ordered[name] = _definition(name)

    for name in sorted(names):
        add(name)
    if not ordered:
        return ""
    prelude = _LINKED_PRELUDE if for_llvm else _PORTABLE_PRELUDE
    return "\n\n".join([prelude.rstrip(), *ordered.values()]) + "\n"
