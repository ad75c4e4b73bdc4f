"""The size and shape of a profile's gamut, from the Lab of its RGB cube's six faces."""

import numpy as np

from lattreg_cli.arrays import Array, Indices, Mask
from lattreg_cli.cube import cube_surface
from lattreg_cli.icc.container import Profile
from lattreg_cli.transform.cms import to_lab

# The grid on which gamuts are overlapped. Its odd start keeps its columns off the edges that triangles share.
_CELL = 2.0  # Lab units
_FIRST_CELL = np.array([-1.0, -141.0137, -141.0291])
_GRID_SHAPE = (55, 142, 142)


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
    along = (lightness - start[:, :1]) / (stop[:, :1] - start[:, :1])
    points = (start + along * (stop - start))[:, 1:]
    if not len(points):
        return points
    a, b = (points - points.mean(axis=0)).T
    return points[np.argsort(np.arctan2(b, a))]


def gamut_cells(faces: Array) -> Mask:
    """Which cells of a fixed Lab grid lie within a `surface`, even one that has hollows or folds.

    Going up a column of the grid, the winding number changes by one at each triangle that is crossed.
    """
    nodes = (faces - _FIRST_CELL) / _CELL
    corner, right, diagonal, left = nodes[:, :-1, :-1], nodes[:, 1:, :-1], nodes[:, 1:, 1:], nodes[:, :-1, 1:]
    triangles = np.array([[corner, corner], [right, diagonal], [diagonal, left]]).reshape(3, -1, 3)
    owner, columns = _columns_near(triangles[..., 1:])
    heights = triangles[:, owner, 0]
    a, b = np.moveaxis(triangles[:, owner, 1:] - columns, -1, 0)  # of the three vertices, seen from the column
    # The column's barycentric coordinates, times twice the triangle's signed area. Inside it, all have one sign.
    following, preceding = [1, 2, 0], [2, 0, 1]
    weights = a[following] * b[preceding] - a[preceding] * b[following]
    crossed = (weights > 0).all(axis=0) | (weights < 0).all(axis=0)
    weights, heights = weights[:, crossed], heights[:, crossed]
    area = weights.sum(axis=0)
    above = np.ceil((weights * heights).sum(axis=0) / area).clip(0, _GRID_SHAPE[0] - 1).astype(int)
    changes = np.zeros(_GRID_SHAPE, np.int8)
    np.add.at(changes, (above, *columns[crossed].T), np.sign(area).astype(np.int8))
    return changes.cumsum(axis=0, dtype=np.int8) != 0


def _columns_near(triangles: Array) -> tuple[Indices, Indices]:
    """Every column in the bounding box of each of (3, n, 2) triangles: the triangle's index, and the column's two."""
    first, stop = (np.ceil(end).clip(0, _GRID_SHAPE[1]).astype(int) for end in (triangles.min(0), triangles.max(0)))
    sides = stop - first
    counts = sides.prod(axis=1)
    owner = np.repeat(np.arange(len(counts)), counts)
    within = np.arange(len(owner)) - (counts.cumsum() - counts)[owner]
    return owner, first[owner] + np.column_stack(np.divmod(within, sides[owner, 1]))


def covered_share(cells: Mask, cover: Mask) -> float:
    """The share of one gamut's volume that lies within another."""
    return float(np.count_nonzero(cells & cover) / (np.count_nonzero(cells) or 1))
