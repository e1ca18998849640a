"""SPIR-V for tests, made by Khronos's own tools without going through fwkit."""

import subprocess
import tempfile
from pathlib import Path


def _run(command, name, text):
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, name).write_text(text)
        done = subprocess.run(
            [*command, name, "-o", "out.spv"], cwd=folder, capture_output=True, text=True
        )
        assert done.returncode == 0, done.stdout + done.stderr
        return Path(folder, "out.spv").read_bytes()


def to_spirv(text, version="1.3"):
    return _run(["glslangValidator", "-V", "--target-env", f"spirv{version}"], "test.comp", text)


def assemble(text, version="1.3"):
    return _run(["spirv-as", "--target-env", f"spv{version}"], "test.spvasm", text)


def optimize(spirv, passes):
    command = ["spirv-opt", *passes, "-", "-o", "-"]
    return subprocess.run(command, input=spirv, capture_output=True, check=True).stdout
