"""Splits points into neighbourhoods, so that a Gaussian process costs time linear in their number."""

from collections.abc import Iterator
from dataclasses import dataclass
from math import ceil

import numpy as np

from lattreg_cli.arrays import Array, Indices


@dataclass(frozen=True)
class Box:
    low: Array
    high: Array
    members: Indices

    def distance(self, points: Array) -> Array:
        return np.linalg.norm(points - points.clip(self.low, self.high), axis=1)


def partition(points: Array, most: int) -> list[Box]:
    """Boxes that tile all of space and hold equal shares of the points, at most `most` each."""
    everywhere = np.full(points.shape[1], np.inf)
    whole = Box(-everywhere, everywhere, np.arange(len(points)))
    return list(_split(points, whole, ceil(len(points) / most)))


def _split(points: Array, box: Box, parts: int) -> Iterator[Box]:
    if parts == 1:
        yield box
        return
    own = points[box.members]
    axes = np.argsort(own.std(axis=0))
    order = np.lexsort(own.T[axes])  # by the widest axis; the others break ties, which keeps a grid's planes compact
    lower_parts = parts // 2
    cut = len(order) * lower_parts // parts
    plane = own[order[cut - 1 : cut + 1]].mean(axis=0)
    is_cut_axis = np.arange(points.shape[1]) == axes[-1]
    lower = Box(box.low, np.where(is_cut_axis, plane, box.high), box.members[order[:cut]])
    upper = Box(np.where(is_cut_axis, plane, box.low), box.high, box.members[order[cut:]])
    yield from _split(points, lower, lower_parts)
    yield from _split(points, upper, parts - lower_parts)
