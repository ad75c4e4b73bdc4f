"""The size and shape of a profile's gamut, from the Lab of its RGB cube's six faces."""

import numpy as np

from lattreg_cli.arrays import Array
from lattreg_cli.cube import cube_surface
from lattreg_cli.icc.container import Profile
from lattreg_cli.transform.cms import to_lab


def surface(profile: Profile, intent: str) -> Array:
    """(6, steps, steps, 3) Lab. Every face has the same handedness, seen from outside the cube."""
    return to_lab(cube_surface(), profile, intent)


def gamut_volume(profile: Profile) -> float:
    """In cubic units of absolute Lab, by the divergence theorem."""
    lab = surface(profile, "absolute")
    corner, diagonal = lab[:, :-1, :-1], lab[:, 1:, 1:]
    return float(abs(np.sum(corner * np.cross(lab[:, 1:, :-1] - lab[:, :-1, 1:], diagonal))) / 6)


def gamut_slice(faces: Array, lightness: float) -> Array:
    """(n, 2) a*, b* round the outline of a `surface` at one L*. Empty where the gamut does not reach it."""
    start = np.vstack([faces[:, :-1].reshape(-1, 3), faces[:, :, :-1].reshape(-1, 3)])
    stop = np.vstack([faces[:, 1:].reshape(-1, 3), faces[:, :, 1:].reshape(-1, 3)])
    crosses = (start[:, 0] < lightness) != (stop[:, 0] < lightness)
    start, stop = start[crosses], stop[crosses]
    points = (start + (lightness - start[:, :1]) / (stop[:, :1] - start[:, :1]) * (stop - start))[:, 1:]
    if not len(points):
        return points
    a, b = (points - points.mean(axis=0)).T
    return points[np.argsort(np.arctan2(b, a))]
