"""Putting several readings or charts of one printer together."""

from dataclasses import replace

import numpy as np

from lattreg_cli.colour import delta_e76
from lattreg_cli.cube import SAME_RGB
from lattreg_cli.errors import InputError
from lattreg_cli.measurements.patches import MAX_PATCHES, Location, Origin, Patches
from lattreg_cli.measurements.spectra import Spectra, with_same_bands

# One paper on two days or instruments differs by less than these, and two papers or conditions by more.
MAX_PAPER_LIGHTNESS_GAP, MAX_PAPER_TINT_GAP = 2.5, 1.5
_MEAN_ROUNDING, _WORST_ROUNDING = 0.03, 0.5  # ΔE76 between two saves of one file; an instrument repeats to about 0.1
_MISREAD_WHITE = 2.5  # L*: a white this far below its file's lightest patch was misread


def pool(given: list[Patches]) -> Patches:
    """Every reading counts once: a patch that was read twice weighs twice, and a file given twice does not.

    Nothing is averaged, and each reading keeps its file, so that the checks can see a printer that has drifted.
    """
    if len(given) == 1 and len(given[0]) <= MAX_PATCHES:
        return given[0]
    parts: list[Patches] = []
    notes: list[str] = []
    for place, part in enumerate(given):
        larger = [other for other in given[place + 1 :] if len(other) > len(part)]
        original = next((other for other in parts + larger if _holds(other, part)), None)
        if original is None:
            parts.append(part)
            notes += part.notes
        else:
            notes.append(f"{part.files[0]}: its readings are in {original.files[0]} too; counted once")
            if part.spectra and not original.spectra and len(original) == len(part):  # keep the copy with spectra
                parts = [part if other is original else other for other in parts]
        if (total := sum(map(len, parts))) > MAX_PATCHES:
            problem = f"{total:,} patches are over the limit of {MAX_PATCHES:,}; use fewer or smaller charts"
            raise InputError(problem, ", ".join(part.files[0] for part in parts))
    _check_one_paper(parts)
    if len(parts) > 1:
        notes.append(f"Pooled: {' + '.join(str(len(part)) for part in parts)} readings")

    return replace(
        parts[0],
        rgb=np.concatenate([part.rgb for part in parts]),
        lab=np.concatenate([part.lab for part in parts]),
        ids=tuple(name for part in parts for name in part.ids),
        origins=_origins(parts),
        notes=tuple(notes),
        spectra=_spectra(parts),
    )


def _holds(whole: Patches, part: Patches) -> bool:
    """Whether every reading of `part` is in `whole`, as in a copy, an earlier save, or a profile built from it."""
    from scipy.spatial import KDTree

    if len(part) > len(whole):
        return False
    nearest = KDTree(np.hstack([255 * whole.rgb, whole.lab])).query(np.hstack([255 * part.rgb, part.lab]))[1]
    errors = delta_e76(whole.lab[nearest], part.lab)
    same_rgb = np.abs(whole.rgb[nearest] - part.rgb).max() <= SAME_RGB
    return bool(same_rgb and errors.mean() < _MEAN_ROUNDING and errors.max() < _WORST_ROUNDING)


def _check_one_paper(parts: list[Patches]) -> None:
    papers = []
    for part in sorted(parts, key=len, reverse=True):
        sound = part.is_white & (part.lab[:, 0] > part.lab[:, 0].max() - _MISREAD_WHITE)
        if sound.any():
            papers.append((part.files[0], np.median(part.lab[sound], axis=0)))
    for file, white in papers[1:]:
        lightness, *tint = white - papers[0][1]
        if abs(lightness) > MAX_PAPER_LIGHTNESS_GAP or np.hypot(*tint) > MAX_PAPER_TINT_GAP:
            first, second = (", ".join(f"{value:.1f}" for value in lab) for lab in (papers[0][1], white))
            raise InputError(
                f"{papers[0][0]} and {file} cannot be pooled: paper white is Lab {first} in one and {second} in the "
                "other; give only readings of one paper and measurement condition"
            )


def _origins(parts: list[Patches]) -> tuple[Origin, ...]:
    """The pages of one chart keep their numbers. A file whose places are already taken gets further pages."""
    origins: list[Origin] = []
    taken: set[Location] = set()
    for part in parts:
        pages = 0 if taken.isdisjoint(part.locations) else max(location.page for location in taken)
        for origin in part.origins:
            location = origin.location and origin.location._replace(page=origin.location.page + pages)
            origins.append(origin._replace(location=location))
        taken.update(origin.location for origin in origins[-len(part) :] if origin.location)
    return tuple(origins)


def _spectra(parts: list[Patches]) -> Spectra | None:
    """The parts' spectra, which must be for the same conditions, one after another."""
    several = with_same_bands([part.spectra for part in parts if part.spectra])
    if len(several) < len(parts):
        return None
    names = several[0].reflectance
    return Spectra(several[0].bands, {name: np.vstack([one.reflectance[name] for one in several]) for name in names})
