"""Trials of the printer model: a few readings of a real printer, perhaps a base, and other readings to predict."""

import argparse
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from lattreg_cli.arrays import Array, Indices
from lattreg_cli.colour import delta_e76
from lattreg_cli.icc.container import SUFFIXES, read_profile
from lattreg_cli.measurements import Patches, read_measurements
from lattreg_cli.model.base import Base
from lattreg_cli.model.estimate import Observations
from lattreg_cli.model.printer import PrinterModel, fit_printer_model

TEST_PATCHES = 200


def printer_of(name: str) -> str:
    """Files and folders are named MAKER_MODEL or MAKER_MODEL_ANYTHING."""
    return "_".join(name.split("_")[:2])


@dataclass(frozen=True, eq=False)
class Trial:
    kind: str  # "alone", or how its bases were chosen
    printer: str
    seen: Observations
    test: Observations
    bases: tuple[Base, ...]

    @property
    def label(self) -> str:
        return f"{self.kind}, {len(self.seen)}"

    def involves(self, printer: str) -> bool:
        return printer in (self.printer, *(printer_of(base.name) for base in self.bases))

    def model(self) -> PrinterModel:
        return fit_printer_model(self.seen.rgb, self.seen.lab, self.bases)


def add_printers(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("charts", type=Path, help="a folder of whole charts, each named MAKER_MODEL[_PAPER]")
    parser.add_argument("pairs", type=Path, help="a folder of folders, named likewise, as benchmarks.pairs reads them")


class Printers:
    """Whole charts, each with the bases that it can be tried with."""

    def __init__(self, charts: Path, pairs: Path) -> None:
        self.charts = {file.stem: read_measurements([file]) for file in sorted(charts.iterdir())}
        self.bases = {name: _fitted_base(name, patches) for name, patches in self.charts.items()}
        self.names = sorted({printer_of(name) for name in self.charts})
        self.pairs = [
            (read_measurements([*folder.glob("train.*"), *folder.glob("test.*")]), _base_in(folder))
            for folder in sorted(pairs.iterdir())
            if printer_of(folder.name) in self.names
        ]

    def trials(self, plan: Sequence[tuple[str, int]], seed: int) -> Iterator[Trial]:
        """For each kind of trial and number of patches in `plan`, one trial of every chart or pair."""
        random = np.random.default_rng(seed)
        for kind, count in plan:
            if kind in ("own base", "own base, first rows"):
                for chart, base in self.pairs:
                    split = _split(chart, count, random, takes_first=kind != "own base")
                    yield Trial(kind, printer_of(base.name), *split, (base,))
                continue
            for name, chart in self.charts.items():
                others = self._others(name)
                choices = {
                    "alone": [],
                    "nearest base": others[:1],
                    "three bases": others[:3],
                    "any base": [others[random.integers(1, len(others))]],
                }
                yield Trial(kind, printer_of(name), *_split(chart, count, random), tuple(choices[kind]))

    def _others(self, name: str) -> list[Base]:
        """The models of the other charts, the likest first."""
        own = self.bases[name].table[::97]
        others = [base for base in self.bases.values() if base.name != name]
        return sorted(others, key=lambda base: delta_e76(base.table[::97], own).mean())


def _fitted_base(name: str, patches: Patches) -> Base:
    model = fit_printer_model(patches.rgb, patches.lab)
    return Base(name, model.table, model.paper)


def _base_in(folder: Path) -> Base:
    files = sorted(folder.glob("base.*"))
    if files[0].suffix not in SUFFIXES:
        return _fitted_base(folder.name, read_measurements(files))
    base = Base.of(read_profile(files[0]))
    return Base(folder.name, base.table, base.paper)


def _split(
    chart: Patches, count: int, random: np.random.Generator, takes_first: bool = False
) -> tuple[Observations, Observations]:
    """A small chart, and patches that it does not have. Each patch keeps one reading."""
    rows = random.permutation(np.unique(chart.rgb, axis=0, return_index=True)[1])
    is_seen = rows < count if takes_first else np.isin(rows, rows[_well_spread(chart.rgb[rows], count)])
    seen, test = rows[is_seen], rows[~is_seen][:TEST_PATCHES]
    return Observations.of(chart.rgb[seen], chart.lab[seen])[0], Observations.of(chart.rgb[test], chart.lab[test])[0]


def _well_spread(rgb: Array, count: int) -> Indices:
    """White and black, and then each time the first row that is nearly as far from those taken as any row is."""
    taken = [rgb.sum(axis=1).argmax(), rgb.sum(axis=1).argmin()]
    gaps = np.linalg.norm(rgb[:, None] - rgb[taken], axis=2).min(axis=1)
    while len(taken) < count:
        taken.append(np.argmax(gaps >= 0.8 * gaps.max()))
        gaps = np.minimum(gaps, np.linalg.norm(rgb - rgb[taken[-1]], axis=1))
    return np.array(taken)
