"""The few colour conversions that hot paths need. Numpy only: importing colour-science takes over a second."""

import numpy as np

from lattreg_cli.arrays import Array

D50 = np.array([0.9642, 1.0, 0.8249])  # ICC.1 7.2.16
_KNEE = 6 / 29  # where CIE 15's cube root gives way to a straight line


def compress(ratio: Array) -> Array:
    """CIE 15's f(t): a cube root with a linear toe."""
    return np.where(ratio > _KNEE**3, np.cbrt(ratio), ratio / (3 * _KNEE**2) + 4 / 29)


def expand(f: Array) -> Array:
    return np.where(f > _KNEE, f * f * f, (f - 4 / 29) * (3 * _KNEE**2))


def xyz_to_lab(xyz: Array, white: Array = D50) -> Array:
    x, y, z = np.moveaxis(compress(xyz / white), -1, 0)
    return np.stack([116 * y - 16, 500 * (x - y), 200 * (y - z)], axis=-1)


def lab_to_xyz(lab: Array, white: Array = D50) -> Array:
    y = (lab[..., 0] + 16) / 116
    return white * expand(np.stack([y + lab[..., 1] / 500, y, y - lab[..., 2] / 200], axis=-1))


def to_relative(lab: Array, paper: Array) -> Array:
    """Media-relative Lab, in which the paper (given as Lab) is 100, 0, 0. ICC.1 6.3.2."""
    return xyz_to_lab(lab_to_xyz(lab), lab_to_xyz(paper))


def to_absolute(lab: Array, paper: Array) -> Array:
    return xyz_to_lab(lab_to_xyz(lab, lab_to_xyz(paper)))


def delta_e76(first: Array, second: Array) -> Array:
    return np.linalg.norm(first - second, axis=-1)


def lift_black(lab: Array, source: float, target: float) -> Array:
    """Black point compensation: scale XYZ about white, so that the neutral of L* `source` lands on L* `target`."""
    low, high = expand((np.array([source, target]) + 16) / 116)
    return xyz_to_lab(D50 - (D50 - lab_to_xyz(lab)) * (1 - high) / (1 - low))


def lab_slopes(xyz: Array) -> Array:
    """(..., 3, 3): the derivatives of L*, a* and b*, by X, Y and Z."""
    slope = np.maximum(xyz / D50, _KNEE**3) ** (-2 / 3) / (3 * D50)
    return np.array([[0, 116, 0], [500, -500, 0], [0, 200, -200]]) * slope[..., None, :]


def hex_codes(srgb: Array) -> list[str]:
    """The #rrggbb code of each of (n, 3) colours in 0-1."""
    return ["#" + levels.tobytes().hex() for levels in np.rint(255 * srgb).astype(np.uint8)]
