import json
import re
import subprocess
import sys

from fwkit.firmware.build import build_firmware
from fwkit.firmware.options import BuildOptions

APP = r"""#include <fwkit/board.h>
int triple(int value) {
    int result = 3 * value;
    return result;
}
int main(void) {
    fwkit_console_print("started\n");
    return triple(14) - 42;
}
"""

# The second load is into a chip that runs at full speed, with its flash caches on.
SESSION = [
    *("load", "break triple", "continue", "print value", "next", "print result"),
    *("print/x *(unsigned *)0xE0042000 & 0xfff", "delete", "load other.elf", "file other.elf"),
    *("break triple", "continue", "finish", "stepi", "compare-sections .text", "detach"),
]


def test_gdb_loads_breaks_and_steps(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for name, source in (("app", APP), ("other", APP.replace("(14)", "(100)"))):
        (tmp_path / f"{name}.c").write_text(source)
        build_firmware(
            [f"{name}.c"], "stm32f469disco", f"{name}.elf", BuildOptions(optimization="0")
        )

    program = [sys.executable, "-c", "from fwkit.cli.main import main; main()", "gdbserver"]
    options = ["--board", "stm32f469disco", "--probe", "virtual:gdb", "--port", "0", "--json"]
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}
    with subprocess.Popen([*program, *options], **pipes) as server:
        try:
            announcement = "".join(server.stdout.readline() for _ in range(4))
            target = f"target extended-remote 127.0.0.1:{json.loads(announcement)['port']}"
            commands = [word for command in (target, *SESSION) for word in ("-ex", command)]
            gdb = subprocess.run(
                ["gdb-multiarch", "-nx", "-batch", "app.elf", *commands], timeout=60, **pipes
            )
            console = server.communicate(timeout=20)[1]
        finally:
            server.kill()
    assert re.findall(r"\$\d = (\w+)", gdb.stdout) == ["14", "42", "0x434", "300"], gdb
    assert re.search(r"Section \.text.*matched", gdb.stdout)
    assert server.returncode == 0
    assert "started" in console
