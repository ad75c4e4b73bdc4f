"""Which scale a file's RGB values are on."""

import numpy as np

from lattreg_cli.arrays import Array
from lattreg_cli.colour import lab_to_xyz, xyz_to_lab
from lattreg_cli.errors import InputError

RGB_SCALES = (1, 100, 255, 65535)
_LUMINANCE = np.array([0.25, 0.65, 0.10])  # roughly each channel's share, for any RGB printer
_ROUNDING = 1.0001  # a value may be this many times its scale's top
_NEAR_TOP = 0.7  # a chart has some value above this share of its scale
_LEAST_LIGHTNESS_RATIO = 0.72  # values on 0-255 that are taken for 0-100 give about 0.4


def choose_rgb_scale(rgb: Array, lab: Array, declared: float | None, file: str) -> float:
    """The value that means "no ink". A few values above it are typing errors, and are left for the caller to name."""
    tops = np.sort(rgb.max(axis=1))
    possible_typos = min(len(tops) // 8, max(2, len(tops) // 50))
    largest, usual_top = tops[-1], tops[-1 - possible_typos]
    if declared and 1 < usual_top <= declared:
        return declared
    for scale in RGB_SCALES:
        if usual_top > scale * _ROUNDING:
            continue
        is_light_enough = _lightness_ratio(rgb / scale, lab) >= _LEAST_LIGHTNESS_RATIO
        reaches_top = tops[tops <= scale * _ROUNDING][-1] >= _NEAR_TOP * scale
        if largest > scale * _ROUNDING and not is_light_enough:
            continue  # too dark for this scale: the few large values are the chart's light patches
        if scale == 100 and not (reaches_top and is_light_enough):
            raise _doubt(largest, "0-100, or 0-255 with only dark patches", "100 or --rgb-scale 255", file)
        if scale == 65535 and not reaches_top:
            raise _doubt(largest, "0-65535 with only dark patches, or another scale", "and its top value", file)
        return scale
    return RGB_SCALES[-1]


def _lightness_ratio(rgb: Array, lab: Array) -> float:
    """The lightest readings' L* over what such RGB values usually print: near 1 on the right scale.

    It compares quantiles and not pairs, so that it holds for readings in the wrong order too.
    """
    luminance = rgb.clip(0, 1) ** 2.2 @ _LUMINANCE
    expected = xyz_to_lab(luminance[:, None] * lab_to_xyz(np.array([92.0, 0, 0])))[:, 0]
    return float(np.quantile(lab[:, 0], 0.9) / max(np.quantile(expected, 0.9), 1))


def _doubt(largest: float, choices: str, option: str, file: str) -> InputError:
    problem = f"the RGB scale is in doubt: the largest value is {largest:g}, which could be {choices}"
    return InputError(f"{problem}; say which with --rgb-scale {option}", file)
