"""Printers to test on: training patches, test patches, and something that stands in for printing."""

import argparse
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from scipy.interpolate import RBFInterpolator

from lattreg_cli.arrays import Array, Printer
from lattreg_cli.colour import delta_e76
from lattreg_cli.icc.container import Profile, read_profile
from lattreg_cli.measurements import Patches, read_measurements
from lattreg_cli.model.printer import fit_printer_model
from lattreg_cli.profiling.build import BuiltProfile, build_from_model
from lattreg_cli.profiling.settings import ProfileSettings
from lattreg_cli.transform.cms import to_lab
from sample_data.printer import SimulatedPrinter

SAMPLES = Path(__file__).resolve().parents[1] / "sample_data"


@dataclass(frozen=True)
class Case:
    printer_name: str
    kind: str  # "measured" or "simulated"
    train: Patches
    test: Patches
    printer: Printer

    @property
    def name(self) -> str:
        return f"{self.printer_name} ({self.kind})"

    def errors(self, rgb: Array) -> Array:
        """ΔE76 between printing this RGB for each test colour and printing the RGB that made it."""
        return delta_e76(self.printer(rgb), self.printer(self.test.rgb))


def build_unchecked(
    patches: Patches,
    settings: ProfileSettings = ProfileSettings(),  # noqa: B008
    source_gamut: Profile | None = None,
) -> BuiltProfile:
    """The model and the tables alone, without the checks of the print that `make_profile` makes."""
    return build_from_model(fit_printer_model(patches.rgb, patches.lab), patches, settings, source_gamut=source_gamut)


def cases_from_arguments(description: str | None) -> Iterator[Case]:
    parser = argparse.ArgumentParser(description=description)
    add_folders(parser)
    return read_cases(parser.parse_args().folders)


def add_folders(parser: argparse.ArgumentParser) -> None:
    about = "holds train.*, test.* and, if simulated, printer.icc (default: the simulated sample printer)"
    parser.add_argument("folders", nargs="*", type=Path, metavar="FOLDER", help=about)


def read_cases(folders: list[Path]) -> Iterator[Case]:
    if not folders:
        train, test = (read_measurements([SAMPLES / name]) for name in ("measurements.csv", "verification.csv"))
        yield Case("sample printer", "simulated", train, test, SimulatedPrinter().lab)
    yield from map(read_case, folders)


def read_case(folder: Path) -> Case:
    train, test = (
        read_measurements(sorted(folder.glob(f"{name}.*")) or [folder / f"{name}.csv"]) for name in ("train", "test")
    )
    if (folder / "printer.icc").exists():
        profile = read_profile(folder / "printer.icc")
        return Case(folder.name, "simulated", train, test, lambda rgb: to_lab(rgb, profile, "absolute"))
    # Nothing can be printed again. A spline through all the patches measures the short step between two RGB values.
    spline = RBFInterpolator(
        np.vstack([train.rgb, test.rgb]), np.vstack([train.lab, test.lab]), kernel="cubic", smoothing=1e-3
    )
    return Case(folder.name, "measured", train, test, spline)
