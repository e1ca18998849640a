"""The shaders' maths runtime: its error against float64, and its modelled cycles."""

from pathlib import Path

import numpy as np

from benchmarks.tables import print_table
from fwkit.shader.compile import compile_shader
from tests.fwkit.shader.machines import BOARD, Chip

KERNELS = Path(__file__).parent / "kernels"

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


def main() -> None:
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


if __name__ == "__main__":
    main()
