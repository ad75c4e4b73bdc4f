"""Markdown tables, and the papers' test of significance."""

import sys
from collections.abc import Callable, Iterable, Sequence
from pathlib import Path

import numpy as np
from scipy import stats

RESULTS = Path(__file__).with_name("results.md")
INTRODUCTION = """\
# Results

The benchmarks write this file. Each run replaces its own tables, and names the command that made them.
"""


def print_table(title: str, header: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    """Print a table, and put it in results.md in place of the one with the same title."""
    lines = []
    for row in (header, ["---"] * len(header), *rows):
        cells = (f"{cell:.2f}" if isinstance(cell, float) else str(cell) for cell in row)
        lines.append(f"| {' | '.join(cells)} |\n")
    table = "".join(lines)
    print(f"\n{title}\n\n{table}", end="", flush=True)
    _record(title, table)


def _record(title: str, table: str) -> None:
    sections = RESULTS.read_text(encoding="utf-8").split("\n## ")[1:] if RESULTS.exists() else []
    by_title = dict(section.split("\n", 1) for section in sections)
    module = sys.modules["__main__"].__spec__
    if module is None or not module.name.startswith("benchmarks."):  # a test, or a script that borrows the code
        return
    arguments = [Path(argument).name for argument in sys.argv[1:]]  # folders differ from one machine to the next
    by_title[title] = f"\n`{' '.join(['python -m', module.name, *arguments])}`\n\n{table}"
    in_order = sorted(by_title.items(), key=lambda section: section[1].split("`")[1])
    RESULTS.write_text(INTRODUCTION + "".join(f"\n## {name}\n{text}" for name, text in in_order), encoding="utf-8")


def beats(first: np.ndarray, second: np.ndarray) -> bool:
    """Whether paired errors are lower in `first`, by the one-sided Wilcoxon test at p = 0.05."""
    return bool((first != second).any() and stats.wilcoxon(first, second, alternative="less").pvalue < 0.05)


def ranked(errors: dict[str, np.ndarray], summary: Callable[[np.ndarray], float]) -> list[str]:
    """Each method's figure and, in brackets, how many of the others beat it."""
    return [f"{summary(own):.2f} ({sum(beats(other, own) for other in errors.values())})" for own in errors.values()]
