"""Everything that is checked of a measured chart before a profile is built from it."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass

from lattreg_cli.findings import Finding
from lattreg_cli.measurements.patches import Patches
from lattreg_cli.model.base import Base
from lattreg_cli.model.printer import PrinterModel
from lattreg_cli.screening.screen import Screening
from lattreg_cli.screening.sifting import Sifting


@dataclass(frozen=True)
class Examination:
    as_read: Patches
    screening: Screening
    model: PrinterModel  # fitted to `screening.patches`
    findings: tuple[Finding, ...]


def examine(patches: Patches, bases: Sequence[Base] = (), accept: Collection[str] = ()) -> Examination:
    sifting = Sifting.of(patches).without_bad_runs().reviewed(bases)
    sifting.check_like_a_printer()
    sifting.check_enough_left()
    screening = Screening.of(sifting)
    findings = tuple(misread.as_finding() for misread in (*screening.repairs, *screening.outliers))
    return Examination(patches, screening, sifting.fitted(bases).model, findings)
