"""Checking every reading against what the other patches predict, before any profile is fitted."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from lattreg_cli.color import delta_e76
from lattreg_cli.errors import InputError
from lattreg_cli.measurements.patches import Patches
from lattreg_cli.profiling.coverage import spans_cube
from lattreg_cli.screening.belonging import is_jumbled, is_out_of_step, unlike_a_printer
from lattreg_cli.screening.repair import Outcome, undo_slips
from lattreg_cli.screening.slips import Kind, Slip, routes

MAX_OUTLIER_SHARE = 0.15
_FOREIGN = "the readings do not belong to this chart"
_REMEDY = "check that the RGB values are those of the chart that was printed, and measure it again in order"


@dataclass(frozen=True)
class Finding:
    """Patches that the user should measure again."""

    message: str
    file: str
    ids: tuple[str, ...]
    rows: tuple[int, ...]  # in the file, from 1 after the header
    indices: tuple[int, ...]  # into the patches that were screened, from 0


@dataclass(frozen=True)
class Repair(Finding):
    kind: Kind
    lost: tuple[str, ...]  # the ID of a patch that a shift left without a reading


@dataclass(frozen=True)
class Outlier(Finding):
    delta_e: float
    measured: tuple[float, ...]
    expected: tuple[float, ...]


@dataclass(frozen=True)
class Screening:
    patches: Patches  # repaired, and without the outliers
    repairs: tuple[Repair, ...]
    outliers: tuple[Outlier, ...]
    kept: tuple[int, ...]  # where each of `patches` was among those that were screened


def screen_readings(patches: Patches) -> Screening:
    """Repair slips and leave out bad readings. The patches must have passed `check_coverage`.

    Raises InputError where the readings do not belong to the chart.
    """
    orders = routes(patches)
    if any(is_out_of_step(patches.rgb, patches.lab, order) for order in orders):
        raise _refusal(patches, f"{_FOREIGN}: most of them are one patch out of step with it")
    if is_jumbled(patches.rgb, patches.lab):
        raise _refusal(patches, f"{_FOREIGN}: similar RGB values have quite different colours")
    outcome = undo_slips(patches.rgb, patches.lab, orders)
    repaired = replace(patches, lab=patches.lab[outcome.source])
    kept = np.flatnonzero(outcome.verdict.trusted)
    bad = np.flatnonzero(outcome.present & ~outcome.verdict.trusted)
    if reason := unlike_a_printer(patches.rgb[kept], repaired.lab[kept]):
        raise _refusal(patches, f"{_FOREIGN}: {reason}")
    if len(bad) > MAX_OUTLIER_SHARE * len(patches):
        problem = f"{len(bad)} of {len(patches)} readings do not belong to this chart, and no slip explains them"
        raise _refusal(patches, f"{problem} ({_listing(patches, bad)})")
    if len(kept) < len(patches) and not spans_cube(patches.take(kept)):
        raise _refusal(patches, f"too little of the chart is left without its bad readings ({_listing(patches, bad)})")
    repairs = sorted((_repair(patches, slip, outcome) for slip in outcome.slips), key=lambda repair: repair.indices)
    outliers = tuple(_outlier(repaired, int(index), outcome) for index in bad)
    return Screening(repaired.take(kept), tuple(repairs), outliers, tuple(kept.tolist()))


def _refusal(patches: Patches, problem: str) -> InputError:
    return InputError(f"{problem}; {_REMEDY}", ", ".join(patches.files) or None)


def _listing(patches: Patches, indices: Sequence[int] | np.ndarray, most: int = 6) -> str:
    return ", ".join(patches.label(index) for index in indices[:most]) + (", ..." if len(indices) > most else "")


def _place(patches: Patches, indices: Sequence[int], text: str) -> tuple[str, str, tuple, tuple, tuple]:
    """A Finding's fields."""
    file = patches.origin(indices[0]).file
    rows = tuple(patches.origin(index).row for index in indices)
    return f"{file}: {text}" if file else text, file, tuple(patches.ids[i] for i in indices), rows, tuple(indices)


def _repair(patches: Patches, slip: Slip, outcome: Outcome) -> Repair:
    runs = [slip.route.patches[start:stop].tolist() for start, stop in slip.runs]
    where, lost = " and ".join(_run_name(patches, run) for run in runs), slip.moves()[2].tolist()
    what = {
        "reversed": "read backwards",
        "swapped": "exchanged",
        "shifted": f"shifted by one patch, each holding the {'next' if slip.offset > 0 else 'previous'} one's reading",
    }[slip.kind]
    loss = "".join(f", but the reading of {patches.label(i)} is lost{_white_note(patches, i, outcome)}" for i in lost)
    place = _place(patches, [index for run in runs for index in run], f"{where} were {what}; repaired{loss}")
    return Repair(*place, slip.kind, tuple(patches.ids[index] for index in lost))


def _run_name(patches: Patches, run: list[int]) -> str:
    """As "rows 211-231", "patches 55-81 (C1 to C27)", "patches 55-81 (strip 3)", or a list of scattered IDs."""
    origins = [patches.origin(index) for index in run]
    names = [patches.ids[index] for index in run]
    if all(name.isdecimal() for name in names):
        in_order = all(int(name) == int(names[0]) + step for step, name in enumerate(names))
        listed = f"{names[0]}-{names[-1]}" if in_order else ", ".join(names)
    else:
        listed = f"{names[0]} to {names[-1]}"
    details = []
    strips = {origin.location and origin.location[:2] for origin in origins}
    if origins[0].name and origins[0].name != origins[0].id:
        details.append(f"{origins[0].name} to {origins[-1].name}")
    # A name such as C1 says where the strip is better than its number within the file does.
    if (origins[0].name or names[0]).isdecimal() and len(strips) == 1 and (strip := strips.pop()):
        # Pooled files' pages are numbered on from one another.
        earlier = patches.origins[: [origin.file for origin in patches.origins].index(origins[0].file)]
        page = strip[0] - max((origin.location.page for origin in earlier if origin.location), default=0)
        details.append(f"strip {strip[1]}" + (f" of page {page}" if page > 1 else ""))
    return f"{'patches' if origins[0].id else 'rows'} {listed}" + (f" ({', '.join(details)})" if details else "")


def _outlier(patches: Patches, index: int, outcome: Outcome) -> Outlier:
    measured, expected = patches.lab[index], outcome.verdict.expected[index]
    error = float(delta_e76(measured, expected))
    reason = "lies in a run of bad readings and " if outcome.doubted[index] else ""
    text = f"{patches.label(index)} {reason}is {error:.1f} ΔE from what the other patches predict; left out"
    place = _place(patches, [index], text + _white_note(patches, index, outcome))
    return Outlier(*place, round(error, 2), tuple(measured.round(2).tolist()), tuple(expected.round(2).tolist()))


def _white_note(patches: Patches, index: int, outcome: Outcome) -> str:
    white = patches.is_white
    alone = white[index] and not (white & outcome.verdict.trusted).any()
    return ", so paper white is only an estimate until it is measured again" if alone else ""
