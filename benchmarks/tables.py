"""Benchmarks print Markdown, so that docs/benchmarks.md can take their output as it is."""

from collections.abc import Iterable, Sequence


def print_table(heading: Sequence[str], rows: Iterable[Sequence[str]]) -> None:
    print("| " + " | ".join(heading) + " |\n|---" + "|---:" * (len(heading) - 1) + "|")
    for row in rows:
        print("| " + " | ".join(row) + " |")
    print()
