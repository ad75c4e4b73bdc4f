"""The colours that a chart can be aimed at: a printer's neutrals, or those of a picture."""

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
from lattreg_cli.transform.cms import from_lab

_GRAY_STEPS = 256
_CELLS = (32, 32, 32)  # in which a picture's pixels are counted
_PIXEL_STRIDE = 3  # every third pixel of every third row is enough to count


def true_neutrals(profile: Profile, shares: Array) -> Array:
    """The RGB that prints neutral on the profile's paper, at these shares of the way from its black to its white."""
    return from_lab(np.outer(shares, [100, 0, 0]), profile, bpc=True)


def gray_probes(profile: Profile, reach: float) -> Probes:
    return _probes_near(true_neutrals(profile, np.linspace(0, 1, _GRAY_STEPS)), np.ones(_GRAY_STEPS), reach)


def picture_probes(path: Path, profile: Profile, reach: float) -> Probes:
    """A colour counts by the square root of its area, so that a plain background does not take all the patches."""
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
    return _probes_near(centres, np.sqrt(counts), reach)


def _probes_near(rgb: Array, weights: Array, reach: float) -> Probes:
    """Probes drawn from `rgb` by weight, each moved by up to `reach` in every channel."""

    def probes(count: int, margin: float) -> Array:
        drawn = np.random.default_rng(0).choice(rgb, count, p=weights / weights.sum())
        return (drawn + reach * (2 * quasi_random_rgb(count) - 1)).clip(-margin, 1 + margin)

    return probes
