"""The report's graphs, as data and axes for the `plot` macro to draw."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from lattreg_cli.arrays import Array

_BINS_A_TICK = 5


@dataclass(frozen=True)
class Axis:
    label: str
    ticks: Array  # the first and the last are its ends
    length: int  # in the drawing's units
    names: Sequence[str] = ()  # of the ticks, where their numbers would say nothing

    @property
    def tick_labels(self) -> Sequence[str]:
        return self.names or [f"{tick:g}" for tick in self.ticks]

    def place(self, values: Array) -> Array:
        return (values - self.ticks[0]) / (self.ticks[-1] - self.ticks[0]) * self.length


@dataclass(frozen=True)
class Plot:
    x: Axis
    y: Axis
    lines: list[tuple[str, Array]]  # each line's classes in the style sheet, and its (n, 2) points
    dots: Array | None = None  # (n, 2) readings, drawn behind the lines

    def points(self, line: Array) -> str:
        placed = zip(self.x.place(line[:, 0]), self.y.length - self.y.place(line[:, 1]), strict=True)
        return " ".join(f"{x:.1f},{y:.1f}" for x, y in placed)


def round_ticks(top: float, most: int = 5) -> Array:
    """From 0 to `top` or just past it, in at most `most` steps of 1, 2 or 5 times a power of ten."""
    steps = np.array([1, 2, 5, 10]) * 10 ** np.floor(np.log10(top / most))
    step = steps[np.argmax(steps * most >= top)]
    return step * np.arange(np.ceil(top / step) + 1)


def histogram(errors: Array) -> Plot:
    """The last bar also holds whatever lies past the axis, so that one wild patch does not squash the rest."""
    ticks = round_ticks(max(2, min(errors.max(), 2 * np.percentile(errors, 95))), 6)
    edges = np.linspace(0, ticks[-1], _BINS_A_TICK * (len(ticks) - 1) + 1)
    counts = np.histogram(errors.clip(0, ticks[-1]), edges)[0]
    sides = np.repeat(np.column_stack([edges[:-1], edges[1:]]), 2, axis=1)
    bars = np.column_stack([sides.ravel(), np.outer(counts, [0, 1, 1, 0]).ravel()])
    label = "print error, ΔE76" + (" (the last bar includes all larger ones)" if errors.max() > ticks[-1] else "")
    return Plot(Axis(label, ticks, 300), Axis("patches", round_ticks(max(5, counts.max())), 140), [("bars", bars)])
