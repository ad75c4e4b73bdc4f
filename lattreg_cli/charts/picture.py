"""A picture's colours, as something to aim a chart at."""

from pathlib import Path

import numpy as np

from lattreg_cli.arrays import Array
from lattreg_cli.charts.placement import Probes
from lattreg_cli.cube import quasi_random_rgb
from lattreg_cli.errors import InputError
from lattreg_cli.icc.container import Profile
from lattreg_cli.imaging.convert import ApplySettings, PageConverter, Tally, source_of
from lattreg_cli.imaging.image_files import open_image
from lattreg_cli.imaging.page import UNSPECIFIED
from lattreg_cli.parallel import in_order

_CELLS = (32, 32, 32)  # in which a picture's pixels are counted
_PIXEL_STRIDE = 3  # every third pixel of every third row is enough to count


def picture_probes(path: Path, profile: Profile, reach: float) -> Probes:
    """The RGB that the picture is printed with, give or take `reach` in each channel.

    A colour counts by the square root of its area, so that a plain background does not take all the patches.
    """
    counts = np.zeros(np.prod(_CELLS))
    with open_image(path) as pages:
        page = next((page for page in pages if not page.is_preview), pages[0])
        converted = PageConverter(ApplySettings(profile, depth=8))(page, source_of(page, None)[0], Tally())
        alphas = [3 + index for index, kind in enumerate(page.extras) if kind != UNSPECIFIED]
        for block in in_order(converted.blocks(), converted.block_bytes):
            pixels = block[::_PIXEL_STRIDE, ::_PIXEL_STRIDE].reshape(-1, converted.channels)
            opaque = pixels[(pixels[:, alphas] == 255).all(axis=1), :3] // (256 // _CELLS[0])
            counts += np.bincount(np.ravel_multi_index(tuple(opaque.T), _CELLS), minlength=len(counts))
    if not counts.any():
        raise InputError("has no opaque pixels to take colours from; flatten it, or give another picture", path)
    centres = (np.indices(_CELLS).reshape(3, -1).T + 0.5) / _CELLS
    weights = np.sqrt(counts) / np.sqrt(counts).sum()

    def probes(count: int, margin: float) -> Array:
        drawn = np.random.default_rng(0).choice(centres, count, p=weights)
        return (drawn + reach * (2 * quasi_random_rgb(count) - 1)).clip(-margin, 1 + margin)

    return probes
