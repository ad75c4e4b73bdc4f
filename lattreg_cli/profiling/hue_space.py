"""The space that gamut mapping works in: Oklab (Ottosson, 2020), whose hues stay straight where Lab's blues bend.

Its cube root is given CIE's linear toe, so that it stays finite on the impossible colours that fill a Lab table,
and it is scaled so that a neutral's lightness is its L*.
"""

from collections.abc import Callable

import numpy as np

from lattreg_cli import tuning
from lattreg_cli.arrays import Array
from lattreg_cli.colour import D50, compress, expand, lab_to_xyz, xyz_to_lab

_BRADFORD_D50_TO_D65 = np.array(
    [[0.9555766, -0.0230393, 0.0631636], [-0.0282895, 1.0099416, 0.0210077], [0.0122982, -0.0204830, 1.3299098]]
)
_D65_TO_CONES = np.array(
    [[0.8189330, 0.3618667, -0.1288597], [0.0329845, 0.9293119, 0.0361456], [0.0482003, 0.2643663, 0.6338517]]
)
_TO_CONES = _D65_TO_CONES @ _BRADFORD_D50_TO_D65
_TO_CONES /= (_TO_CONES @ D50)[:, None]
_OPPONENTS = np.array(
    [[0.2104543, 0.7936177, -0.0040720], [1.9779985, -2.4285922, 0.4505937], [0.0259040, 0.7827718, -0.8086758]]
)
_SCALED_OPPONENTS = _OPPONENTS * [[116], [300], [300]]  # chroma comes out near Lab's
_OFFSET = np.array([16, 0, 0])


def to_hue_space(lab: Array) -> Array:
    return compress(lab_to_xyz(lab) @ _TO_CONES.T) @ _SCALED_OPPONENTS.T - _OFFSET


def from_hue_space(colours: Array) -> Array:
    return xyz_to_lab(expand((colours + _OFFSET) @ np.linalg.inv(_SCALED_OPPONENTS).T) @ np.linalg.inv(_TO_CONES).T)


def hue_metric(colours: Array, chroma_weight: float, hue_weight: float) -> Callable[[Array], Array]:
    """Weighs (..., 3, n) differences from these (n, 3) colours by direction. Lightness counts 1."""
    # Near neutral a colour has no hue to hold, so the extra weight across its hue line fades out.
    _, a, b = colours.T
    across = (np.array([0 * a, -b, a]) / np.sqrt(a**2 + b**2 + tuning.HUE_ONSET**2)).astype(np.float32)
    plain = np.array([[1], [chroma_weight], [chroma_weight]], dtype=np.float32)
    extra = (hue_weight - chroma_weight) * across
    return lambda differences: plain * differences + extra * (across * differences).sum(axis=-2, keepdims=True)
