"""Giving each of fwkit's own C files only the macros that it reads.

A macro is part of an object's key in the cache, so FWKIT_PROFILE or --panel would
otherwise make a build compile every file again.
"""

import functools
import re
from collections.abc import Mapping, Sequence
from pathlib import Path


def define_flags(macros: Mapping[str, str]) -> list[str]:
    return [f"-D{name}={value}" for name, value in macros.items()]


def macros_used_by(
    source: Path, include_dirs: Sequence[Path], macros: Mapping[str, str]
) -> dict[str, str]:
    """Those of `macros` that `source`, or a header that it includes, mentions."""
    if not macros:
        return {}
    words: set[str] = set()
    pending, seen = [source], {source}
    while pending:
        path = pending.pop()
        file_words, includes = _scan(path.read_bytes())
        words |= file_words
        for name in includes:
            candidates = (folder / name for folder in (path.parent, *include_dirs))
            header = next(filter(Path.is_file, candidates), None)
            if header and header not in seen:
                seen.add(header)
                pending.append(header)
    return {name: value for name, value in macros.items() if name in words}


@functools.lru_cache(maxsize=256)
def _scan(contents: bytes) -> tuple[set[str], list[str]]:
    code = re.sub(r"/\*.*?\*/", " ", contents.decode(), flags=re.DOTALL)
    return set(re.findall(r"\w+", code)), re.findall(r'#\s*include\s*["<](.+?)[">]', code)
