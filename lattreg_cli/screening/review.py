"""The printer model's opinion of the readings that have no near neighbours to vouch for them.

Those are all the readings of a small chart, and a white or black that was read only once. Unlike the neighbours, the
model knows where it is unsure, and it draws on a base profile.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from scipy.spatial import KDTree

from lattreg_cli.arrays import Array, Mask
from lattreg_cli.colour import delta_e76
from lattreg_cli.cube import SAME_RGB, distinct_rgb
from lattreg_cli.measurements.patches import WHITE_FLOOR
from lattreg_cli.model.base import Base
from lattreg_cli.model.printer import PrinterModel, fit_printer_model
from lattreg_cli.screening.outliers import LEAST_OUTLIER, ON_FACE

SMALL_CHART = 250  # distinct colours; up to this many, the model has the last word on every reading
# A reading is misread past both an error in ΔE76 and a multiple of the error that the model expects without it. On
# real charts true readings reach 3.5 such multiples inside the cube, 5 on its faces, and 2.3 at white and black.
_INSIDE, _ON_A_FACE, _WHITE, _BLACK = (5.0, 4.0), (6.0, 5.5), (3.5, 2.5), (4.0, 3.0)
_PALE_BLACK, _OUTDONE = (LEAST_OUTLIER, 1.8), 2.5  # for a black that is so many L* lighter than another patch
_WHITE_IF_SMALL = (4.0, 3.0)  # a small chart has few pale patches to estimate white from
_BLACK_BY_BASE = (14.0, 5.5)  # papers differ most at black, and some makers scale theirs to L* 0
_LEANING = 0.3  # the share of the model that its bases must have, for that limit to hold
# A misread makes a model that includes it less sure of everything, and more so the fewer the patches. So suspicion
# starts at this share of the limit, for these numbers of patches.
_PATCHES, _SUSPICION = (20, 60, 250), (0.28, 0.5, 0.7)
_USUAL_SCORE = 0.75  # the median error of sound readings, as a share of the expected root mean square
_WORTH_A_SEARCH = 0.7  # as a share of the limit
_DOUBT = (
    6.0  # patches; the model's measure of its own error is itself unsure, so limits widen by this over their number
)
_ISOLATED = 0.75  # in the unit RGB cube; no patch can be judged from further away
_CONFIRMING = 2.0  # ΔE76 within which another reading of the same colour bears one out
_MOST_SUSPECTS = 0.2  # as a share of the chart


@dataclass(frozen=True)
class Fit:
    """A model, and how it sees every reading of the chart."""

    model: PrinterModel
    trusted: Mask  # the readings that it was fitted to
    expected: Array  # (n, 3) Lab, none of which owes anything to its own reading
    spread: Array  # (n,): the expected root mean square ΔE76 of a sound reading from that

    @classmethod
    def of(cls, rgb: Array, lab: Array, trusted: Mask, bases: Sequence[Base], start: "Fit | None" = None) -> "Fit":
        model = fit_printer_model(rgb[trusted], lab[trusted], bases, start.model if start else None)
        expected, spread = model.predict(rgb), np.empty(len(rgb))
        expected[trusted], spread[trusted] = model.held_out, model.held_out_spread
        if len(rgb) > SMALL_CHART:  # the exact variance is slow, and patches so close together are alike in it
            spread[~trusted] = np.median(model.held_out_spread)
        elif not trusted.all():
            spread[~trusted] = np.sqrt(model.variance(rgb[~trusted]) + 3 * model.uncertainty().noise(rgb[~trusted]))
        return cls(model, trusted, expected, spread)


def is_small(rgb: Array) -> bool:
    return len(distinct_rgb(rgb)[0]) <= SMALL_CHART


def review(rgb: Array, lab: Array, present: Mask, fit: Fit, bases: Sequence[Base]) -> Fit:
    """Set the suspects aside one by one, fit without them, and take back those that the new fit bears out."""
    start, small = fit, is_small(rgb)
    leans_on_base = small and sum(fit.model.base_weights) > _LEANING
    least_error, limit = _limits(rgb, lab, present & fit.trusted, leans_on_base)
    white = rgb.min(axis=1) >= WHITE_FLOOR
    for base in bases:  # a profile for the same paper is as good as a second reading of it
        limit[white & (delta_e76(lab, base.paper) < _CONFIRMING)] = np.inf

    def excess(fit: Fit) -> Array:
        error = delta_e76(lab, fit.expected)
        # A model that includes a misread white learns that white is unpredictable, so its opinion there is not asked.
        spread = np.where(white & (not small), np.median(fit.spread), fit.spread)
        return np.where(error > least_error, error / spread / limit, 0)

    def certainty(fit: Fit) -> float:
        """How many times better the sound readings are predicted than the model expects, if they are."""
        return max(1, _USUAL_SCORE / float(np.median((delta_e76(lab, fit.expected) / fit.spread)[fit.trusted])))

    # A base is scaled to the white's reading, so only a fit without that reading can show it up.
    lone_white = fit.trusted & white & np.isfinite(limit)
    if leans_on_base and lone_white.any():
        fit = Fit.of(rgb, lab, fit.trusted & ~lone_white, bases, start)
        fit = fit if excess(fit)[lone_white].max() > _WORTH_A_SEARCH else start
    suspicion = np.interp(len(rgb), _PATCHES, _SUSPICION)
    for _ in range(int(_MOST_SUSPECTS * min(len(rgb), SMALL_CHART))):
        suspect = int(np.argmax(excess(fit) * fit.trusted))
        if not fit.trusted[suspect] or excess(fit)[suspect] * certainty(fit) < suspicion:
            break
        fit = Fit.of(rgb, lab, fit.trusted & (np.arange(len(rgb)) != suspect), bases, start)
    aside = present & ~fit.trusted & (small | start.trusted)
    if fit is not start:
        # The search for parameters is slow, so first see whether a plain rescaling of the old ones leaves a case.
        has_case = excess(fit)[start.trusted & ~fit.trusted].max() * certainty(fit) > _WORTH_A_SEARCH
        fit = Fit.of(rgb, lab, fit.trusted, bases) if has_case else start
    # What the neighbours doubted is taken back if the model predicts it well.
    aside |= present & ~fit.trusted & (delta_e76(lab, fit.expected) < LEAST_OUTLIER)
    # Without several true readings, the model is too sure of itself. So those that fit best go back first.
    while (returning := aside & ~fit.trusted & (excess(fit) <= 1)).any():
        trusted = fit.trusted | returning
        is_as_before = np.array_equal(trusted, start.trusted)
        fit = start if is_as_before else Fit.of(rgb, lab, trusted, bases, None if small else fit)
    return fit


def _limits(rgb: Array, lab: Array, trusted: Mask, leans_on_base: bool) -> tuple[Array, Array]:
    """For each reading, the ΔE76 and the standard score past which it is misread; infinite if it is beyond doubt."""
    limits = np.where(np.minimum(rgb, 1 - rgb).min(axis=1, keepdims=True) < ON_FACE, _ON_A_FACE, _INSIDE)
    if not is_small(rgb):
        limits[:] = np.inf
    white, black = rgb.min(axis=1) >= WHITE_FLOOR, rgb.max(axis=1) <= SAME_RGB
    limits[white] = _WHITE_IF_SMALL if is_small(rgb) else _WHITE
    limits[black] = _BLACK_BY_BASE if leans_on_base else _BLACK
    if not leans_on_base:
        limits[black & (lab[:, 0] > lab[trusted, 0].min() + _OUTDONE)] = _PALE_BLACK
    colours, colour = distinct_rgb(rgb)
    limits[KDTree(colours).query(rgb, 2)[0][:, 1] > _ISOLATED] = np.inf
    for index in np.flatnonzero(np.isfinite(limits[:, 0]) & (np.bincount(colour)[colour] > 1)):
        others = trusted & (colour == colour[index]) & (np.arange(len(rgb)) != index)
        if (delta_e76(lab[others], lab[index]) < _CONFIRMING).any():
            limits[index] = np.inf
    return limits[:, 0], limits[:, 1] * (1 + _DOUBT / len(rgb))
