"""Which part of an uneven chart is right, whether the rest can be corrected to it, and how to tell the user."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from lattreg_cli.arrays import Array, Printer
from lattreg_cli.checks import thresholds
from lattreg_cli.checks.change import direction_of
from lattreg_cli.checks.fault_fit import FaultFit
from lattreg_cli.checks.faults import INKS, Ink
from lattreg_cli.checks.inference import lengths
from lattreg_cli.checks.inks import NOZZLE_REMEDY
from lattreg_cli.checks.layout import Region
from lattreg_cli.checks.places import in_file, run_name
from lattreg_cli.checks.uniformity import Unevenness
from lattreg_cli.findings import Finding, Severity
from lattreg_cli.measurements.patches import Patches

_MEASURE_AGAIN = "Let the print dry and measure it again. If that changes nothing, print the chart again."
_ONLY_NEWEST = "Give only the newest readings. If they are few, name the earlier profile with --base."


@dataclass(frozen=True)
class Correction:
    uneven: Unevenness
    right_level: int | None  # 0 or 1: the region's level at which the chart printed as it should; None if unclear
    ink: Ink | None  # the one ink that varies, if one does

    def shift(self, patches: Patches) -> Array:
        """(n, 3), to be taken from the readings. Where neither part is clearly right, it leaves their average."""
        shift = self.uneven.shift_from(self.right_level)
        if self.ink:  # no ink changes bare paper
            shift[patches.is_white] = 0
        return shift

    def observation(self, patches: Patches) -> Finding:
        """The finding for a print that is left as it is."""
        region, size = self.uneven.region, self.uneven.size
        is_region_wrong = region.start > 0 if self.right_level is None else self.right_level == 0
        runs = region.runs(inside=bool(region.slope) or is_region_wrong)
        shift = self.uneven.full_shift[region.patches]
        if region.slope:
            seen = f"the colours shift {_course(region, patches)} by up to {size:.1f} ΔE ({direction_of(shift)})."
        else:
            place = " and ".join(run_name(patches, run.tolist()) for run in runs)
            direction = direction_of(shift if is_region_wrong else -shift)
            seen = f"{place} are {size:.1f} ΔE off from the rest of the chart ({direction})."
        indices = tuple(np.concatenate(runs).tolist())
        if self.ink:
            cause = f"The {self.ink} ink varies, as when a nozzle clogs."
        elif region.slope:
            cause = "The printer may have warmed up while it printed, or the ink was still drying."
        elif len(indices) < thresholds.FEW * len(patches):
            cause = "The instrument was probably lifted, or the print is marked there."
        else:
            cause = "One part was probably still wet, or was printed with other settings."
        remedy = NOZZLE_REMEDY if self.ink else _MEASURE_AGAIN
        return Finding("uneven", "warning", in_file(patches, indices[0], seen), cause, remedy, indices)

    def finding(self, patches: Patches) -> Finding:
        """The finding for a chart from which `shift` is taken."""
        if self.uneven.region.is_file:
            return _drift(self.uneven, patches)
        found = self.observation(patches)
        is_few = len(found.indices) <= thresholds.FEW * len(patches)
        severity, outcome = self._outcome(is_few)
        holds_every_white = set(np.flatnonzero(patches.is_white).tolist()) <= set(found.indices)
        if severity == "corrected" and is_few and holds_every_white and not self.ink:
            severity, outcome = "warning", f"{outcome} Paper white is among them, so it is only an estimate."
        return replace(found, severity=severity, seen=f"{found.seen} {outcome}")

    def _outcome(self, is_few: bool) -> tuple[Severity, str]:
        uneven = self.uneven
        if not is_few and (_is_irregular(uneven) or uneven.size > thresholds.MOST_CORRECTED):
            return "fatal", "That is too much to be taken out."
        if self.right_level is not None:
            return "corrected", "That was taken out of the readings."
        doubt, tolerable = "It is not clear which part is right", thresholds.TOLERABLE
        if _is_hidden(uneven):
            doubt, tolerable = "The patches are in order of colour, so only a part of that can be seen", 2 * tolerable
        if uneven.size > max(tolerable, min(2 * uneven.noise, thresholds.GROSS_CHANGE)):
            return "fatal", f"{doubt}."
        return "warning", f"{doubt}, and the profile follows the chart's average."


def corrections_for(
    found: Sequence[Unevenness], patches: Patches, printer: Printer, from_base: Array | None, is_test: bool = False
) -> list[Correction]:
    """`from_base` is each reading less a profile's Lab for the same paper. In a test, the nearer part is right."""
    large = [each for each in found if each.share > thresholds.FEW and not each.region.is_file]
    corrections = []
    for uneven in found:
        ink, weakens = _varying_ink(uneven, patches, printer)
        distances = (
            [] if from_base is None else [np.median(lengths(from_base - uneven.shift_from(at))) for at in (0, 1)]
        )
        if is_test:
            level = int(np.argmin(distances))
        elif uneven.region.is_file:
            level = int(uneven.shapes[-1, 0])
        elif _is_hidden(uneven) or (len(large) > 1 and uneven.share > thresholds.FEW):
            level = None
        elif distances and min(distances) < min(thresholds.TOLERABLE, max(distances) / 2):
            level = int(np.argmin(distances))
        else:
            level = _right_level(uneven, patches, weakens if ink else None)
        corrections.append(Correction(uneven, level, ink))
    return corrections


def _varying_ink(uneven: Unevenness, patches: Patches, printer: Printer) -> tuple[Ink | None, bool]:
    """The one ink behind the unevenness, if there is one, and whether it is weaker in the region."""
    fit = FaultFit.of(printer, patches.rgb, uneven.full_shift)
    for ink, strength in zip(INKS, fit.strengths(coverage=0.5), strict=True):
        if ink == next(iter(fit.parts)) and fit.is_mostly(ink):
            return ink, bool(strength < 1)
    return None, False


def _right_level(uneven: Unevenness, patches: Patches, ink_weakens: bool | None) -> int | None:
    region, shift = uneven.region, uneven.full_shift
    if region.slope:
        # Nozzles clog and dye-subs darken as they work, so then the start is right.
        is_wearing = _is_darker(shift) if ink_weakens is None else ink_weakens
        return 0 if uneven.share < thresholds.MINORITY or (region.slope > 0 and is_wearing) else None

    majority_level = int(uneven.share > 0.5)
    minority = min(uneven.share, 1 - uneven.share)
    if ink_weakens is not None:
        strong_level = 0 if ink_weakens else 1
        if strong_level == majority_level or minority > thresholds.FEW:
            return strong_level
        # The first few strips may be all that was printed before a nozzle clogged.
        starts_strong = (region.start == 0) == (strong_level == 1)
        return None if starts_strong else majority_level

    is_inner = region.start > 0 and region.stop < len(region.order)
    pages = len({location.page for location in patches.locations if location})
    looks_wet = _is_darker(-shift if majority_level else shift)
    is_outvoted = minority < (thresholds.MINORITY if is_inner or pages > 2 or looks_wet else thresholds.FEW)
    return majority_level if is_outvoted else None


def _is_darker(shift: Array) -> bool:
    return "darker" in direction_of(shift)


def _is_irregular(uneven: Unevenness) -> bool:
    return uneven.leftover > max(thresholds.TOLERABLE, uneven.noise)


def _is_hidden(uneven: Unevenness) -> bool:
    """Whether a large part of an ordered chart is off, most of which passes for the printer's own behaviour."""
    return uneven.visibility < thresholds.LEAST_VISIBILITY and uneven.share > thresholds.FEW


def _drift(uneven: Unevenness, patches: Patches) -> Finding:
    own = uneven.region.patches
    file, last = patches.origin(int(own[0])).file, patches.files[-1]
    others = [name for name in patches.files if name != file]
    rest = others[0] if len(others) == 1 else f"the other {len(others)} files"
    seen = f"{file} prints {uneven.size:.1f} ΔE from {rest} ({direction_of(uneven.full_shift[own])})"
    indices = tuple(own.tolist())
    if uneven.size > thresholds.GROSS_CHANGE or _is_irregular(uneven):
        cause = "The printer has changed a great deal, or the files are not of one printer, paper and driver setting."
        return Finding("drift", "fatal", f"{seen}.", cause, _ONLY_NEWEST, indices)
    # The pages of one chart share out its IDs, where separate charts would each start from 1.
    ids = [origin.id for origin in patches.origins]
    if uneven.size > thresholds.TOLERABLE and all(ids) and len(set(ids)) == len(ids):
        cause = "The printer has changed between these pages of one chart, or one was still wet."
        return Finding("drift", "fatal", f"{seen}; it is not clear which is right.", cause, _MEASURE_AGAIN, indices)
    seen = f"{seen}. The profile follows {last}, which was given last and is taken to be the newest."
    return Finding("drift", "warning", seen, "The printer has changed between these prints.", _ONLY_NEWEST, indices)


def _course(region: Region, patches: Patches) -> str:
    if region.order.is_across:
        return "across the page"
    first, last = (patches.label(int(index)) for index in region.patches[:: region.slope][[0, -1]])
    return "down each page" if region.restarts else f"along the chart, from {first} to {last},"
