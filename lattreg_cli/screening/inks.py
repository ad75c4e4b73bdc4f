"""Signs of too little ink, or too much."""

import numpy as np

from lattreg_cli.arrays import Array
from lattreg_cli.colour import delta_e76
from lattreg_cli.findings import Finding
from lattreg_cli.model.difference import INKS
from lattreg_cli.screening.effects import Printer, colour_fields, ink_behind, with_less_ink
from lattreg_cli.screening.typical import typical_lab

_SOLIDS = 1 - np.eye(3)
_NEAR = 0.4  # in the unit RGB cube
_PALEST_SOLIDS = np.array([47.0, 57.0, 79.0])  # the least chroma of cyan, magenta and yellow on real printers
_PALE, _MISSING = 0.75, 0.5  # as shares of that
_CAST = 10.0  # the chroma of grays: most printers stay under 8, and an ink a quarter weak gives 18
_BLACK_CAST, _BLACK_NOISE = 7.0, 2.5  # the same for black, which drivers keep more neutral; and its share of noise
_PALE_BLACK, _MISSING_BLACK = 42.0, 55.0  # L*; plain paper reaches 35
_WEAK, _GROSSLY_WEAK = 0.86, 0.57  # as shares of the sound ink; ordinary drift stays above the first
_STRENGTHS = np.linspace(0, 1, 51)
_MOST_LEFT = 0.55  # the share of the difference from a base that may be left, once a weak ink is allowed for
_MOST_PATCHES = 300
NOZZLE_REMEDY = "Print a nozzle check, clean the head or replace the cartridge, and print the chart again."

_GRAYS = np.linspace(0, 1, 65)
_REVERSAL = 2.5  # L* by which black may be lighter than the darkest patch, beyond noise
_VISIBLE = 2.0  # L*
# The share of the gray ramp that may be flat. Toner, whose black is lighter than this L*, stays flat for longer.
_FLAT, _FLAT_TONER, _TONER_BLACK = 0.14, 0.28, 19.0
_FLAT_DOUBT = 3.0  # divided by the number of patches, this is added to those shares


def shows_inks(rgb: Array) -> bool:
    """Whether the chart comes near enough to the solid inks and black for them to be judged without a base."""
    return bool(max(np.linalg.norm(rgb - corner, axis=1).min() for corner in (*_SOLIDS, 0)) < _NEAR)


def weak_ink(printer: Printer, noise: float) -> Finding | None:
    """Judged by the solid inks and the grays alone. `printer` gives media-relative Lab, and errs by `noise`."""
    solids, black = np.hypot(*printer(_SOLIDS)[:, 1:].T), printer(np.zeros((1, 3)))[0, 0]
    cast = gray_cast(printer, noise)
    if (pale := solids < _PALE * _PALEST_SOLIDS).any():
        names = " and ".join(name for name, is_pale in zip(INKS, pale, strict=True) if is_pale)
        worst = int(np.argmin(solids / _PALEST_SOLIDS))
        usual = f"printers give {_PALEST_SOLIDS[worst]:.0f} or more"
        seen = f"Solid {INKS[worst]} has a chroma of {solids[worst]:.0f}, where {usual}."
        return _weak(
            names, seen, solids[worst] < _MISSING * _PALEST_SOLIDS[worst] or bool(cast and cast.severity == "fatal")
        )
    if black > _PALE_BLACK and not cast:
        return _weak("black", f"Black prints as a gray of L* {black:.0f}.", black > _MISSING_BLACK)
    return cast


def gray_cast(printer: Printer, noise: float) -> Finding | None:
    """A weak ink, as shown by grays that have the colour of the other two."""
    tints = printer(_GRAYS[:, None] * np.ones(3))[:, 1:]
    chroma = np.hypot(*tints.T)
    is_cast = chroma > np.where(_GRAYS > 0, _CAST + noise, _BLACK_CAST + _BLACK_NOISE * noise)
    if not is_cast.any():
        return None
    worst, inks = int(np.argmax(chroma * is_cast)), typical_lab(_SOLIDS)[:, 1:]
    ink = int(np.argmin(inks @ tints[worst] / np.hypot(*inks.T)))
    # Its strength is the share to which the other inks must be cut, to make that gray neutral again.
    balanced = 1 - (1 - _GRAYS[worst]) * np.where(np.arange(3) == ink, 1, _STRENGTHS[:, None])
    strength = _STRENGTHS[np.hypot(*printer(balanced)[:, 1:].T).argmin()]
    seen = f"Grays print with a strong cast (chroma {chroma[worst]:.0f}), for lack of {INKS[ink]}."
    return _weak(INKS[ink], seen, strength < _GROSSLY_WEAK)


def weaker_than(base: Printer, name: str, rgb: Array, lab: Array, limit: float = _WEAK) -> Finding | None:
    """A weak ink, if that is nearly all that sets the readings apart from a base. Both are media-relative."""
    step = 1 + len(rgb) // _MOST_PATCHES
    rgb, lab = rgb[::step], lab[::step]
    behind = ink_behind(lab - base(rgb), colour_fields(rgb, base))
    if not behind or not behind[1]:
        return None
    weakened = np.vstack([with_less_ink(rgb, INKS.index(behind[0]), strength) for strength in _STRENGTHS])
    errors = delta_e76(base(weakened).reshape(len(_STRENGTHS), -1, 3), lab).mean(axis=1)
    strength = _STRENGTHS[errors.argmin()]
    if strength > limit or errors.min() > _MOST_LEFT * errors[-1]:
        return None
    seen = f"{behind[0].capitalize()} prints at about {strength:.0%} of its strength in {name}."
    return _weak(behind[0], seen, strength < _GROSSLY_WEAK)


def _weak(names: str, seen: str, is_gross: bool) -> Finding:
    cause = (
        f"The {names} ink is {'missing or very weak' if is_gross else 'probably weak'}, as when nozzles are clogged."
    )
    return Finding("weak-ink", "fatal" if is_gross else "warning", seen, cause, NOZZLE_REMEDY)


def over_inked(printer: Printer, rgb: Array, lab: Array, noise: float) -> Finding | None:
    """Shadows that reverse or flatten. `printer` and the readings are media-relative, and L* errs by `noise`."""
    ramp = printer(_GRAYS[:, None] * np.ones(3))[:, 0]
    darkest = np.maximum(printer(rgb)[:, 0], lab[:, 0]).min()  # by both the model and a reading
    flat = _GRAYS[np.flatnonzero(ramp < ramp.min() + _VISIBLE)[-1]]
    if ramp[0] - darkest > _REVERSAL + noise:
        seen = f"The shadows reverse: full ink prints {ramp[0] - darkest:.0f} L* lighter than less ink does."
    elif flat > (_FLAT_TONER if ramp.min() > _TONER_BLACK else _FLAT) + _FLAT_DOUBT / len(rgb):
        seen = f"The shadows are flat: grays from RGB 0 to {255 * flat:.0f} all print alike."
    else:
        return None
    return too_much_ink(seen)


def too_much_ink(seen: str) -> Finding:
    remedy = "Check the driver's media setting: choose one for this paper, or one that lays down less ink."
    return Finding("over-inked", "warning", seen, "The paper gets more ink than it can hold.", remedy)
