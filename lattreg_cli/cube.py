"""The RGB cube: when two values are the same, and sets of points that stand for all of it."""

import numpy as np

from lattreg_cli.arrays import Array, Indices

SAME_RGB = 0.6 / 255  # two values this close in every channel are one patch, rounded in two ways


def distinct_rgb(rgb: Array) -> tuple[Array, Indices]:
    """The different values among (n, 3) RGB, in sorted order, and which of them each row has.

    Rows that round to the same 8-bit value are one patch, whose RGB is their mean.
    """
    _, patch, counts = np.unique(np.rint(255 * rgb), axis=0, return_inverse=True, return_counts=True)
    return np.column_stack([np.bincount(patch, channel) for channel in rgb.T]) / counts[:, None], patch


def cube_surface(side: int = 64) -> Array:
    """(6, side, side, 3) points on the six faces, closer together towards the edges.

    Every face has the same handedness, seen from outside the cube.
    """
    u, v = np.meshgrid(*[(1 - np.cos(np.linspace(0, np.pi, side))) / 2] * 2, indexing="ij")
    faces = [np.stack([np.ones_like(u), u, v], axis=-1), np.stack([np.zeros_like(u), v, u], axis=-1)]
    return np.array([np.roll(face, turn, axis=-1) for face in faces for turn in range(3)])


def quasi_random_rgb(count: int) -> Array:
    """Roberts' low-discrepancy sequence over the cube, from its centre on: steadier than random colours."""
    steps = 1.2207440846057596 ** -np.arange(1.0, 4)  # powers of the root of x⁴ = x + 1
    return np.asarray((0.5 + np.outer(np.arange(count), steps)) % 1, dtype=float)
