"""Real charts, and the trials that are made of them: small parts, and parts with one mistake put in.

The folder holds one CSV of RGB and Lab for each chart. Charts whose names start with the same two words are of one
printer. Model fits are kept on disk, so that a second run with other thresholds is quick.
"""

import hashlib
import os
import pickle
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

import numpy as np
from scipy.interpolate import RBFInterpolator

from lattreg_cli import make_profile
from lattreg_cli.arrays import Array, Indices
from lattreg_cli.colour import delta_e76, lab_to_xyz, to_relative, xyz_to_lab
from lattreg_cli.icc.container import Profile
from lattreg_cli.measurements import Patches, read_measurements
from lattreg_cli.model.base import Base
from lattreg_cli.model.printer import PrinterModel, fit_printer_model
from sample_data import mistakes
from sample_data.mistakes import STRIP, as_measured

CHARTS = Path(os.environ.get("LATTREG_TEST_DATA", "../shared/data")) / "charts"
CACHE = Path(os.environ.get("LATTREG_BENCHMARK_CACHE", ".cache/checks"))
# The parts of each chart: how many patches, and whether the base is the likest other chart's, any other's, or none.
PARTS = ((20, "likest"), (20, "any"), (20, "any"), (60, "likest"), (60, "any"), (60, None), (120, None), (300, None))


def remembered(key: bytes, compute: Callable[[], object], fresh: bool = False) -> object:
    path = CACHE / hashlib.sha256(key).hexdigest()[:24]
    if fresh or not path.exists():
        CACHE.mkdir(parents=True, exist_ok=True)
        path.write_bytes(pickle.dumps(compute()))
    return pickle.loads(path.read_bytes())


def cached_fit(rgb: Array, lab: Array, bases: Sequence[Base] = ()) -> PrinterModel:
    """Empty the cache after a change to the model."""
    key = rgb.tobytes() + lab.round(1).tobytes() + " ".join(base.name for base in bases).encode()
    return remembered(key, lambda: fit_printer_model(rgb, lab, bases))


@dataclass(frozen=True)
class RealChart:
    name: str
    patches: Patches

    @property
    def printer(self) -> str:
        return "_".join(self.name.split("_")[:2])

    @cached_property
    def white(self) -> Array:
        return self.patches.lab[self.patches.is_white].mean(axis=0)

    @cached_property
    def profile(self) -> Profile:
        return remembered(self.name.encode(), lambda: make_profile(self.patches, grid=17, description=self.name).icc)

    @cached_property
    def base(self) -> Base:
        base = Base.of(self.profile)
        return Base(self.name, base.table, base.paper)

    @cached_property
    def spline(self) -> RBFInterpolator:
        """It stands in for the printer, but only for the step between two RGB values."""
        return RBFInterpolator(self.patches.rgb, self.patches.lab, kernel="cubic", smoothing=1e-3)

    def error(self, printer: Base | PrinterModel) -> float:
        """The mean media-relative ΔE76 over the whole chart."""
        return float(delta_e76(printer.relative(self.patches.rgb), to_relative(self.patches.lab, self.white)).mean())

    def spread_rows(self, count: int, random: np.random.Generator) -> Indices:
        """A white, a black, and patches that are each among the furthest from those before, in no order."""
        rgb = self.patches.rgb
        rows, gaps = [], np.full(len(rgb), np.inf)
        for end in (1, 0):
            rows.append(random.choice(np.flatnonzero(delta_e76(rgb, end) == delta_e76(rgb, end).min())))
            gaps = np.minimum(gaps, delta_e76(rgb, rgb[rows[-1]]))
        while len(rows) < count and gaps.any():
            rows.append(random.choice(np.flatnonzero(gaps > 0.7 * gaps.max())))
            gaps = np.minimum(gaps, delta_e76(rgb, rgb[rows[-1]]))
        return random.permutation(rows)


@dataclass(frozen=True)
class Trial:
    chart: RealChart
    mistake: str  # empty if the part is sound
    patches: Patches
    bases: tuple[Base, ...] = ()
    spoiled_rows: tuple[int, ...] = ()  # the readings that are misread

    @property
    def name(self) -> str:
        base = "".join(f" on {base.name}" for base in self.bases)
        return f"{self.chart.name}, {len(self.patches)} patches{base}, {self.mistake or 'sound'}"


# For each mistake, the kinds of finding that name it rightly.
MISTAKES = {
    "strayed from a strip": {"misread", "uneven"},
    "strip reversed": {"misread"},
    "five smudges": {"misread"},
    "white stained": {"misread"},
    "black misread": {"misread", "over-inked"},
    "last third dim": {"uneven"},
    "ink fades by 12%": {"uneven", "weak-ink"},
    "ink 35% weak": {"weak-ink"},
    "colour managed": {"colour-managed"},
    "too much ink": {"over-inked"},
}


def spoiled(chart: RealChart, rows: Indices, mistake: str, random: np.random.Generator) -> Trial:
    """Each reading keeps its own noise."""
    rgb, lab, place = chart.patches.rgb[rows], chart.patches.lab[rows].copy(), np.arange(len(rows))
    strip, ink = STRIP * random.integers(len(rows) // STRIP - 1) + np.arange(STRIP), int(random.integers(3))
    misread, sound = place[:0], chart.spline(rgb)

    def dimmed(rows: Indices, shares: Sequence[float]) -> Indices:
        lab[rows] = xyz_to_lab(lab_to_xyz(lab[rows]) * shares)
        return rows

    match mistake:
        case "strayed from a strip":
            own, beside, share = lab_to_xyz(lab[strip]), lab_to_xyz(lab[strip + STRIP]), np.linspace(0, 0.4, STRIP)
            lab[strip] = xyz_to_lab(own + share[:, None] * (beside - own))
        case "strip reversed":
            lab[strip] = lab[strip[::-1]]
        case "five smudges":
            misread = dimmed(random.choice(place, 5, replace=False), (0.6, 0.58, 0.5))
        case "white stained":
            misread = dimmed(place[rgb.min(axis=1) == 1], (0.88, 0.87, 0.72))
        case "black misread":
            lab[rgb.max(axis=1) == 0] += [10, 0, 0]
        case "last third dim":
            dimmed(place[2 * len(rows) // 3 :], (0.85, 0.85, 0.85))
        case "ink fades by 12%":
            lab += mistakes.less_ink(chart.spline, rgb, ink, 0.12 * place / len(rows)) - sound
        case "ink 35% weak":
            lab += mistakes.less_ink(chart.spline, rgb, ink, 0.35) - sound
        case "colour managed":
            lab += chart.spline(mistakes.managed_rgb(rgb, chart.profile)) - sound
        case "too much ink":
            lab += mistakes.over_inked(chart.spline, rgb, 0.7) - sound
    return Trial(chart, mistake, as_measured(rgb, lab, noise=0), (), tuple(misread.tolist()))


def real_charts(folder: Path = CHARTS) -> list[RealChart]:
    return [RealChart(path.stem, read_measurements([path])) for path in sorted(folder.glob("*.csv"))]


def trials(charts: Sequence[RealChart], seed: int) -> Iterator[Trial]:
    """Each chart whole (with seed 0 only), its sound parts, and the last of those with each mistake in turn."""
    for chart in charts:
        random = np.random.default_rng([seed, *chart.name.encode(), 1])
        others = sorted((other.base for other in charts if other is not chart), key=chart.error)
        if not seed:
            yield Trial(chart, "", chart.patches)
        for count, base in PARTS:
            rows = chart.spread_rows(count, random)
            bases = {"likest": (others[0],), "any": (others[random.integers(len(others))],), None: ()}[base]
            yield Trial(chart, "", as_measured(chart.patches.rgb[rows], chart.patches.lab[rows], noise=0), bases)
        yield from (spoiled(chart, rows, mistake, random) for mistake in MISTAKES)
