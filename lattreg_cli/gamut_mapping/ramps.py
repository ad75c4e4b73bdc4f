"""Gradients that must print well, whether or not the picture has their colours."""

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


def ramp_cost(printed: Array, lightest: Array) -> tuple[float, Array]:
    """The cost of these (levels, n) printed lightnesses, and its gradient.

    A ramp should not turn darker. Nor should it pass `lightest`: a paper's strong colours are far lighter than its
    black, and dark colours that are lightened to keep their chroma lose their shading.
    """
    falls, excess = np.minimum(np.diff(printed, axis=0), 0), np.maximum(printed - lightest, 0)
    fall_weight, excess_weight = tuning.REVERSAL_WEIGHT / printed.shape[1], tuning.LIGHTENING_WEIGHT / printed.size
    cost = fall_weight * (falls**2).sum() + excess_weight * (excess**2).sum()
    return float(cost), 2 * (excess_weight * excess - fall_weight * np.diff(falls, axis=0, prepend=0, append=0))
