"""Rewording what compilers and linkers say, where fwkit knows the cause better than they do."""

import re
from pathlib import Path

from fwkit.boards.board import Board
from fwkit.boards.linker_script import region_label

_NEWLIB_HINT = (
    "fwkit's own C library is small, and lacks {}; --cc arm-none-eabi-gcc gives all of newlib"
)

# The commonest of what newlib has and fwkit's own library lacks, by family.
_NEWLIB_FUNCTION = re.compile(
    r"""(m|c|re|aligned_|posix_mem)alloc|free|qsort|bsearch|s?rand(om)?|ato[ilf]l?|l{0,2}div|llabs
    |atexit|getenv|system|(str|mem|wcs|mb)[a-z_]+|is[a-z]+|to(upper|lower)|(set|long)jmp
    |v?(f|s|as|d)?(scanf|printf)|f(open|close|read|write|flush|seek|tell|gets|getc|puts|putc|eof)
    |getchar|perror|setv?buf|std(in|out|err)|_impure_ptr|__errno|errno|__assert_func
    |time|clock|(mk|gm|local|diff)time
    |(a?(sin|cos|tan)h?|atan2|pow|hypot|cbrt|expm1|log1p|erfc?|[lt]gamma|ldexp|frexp|modf|scalbn
      |l{0,2}(rint|round)|nearbyint|remainder|copysign|nextafter|fdim|nan)f?
    |_Z(n[wa]|d[la]|N?K?S[tsa]|T[IVS]).*|__cxa_\w+|__gxx_\w+|_Unwind_\w+""",
    re.VERBOSE,
)
_NEWLIB_HEADER = re.compile(
    r"(complex|ctype|errno|fcntl|fenv|locale|malloc|memory|setjmp|signal|strings|time|unistd"
    r"|wchar|wctype|sys/\w+)\.h|[a-z_]+"
)


def explain_compile(messages: str) -> str:
    functions = re.findall(
        r"undeclared (?:library function|function|identifier) '(\w+)'|no member named '(\w+)' in "
        r"namespace 'std'",
        messages,
    )
    lacking = [name or std for name, std in functions if std or _NEWLIB_FUNCTION.fullmatch(name)]
    lacking = [name for name in lacking if not _is_bundled(name)]
    headers = re.findall(r"fatal error: '(.*)' file not found", messages)
    lacking += [f"<{header}>" for header in headers if _NEWLIB_HEADER.fullmatch(header)]
    if not lacking:
        return messages
    return f"{messages}\n  hint: {_NEWLIB_HINT.format(', '.join(dict.fromkeys(lacking)))}"


def _is_bundled(name: str) -> bool:
    """Whether the cause is a forgotten #include."""
    from fwkit.boards.sources import LIBC_INCLUDE_DIRECTORY

    declaration = re.compile(rf"\b{name}\(")
    headers = LIBC_INCLUDE_DIRECTORY.glob("*.h")
    return any(declaration.search(header.read_text()) for header in headers)


def undefined_symbols(messages: str) -> dict[str, str]:
    """Each symbol that lld or GNU ld could not find, and where it is first used."""
    found = re.findall(r"undefined (?:hidden )?symbol: (.+)\n>>> referenced by (.+)", messages)
    gnu = re.findall(r"(?m)^(?:\S*ld(?:\.exe)?: )?(.*): undefined reference to `(.+)'", messages)
    places: dict[str, str] = {}
    for symbol, place in [*found, *((symbol, place) for place, symbol in gnu)]:
        places.setdefault(symbol, Path(re.sub(r" \(.*\)$|:\(.*\)$", "", place)).name)
    return places


def explain_link(messages: str, board: Board, *, has_newlib: bool, cache: Path) -> str:
    lines = _overflows(messages, board) or _undefined(messages, has_newlib)
    if lines:
        return "\n".join(lines)
    # An object in the cache is named after its source, and the folder means nothing.
    messages = re.sub(rf"{re.escape(str(cache))}.[0-9a-f]+.", "", messages)
    if re.search(r"(duplicate symbol: |multiple definition of `)Reset_Handler", messages):
        messages += (
            "\n  hint: board support has the start-up code; leave yours out, "
            "or use `fwkit export` to bring fwkit into your own build"
        )
    return messages


def _overflows(messages: str, board: Board) -> list[str]:
    excess: dict[str, int] = {}
    for label, count in re.findall(r"region [`'](\w+)':? overflowed by (\d+) bytes?", messages):
        excess[label] = max(excess.get(label, 0), int(count))
    regions = {region_label(region.name): region for region in board.memory}
    lines = []
    for label, count in excess.items():
        if region := regions.get(label):
            lines.append(
                f"the firmware overflows region {region.name} by {count} bytes "
                f"({board.name} has {region.size_bytes} there)"
            )
            if region.kind == "ram" and board.sdram:
                lines.append("  hint: declare large buffers with FWKIT_SDRAM, from <fwkit/board.h>")
        else:
            lines.append(f"the firmware overflows the script's region {label} by {count} bytes")
    return lines


def _undefined(messages: str, has_newlib: bool) -> list[str]:
    symbols = undefined_symbols(messages)
    lines = [f"{place}: error: undefined symbol {symbol}" for symbol, place in symbols.items()]
    lacking = [symbol for symbol in symbols if _NEWLIB_FUNCTION.fullmatch(symbol)]
    if lacking and not has_newlib:
        names = dict.fromkeys("the C++ library" if name[:2] == "_Z" else name for name in lacking)
        lines.append(f"  hint: {_NEWLIB_HINT.format(', '.join(names))}")
    elif any(symbol.startswith("_Z") for symbol in symbols):
        lines.append('  hint: C++ needs extern "C" around the declarations of C functions')
    if symbols.keys() & {"_sidata", "_sdata", "_edata", "_sbss", "_ebss", "_estack"}:
        lines.append(
            "  hint: start-up code needs a linker script to define "
            "_sidata, _sdata, _edata, _sbss, _ebss and _estack"
        )
    if any(symbol.startswith(("fwkit_display_", "fwkit_dma2d_")) for symbol in symbols):
        lines.append("  hint: this board's description has no [display]")
    if symbols.keys() & {"fwkit_compute_renderer", "fwkit_auto_renderer"}:
        lines.append("  hint: --renderer compute or --renderer auto links the compute renderer")
    return lines
