"""Whether the readings, taken as a whole, can be those of this chart."""

import numpy as np

from lattreg_cli.arrays import Array
from lattreg_cli.colour import delta_e76
from lattreg_cli.regression.robust import least_squares, monomials, typical_error
from lattreg_cli.screening.rough import FEW_PATCHES, rough_fit, rough_terms
from lattreg_cli.screening.slips import Route

MAX_ROUGHNESS = 0.4  # the rough fit's median error, as a share of the colours' spread: real charts give 0.03 to 0.17
_MAX_STIFF_ROUGHNESS = 0.6  # the same for a few patches, whose fit is too stiff to follow a ruined print
_LEAST_JUMBLE = 8.0  # ΔE76, for charts of a narrow range of colours
LEAST_CORRELATION = 0.3  # real printers give over 0.7
_CLEARLY_SMOOTHER = 0.9  # as a share of the mean squared error
_LEAST_PLANAR = 0.7  # the share of a print's variance that a plane in RGB explains, even with an ink missing
_MISSING_INK = 0.3  # one channel's effect as a share of another's
# What makes a print lighter, redder and yellower, whatever the printer.
_TENDENCIES = {
    "L* does not rise with the RGB values": (0.25, 0.65, 0.10),
    "a* does not rise from green to red": (1.0, -1.0, 0.0),
    "b* does not rise from blue to yellow": (0.5, 0.5, -1.0),
}


def is_jumbled(rgb: Array, lab: Array) -> bool:
    """Whether too few readings follow any smooth course for the rest to be checked against."""
    spread = np.median(delta_e76(lab, np.median(lab, axis=0)))
    most = MAX_ROUGHNESS if len(rgb) >= FEW_PATCHES else _MAX_STIFF_ROUGHNESS
    return bool(typical_error(delta_e76(lab, rough_fit(rgb, lab))) > max(most * spread, _LEAST_JUMBLE))


def unlike_a_printer(rgb: Array, lab: Array) -> str | None:
    """What no printer would do, if anything. On a grid, exchanged channels look as smooth as the truth."""
    terms = monomials(rgb, 1)
    plane = least_squares(terms, lab)
    strengths = np.linalg.norm(plane[1:], axis=1)
    is_orderly = plane[1:, 0].sum() > 0 and (terms @ plane).var(axis=0).sum() > _LEAST_PLANAR * lab.var(axis=0).sum()
    if is_orderly and strengths.min() < _MISSING_INK * strengths.max():
        return None  # a missing ink upsets the hues too, but it is a fault of the print
    for readings, (reason, direction) in zip(lab.T, _TENDENCIES.items(), strict=True):
        drive = rgb @ direction
        if np.cov(drive, readings, bias=True)[0, 1] <= LEAST_CORRELATION * drive.std() * readings.std():
            return f"{reason}, as it does on every printer"
    return None


def is_out_of_step(rgb: Array, lab: Array, route: Route) -> bool:
    """Whether most readings are one patch early or late, which on a regular grid shows only at the ends of rows."""
    terms, lab = rough_terms(rgb[route.patches]), lab[route.patches]

    def roughness(terms: Array, lab: Array) -> float:
        return float(np.mean((lab - terms @ least_squares(terms, lab)) ** 2))

    return min(roughness(terms[1:], lab[:-1]), roughness(terms[:-1], lab[1:])) < _CLEARLY_SMOOTHER * roughness(
        terms, lab
    )
