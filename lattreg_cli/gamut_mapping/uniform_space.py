"""Two spaces in which equal distances are about equally visible. Their colours are (3, n), in single precision.

The compressed space is Lab with CIEDE2000's lightness scale, and with a logarithm of chroma as in DIN99. It has an
exact inverse, so colours are moved in it. The uniform space also straightens Lab's lines of constant hue, so prints are
compared in it. It approximates LAB2000HL (Lissner & Urban, 2012), to which `benchmarks.uniform_space` fits its numbers.
"""

import numpy as np

from lattreg_cli import tuning
from lattreg_cli.arrays import Array, channel_first

DARK_BLUES_END = 40.0  # L*
_L_STARS = np.linspace(-100, 200, 1201)  # a shifted colour may pass black and white


def _lightness_scale() -> Array:
    """The integral of 1 / S_L (CIE 142) from black to each of _L_STARS."""
    squares = (_L_STARS.clip(0, 100) - 50) ** 2
    slopes = 1 / (1 + 0.015 * squares / np.sqrt(20 + squares))
    sums = (np.cumsum(slopes) - slopes / 2) * (_L_STARS[1] - _L_STARS[0])
    return sums - np.interp(0, _L_STARS, sums)


_LIGHTNESSES = _lightness_scale()


def uniform_lightness(l_star: Array | float) -> Array:
    """The lightness in both spaces."""
    return np.asarray(np.interp(l_star, _L_STARS, _LIGHTNESSES))


WHITE = float(uniform_lightness(100))
MAX_CHROMA = 48.0  # compressed; a C* of 180, which few colours of any picture pass


def chroma_of(colours: Array) -> Array:
    """Never quite zero, so that it can divide."""
    return np.sqrt(colours[1] ** 2 + colours[2] ** 2 + 1e-6)


def to_compressed(lab: Array) -> Array:
    """From (n, 3) Lab."""
    colours = channel_first(lab).copy()
    colours[0] = uniform_lightness(lab[:, 0])
    chroma = tuning.CHROMA_COMPRESSION * chroma_of(colours)
    colours[1:] *= tuning.CHROMA_GAIN * np.log1p(chroma) / chroma
    return colours


def from_compressed(colours: Array) -> Array:
    """To (n, 3) Lab."""
    chroma = tuning.CHROMA_COMPRESSION / tuning.CHROMA_GAIN * chroma_of(colours)
    a, b = colours[1:] * (np.expm1(chroma) / (tuning.CHROMA_GAIN * chroma))
    return np.column_stack([np.interp(colours[0], _LIGHTNESSES, _L_STARS), a, b])


def to_uniform(lab: Array) -> Array:
    """From (n, 3) Lab."""
    compressed, plain_chroma = to_compressed(lab), chroma_of(channel_first(lab))
    hue = np.arctan2(compressed[2], compressed[1])

    def share(centre: float, width: float, onset: float) -> Array:
        """Falls from 1 away from this hue, and rises from 0 at gray through a half at the chroma `onset`."""
        return np.exp((np.cos(hue - centre) - 1) / width**2) * plain_chroma**2 / (plain_chroma**2 + onset**2)

    turned, gain = hue.copy(), 1 + tuning.RED_GREEN_GAIN * np.cos(2 * hue)
    for centre, width, onset, turn, extra_chroma in tuning.HUE_BENDS:
        in_bend = share(centre, width, onset)
        turned += turn * in_bend
        gain += extra_chroma * in_bend
    # LAB2000HL's hue ignores lightness. But a dark blue that is lightened at the same a* and b* looks purple.
    darkness = DARK_BLUES_END - lab[:, 0].clip(0, DARK_BLUES_END)
    turned += tuning.DARK_BLUE_TURN * darkness * share(*tuning.DARK_BLUES)
    chroma = gain * chroma_of(compressed)
    return np.array([compressed[0], chroma * np.cos(turned), chroma * np.sin(turned)])
