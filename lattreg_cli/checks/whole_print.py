"""Faults that a whole chart shares: colour management, a weak ink, too much ink, and noise."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from lattreg_cli.arrays import Printer
from lattreg_cli.checks import inks, thresholds
from lattreg_cli.checks.change import Change
from lattreg_cli.checks.layout import Region
from lattreg_cli.checks.places import in_file, run_name
from lattreg_cli.checks.uniformity import Unevenness
from lattreg_cli.checks.working_spaces import Likeness, likeness
from lattreg_cli.colour import delta_e76, to_relative
from lattreg_cli.cube import quasi_random_rgb
from lattreg_cli.findings import Finding
from lattreg_cli.measurements.patches import Patches
from lattreg_cli.model.base import Base
from lattreg_cli.model.printer import PrinterModel

_USUAL_CHART = 400  # patches


def whole_print_finding(
    patches: Patches, model: PrinterModel, bases: Sequence[Base], trusts_black: bool
) -> Finding | None:
    """Each of these faults would pass for the next, so only one is named."""
    like = likeness(patches.rgb, patches.lab, model.paper, model.black_lightness)
    if like.is_certain:
        return managed_finding(like, is_sure=True)
    shows_inks = inks.shows_inks(patches)
    pale = inks.pale_solid(model) if shows_inks else None
    if pale and pale.severity == "fatal" and not like.is_likely:
        return pale
    if weak := inks.weaker_than_bases(patches, model, bases):
        return weak
    if shows_inks and (cast := inks.gray_cast(model)):
        return cast
    # Managed cyans are pale too, so this comes before a solid that is only somewhat pale.
    if like.is_likely:
        # A profile for the same paper shows whether the driver does this by itself.
        alike = [base for base in bases if base.is_same_paper(model)]
        is_near_a_base = any(inks.distance_from(base, patches, model) < like.distance for base in alike)
        is_own_doing = is_near_a_base or any(map(_imitates_a_space, alike))
        return None if is_own_doing else managed_finding(like, is_sure=bool(alike))
    return pale or (inks.over_inked(patches, model) if shows_inks and trusts_black else None)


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


def _imitates_a_space(base: Base) -> bool:
    rgb = quasi_random_rgb(_USUAL_CHART)
    return likeness(rgb, base.predict(rgb), base.paper, float(base.table[0, 0])).is_likely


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
        return inks.over_inked_finding(change.sentence)
    if change.failing_ink:
        return inks.weaker_than_finding(base, change.failing_ink, change.inks[change.failing_ink])
    seen = f"The whole print is {change.size:.1f} ΔE from what the profile predicts ({change.direction})."
    cause = "The printer has changed since it was profiled, or the driver's settings are not the same."
    if change.cause == "paper":
        cause = "It may be on another paper, or measured in another way."
    remedy = "Check the paper and the driver's settings. If they are right, measure a small chart and use --base."
    return Finding("drift", "warning", seen, f"{cause} {change.sentence}", remedy)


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
