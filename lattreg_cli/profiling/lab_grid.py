"""Where the Lab→RGB table's nodes go: densest in the gamut, with black, white and every neutral on nodes."""

import numpy as np

from lattreg_cli import tuning
from lattreg_cli.arrays import Array
from lattreg_cli.regression.lattice import Lattice

_OPPONENT_LIMIT = 128.0


def lab_lattice(gamut: Array, black: float, nodes_per_axis: int) -> Lattice:
    """A lattice over all of Lab, for a printer that reaches the (n, 3) relative colours and has a black of this L*."""
    lightness = np.linspace(0, 100, 401)
    near_ends = np.exp(-np.abs(lightness - black) / tuning.END_FADE) + np.exp((lightness - 100) / tuning.END_FADE)
    density = _coverage(lightness, gamut[:, 0], tuning.OUTSIDE_FADE_LIGHTNESS) * (1 + tuning.END_DENSITY * near_ends)
    from_end = np.minimum(lightness - black, 100 - lightness)
    density += np.where(from_end >= 0, tuning.KNEE_DENSITY * np.exp(-from_end / tuning.KNEE_FADE), 0)
    axes = [_spread(lightness, density, black, nodes_per_axis)]
    opponent = np.linspace(-_OPPONENT_LIMIT, _OPPONENT_LIMIT, 513)
    near_gray = np.exp(-np.abs(opponent) / tuning.NEUTRAL_FADE)
    for values in gamut.T[1:]:
        density = _coverage(opponent, values, tuning.OUTSIDE_FADE_CHROMA) * (1 + tuning.NEUTRAL_DENSITY * near_gray)
        axes.append(_spread(opponent, density, 0.0, nodes_per_axis))
    return Lattice(tuple(axes))


def stretched_to_black(colorimetric: Lattice, given: float, printed: float) -> Lattice:
    """The lattice for a table whose black, of L* `given`, prints as the paper's, of L* `printed`.

    Its nodes are spaced as the colorimetric table's are within the gamut.
    """
    lightness, a, b = colorimetric.axes
    inside = lightness[lightness >= printed]
    places = np.interp(np.linspace(0, 1, len(lightness)), np.linspace(0, 1, len(inside)), inside)
    return Lattice((np.interp(places, places[[0, -1]], [given, 100]), a, b))


def _coverage(positions: Array, values: Array, fade: float) -> Array:
    """One across the range of the values, falling off beyond it."""
    beyond = np.abs(positions - positions.clip(values.min(), values.max()))
    return tuning.OUTSIDE_DENSITY + (1 - tuning.OUTSIDE_DENSITY) * np.exp(-beyond / fade)


def _spread(positions: Array, density: Array, pinned: float, count: int) -> Array:
    """`count` nodes at the given density, with one at each end and one exactly at `pinned`."""
    mass = np.concatenate([[0], np.cumsum(density[1:] + density[:-1])])
    split = np.interp(pinned, positions, mass)
    index = int(np.clip(round(split / mass[-1] * (count - 1)), 1, count - 2))
    nodes = np.interp(np.interp(np.arange(count), [0, index, count - 1], [0, split, mass[-1]]), mass, positions)
    nodes[index] = pinned
    return nodes


def neutral_nodes(lattice: Lattice) -> np.ndarray:
    """The indices of the nodes with a* = b* = 0, from black to white."""
    a, b = (int(np.flatnonzero(axis == 0)[0]) for axis in lattice.axes[1:])
    return np.arange(lattice.size).reshape(lattice.shape)[:, a, b]
