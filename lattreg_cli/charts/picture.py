"""A picture's colours, as something to aim a chart at."""

import re
from pathlib import Path

import numpy as np

from lattreg_cli.arrays import Array
from lattreg_cli.charts.placement import Probes
from lattreg_cli.cube import quasi_random_rgb
from lattreg_cli.errors import InputError
from lattreg_cli.icc.container import Profile
from lattreg_cli.imaging.sampling import sample_picture
from lattreg_cli.transform.conversion import Conversion

_HISTOGRAM_BINS = 32  # along each side of the cube, for counting the area that each colour covers


def picture_probes(path: Path, profile: Profile, reach: float) -> Probes:
    """The RGB that the picture is printed with, give or take `reach` in each channel.

    A colour counts by the square root of its area, so that a plain background does not take all the patches.
    """
    try:
        sample = sample_picture(path, None)
    except InputError as error:  # `chart` has no --source to offer as the remedy
        raise InputError(re.sub("name [^;]* with --source", "embed the right profile", error.message), path) from error
    rgb = Conversion(sample.source, profile).exact(sample.colours)
    cell = np.unique(np.rint(_HISTOGRAM_BINS * rgb), axis=0, return_inverse=True)[1]
    weights = sample.opacity / np.sqrt(np.bincount(cell, sample.opacity))[cell]

    def probes(count: int, margin: float) -> Array:
        drawn = np.random.default_rng(0).choice(rgb, count, p=weights / weights.sum())
        return (drawn + reach * (2 * quasi_random_rgb(count) - 1)).clip(-margin, 1 + margin)

    return probes
