"""Simulated printers with awkward habits, and their profiles."""

from functools import cache

import numpy as np

from benchmarks.cases import build_unchecked
from lattreg_cli.measurements import Patches
from lattreg_cli.profiling.settings import ProfileSettings
from sample_data.generate import training_rgb
from sample_data.printer import SimulatedPrinter

GLOSSY, MATTE = SimulatedPrinter(), SimulatedPrinter(paper=(96.0, -0.5, 2.0), black=(16.0, 0.8, 1.2), noise=0.3)


def vivid(rgb):
    """The driver raises saturation and clips, so many RGB values print one colour."""
    gray = rgb.mean(axis=-1, keepdims=True)
    return GLOSSY.lab((gray + 1.6 * (rgb - gray)).clip(0, 1))


def blocked(rgb):
    """Each ink is at its limit over the last quarter of its range."""
    return MATTE.lab(((rgb - 0.25) / 0.75).clip(0, 1))


def pooling(rgb):
    """Full ink is lighter than a little less."""
    return MATTE.lab(rgb) + 12 * np.exp(-rgb.max(axis=-1, keepdims=True) / 0.08) * [1, 0, 0]


def half_magenta(rgb):
    return GLOSSY.lab(1 - (1 - rgb) * [1, 0.5, 1])


def no_cyan(rgb):
    return GLOSSY.lab(1 - (1 - rgb) * [0, 1, 1])


@cache
def built_for(printer):
    rgb = training_rgb()
    lab = printer(rgb) + np.random.default_rng(0).normal(0, 0.3, rgb.shape)
    return build_unchecked(Patches(rgb, lab, tuple(map(str, range(len(rgb))))), ProfileSettings())
