"""Made-up neighbourhoods that stand for photographs in general. `benchmarks.photographs` fits their few numbers."""

import numpy as np

from lattreg_cli import tuning
from lattreg_cli.arrays import Array
from lattreg_cli.gamut_mapping.neighbourhoods import Neighbourhoods, joined
from lattreg_cli.icc.container import Profile
from lattreg_cli.transform.cms import to_lab
from lattreg_cli.transform.spaces import built_in


def typical_neighbourhoods(source: Profile | None = None) -> Neighbourhoods:
    """Colours of this RGB space or, without one, of a mixture of the usual spaces. The weights add up to 1."""
    shares = {"sRGB": 1 - tuning.ADOBE_SHARE - tuning.PROPHOTO_SHARE}
    shares |= {"Adobe RGB": tuning.ADOBE_SHARE, "ProPhoto RGB": tuning.PROPHOTO_SHARE}
    count = tuning.TYPICAL_NEIGHBOURHOODS
    rgb, weights = _typical_rgb(count)
    parts = []
    for (name, share), rows in zip(shares.items(), np.array_split(np.arange(count), len(shares)), strict=True):
        lab = to_lab(rgb[:, rows], source or built_in(name))
        parts.append(Neighbourhoods(lab, weights[rows]).weighing(share))
    return joined(parts)


def pure_hues(hue: Array) -> Array:
    """The fully saturated (n, 3) RGB of hues from 0 to 1, as in HSV."""
    return (np.abs((6 * hue[:, None] + [0, 4, 2]) % 6 - 3) - 1).clip(0, 1)


def _typical_rgb(count: int) -> tuple[Array, Array]:
    """Spread evenly over hue, saturation and value, and weighted by how common each is."""
    # Multiples of irrational numbers fill the range more evenly than random numbers do.
    hue, saturation, value, texture = np.outer(np.sqrt([2, 3, 5, 7]), np.arange(1.0, count + 1)) % 1
    weights = np.exp(-tuning.SATURATION_RARITY * saturation - tuning.BRIGHTNESS_RARITY * value)
    centres = value[:, None] * (1 - saturation[:, None] * (1 - pure_hues(hue)))

    # Neighbours differ mostly by light and shade, which scales R, G and B together, and a little in each channel.
    random = np.random.default_rng(0)
    shade = np.linspace(-1.5, 1.5, tuning.NEIGHBOURS)[:, None, None]
    sheen, speckle = random.standard_normal((1, count, 1)), random.standard_normal((tuning.NEIGHBOURS, count, 3))
    changes = shade * (centres / np.sqrt(value[:, None]) + tuning.SHEEN * (1 + sheen) * (1 - centres / value[:, None]))
    changes += tuning.SPECKLE * np.sqrt(value[:, None]) * (speckle - speckle.mean(axis=0))
    contrast = -tuning.TYPICAL_CONTRAST * np.log(texture[:, None])  # exponentially distributed
    return (centres + contrast * changes).clip(0, 1), weights
