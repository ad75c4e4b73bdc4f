"""Signs of too little ink, or too much."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np

from lattreg_cli.checks import thresholds
from lattreg_cli.checks.fault_fit import FaultFit
from lattreg_cli.checks.faults import INK_LOSSES, INKS, Ink
from lattreg_cli.checks.typical import typical_relative
from lattreg_cli.colour import delta_e76, to_relative
from lattreg_cli.findings import Finding
from lattreg_cli.measurements.patches import Patches
from lattreg_cli.model.base import Base
from lattreg_cli.model.printer import PrinterModel

NOZZLE_REMEDY = "Print a nozzle check, clean the head or replace the cartridge, and print the chart again."

_SOLIDS = 1 - np.eye(3)
_GRAYS = np.outer(np.linspace(0, 1, 65), np.ones(3))
_NEAR_A_CORNER = 0.4  # in the unit RGB cube
_VISIBLE = 2.0  # L*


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
    grays = _GRAYS[6:-6:4]  # near white there is no cast, and near black no more ink to be had
    casts = model.relative(grays) * [0, 1, 1]
    needed = FaultFit.of(model.relative, grays, -casts, INK_LOSSES).strengths()
    return INKS[needed.argmax()], float(np.sort(needed)[:2].mean() / needed.max())


def ink_in_solids(model: PrinterModel) -> tuple[Ink, float]:
    """The palest solid ink, and its share of the usual chroma. It tells where a driver prints grays with gray inks."""
    own, usual = (np.hypot(*printer(_SOLIDS)[:, 1:].T) for printer in (model.relative, typical_relative))
    return INKS[np.argmin(own / usual)], float(np.min(own / usual))


def weaker_than_bases(patches: Patches, model: PrinterModel, bases: Sequence[Base]) -> Finding | None:
    """Against the nearest base, and the first profile of its line, since each update absorbs a slow loss."""
    nearest = min(bases, key=lambda base: distance_from(base, patches, model), default=None)
    if nearest is None:
        return None
    for base in filter(None, [nearest.first, nearest]):
        ink, strength = ink_against_base(patches, model, base)
        if strength < thresholds.WEAK_INK:
            return weaker_than_finding(base, ink, strength)
    return None


def gray_cast(model: PrinterModel) -> Finding | None:
    ink, strength = ink_in_grays(model)
    if strength >= thresholds.WEAK_IN_GRAYS:
        return None
    chroma = np.hypot(*model.relative(_GRAYS)[:, 1:].T).max()
    seen = f"Grays print with a strong cast (chroma {chroma:.0f}), for lack of {ink}."
    return weak_ink_finding(ink, seen, strength < thresholds.MISSING_INK)


def pale_solid(model: PrinterModel) -> Finding | None:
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


def over_inked(patches: Patches, model: PrinterModel) -> Finding | None:
    if (reversal := shadow_reversal(patches, model)) > thresholds.SHADOW_REVERSAL:
        return over_inked_finding(f"The shadows reverse: full ink prints {reversal:.0f} L* lighter than less ink does.")
    if (flat := flat_ramp(patches, model)) > thresholds.FLAT_RAMP:
        return over_inked_finding(f"The shadows are flat: grays from RGB 0 to at least {255 * flat:.0f} print alike.")
    return None


def weaker_than_finding(base: Base, ink: Ink, strength: float) -> Finding:
    seen = f"{ink.capitalize()} prints at about {strength:.0%} of its strength in {Path(base.name).name}."
    return weak_ink_finding(ink, seen, strength < thresholds.MISSING_INK)


def weak_ink_finding(ink: str, seen: str, is_missing: bool) -> Finding:
    state = "missing or very weak" if is_missing else "probably weak"
    cause = f"The {ink} ink is {state}, as when nozzles are clogged."
    return Finding("weak-ink", "fatal" if is_missing else "warning", seen, cause, NOZZLE_REMEDY)


def over_inked_finding(seen: str) -> Finding:
    remedy = "Check the driver's media setting: choose one for this paper, or one that lays down less ink."
    return Finding("over-inked", "warning", seen, "The paper gets more ink than it can hold.", remedy)


def distance_from(base: Base, patches: Patches, model: PrinterModel) -> float:
    """The median ΔE76 between the readings and a base, each relative to its own paper."""
    return float(np.median(delta_e76(base.relative(patches.rgb), to_relative(patches.lab, model.paper))))
