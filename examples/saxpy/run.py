"""Runs saxpy.comp on the virtual board, and compares it with numpy."""

from pathlib import Path

import numpy as np

import fwkit

x = np.linspace(0, 1, 4096, dtype=np.float32)
y = np.ones_like(x)
run = fwkit.run_shader(
    Path(__file__).with_name("saxpy.comp"),
    "stm32f469disco",
    probe="virtual",
    groups=len(x) // 64,
    bindings={"x": x, "y": y},
)
np.testing.assert_array_equal(run.bindings["y"], 2 * x + y)
print(f"{run.cycles / len(x):.1f} cycles an element ({run.cycles_source})")
