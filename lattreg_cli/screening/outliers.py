"""Sorting readings into those that the rest of the chart bears out and those that it does not."""

from dataclasses import dataclass

import numpy as np

from lattreg_cli.arrays import Array, Mask
from lattreg_cli.colour import delta_e76
from lattreg_cli.measurements.patches import WHITE_FLOOR
from lattreg_cli.regression.robust import typical_error
from lattreg_cli.screening.neighbours import Predictor, scores
from lattreg_cli.screening.rough import rough_fit

LEAST_OUTLIER = 3.0  # ΔE76; a smaller error does a profile less harm than losing a true reading
# The standard score past which an error of so many ΔE76 is a misreading. Real printers' errors have long tails, and
# the larger the error, the more harm in keeping it.
_ERRORS, _SCORE_LIMITS = (6.0, 9.0), (8.0, 4.0)
# On a face of the cube and near its edge, drivers bend so sharply that true readings are up to 7 ΔE76 out.
ON_FACE, _NEAR_EDGE, _SCORE_LIMITS_NEAR_EDGE = 0.04, 0.15, (9.0, 4.0)
# More is allowed where true readings are hardest to predict and dearest to lose.
_CORNER_MARGIN, _GRAY_MARGIN, _EDGE_MARGIN = 2.2, 1.5, 1.2
_MOST_ABOVE_PAPER = 2.5  # L*; on real charts, noise lifts the palest inks up to 1 above the paper
_REACH = 4.0  # in typical errors: how far from the rough fit, or from the other whites, a reading may lie
_LEAST_REACH, _LEAST_GROSS = 12.0, 20.0  # ΔE76
_ROUNDS, _READMITTING_ROUNDS = 16, 8


@dataclass(frozen=True)
class Consensus:
    trusted: Mask
    expected: Array  # (n, 3) from each patch's trusted neighbours
    whitening: Array  # (n, 3, 3)
    rough: Array  # (n, 3) from one polynomial through the whole chart
    predictor: Predictor  # which gave `expected`


def _margins(rgb: Array) -> Array:
    extremes = (np.minimum(rgb, 1 - rgb) < ON_FACE).sum(axis=1)
    places = [extremes == 3, np.ptp(rgb, axis=1) == 0, extremes == 2]
    return np.select(places, [_CORNER_MARGIN, _GRAY_MARGIN, _EDGE_MARGIN], 1.0)


def _stained_whites(rgb: Array, lab: Array, plausible: Mask) -> Mask:
    """Bare paper has none of the printer's noise, so three or more readings of it can be held to one another."""
    white = (rgb == 1).all(axis=1)
    if (white & plausible).sum() < 3:
        return np.zeros_like(white)
    distance = delta_e76(lab, np.median(lab[white & plausible], axis=0))
    return white & (distance > max(LEAST_OUTLIER, _REACH * np.median(distance[white & plausible])))


def _darker_than_ink(rgb: Array, lab: Array, trusted: Mask) -> Mask:
    """Ink adds no light, so a white that two printed patches outshine is stained, however well it seems to fit."""
    white = rgb.min(axis=1) >= WHITE_FLOOR
    palest = np.sort(lab[trusted & ~white, 0])[-2:].min(initial=np.inf)
    return white & (lab[:, 0] < palest - _MOST_ABOVE_PAPER)


def is_misfit(rgb: Array, error: Array, score: Array) -> Mask:
    near_edge = (np.sort(np.minimum(rgb, 1 - rgb), axis=1)[:, :2] < (ON_FACE, _NEAR_EDGE)).all(axis=1)
    limit = np.where(near_edge, *(np.interp(error, _ERRORS, ends) for ends in (_SCORE_LIMITS_NEAR_EDGE, _SCORE_LIMITS)))
    return (error > LEAST_OUTLIER) & (score > limit * _margins(rgb))


def find_consensus(everyone: Predictor, lab: Array, present: Mask) -> Consensus:
    """Start from the readings near the rough fit; then drop and readmit until the trusted ones agree."""
    rough = rough_fit(everyone.rgb, lab)
    distance = delta_e76(lab, rough)
    reach = max(_REACH * typical_error(distance), _LEAST_REACH)
    trusted = present & (distance < reach)
    present = present & ~_stained_whites(everyone.rgb, lab, trusted)
    trusted &= present
    margins = _margins(everyone.rgb)
    confirmed = (margins > 1) & (everyone.repeat_error(lab) < LEAST_OUTLIER)
    predictor = everyone
    for round_ in range(_ROUNDS):
        if (trusted != predictor.trusted).any():
            predictor = Predictor(everyone.rgb, trusted, predictor)
        expected = predictor.predict(lab)
        whitening = predictor.whitening(lab - expected, trusted)
        score = scores(whitening, lab - expected)
        error = delta_e76(lab, expected)
        # Among many bad readings, one more looks usual. The rough fit's measure is not swayed by them.
        gross = np.minimum(error, distance) > margins * max(reach, _LEAST_GROSS)
        misfit = gross | (is_misfit(everyone.rgb, error, score) & ~confirmed)
        # A bad reading spoils its neighbours' predictions too, so only the worst of each neighbourhood goes.
        worst = np.zeros(len(predictor.nearest))
        np.maximum.at(worst, predictor.colour, score * (trusted & misfit))
        dropped = (
            trusted & misfit & (score >= np.maximum(worst, worst[predictor.nearest].max(axis=1))[predictor.colour])
        )
        readmitted = present & ~trusted & ~misfit & (round_ < _READMITTING_ROUNDS)
        if not (dropped.any() or readmitted.any()):
            break
        trusted = (trusted | readmitted) & ~dropped
    if round_ >= _READMITTING_ROUNDS:
        trusted = present & ~misfit
    trusted = trusted & (confirmed | ~_darker_than_ink(everyone.rgb, lab, trusted))
    return Consensus(trusted, expected, whitening, rough, predictor)
