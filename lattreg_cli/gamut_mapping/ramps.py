"""Gradients that must not reverse in print, whether or not the picture has their colours."""

import numpy as np

from lattreg_cli import tuning
from lattreg_cli.arrays import Array
from lattreg_cli.gamut_mapping.typical import pure_hues
from lattreg_cli.transform.cms import to_lab
from lattreg_cli.transform.spaces import built_in

_HUES = 24
_STEPS = 16  # from black to the hue, and as many from there to white
_SATURATIONS = (1.0, 0.7)


def ramps() -> Array:
    """(levels, n, 3) Lab, from black through a strong colour of Adobe RGB or sRGB to white."""
    pure = pure_hues(np.arange(_HUES) / _HUES)
    colours = np.vstack([1 - saturation * (1 - pure) for saturation in _SATURATIONS])
    rgb = np.vstack([np.linspace(0, colours, _STEPS, endpoint=False), np.linspace(colours, 1, _STEPS + 1)])
    return np.hstack([to_lab(rgb[:, :_HUES], built_in("Adobe RGB")), to_lab(rgb, built_in("sRGB"))])


def reversal_cost(lightness: Array) -> tuple[float, Array]:
    """The cost of the steps on which these (levels, n) printed ramps turn darker, and its gradient."""
    weight = tuning.REVERSAL_WEIGHT / lightness.shape[1]
    falls = np.minimum(np.diff(lightness, axis=0), 0)
    return weight * float((falls**2).sum()), -2 * weight * np.diff(falls, axis=0, prepend=0, append=0)
