"""Splits points into neighbourhoods, so that a Gaussian process costs time linear in their number."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from lattreg_cli.arrays import Array


@dataclass(frozen=True)
class Box:
    low: Array
    high: Array
    members: NDArray[np.intp]

    def distance(self, points: Array) -> Array:
        return np.linalg.norm(points - points.clip(self.low, self.high), axis=1)


def partition(points: Array, most: int) -> list[Box]:
    """Boxes that tile all of space and hold equal shares of the points, at most `most` each."""
    everywhere = np.full(points.shape[1], np.inf)
    return list(_split(points, Box(-everywhere, everywhere, np.arange(len(points))), -(-len(points) // most)))


def _split(points: Array, box: Box, parts: int) -> Iterator[Box]:
    if parts == 1:
        yield box
        return
    own = points[box.members]
    axes = np.argsort(own.std(axis=0))
    order = np.lexsort(own.T[axes])  # by the widest axis; the others break ties, which keeps a grid's planes compact
    cut = len(order) * (parts // 2) // parts
    on_axis, plane = np.arange(points.shape[1]) == axes[-1], own[order[cut - 1 : cut + 1]].mean(axis=0)
    yield from _split(points, Box(box.low, np.where(on_axis, plane, box.high), box.members[order[:cut]]), parts // 2)
    yield from _split(
        points, Box(np.where(on_axis, plane, box.low), box.high, box.members[order[cut:]]), parts - parts // 2
    )
