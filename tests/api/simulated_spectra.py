"""Spectral readings of a simulated printer, on a paper with brighteners."""

from pathlib import Path

import numpy as np

from lattreg_cli.measurements.spectra import spectra_to_lab
from tests.model.test_bases import chart

BANDS = np.arange(400, 701, 10)
_SHAPES = np.exp(-(((BANDS[:, None] - [630, 540, 440]) / [60, 45, 50]) ** 2)).T  # cyan, magenta, yellow
_DENSITIES = 1.5 * _SHAPES / _SHAPES.sum(axis=0)  # equal amounts of the three print a flat gray
_UV = {"M2": 0, "M0": 0.7}


def reflectance(rgb, condition):
    inks = 10 ** (-(1 - rgb) @ _DENSITIES)
    paper = np.interp(BANDS, [400, 440, 490], [0.8, 0.87, 0.9])
    glow = _UV[condition] * 0.25 * np.exp(-np.abs(BANDS - 432) / 28)
    return 0.005 + paper * inks + glow * inks * (inks[:, 3:4] * inks[:, 22:23]) ** 0.2


def write_spectra(path, count, condition="M2", as_lab=False, seed=0):
    rgb = np.rint(255 * chart(count))
    spectra = reflectance(rgb / 255, condition) * np.random.default_rng(seed).normal(1, 0.003, (count, 1))
    values = np.hstack([rgb, spectra_to_lab(BANDS, spectra) if as_lab else spectra])
    header = ["Condition", *"RGB", *(("L*", "a*", "b*") if as_lab else map(str, BANDS))]
    rows = [[condition, *(f"{value:.4f}" for value in row)] for row in values]
    Path(path).write_text("".join(",".join(row) + "\n" for row in [header, *rows]))
    return path
