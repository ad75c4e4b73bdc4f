"""What a small chart's held-out errors mean for colours at large, and what more patches would gain."""

from dataclasses import dataclass

import numpy as np

from lattreg_cli.arrays import Array
from lattreg_cli.cube import quasi_random_rgb
from lattreg_cli.model import tuning
from lattreg_cli.model.printer import PrinterModel

_PROBES = 250  # colours that stand for all
_STEPS = (20, 40, 60, 100, 200, 400)  # the numbers of further patches that are weighed


def typical_held_out(model: PrinterModel, lab: Array) -> Array:
    """The held-out predictions of the readings `lab`, with each error scaled to stand for that of a usual colour.

    A small chart is mostly corners and edges. Each of those, when left out, is far harder to predict than the colours
    between the patches are. Their errors shrink only part of the way, since the parameters have seen every reading.
    The errors of patches that crowd together grow in full.
    """
    if len(lab) > tuning.SMALL_CHART:
        return model.held_out
    unknown, probes = model.uncertainty(), quasi_random_rgb(_PROBES)
    usual = np.mean(unknown.variance(probes) + unknown.noise(probes))
    scale = np.sqrt(usual / unknown.held_out_variance())
    return lab + np.maximum(scale, scale**tuning.HELD_OUT_SCALING)[:, None] * (model.held_out - lab)


@dataclass(frozen=True)
class MorePatches:
    would_pay: bool
    patches: int  # about how many more are worth measuring
    error: float  # the mean ΔE76 to expect with them


def more_patches(model: PrinterModel, error: float) -> MorePatches:
    """`error` is the present mean ΔE76. It is taken to fall as the model's own spread would, noise included."""
    if len(model.rgb) > tuning.AMPLE_CHART or error < tuning.SMALL_ENOUGH_ERROR:
        return MorePatches(False, 0, error)
    unknown, points = model.uncertainty(), quasi_random_rgb(_PROBES + _STEPS[-1])
    covariance, noise = unknown.between(points, points), unknown.noise(points)
    new, probes = slice(None, _STEPS[-1]), slice(_STEPS[-1], None)
    # Each row of this is what one more patch explains of the probes, given all the patches before it.
    explained = np.linalg.solve(np.linalg.cholesky(covariance[new, new] + np.diag(noise[new])), covariance[new, probes])
    now = np.mean(covariance.diagonal()[probes] + noise[probes])
    errors = error * np.sqrt(1 - np.cumsum((explained**2).mean(axis=1))[np.array(_STEPS) - 1] / now)
    gains = error - errors
    step = int(np.argmax(gains >= tuning.WORTHWHILE_SHARE * gains[-1]))
    if gains[step] < tuning.WORTHWHILE_GAIN:
        return MorePatches(False, 0, error)
    return MorePatches(True, _STEPS[step], float(errors[step]))
