"""Writes the files of one compile: all of them, or none."""

import os
import re
from collections.abc import Sequence
from pathlib import Path

from fwkit.errors import ShaderError
from fwkit.files import write_atomically


def check_destination(path: Path) -> None:
    if path.is_dir() or not path.parent.is_dir():
        reason = "it is a folder" if path.is_dir() else "its folder does not exist"
        raise ShaderError(f"cannot write {path}: {reason}")


def write_all(files: Sequence[tuple[Path, bytes]], sources: Sequence[Path]) -> None:
    """The first file is written last, so that a build which is killed here does it all again."""
    taken = {source.resolve(): "a source" for source in sources}
    for path, _ in files:
        if path.resolve() in taken:
            raise ShaderError(f"{path} is {taken[path.resolve()]}; choose another name")
        check_destination(path)
        taken[path.resolve()] = "the name of two outputs"
    for path, contents in reversed(files):
        write_atomically(path, contents)


def make_rule(target: Path, dependencies: Sequence[Path]) -> bytes:
    """A depfile for Make, Ninja and CMake. The empty rules let an include be deleted."""

    def escape(path: Path) -> str:
        name = path.as_posix()
        if re.search(r"[\n\r\t;=|]", name):
            raise ShaderError(f"{name!r} cannot be written in a depfile; rename it")
        return re.sub(r"(\\*)([ #]|:(?!/))", r"\1\1\\\2", name).replace("$", "$$")

    names = [escape(path) for path in dependencies]
    rules = [f"{escape(target)}: {' '.join(names)}", *(f"{name}:" for name in names[1:])]
    return os.fsencode("\n".join(rules) + "\n")
