"""Faults that a whole chart shares: colour management, a weak ink, too much ink, and noise."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np

from lattreg_cli.arrays import Printer
from lattreg_cli.checks import thresholds
from lattreg_cli.checks.change import Change
from lattreg_cli.checks.fault_fit import FaultFit
from lattreg_cli.checks.faults import INK_LOSSES, INKS, Ink
from lattreg_cli.checks.layout import Region
from lattreg_cli.checks.places import in_file, run_name
from lattreg_cli.checks.typical import typical_relative
from lattreg_cli.checks.uniformity import Unevenness
from lattreg_cli.checks.working_spaces import Likeness, likeness
from lattreg_cli.colour import delta_e76, to_relative
from lattreg_cli.cube import quasi_random_rgb
from lattreg_cli.findings import Finding
from lattreg_cli.measurements.patches import Patches
from lattreg_cli.model.base import Base
from lattreg_cli.model.printer import PrinterModel

NOZZLE_REMEDY = "Print a nozzle check, clean the head or replace the cartridge, and print the chart again."

_SOLIDS = 1 - np.eye(3)
_GRAYS = np.outer(np.linspace(0, 1, 65), np.ones(3))
_NEAR_A_CORNER = 0.4  # in the unit RGB cube
_VISIBLE = 2.0  # L*
_USUAL_CHART = 400  # patches


def whole_print_finding(
    patches: Patches, model: PrinterModel, bases: Sequence[Base], trusts_black: bool
) -> Finding | None:
    """Each of these faults would pass for the next, so only one is named."""
    like = likeness(patches.rgb, patches.lab, model.paper, model.black_lightness)
    if like.is_certain:
        return managed_finding(like, is_sure=True)
    pale = _pale_solid(model) if shows_inks(patches) else None
    if pale and pale.severity == "fatal" and not like.is_likely:
        return pale
    if weak := _weaker_than_bases(patches, model, bases) or (_gray_cast(model) if shows_inks(patches) else None):
        return weak
    # Managed cyans are pale too, so this comes before a solid that is only somewhat pale.
    if like.is_likely:
        # A profile for the same paper shows whether the driver does this by itself.
        alike = [base for base in bases if base.is_same_paper(model)]
        is_own_doing = any(_distance(base, patches, model) < like.distance or _imitates_a_space(base) for base in alike)
        return None if is_own_doing else managed_finding(like, is_sure=bool(alike))
    return pale or (_over_inked(patches, model) if shows_inks(patches) and trusts_black else None)


def managed_part(
    patches: Patches, found: Sequence[Unevenness], bad_runs: Sequence[Region], printer: Printer
) -> Finding | None:
    """The finding, if colour management is what sets a large part of the chart apart from the rest."""
    paper, black = printer(np.array([[1.0, 1, 1], [0, 0, 0]]))
    if patches.is_white.any():
        paper = np.median(patches.lab[patches.is_white], axis=0)
    parts = [part.in_whole_strips() for part in (*(each.region for each in found), *bad_runs) if not part.slope]
    # On an ordered chart, only the edges of such a part may show.
    parts += [replace(part, start=0, stop=end) for part in parts for end in (part.start, part.stop)]
    for part in parts:
        if min(len(part), len(part.order) - len(part)) < thresholds.FEW * len(patches):
            continue
        sides = [part.runs(inside) for inside in (True, False)]
        rows = [np.concatenate(side) for side in sides]
        likes = [likeness(patches.rgb[each], patches.lab[each], paper, to_relative(black, paper)[0]) for each in rows]
        own, other = (0, 1) if likes[0].sure_distance < likes[1].sure_distance else (1, 0)
        is_nearer = likes[own].distance < thresholds.MANAGED_NEARER * likes[other].distance
        if likes[own].is_likely and is_nearer and not likes[other].is_likely:
            place = " and ".join(run_name(patches, run.tolist()) for run in sides[own])
            place = in_file(patches, int(rows[own][0]), place)
            return managed_finding(likes[own], is_sure=True, place=place, indices=tuple(rows[own].tolist()))
    return None


def _distance(base: Base, patches: Patches, model: PrinterModel) -> float:
    return float(np.median(delta_e76(base.relative(patches.rgb), to_relative(patches.lab, model.paper))))


def _imitates_a_space(base: Base) -> bool:
    rgb = quasi_random_rgb(_USUAL_CHART)
    return likeness(rgb, base.predict(rgb), base.paper, float(base.table[0, 0])).is_likely


def shows_inks(patches: Patches) -> bool:
    """Whether the chart comes near enough to the solid inks and black for them to be judged without a base."""
    return all(np.linalg.norm(patches.rgb - corner, axis=1).min() < _NEAR_A_CORNER for corner in (*_SOLIDS, 0))


def ink_against_base(patches: Patches, model: PrinterModel, base: Base) -> tuple[Ink, float]:
    """The weakest ink and its share of the base's, or a share of 1 if the two differ much in other ways too."""
    errors = to_relative(patches.lab, model.paper) - base.relative(patches.rgb)
    fit = FaultFit.of(base.relative, patches.rgb, errors)
    ink, strength = fit.weakest
    return ink, strength if strength < thresholds.FAILING_INK and fit.is_mostly(ink) else 1.0


def ink_in_grays(model: PrinterModel) -> tuple[Ink, float]:
    """The ink that the grays lack most, and its strength: the less it has, the more it takes to make them neutral."""
    grays = _GRAYS[6:-6:4]
    casts = model.relative(grays) * [0, 1, 1]
    needed = FaultFit.of(model.relative, grays, -casts, INK_LOSSES).strengths()
    return INKS[needed.argmax()], float(np.sort(needed)[:2].mean() / needed.max())


def ink_in_solids(model: PrinterModel) -> tuple[Ink, float]:
    """The palest solid ink, and its share of the usual chroma. It tells where a driver prints grays with gray inks."""
    own, usual = (np.hypot(*printer(_SOLIDS)[:, 1:].T) for printer in (model.relative, typical_relative))
    return INKS[np.argmin(own / usual)], float(np.min(own / usual))


def _weaker_than_bases(patches: Patches, model: PrinterModel, bases: Sequence[Base]) -> Finding | None:
    """Against the nearest base, and the first profile of its line, since each update absorbs a slow loss."""
    nearest = min(bases, key=lambda base: _distance(base, patches, model), default=None)
    for base in filter(None, [nearest and nearest.first, nearest]):
        ink, strength = ink_against_base(patches, model, base)
        if strength < thresholds.WEAK_INK:
            return _weaker_than(base, ink, strength)
    return None


def _gray_cast(model: PrinterModel) -> Finding | None:
    ink, strength = ink_in_grays(model)
    if strength >= thresholds.WEAK_IN_GRAYS:
        return None
    chroma = np.hypot(*model.relative(_GRAYS)[:, 1:].T).max()
    seen = f"Grays print with a strong cast (chroma {chroma:.0f}), for lack of {ink}."
    return weak_ink_finding(ink, seen, strength < thresholds.MISSING_INK)


def _pale_solid(model: PrinterModel) -> Finding | None:
    ink, strength = ink_in_solids(model)
    if strength < thresholds.WEAK_SOLID:
        seen = f"Solid {ink} has about {strength:.0%} of the chroma that is usual."
        return weak_ink_finding(ink, seen, strength < thresholds.MISSING_INK * thresholds.WEAK_IN_GRAYS)
    if model.black_lightness > thresholds.PALE_BLACK:
        seen = f"Black prints as a gray of L* {model.black_lightness:.0f}."
        return weak_ink_finding("black", seen, model.black_lightness > thresholds.MISSING_BLACK)
    return None


def shadow_reversal(patches: Patches, model: PrinterModel) -> float:
    """The L* by which black is lighter than the darkest patch, by both the model and a reading, beyond noise."""
    darkest = np.maximum(model.predict(patches.rgb)[:, 0], patches.lab[:, 0]).min()
    return float(model.black[0] - darkest - np.abs(patches.lab - model.held_out).mean())


def flat_ramp(patches: Patches, model: PrinterModel) -> float:
    """The gray level up to which all grays print alike, less what a small chart or toner's light black explains."""
    ramp = model.relative(_GRAYS)[:, 0]
    flat = _GRAYS[ramp < ramp.min() + _VISIBLE, 0].max() - 3 / len(patches)
    return float(flat / 2 if model.black_lightness > thresholds.TONER_BLACK else flat)


def _over_inked(patches: Patches, model: PrinterModel) -> Finding | None:
    if (reversal := shadow_reversal(patches, model)) > thresholds.SHADOW_REVERSAL:
        return over_inked_finding(f"The shadows reverse: full ink prints {reversal:.0f} L* lighter than less ink does.")
    if (flat := flat_ramp(patches, model)) > thresholds.FLAT_RAMP:
        return over_inked_finding(f"The shadows are flat: grays from RGB 0 to at least {255 * flat:.0f} print alike.")
    return None


def scaled_error(patches: Patches, model: PrinterModel) -> float:
    """The mean held-out ΔE76, as it would be on a chart of the usual size."""
    error = delta_e76(patches.lab, model.held_out).mean()
    return float(error * min(1, len(patches) / _USUAL_CHART) ** thresholds.ERROR_GROWTH)


def poor_fit_finding(patches: Patches, model: PrinterModel) -> Finding | None:
    if scaled_error(patches, model) <= thresholds.POOR_FIT:
        return None
    error = delta_e76(patches.lab, model.held_out).mean()
    seen = f"The patches predict one another poorly (to {error:.1f} ΔE), so this profile may be inaccurate."
    cause = "The print or the readings are noisy, or the patches are too few for this printer."
    remedy = "Check that the print was dry and the instrument calibrated, or print more patches."
    return Finding("poor-fit", "warning", seen, cause, remedy)


def change_finding(change: Change, base: Base) -> Finding:
    """For a test print that differs, as a whole, from what its profile predicts."""
    if change.cause == "colour-managed":
        return managed_finding(change.likeness, is_sure=True)
    if change.cause == "over-inked":
        return over_inked_finding(change.sentence)
    if change.failing_ink:
        return _weaker_than(base, change.failing_ink, change.inks[change.failing_ink])
    seen = f"The whole print is {change.size:.1f} ΔE from what the profile predicts ({change.direction})."
    cause = "The printer has changed since it was profiled, or the driver's settings are not the same."
    if change.cause == "paper":
        cause = "It may be on another paper, or measured in another way."
    remedy = "Check the paper and the driver's settings. If they are right, measure a small chart and use --base."
    return Finding("drift", "warning", seen, f"{cause} {change.sentence}", remedy)


def _weaker_than(base: Base, ink: Ink, strength: float) -> Finding:
    seen = f"{ink.capitalize()} prints at about {strength:.0%} of its strength in {Path(base.name).name}."
    return weak_ink_finding(ink, seen, strength < thresholds.MISSING_INK)


def managed_finding(like: Likeness, is_sure: bool, place: str = "", indices: tuple[int, ...] = ()) -> Finding:
    """`place` names the part of the chart that was managed, if it was not all of it."""
    subject = f"{place} print unlike the rest of the chart, and" if place else "The chart's colours"
    seen = f"{subject} are those of {like.space} (to {like.distance:.1f} ΔE), not those of the printer's inks."
    if is_sure:
        cause = f"{'That part' if place else 'It'} was printed with colour management on."
        remedy = "Print the chart again with colour management off in both the program and the driver."
        return Finding("colour-managed", "fatal", seen, cause, remedy, indices)
    cause = "Either it was printed with colour management on, or the driver imitates that space by itself."
    remedy = "Check that colour management was off in both the program and the driver, and if not, print it again."
    return Finding("colour-managed", "warning", seen, cause, remedy, indices)


def weak_ink_finding(ink: str, seen: str, is_missing: bool) -> Finding:
    cause = (
        f"The {ink} ink is {'missing or very weak' if is_missing else 'probably weak'}, as when nozzles are clogged."
    )
    return Finding("weak-ink", "fatal" if is_missing else "warning", seen, cause, NOZZLE_REMEDY)


def over_inked_finding(seen: str) -> Finding:
    remedy = "Check the driver's media setting: choose one for this paper, or one that lays down less ink."
    return Finding("over-inked", "warning", seen, "The paper gets more ink than it can hold.", remedy)
