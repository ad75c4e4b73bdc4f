"""What every way of fitting a printer takes and gives, and how a large chart is fitted in parts."""

from collections.abc import Callable
from concurrent.futures import Executor
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from lattreg_cli.arrays import Array, Indices
from lattreg_cli.cube import distinct_rgb
from lattreg_cli.measurements.patches import WHITE_FLOOR
from lattreg_cli.model import tuning
from lattreg_cli.model.device_table import DEVICE_LATTICE
from lattreg_cli.regression.local import partition

_PIECE = 3000  # nodes that one thread predicts at a time


@dataclass(frozen=True)
class Observations:
    """A chart's distinct RGB values, each with the mean Lab of its readings and that mean's weight."""

    rgb: Array
    lab: Array
    weight: Array

    @classmethod
    def of(cls, rgb: Array, lab: Array) -> tuple["Observations", Indices]:
        """The observations, and which of them each reading went into."""
        distinct, patch = distinct_rgb(rgb)
        means = np.column_stack([np.bincount(patch, channel) for channel in lab.T]) / np.bincount(patch)[:, None]
        return cls(distinct, means, patch_weights(distinct, patch)), patch

    def __len__(self) -> int:
        return len(self.rgb)

    def __getitem__(self, rows: Indices) -> "Observations":
        return Observations(self.rgb[rows], self.lab[rows], self.weight[rows])

    def less(self, shifts: Array) -> "Observations":
        return replace(self, lab=self.lab - shifts)

    def spread_out(self, most: int) -> "Observations":
        """White, and then each time the patch that is furthest from those already taken."""
        rows = [int(self.rgb.sum(axis=1).argmax())]
        gaps = np.full(len(self), np.inf)
        while len(rows) < min(most, len(self)):
            gaps = np.minimum(gaps, np.linalg.norm(self.rgb - self.rgb[rows[-1]], axis=1))
            rows.append(int(gaps.argmax()))
        return self[np.array(rows)]

    def blocks(self, size: int, most: int) -> list["Observations"]:
        """Groups of neighbouring patches, over which a likelihood is taken as if they were independent."""
        boxes = partition(self.rgb, size)
        return [self[boxes[k].members] for k in np.random.default_rng(0).permutation(len(boxes))[:most]]


def patch_weights(distinct: Array, patch: Indices) -> Array:
    """What each patch's noise variance is divided by: the number of its readings, and more for bare paper."""
    is_paper = distinct.min(axis=1) >= WHITE_FLOOR
    return np.where(is_paper, tuning.PAPER_WEIGHT, 1.0) * np.bincount(patch).astype(float)


class Estimate(NamedTuple):
    table: Array  # absolute Lab at the nodes of DEVICE_LATTICE
    held_out: Array  # (n, 3): each observation as predicted from the others
    held_out_spread: Array  # (n,): the expected root mean square of that prediction's ΔE76

    def blended(self, other: "Estimate", share: float) -> "Estimate":
        """`share` is that of `other`."""
        return Estimate(*(mine + share * (theirs - mine) for mine, theirs in zip(self, other, strict=True)))


class Expert(NamedTuple):
    """A Gaussian process fitted to the observations in one part of the cube."""

    at_nodes: Callable[[Indices], Array]
    held_out: Array
    held_out_variance: Array


def tabulate(observations: Observations, most: int, fit: Callable[[Observations], Expert], pool: Executor) -> Estimate:
    """Past `most` observations, each part of the cube gets an expert on its nearest, and the parts are blended."""
    rgb, nodes = observations.rgb, DEVICE_LATTICE.nodes()
    table, shares = np.zeros_like(nodes), np.zeros((len(nodes), 1))
    held_out, variance = np.empty_like(rgb), np.empty(len(rgb))
    for box in partition(rgb, most if len(rgb) <= most else most // 2):
        distance = box.distance(rgb)
        distance[box.members] = -1  # ahead of other boxes' patches that lie on its faces
        rows = np.argsort(distance, kind="stable")[:most]
        expert, own = fit(observations[rows]), np.isin(rows, box.members)
        held_out[rows[own]], variance[rows[own]] = expert.held_out[own], expert.held_out_variance[own]
        share = 1 - box.distance(nodes)[:, None] / tuning.EXPERT_OVERLAP
        near = np.flatnonzero(share > 0)
        pieces = np.array_split(near, 2 + 2 * (len(near) // (2 * _PIECE)))
        table[near] += share[near] * np.vstack(list(pool.map(expert.at_nodes, pieces)))
        shares[near] += share[near]
    return Estimate(table / shares, held_out, np.sqrt(variance))
