"""Compiled shaders against plain C, the maths runtime against float64, and compile times.

    python -m benchmarks.shaders [kernels] [maths] [times] [--only NAME]

Instructions are counted, and cycles modelled, on the virtual stm32f469disco with hard float.
Every result is checked against numpy's. The C is built with nothing but -O2 and the CPU's flags.
"""

import argparse
import os
import subprocess
import sys
import tempfile
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np

from fwkit.boards.flags import clang_flags, gcc_flags
from fwkit.boards.loader import load_board
from fwkit.shader.compile import compile_shader
from fwkit.shader.sources import load_module
from fwkit.toolchain import zig_path
from tests.fwkit.shader.generator import Generator
from tests.fwkit.shader.machines import BOARD, Chip

KERNELS = Path(__file__).parent / "kernels"
_TIMED_FORMULA = "pow(sin(x),x)"


@dataclass(frozen=True)
class Kernel:
    groups: tuple[int, ...]
    # The last one is the result.
    bindings: list[np.ndarray]
    push: bytes | None
    expected: np.ndarray
    tolerance: float = 1e-4
    # The share of results that may be further off.
    strays: float = 0


def words(*values):
    return b"".join(value.tobytes() for value in values)


def escape_steps(width, height, limit, scale):
    rows, columns = np.mgrid[:height, :width]
    c = columns * scale - 2 + 1j * (rows * scale - 1.125)
    z, steps = np.zeros_like(c), np.zeros(c.shape, np.uint32)
    for _ in range(limit):
        inside = abs(z) < 2
        z[inside] = z[inside] ** 2 + c[inside]
        steps += inside
    return steps


def graded(pixels, saturation, contrast):
    colour = pixels[..., :3] / 255
    grey = (colour @ [0.2126, 0.7152, 0.0722])[..., None]
    colour = (grey + (colour - grey) * saturation - 0.5) * contrast + 0.5
    return np.dstack([colour.clip(0, 1) * 255, pixels[..., 3]])


def kernels():
    random, f32, u32 = np.random.default_rng(1), np.float32, np.uint32
    x, y = random.random((2, 4096), f32)
    field, values = random.random((68, 68), f32), random.random((8, 2048), f32)
    a, b = random.random((2, 48, 48), f32)
    pixels, light = random.integers(0, 256, (2, 64, 64, 4), np.uint8)
    weights = np.array([1, 4, 6, 4, 1]) / 16
    blurred = np.lib.stride_tricks.sliding_window_view(field, (5, 5)) @ weights @ weights
    product = Kernel((3, 3), [a, b, 0 * a], words(u32(48)), a @ b)
    return {
        "saxpy": Kernel((64,), [x, y], words(f32(2.5)), 2.5 * x + y),
        "mandelbrot": Kernel(
            (8, 6),
            [np.zeros((48, 64), u32)],
            words(u32(64), u32(64), f32(3 / 64)),
            escape_steps(64, 48, 64, 3 / 64),
            strays=0.005,  # rounding moves a point on the edge
        ),
        "stencil": Kernel((4, 4), [field, np.zeros((64, 64), f32)], words(u32(64)), blurred),
        "reduce": Kernel((8,), [values, np.zeros(8, f32)], None, values.sum(1), 0.01),
        "matmul": product,
        "matmul_tiled": product,
        "grade": Kernel(
            (8, 8), [pixels, 0 * pixels], words(f32(1.3), f32(1.1)), graded(pixels, 1.3, 1.1), 0.51
        ),
        "glow": Kernel((64,), [light, pixels], None, np.minimum(light.astype(int) + pixels, 255)),
    }


def count(chip, shader, kernel):
    """The instructions and cycles of one dispatch."""
    results = chip.run(shader, kernel.groups, dict(enumerate(kernel.bindings)), kernel.push)
    error = np.abs(results[len(kernel.bindings) - 1].astype(float) - kernel.expected)
    if np.mean(~(error <= kernel.tolerance)) > kernel.strays:
        raise SystemExit(f"{shader.name} gave a wrong result")
    return chip.instructions, chip.cycles


def plain_c(shaders, compiler):
    """The shaders, with plain.c's object in place of their own."""
    with tempfile.TemporaryDirectory() as folder:
        for shader in shaders:
            Path(folder, f"{shader.name}.h").write_text(shader.header)
        output = Path(folder, "plain.o")
        command = [*compiler, "-O2", "-I", folder, "-c", KERNELS / "plain.c", "-o", output]
        subprocess.run(command, check=True)
        whole = output.read_bytes()
        subprocess.run([*compiler, "-x", "c", "-c", os.devnull, "-o", output], check=True)
        objects = [whole, *[output.read_bytes()] * (len(shaders) - 1)]
    return [replace(shader, contents=code) for shader, code in zip(shaders, objects, strict=True)]


def print_table(heading, rows):
    print("| " + " | ".join(heading) + " |\n|---" + "|---:" * (len(heading) - 1) + "|")
    for row in rows:
        print("| " + " | ".join(row) + " |")
    print()


def compare_kernels(only):
    board, cases = load_board(BOARD), kernels()
    chosen = [name for name in cases if only in (None, name)]

    def build(names, **options):
        return [compile_shader(KERNELS / f"{name}.comp", board, **options) for name in names]

    headers = zig_path().parent / "lib" / "include"
    clang = [zig_path(), "clang", *clang_flags(board), "-ffreestanding", "-isystem", headers]
    builds = {
        "GCC": plain_c(build(cases), ["arm-none-eabi-gcc", *gcc_flags(board)]),
        "Clang": plain_c(build(cases), [*clang, "-fomit-frame-pointer", "-fno-unwind-tables"]),
        "unchecked": build(chosen, unchecked=True),
        "checked": build(chosen),
        "Gio unchecked": build(chosen, abi="gio", unchecked=True),
        "Gio checked": build(chosen, abi="gio"),
    }
    counts = {name: {} for name in chosen}
    for label, shaders in builds.items():
        chip = Chip(shaders)
        for shader in shaders:
            if shader.name in chosen:
                counts[shader.name][label] = count(chip, shader, cases[shader.name])

    has_barriers = {
        each.name: each.interface.entry_points[0].barriers for each in builds["checked"]
    }
    for index, unit in enumerate(("Instructions", "Modelled cycles")):
        rows = []
        for name in chosen:
            figure = {label: pair[index] for label, pair in counts[name].items()}
            best = min(figure["GCC"], figure["Clang"])
            row = [name + (" (barriers)" if has_barriers[name] else "")]
            row += [f"{figure['GCC']:,}", f"{figure['Clang']:,}"]
            for abi in ("", "Gio "):
                unchecked, checked = figure[f"{abi}unchecked"], figure[f"{abi}checked"]
                row += [
                    f"{unchecked:,} ({unchecked / best:.2f}x)",
                    f"{checked / unchecked - 1:+.1%}",
                ]
            rows.append(row)
        columns = ["GCC", "Clang", "fwkit ABI, unchecked", "checks", "Gio ABI, unchecked", "checks"]
        print_table([unit, *columns], rows)


MATHS = {
    "sin(x)": (np.sin, -100, 100),
    "cos(x)": (np.cos, -100, 100),
    "tan(x)": (np.tan, -1.5, 1.5),
    "asin(x)": (np.arcsin, -1, 1),
    "acos(x)": (np.arccos, -1, 1),
    "atan(x)": (np.arctan, -10, 10),
    "exp(x)": (np.exp, -80, 80),
    "exp2(x)": (np.exp2, -120, 120),
    "log(x)": (np.log, 1e-3, 100),
    "log2(x)": (np.log2, 1e-3, 100),
    "pow(x,2.4)": (lambda x: x ** float(np.float32(2.4)), 0.05, 1),
    "tanh(x)": (np.tanh, -5, 5),
    "inversesqrt(x)": (lambda x: x**-0.5, 1e-3, 100),
}


def measure_maths():
    formulas = ["x+1.0", *MATHS]
    rows = {
        formula: [f"`{formula}`, {low:g} to {high:g}"] for formula, (_, low, high) in MATHS.items()
    }
    for precision in ("full", "relaxed"):
        shaders = [
            compile_shader(
                KERNELS / "maths.comp",
                BOARD,
                defines={"FORMULA": formula},
                precision=precision,
                unchecked=True,
                name=f"maths{number}",
            )
            for number, formula in enumerate(formulas)
        ]
        chip, samples = Chip(shaders), 16384
        chip.run(shaders[0], samples // 64, {0: np.zeros(samples, np.float32)})
        loop_cycles = chip.cycles
        for shader, (formula, (reference, low, high)) in zip(
            shaders[1:], MATHS.items(), strict=True
        ):
            x = np.random.default_rng(1).uniform(low, high, samples).astype(np.float32)
            exact = reference(x.astype(np.float64))
            error = np.abs(chip.run(shader, samples // 64, {0: x})[0] - exact)
            if precision == "full":
                worst = f"{(error / np.spacing(np.abs(exact).astype(np.float32))).max():.2f}"
            else:
                worst = f"{(error / np.maximum(np.abs(exact), 1)).max():.1e}"
            rows[formula] += [worst, f"{(chip.cycles - loop_cycles) / samples + 1:.0f}"]
    heading = ["Function", "full: ULP", "cycles", "relaxed: error / max(1, result)", "cycles"]
    print_table(heading, rows.values())


# A child's peak memory starts at its parent's, so commands are started from a small process.
_STOPWATCH = """
import os, sys, time
started = time.perf_counter()
_, status, usage = os.wait4(os.posix_spawn(sys.argv[1], sys.argv[1:], os.environ), 0)
print(time.perf_counter() - started, usage.ru_utime + usage.ru_stime, usage.ru_maxrss / 1024)
sys.exit(status != 0)
"""


def time_command(command, environment):
    """Seconds on the clock and of the CPU, and the largest process's megabytes."""
    stopwatch = [sys.executable, "-S", "-c", _STOPWATCH]
    printed = subprocess.check_output([*stopwatch, *command], env=environment)
    return [float(figure) for figure in printed.split()]


def time_twice(source, bytecode):
    """`fwkit compile` with an empty cache, and again. Python keeps its bytecode, as pip would."""
    with tempfile.TemporaryDirectory() as folder:
        environment = {**os.environ, "FWKIT_CACHE_DIR": folder, "PYTHONPYCACHEPREFIX": bytecode}
        environment.pop("PYTHONDONTWRITEBYTECODE", None)
        command = [Path(sys.executable).with_name("fwkit"), "compile", source, "--board", BOARD]
        command += ["-o", Path(folder, "out.o"), f"-DFORMULA={_TIMED_FORMULA}"]
        return [*time_command(command, environment), *time_command(command, environment)[:2]]


def time_compiles(only):
    names = [only] if only else ["saxpy", "stencil", "grade", "maths"]
    sources, rows = [KERNELS / f"{name}.comp" for name in names], []
    with tempfile.TemporaryDirectory() as folder:
        if not only:
            sources.append(Path(folder, "generated.comp"))  # about ten times the usual size
            sources[-1].write_text(Generator(2).shader())
        time_twice(KERNELS / "maths.comp", folder)
        for source in sources:
            spirv = load_module(source, defines={"FORMULA": _TIMED_FORMULA}, lines=False).spirv
            medians = np.median([time_twice(source, folder) for _ in range(5)], axis=0)
            forms = ["{:.2f} s", "{:.2f} s", "{:.0f} MB", "{:.2f} s", "{:.2f} s"]
            rows.append([source.stem, f"{len(spirv):,}", *map(str.format, forms, medians)])
    columns = ["SPIR-V bytes", "empty cache", "CPU", "memory", "cached", "CPU"]
    print_table(["`fwkit compile`, median of 5", *columns], rows)


def main():
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("parts", nargs="*", help="kernels, maths or times; by default all three")
    parser.add_argument("--only", metavar="NAME", help="one kernel")
    arguments = parser.parse_args()
    parts = {
        "kernels": lambda: compare_kernels(arguments.only),
        "maths": measure_maths,
        "times": lambda: time_compiles(arguments.only),
    }
    for part in arguments.parts or parts:
        if part not in parts:
            parser.error(f"there is no part called {part}")
        parts[part]()


if __name__ == "__main__":
    main()
