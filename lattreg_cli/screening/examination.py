"""Everything that is checked of a measured chart before a profile is built from it."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass

from lattreg_cli.findings import Finding
from lattreg_cli.measurements.patches import Patches
from lattreg_cli.model.base import Base
from lattreg_cli.model.printer import PrinterModel, fit_printer_model
from lattreg_cli.screening.screening import Screening, screen_readings


@dataclass(frozen=True)
class Examination:
    as_read: Patches
    screening: Screening
    model: PrinterModel  # fitted to `screening.patches`
    findings: tuple[Finding, ...]


def examine(patches: Patches, bases: Sequence[Base] = (), accept: Collection[str] = ()) -> Examination:
    screening = screen_readings(patches)
    return Examination(patches, screening, fit_printer_model(screening.patches.rgb, screening.patches.lab), ())
