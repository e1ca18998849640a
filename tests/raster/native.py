"""Builds small C programs around the device's sources for the host, with sanitizers."""

import subprocess

from fwkit.raster.sources import INCLUDE_DIRECTORY, SOURCE_DIRECTORY

FLAGS = ["-std=c99", "-Wall", "-fsanitize=address,undefined", "-fno-sanitize-recover=all"]


def build_program(directory, main_source, device_files):
    """Gives a function that runs the program on some input bytes and returns its output."""
    main, program = directory / "main.c", directory / "main"
    main.write_text(main_source, encoding="utf-8")
    sources = [main, *(SOURCE_DIRECTORY / name for name in device_files)]
    includes = [f"-I{INCLUDE_DIRECTORY}", f"-I{SOURCE_DIRECTORY}"]
    subprocess.run(["gcc", *FLAGS, *includes, *sources, "-o", program], check=True)

    def run(data=b""):
        result = subprocess.run([program], input=data, capture_output=True, timeout=300)
        assert result.returncode == 0, result.stderr.decode(errors="replace")
        return result.stdout

    return run


def c_array(name, data):
    words = ", ".join(hex(word) for word in memoryview(data + bytes(-len(data) % 4)).cast("I"))
    return f"static const uint32_t {name}[] = {{{words}}};\n"


def c_string(data):
    return '"' + "".join(f"\\{byte:03o}" for byte in data) + '"'
