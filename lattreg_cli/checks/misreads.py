"""What was done about the misreads of a chart, and how to tell the user."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from lattreg_cli.arrays import Array
from lattreg_cli.checks.layout import LONGEST_STRIP
from lattreg_cli.checks.places import in_file, run_name
from lattreg_cli.checks.slips import Slip, SlipKind
from lattreg_cli.checks.state import ScreeningState
from lattreg_cli.checks.white_and_black import kept_readings
from lattreg_cli.findings import Finding
from lattreg_cli.measurements.patches import Patches

_SLIP_CAUSES = {
    "reversed": "The strip was probably scanned from the wrong end.",
    "swapped": "The strips were probably measured in the wrong order.",
    "shifted": "The instrument probably missed a patch, or read one twice.",
}


@dataclass(frozen=True)
class Misread:
    """Patches that the user should measure again."""

    message: str
    file: str
    ids: tuple[str, ...]
    rows: tuple[int, ...]  # in the file, from 1 after the header
    indices: tuple[int, ...]  # into the patches that were screened, from 0


@dataclass(frozen=True)
class Repair(Misread):
    kind: SlipKind
    lost: tuple[str, ...]  # the ID of a patch that a shift left without a reading

    def as_finding(self) -> Finding:
        pages = self.kind == "swapped" and len(self.ids) > 2 * LONGEST_STRIP
        cause = "The pages were probably measured in the wrong order." if pages else _SLIP_CAUSES[self.kind]
        remedy = "Measure the strip again." if self.lost else "Nothing more needs doing."
        return Finding("misread", "corrected", f"{self.message}.", cause, remedy, self.indices)


@dataclass(frozen=True)
class Outlier(Misread):
    delta_e: float
    measured: tuple[float, ...]
    expected: tuple[float, ...]

    def as_finding(self) -> Finding:
        cause = "The patch may be marked, or the instrument was not squarely on it."
        return Finding("misread", "corrected", f"{self.message}.", cause, "Measure it again.", self.indices)


@dataclass(frozen=True)
class Screening:
    patches: Patches  # repaired, and without the outliers
    repairs: tuple[Repair, ...]
    outliers: tuple[Outlier, ...]
    kept: tuple[int, ...]  # where each of `patches` was among those that were screened
    source: tuple[int, ...]  # for each patch that was screened, the row that holds its reading

    @classmethod
    def of(cls, state: ScreeningState) -> "Screening":
        kept = kept_readings(state)
        patches, rows = state.patches, np.flatnonzero(kept).tolist()
        repairs = sorted((_repair(patches, slip) for slip in state.slips), key=lambda repair: repair.indices)
        outliers = [_outlier(state, int(index)) for index in np.flatnonzero(state.present & ~kept)]
        return cls(patches.take(rows), tuple(repairs), tuple(outliers), tuple(rows), tuple(state.source.tolist()))


@dataclass(frozen=True)
class Misreads:
    """What a map of the chart marks."""

    chart: Patches  # as read
    slipped: frozenset[int] = frozenset()  # indices into `chart` of strips that were read out of order
    stray: frozenset[int] = frozenset()  # and of single readings that their neighbours contradict

    @classmethod
    def of(cls, as_read: Patches, screening: Screening) -> "Misreads":
        slipped = frozenset(index for repair in screening.repairs for index in repair.indices)
        return cls(as_read, slipped, frozenset(index for outlier in screening.outliers for index in outlier.indices))


def counted_finding(patches: Patches, outlier: Outlier) -> Finding:
    """For an outlier of a test print, which may really be that far off."""
    label = patches.label(outlier.indices[0])
    seen = f"The reading of {label} is {outlier.delta_e:.1f} ΔE from what the others predict. It is still counted."
    return replace(outlier.as_finding(), severity="warning", seen=seen)


def outlier_findings(state: ScreeningState, screening: Screening) -> list[Finding]:
    """One for each run of bad readings, and one for each lone one."""
    patches, findings = state.patches, []
    for run in (tuple(region.patches.tolist()) for region in state.bad_runs):
        seen = f"{run_name(patches, run)} are a run of bad readings, which no slip explains; left out."
        cause = "The instrument probably strayed from the strip, or another strip was read in its place."
        findings.append(
            Finding("misread", "corrected", in_file(patches, run[0], seen), cause, "Measure them again.", run)
        )
    return findings + [each.as_finding() for each in screening.outliers if not state.in_bad_run[each.indices[0]]]


def _misread(patches: Patches, indices: Sequence[int], text: str) -> Misread:
    ids = tuple(patches.ids[index] for index in indices)
    rows = tuple(patches.origin(index).row for index in indices)
    return Misread(in_file(patches, indices[0], text), patches.origin(indices[0]).file, ids, rows, tuple(indices))


def _repair(patches: Patches, slip: Slip) -> Repair:
    runs = [slip.order.patches[start:stop].tolist() for start, stop in slip.runs]
    where, lost = " and ".join(run_name(patches, run) for run in runs), slip.moves()[2].tolist()
    what = {
        "reversed": "read backwards",
        "swapped": "exchanged",
        "shifted": f"shifted by one patch, each holding the {'next' if slip.offset > 0 else 'previous'} one's reading",
    }[slip.kind]
    loss = "".join(f", but the reading of {patches.label(index)} is lost" for index in lost)
    misread = _misread(patches, [index for run in runs for index in run], f"{where} were {what}; repaired{loss}")
    return Repair(**vars(misread), kind=slip.kind, lost=tuple(patches.ids[index] for index in lost))


def _outlier(state: ScreeningState, index: int) -> Outlier:
    measured, error = state.patches.lab[index], state.consensus.errors[index]
    delta_e = float(np.linalg.norm(error))
    reason = "lies in a run of bad readings and " if state.in_bad_run[index] else ""
    text = f"{state.patches.label(index)} {reason}is {delta_e:.1f} ΔE from what the other patches predict; left out"
    misread = _misread(state.patches, [index], text)
    return Outlier(
        **vars(misread), delta_e=round(delta_e, 2), measured=_rounded(measured), expected=_rounded(measured - error)
    )


def _rounded(lab: Array) -> tuple[float, ...]:
    return tuple(lab.round(2).tolist())
