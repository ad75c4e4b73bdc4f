"""Finding the readings of a wedge that the other steps contradict."""

import numpy as np

from lattreg_cli.arrays import Array, Mask
from lattreg_cli.monochrome.fit import SmoothFit, fit_smooth

_LIMIT = 6.0  # standard deviations; real readings have longer tails than a normal distribution
# In L*, a* and b*. A smaller error is not worth a second reading, and a true tint can turn by 2 between dark steps.
_LEAST_MISS = np.array([1.5, 4.0, 4.0])
_MOST_SHARE = 1 / 3  # of the readings; if more are wrong, the whole wedge is in doubt
_NEIGHBOURS = 31  # readings over which the noise is judged, since it changes along a noisy wedge
_MEDIAN_TO_DEVIATION = 1.4826  # for a normal distribution
_BATCH = 0.7  # readings that are at least this share as far off as the worst are set aside with it


def find_misreads(levels: Array, lab: Array) -> Mask:
    """Set the worst readings aside until none stands out, then take back those that the rest can explain."""
    suspect = np.zeros(len(levels), bool)
    while True:
        fit = fit_smooth(levels[~suspect], lab[~suspect])
        # A fit that must bend to a wild reading overstates the noise, so half the limit is enough for suspicion.
        scores = _scores(fit)
        worst = np.flatnonzero(~suspect)[scores > max(_LIMIT / 2, _BATCH * scores.max())]
        if not len(worst) or suspect.sum() + len(worst) > _MOST_SHARE * len(levels):
            break
        suspect[worst] = True
    if not suspect.any():
        return suspect

    misses = np.abs(lab - fit.at(levels))
    deviations = _local_noise(fit, levels) * np.sqrt(1 + fit.variance_at(levels))
    limits = np.maximum(_LIMIT * deviations, _LEAST_MISS)
    misread = suspect & (misses > limits).any(axis=1)
    least_misses = np.maximum(_LIMIT * fit.noise, _LEAST_MISS)
    for index in np.flatnonzero(misread).tolist():
        misread[index] = not _is_at_a_corner(levels, lab, index, ~misread, least_misses)
    return misread


def _standardised(fit: SmoothFit) -> Array:
    """(n, 3) residuals, scaled to have the spread of the noise."""
    return np.abs(fit.readings - fit.at(fit.levels)) / np.sqrt(1 - fit.leverage)


def _scores(fit: SmoothFit) -> Array:
    """How many standard deviations each reading is off, or 0 if it is off by little."""
    is_far = np.abs(fit.readings - fit.without_each_reading()) > _LEAST_MISS
    return (is_far * _standardised(fit) / _local_noise(fit, fit.levels)).max(axis=1)


def _local_noise(fit: SmoothFit, levels: Array) -> Array:
    """(len(levels), 3): the noise of the readings near each level, or that of all readings where it is more."""
    order = np.argsort(fit.levels)
    residuals = _standardised(fit)[order]
    windows = np.lib.stride_tricks.sliding_window_view(residuals, min(_NEIGHBOURS, len(order)), axis=0)
    nearest = (np.searchsorted(fit.levels[order], levels) - _NEIGHBOURS // 2).clip(0, len(windows) - 1)
    medians = np.maximum(np.median(windows, axis=2)[nearest], np.median(residuals, axis=0))
    return _MEDIAN_TO_DEVIATION * medians + 1e-6


def _is_at_a_corner(levels: Array, lab: Array, index: int, trusted: Mask, tolerance: Array) -> bool:
    """Whether a true curve that turns sharply could pass through the reading.

    Such a reading lies between the line that joins its neighbours and the lines that lead up to it from either side.
    An end has only one side, and is often steep. So it is taken as true if the curve need not reverse to reach it.
    """
    level = levels[index]
    if (trusted & (levels == level)).any():
        return False  # other readings of the same step contradict it
    darker, lighter = np.unique(levels[trusted & (levels < level)]), np.unique(levels[trusted & (levels > level)])

    def mean_at(step: float) -> Array:
        return lab[trusted & (levels == step)].mean(axis=0)

    def on_line_through(first: float, second: float) -> Array:
        return mean_at(first) + (mean_at(second) - mean_at(first)) * (level - first) / (second - first)

    if not len(lighter):
        return bool(lab[index, 0] > mean_at(darker[-1])[0] - tolerance[0])
    if not len(darker):
        return bool(lab[index, 0] < mean_at(lighter[0])[0] + tolerance[0])
    pairs = [np.array([darker[-1], lighter[0]]), darker[-2:], lighter[:2]]
    guesses = np.array([on_line_through(*pair) for pair in pairs if len(pair) == 2])
    return bool(((lab[index] > guesses.min(axis=0) - tolerance) & (lab[index] < guesses.max(axis=0) + tolerance)).all())
