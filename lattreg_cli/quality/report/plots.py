"""The report's graphs, as data and axes for the `plot` macro to draw."""

from dataclasses import dataclass, field

import numpy as np

from lattreg_cli.arrays import Array
from lattreg_cli.icc.container import Profile
from lattreg_cli.quality.gamut import gamut_slice, surface
from lattreg_cli.quality.traits import GrayBalance, black_lightness
from lattreg_cli.transform.cms import from_lab
from lattreg_cli.transform.spaces import built_in

SLICE_LIGHTNESS = (25, 50, 75)
_BINS_A_TICK = 5


@dataclass(frozen=True)
class Axis:
    label: str
    ticks: Array  # the first and the last are its ends
    length: int  # in the drawing's units

    def place(self, values: Array) -> Array:
        return (values - self.ticks[0]) / (self.ticks[-1] - self.ticks[0]) * self.length


@dataclass(frozen=True)
class Plot:
    x: Axis
    y: Axis
    lines: dict[str, Array] = field(default_factory=dict)  # (n, 2) points, by their class in the style sheet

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
    return Plot(Axis(label, ticks, 300), Axis("patches", round_ticks(max(5, counts.max())), 140), {"bars": bars})


def gray_curves(profile: Profile) -> Plot:
    """The RGB that the profile sends for each neutral, from the printer's black up."""
    grays = np.linspace([black_lightness(profile), 0, 0], [100, 0, 0], 101)
    channels = zip(("red", "green", "blue"), 255 * from_lab(grays, profile).T, strict=True)
    lines = {name: np.column_stack([grays[:, 0], values]) for name, values in channels}
    return Plot(_lightness_axis(), Axis("printer RGB", np.array([0, 64, 128, 192, 255]), 140), lines)


def gray_cast(gray: GrayBalance) -> Plot:
    upper = round_ticks(max(2, np.abs(gray.lab[:, 1:]).max()), 2)
    lines = {"a-star": gray.lab[:, [0, 1]], "b-star": gray.lab[:, [0, 2]]}
    return Plot(_lightness_axis(), Axis("a*, b*", np.concatenate([-upper[:0:-1], upper]), 140), lines)


def _lightness_axis() -> Axis:
    return Axis("L* of the gray", np.linspace(0, 100, 6), 300)


def gamut_slices(profile: Profile) -> dict[int, Plot]:
    """Relative to each one's white, as the relative intent sees them."""
    profiles = {"printer": profile, "adobe": built_in("Adobe RGB"), "srgb": built_in("sRGB")}
    surfaces = {name: surface(each, "relative") for name, each in profiles.items()}
    ticks, plots = np.linspace(-120, 120, 5), {}
    for lightness in SLICE_LIGHTNESS:
        outlines = {name: gamut_slice(faces, lightness) for name, faces in surfaces.items()}
        closed = {name: np.vstack([points, points[:1]]) for name, points in outlines.items()}
        plots[lightness] = Plot(Axis("a*", ticks, 180), Axis("b*", ticks, 180), closed)
    return plots
