"""Putting several readings or charts of one printer together."""

from dataclasses import replace

import numpy as np

from lattreg_cli.arrays import Array
from lattreg_cli.color import delta_e76
from lattreg_cli.cube import SAME_RGB
from lattreg_cli.errors import InputError
from lattreg_cli.measurements.patches import MAX_PATCHES, Patches
from lattreg_cli.regression.robust import monomials, robust_fit

# Two prints, days or instruments differ by less than these, and two papers or conditions by more.
MAX_PAPER_LIGHTNESS_GAP, MAX_PAPER_TINT_GAP = 2.5, 1.5
MAX_DRIFT = 2.5  # mean ΔE76 of the smooth part of the difference
_SAME_READING = 0.03  # mean ΔE76 from rounding alone; an instrument repeats to about 0.1
_MISREAD_WHITE = 8.0  # ΔE76: where all else agrees, such a gap is a bad reading and not a paper
_NEAR = 0.2  # in the unit RGB cube
_FEWEST_TO_COMPARE = 30


def pool(given: list[Patches]) -> Patches:
    """Every reading counts once: a patch that was read twice weighs twice, and a file given twice does not."""
    if len(given) == 1 and len(given[0]) <= MAX_PATCHES:
        return given[0]
    parts: list[Patches] = []
    notes: list[str] = []
    for place, part in enumerate(given):
        larger = [other for other in given[place + 1 :] if len(other) > len(part)]
        twin = next((other for other in parts + larger if _holds(other, part)), None)
        notes += [f"{part.files[0]}: its readings are in {twin.files[0]} too; counted once"] if twin else part.notes
        parts += [] if twin else [part]
        if (total := sum(map(len, parts))) > MAX_PATCHES:
            problem = f"{total:,} patches are over the limit of {MAX_PATCHES:,}; use fewer or smaller charts"
            raise InputError(problem, ", ".join(part.files[0] for part in parts))
    largest = max(parts, key=len)
    for part in parts:
        if part is not largest and (difference := _difference(largest, part)):
            raise InputError(
                f"{largest.files[0]} and {part.files[0]} disagree and cannot be pooled: {difference}; give only "
                "readings of one printer, paper, driver setting and measurement condition"
            )
    if len(parts) > 1:
        notes.append(f"Pooled: {' + '.join(str(len(part)) for part in parts)} readings")

    origins, pages = [], 0
    for part in parts:  # each chart gets pages of its own
        for origin in part.origins:
            location = origin.location and origin.location._replace(page=origin.location.page + pages)
            origins.append(origin._replace(location=location))
        pages += max((location.page for location in part.locations if location), default=0)
    return replace(
        parts[0],
        rgb=np.concatenate([part.rgb for part in parts]),
        lab=np.concatenate([part.lab for part in parts]),
        ids=tuple(name for part in parts for name in part.ids),
        origins=tuple(origins),
        notes=tuple(notes),
        spectra=parts[0].spectra if len(parts) == 1 else None,
    )


def _holds(whole: Patches, part: Patches) -> bool:
    """Whether every reading of `part` is in `whole`, as in a copy, an earlier save, or a profile built from it."""
    from scipy.spatial import KDTree

    if len(part) > len(whole):
        return False
    nearest = KDTree(np.hstack([255 * whole.rgb, whole.lab])).query(np.hstack([255 * part.rgb, part.lab]))[1]
    errors = delta_e76(whole.lab[nearest], part.lab)
    same_rgb = np.abs(whole.rgb[nearest] - part.rgb).max() <= SAME_RGB
    return bool(same_rgb and errors.mean() < _SAME_READING and errors.max() < 0.5)


def _difference(first: Patches, second: Patches) -> str | None:
    """What shows that two sets of readings are not of the same printing, if anything does."""
    if first.illuminant != second.illuminant:
        return f"one is for illuminant {first.illuminant} and the other for {second.illuminant}"
    gap = drift(first, second)
    if first.is_white.any() and second.is_white.any():
        whites = [np.median(part.lab[part.is_white], axis=0) for part in (first, second)]
        lightness, *tint = whites[0] - whites[1]
        misread = delta_e76(*whites) > _MISREAD_WHITE and gap < MAX_DRIFT
        if not misread and (abs(lightness) > MAX_PAPER_LIGHTNESS_GAP or np.hypot(*tint) > MAX_PAPER_TINT_GAP):
            first_white, second_white = (", ".join(f"{value:.1f}" for value in white) for white in whites)
            return f"paper white is Lab {first_white} in one and {second_white} in the other"
    if gap > MAX_DRIFT:
        return f"the same RGB values print {gap:.1f} ΔE apart on average"
    return None


def drift(first: Patches, second: Patches) -> float:
    """The mean ΔE76 between two printings, apart from noise and misread patches. Their charts need not be the same."""
    from scipy.spatial import KDTree

    distance, nearest = KDTree(first.rgb).query(second.rgb)
    near = distance < _NEAR
    if near.sum() < _FEWEST_TO_COMPARE:  # a few patches measured again, which may well differ
        return 0.0
    rgb, nearest = second.rgb[near], nearest[near]
    course = robust_fit(first.rgb, monomials(first.rgb, 3), first.lab)
    step: Array = (monomials(rgb, 3) - monomials(first.rgb[nearest], 3)) @ course
    terms = monomials(rgb, 2 if len(rgb) > 150 else 1)
    smooth = terms @ robust_fit(rgb, terms, second.lab[near] - first.lab[nearest] - step)
    return float(np.linalg.norm(smooth, axis=1).mean())
