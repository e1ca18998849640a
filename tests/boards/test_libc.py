"""The small C library, run on the virtual board, against Python and the host's C library."""

import ctypes
import itertools
import random
import struct
from pathlib import Path

import pytest

from tests.boards import device

APP = Path(__file__).parent / "apps" / "libc.c"


@pytest.fixture(scope="module")
def chip():
    chip = device.load(device.build([APP]))
    chip.run(until="main")
    return chip


def apply(chip, function, layout, cases, *arguments):
    chip.write("cases", b"".join(struct.pack(layout, *case) for case in cases))
    chip.call(function, len(cases), *arguments)
    return list(
        struct.iter_unpack(layout, chip.read("cases", len(cases) * struct.calcsize(layout)))
    )


def signed(value):
    return (value + 2**63) % 2**64 - 2**63


def test_64_bit_division(chip):
    rng = random.Random(1)
    edges = [1, 3, 0xFFFF, 0x8000_FFFF, 2**31, 2**32 - 1, 2**32, 2**32 + 1, 2**63 - 1, 2**63]
    edges += [0x8000_FFFE_FFFF_FFFF, 2**64 - 2, 2**64 - 1]
    pairs = list(itertools.product([0, *edges], edges))
    for _ in range(1200):
        divisor = rng.getrandbits(rng.randint(1, 64)) or 1
        multiple = rng.getrandbits(64) // divisor * divisor
        dividends = (rng.getrandbits(rng.randint(1, 64)), multiple, (multiple - 1) % 2**64)
        pairs += [(dividend, divisor) for dividend in dividends]

    expected = []
    for a, b in pairs:
        x, y = signed(a), signed(b)
        truncated = abs(x) // abs(y) * (-1 if (x < 0) != (y < 0) else 1)
        expected.append((a, b, *divmod(a, b), signed(truncated), x - truncated * y))
    assert apply(chip, "divide", "<4Q2q", [(a, b, 0, 0, 0, 0) for a, b in pairs]) == expected


def test_copies_and_fills_at_every_alignment(chip):
    original = bytes(range(1, 193))
    counts = [0, 1, 3, 4, 7, 31, 32, 35, 64, 75]
    cases = []
    for to, offset, count in itertools.product(range(40, 44), range(4), counts):
        cases += [(0, to - 40, 100 + offset, count), (2, to, 0x1F0 + offset, count)]
        cases += [(1, to, start + offset, count) for start in (4, 36, 40, 44, 110)]

    expected = []
    for function, to, source, count in cases:
        new = bytes([source & 0xFF]) * count if function == 2 else original[source : source + count]
        expected.append(original[:to] + new + original[to + count :])
    answers = apply(chip, "move", "<4I192s", [(*case, original) for case in cases])
    assert [answer[-1] for answer in answers] == expected


def check_printing(chip, cases, pack, c_type):
    buffer = ctypes.create_string_buffer(480)
    expected = []
    for format_, value in cases:
        length = ctypes.CDLL(None).snprintf(buffer, 480, format_.encode(), c_type(value))
        expected.append((format_, value, length, buffer.value))
    records = [(format_.encode(), 0, struct.pack(pack, value), b"") for format_, value in cases]
    answers = apply(chip, "print", "<20si8s480s", records, struct.calcsize(pack) == 8)
    printed = [
        (*case, length, text.partition(b"\0")[0])
        for case, (_, length, _, text) in zip(cases, answers, strict=True)
    ]
    assert printed == expected


def test_integers_print_as_the_hosts_library_prints_them(chip):
    styles = ["", "8", "-8", "08", "+", " ", "#", "#010", ".0", "#.0", "9.5", "-+9.5", "09.5"]
    formats = [f"<%{style}{letter}>" for style in styles for letter in "duxXo"]
    formats += ["%hhd", "%hhu", "%hd", "%hx", "%i"]
    values = [0, 1, -1, 200, 40000, -(2**31), 2**31 - 1]
    check_printing(chip, list(itertools.product(formats, values)), "<i", ctypes.c_int)

    formats = ["%lld", "%llu", "%#llo", "%020llx", "%jd"]
    values = [0, -1, -(2**63), 2**63 - 1, 10**15]
    check_printing(chip, list(itertools.product(formats, values)), "<q", ctypes.c_longlong)


def test_floats_print_exactly_as_the_hosts_library_prints_them(chip):
    rng = random.Random(2)
    formats = ["%f", "%.0f", "%#.0f", "%.1f", "%+09.2f", "%-9.2f|", "%.30f", "%e", "%.0E", "%14.3e"]
    formats += ["%g", "%.0g", "%.3G", "%.17g", "%010g", "%lf"]
    values = [0.0, -0.0, 0.5, 1.5, 2.5, 0.25, 0.05, 9.995, 9.5, 999999.5, 1e-4, 9.9999995e-5]
    values += [1e-5, 1e5, 1e6, 1e100, float("inf"), -float("inf")]
    values += [rng.uniform(-1, 1) * 10 ** rng.randint(-12, 12) for _ in range(20)]
    cases = list(itertools.product(formats, values))
    cases += [("%f", 1.7976931348623157e308), ("%.400e", 2.2250738585072009e-308)]
    cases += [("%g", 5e-324), ("%#g", 1.0), ("%5F", float("nan"))]
    check_printing(chip, cases, "<d", ctypes.c_double)


def test_strings_print_and_a_small_buffer_truncates(chip):
    chip.write("cases", b"apple\0")
    chip.call("print_text", chip.address_of("cases"))
    assert chip.console().decode().splitlines() == [
        "apple 11 6|   apple|ap      |7   |app|  a|%|0x2000",
        "5 0 1 0 1",
    ]
