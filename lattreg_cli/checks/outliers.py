"""The outlier rule, and the readings that bear one another out under it."""

from dataclasses import dataclass

import numpy as np

from lattreg_cli.arrays import Array, Mask, Printer
from lattreg_cli.checks import thresholds
from lattreg_cli.checks.inference import lengths
from lattreg_cli.checks.neighbours import Neighbours
from lattreg_cli.checks.typical import smooth_printer
from lattreg_cli.regression.robust import typical_error

_ROUNDS = 16


def outlier_limit(spread: Array | float) -> Array:
    """The ΔE76 from a prediction past which a reading is misread, if sound ones err by `spread` in each of L*a*b*."""
    return np.asarray(thresholds.OUTLIER_ERROR + thresholds.OUTLIER_SCORE * spread)


def leeway(rgb: Array) -> Array:
    """The factor on each patch's limit. Drivers bend sharply at the grays and the cube's faces, edges and corners."""
    faces = (np.minimum(rgb, 1 - rgb) < thresholds.NEAR_FACE).sum(axis=1)
    is_gray = np.ptp(rgb, axis=1) == 0
    return thresholds.FACE_LEEWAY ** np.maximum(faces, 2 * is_gray)


def patch_limits(rgb: Array, spread: Array | float) -> Array:
    """The limit for each patch of a chart. A small chart gives only a rough idea of the spread."""
    return leeway(rgb) * outlier_limit(spread * (1 + thresholds.SMALL_SAMPLE / (3 * len(rgb))))


@dataclass(frozen=True)
class Consensus:
    """How each reading compares with its trusted neighbours, which predict how it departs from a reference."""

    neighbours: Neighbours
    departures: Array  # (n, 3): the readings less the reference's Lab
    errors: Array  # (n, 3): the readings less the predictions
    spread: Array  # (n,)
    smooth: Printer

    @property
    def trusted(self) -> Mask:
        return self.neighbours.trusted

    @property
    def excess(self) -> Array:
        """Each reading's error as a share of its limit."""
        return lengths(self.errors) / patch_limits(self.neighbours.rgb, self.spread)


def find_consensus(neighbours: Neighbours, lab: Array, reference: Printer, present: Mask) -> Consensus:
    """Start from the readings near a smooth fit; then drop and readmit readings until the trusted ones agree."""
    rgb = neighbours.rgb
    smooth, departures = smooth_printer(rgb[present], lab[present], reference), lab - reference(rgb)
    distance = lengths(lab - smooth(rgb))
    reach = patch_limits(rgb, typical_error(distance[present]))
    # The hardest patches to predict are true if another reading of the same colour agrees.
    confirmed = (leeway(rgb) > 1) & (neighbours.trusting(present).repeat_gaps(lab) < thresholds.SAME_COLOUR)
    trusted = present & (distance <= np.maximum(reach, np.median(distance[present])))
    for round_ in range(_ROUNDS):
        neighbours = neighbours.trusting(trusted)
        errors = neighbours.errors(departures)
        consensus = Consensus(neighbours, departures, errors, neighbours.spread(errors), smooth)
        excess = np.where(confirmed, 0, consensus.excess)
        # A bad reading spoils its neighbours' predictions too, so only the worst of each neighbourhood goes.
        dropped = trusted & (excess > 1) & neighbours.is_highest(excess * trusted)
        readmitted = present & ~trusted & (excess <= 1) & (round_ < _ROUNDS // 2)
        if not (dropped.any() or readmitted.any()):
            break
        trusted = (trusted | readmitted) & ~dropped
    return consensus
