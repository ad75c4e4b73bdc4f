"""What a small chart's held-out errors mean for colours at large, and what more patches would gain."""

from dataclasses import dataclass

import numpy as np

from lattreg_cli.arrays import Array
from lattreg_cli.cube import distinct_rgb, quasi_random_rgb
from lattreg_cli.model import tuning
from lattreg_cli.model.printer import PrinterModel

_PROBES = 250  # colours that sample the cube
_STEPS = (20, 40, 60, 100, 200, 400)  # the numbers of further patches that are considered


def typical_held_out(model: PrinterModel, lab: Array) -> Array:
    """The held-out predictions of the readings `lab`, with each error scaled to stand for that of a usual colour."""
    if len(lab) > tuning.SMALL_CHART:
        return model.held_out
    scales = error_scales(spread_ratios(model), _colour_count(model))
    return lab + scales[:, None] * (model.held_out - lab)


def spread_ratios(model: PrinterModel) -> Array:
    """The error that the model expects at a usual colour, over the one it expects at each patch that is left out."""
    uncertainty, probes = model.uncertainty(), quasi_random_rgb(_PROBES)
    usual = np.mean(uncertainty.variance(probes) + uncertainty.noise(probes))
    return np.sqrt(usual / uncertainty.held_out_variance())


def error_scales(ratios: Array, colours: int) -> Array:
    """What the held-out errors of a small chart are multiplied by, from their `spread_ratios`.

    A corner that is left out is far harder to predict than a colour between the patches, so its error is scaled down.
    That goes only part of the way, since the parameters were fitted to that corner too. The errors of patches that
    crowd together are scaled up in full. The margin allows for a few errors being a poor sample.
    """
    margin = 1 + tuning.ERROR_MARGIN / colours
    return margin * np.maximum(ratios, ratios**tuning.HELD_OUT_SCALING)


def limit_factor(colours: int) -> float:
    """The stated mean error times this is exceeded by the true one in about one chart of twenty."""
    return tuning.ERROR_LIMIT["always"] + tuning.ERROR_LIMIT["by sample"] / colours**0.5


def error_limit(model: PrinterModel, stated: float) -> float:
    """A mean ΔE76 that the true one is unlikely to exceed."""
    return stated * limit_factor(_colour_count(model))


def _colour_count(model: PrinterModel) -> int:
    return len(distinct_rgb(model.rgb)[0])


@dataclass(frozen=True)
class MorePatches:
    would_pay: bool
    patches: int  # about how many more are worth measuring
    error: float  # the mean ΔE76 to expect with them


def more_patches(model: PrinterModel, error: float) -> MorePatches:
    """`error` is the present mean ΔE76. It is taken to fall as the model's own spread would, noise included."""
    if len(model.rgb) > tuning.AMPLE_CHART or error < tuning.SMALL_ENOUGH_ERROR:
        return MorePatches(False, 0, error)
    uncertainty, points = model.uncertainty(), quasi_random_rgb(_PROBES + _STEPS[-1])
    covariance, noise = uncertainty.between(points, points), uncertainty.noise(points)
    new, probes = slice(None, _STEPS[-1]), slice(_STEPS[-1], None)
    # Row i of `explained`, squared, is the variance that new patch i removes at each probe after those before it.
    factor = np.linalg.cholesky(covariance[new, new] + np.diag(noise[new]))
    explained = np.linalg.solve(factor, covariance[new, probes])
    removed = np.cumsum((explained**2).mean(axis=1))[np.array(_STEPS) - 1]
    present = np.mean(covariance.diagonal()[probes] + noise[probes])
    errors = error * np.sqrt(1 - removed / present)
    gains = error - errors
    step = int(np.argmax(gains >= tuning.WORTHWHILE_SHARE * gains[-1]))
    if gains[step] < tuning.WORTHWHILE_GAIN:
        return MorePatches(False, 0, error)
    return MorePatches(True, _STEPS[step], float(errors[step]))
