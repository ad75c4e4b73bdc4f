"""Checking every reading against what the other patches predict, and saying what was done about the misreads."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from lattreg_cli.colour import delta_e76
from lattreg_cli.findings import Finding
from lattreg_cli.measurements.patches import Patches
from lattreg_cli.screening.places import in_file, run_name
from lattreg_cli.screening.review import is_small
from lattreg_cli.screening.sifting import Sifting
from lattreg_cli.screening.slips import LONGEST_STRIP, Kind, Slip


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
    kind: Kind
    lost: tuple[str, ...]  # the ID of a patch that a shift left without a reading

    def as_finding(self) -> Finding:
        pages = self.kind == "swapped" and len(self.ids) > 2 * LONGEST_STRIP
        cause = "The pages were probably measured in the wrong order." if pages else _SLIP_CAUSES[self.kind]
        remedy = "Measure the strip again." if self.lost else "Nothing more needs doing."
        return Finding("misread", "corrected", f"{self.message}.", cause, remedy, self.indices)


_SLIP_CAUSES = {
    "reversed": "The strip was probably scanned from the wrong end.",
    "swapped": "The strips were probably measured in the wrong order.",
    "shifted": "The instrument probably missed a patch, or read one twice.",
}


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
    def of(cls, sifting: Sifting) -> "Screening":
        kept = np.flatnonzero(sifting.trusted)
        repairs = sorted((_repair(sifting, slip) for slip in sifting.ordering.slips), key=lambda each: each.indices)
        outliers = tuple(_outlier(sifting, int(index)) for index in np.flatnonzero(sifting.bad))
        source = tuple(sifting.ordering.source.tolist())
        return cls(sifting.patches.take(kept), tuple(repairs), outliers, tuple(kept.tolist()), source)


def screen_readings(patches: Patches, is_test: bool = False) -> Screening:
    """Repair slips and leave out bad readings. The patches must have passed `check_coverage`.

    Raises InputError where the readings do not belong to the chart. A test print may have any number of bad
    readings, since it may really be that uneven.
    """
    sifting = Sifting.of(patches).without_bad_runs()
    sifting.check_like_a_printer()
    if is_small(patches.rgb):
        sifting = sifting.reviewed()
        sifting.check_predictable()
    if not is_test:
        sifting.check_enough_left()
    return Screening.of(sifting)


def _misread(patches: Patches, indices: Sequence[int], text: str) -> tuple[str, str, tuple, tuple, tuple]:
    """The fields of a Misread."""
    rows = tuple(patches.origin(index).row for index in indices)
    ids = tuple(patches.ids[index] for index in indices)
    return in_file(patches, indices[0], text), patches.origin(indices[0]).file, ids, rows, tuple(indices)


def _repair(sifting: Sifting, slip: Slip) -> Repair:
    patches = sifting.patches
    runs = [slip.route.patches[start:stop].tolist() for start, stop in slip.runs]
    where, lost = " and ".join(run_name(patches, run) for run in runs), slip.moves()[2].tolist()
    what = {
        "reversed": "read backwards",
        "swapped": "exchanged",
        "shifted": f"shifted by one patch, each holding the {'next' if slip.offset > 0 else 'previous'} one's reading",
    }[slip.kind]
    loss = "".join(f", but the reading of {patches.label(i)} is lost{_estimate_note(sifting, i)}" for i in lost)
    fields = _misread(patches, [index for run in runs for index in run], f"{where} were {what}; repaired{loss}")
    return Repair(*fields, slip.kind, tuple(patches.ids[index] for index in lost))


def _outlier(sifting: Sifting, index: int) -> Outlier:
    measured, expected = sifting.patches.lab[index], sifting.expected[index]
    error = float(delta_e76(measured, expected))
    reason = "lies in a run of bad readings and " if sifting.doubted[index] else ""
    text = f"{sifting.patches.label(index)} {reason}is {error:.1f} ΔE from what the other patches predict; left out"
    fields = _misread(sifting.patches, [index], text + _estimate_note(sifting, index))
    return Outlier(*fields, round(error, 2), tuple(measured.round(2).tolist()), tuple(expected.round(2).tolist()))


def _estimate_note(sifting: Sifting, index: int) -> str:
    for name, end in (
        ("paper white", sifting.patches.is_white),
        ("black", np.equal(sifting.patches.rgb.max(axis=1), 0)),
    ):
        if end[index] and not (end & sifting.trusted).any():
            return f", so {name} is only an estimate until it is measured again"
    return ""
