"""The global bias (Garcia & Gupta, section 2.3): a rough fit that the nodes are drawn towards.

Each is linear in the outputs, which cross-validation and SIC both rely on.
"""

from collections.abc import Sequence
from typing import Protocol

import numpy as np

from lattreg_cli.arrays import Array, Indices
from lattreg_cli.regression.gaussian_process import GaussianProcess, fit_gaussian_process, spread_rows
from lattreg_cli.regression.lattice import Lattice
from lattreg_cli.regression_choices import BiasKind

MAX_PROCESS_SAMPLES = 2500  # the Gaussian process's time grows as the cube of this


class Bias(Protocol):
    def values(self, y: Array) -> Array:
        """(m, p) values at the nodes, fitted to (n, p) outputs."""

    def without(self, y: Array, folds: Sequence[Indices]) -> Array:
        """(m, folds, p) values at the nodes, fitted with each fold left out in turn."""


class LinearBias:
    """Equation 1 on the one-cell lattice of the corners."""

    def __init__(self, lattice: Lattice, x: Array) -> None:
        corners = Lattice(tuple(axis[[0, -1]] for axis in lattice.axes))
        self.at_samples = corners.weights(x).toarray()
        self.at_nodes = corners.weights(lattice.nodes()).toarray()

    def values(self, y: Array) -> Array:
        return self.at_nodes @ np.linalg.lstsq(self.at_samples, y)[0]

    def without(self, y: Array, folds: Sequence[Indices]) -> Array:
        fits = [np.linalg.lstsq(np.delete(self.at_samples, fold, 0), np.delete(y, fold, 0))[0] for fold in folds]
        return np.tensordot(self.at_nodes, np.stack(fits, axis=1), axes=1)


class GaussianBias:
    """A Gaussian process, whose hyperparameters stay as they were fitted. `rows` are the samples that it holds."""

    def __init__(self, lattice: Lattice, process: GaussianProcess, rows: Indices | None = None) -> None:
        self.nodes, self.process = lattice.nodes(), process
        self.rows = np.arange(len(process.x)) if rows is None else rows
        self.whitener = process.posterior.whitener

    def values(self, y: Array) -> Array:
        mean = y.mean(axis=0)
        return mean + self.process.expand(self.whitener.T @ (self.whitener @ (y[self.rows] - mean)), self.nodes)

    def without(self, y: Array, folds: Sequence[Indices]) -> Array:
        means = np.array([np.delete(y, fold, 0).mean(axis=0) for fold in folds])
        whitened = np.tensordot(self.whitener, y[self.rows, None] - means, axes=1)
        for number, fold in enumerate(folds):
            # Projecting out the fold's columns gives the same result as a fit to the other samples alone.
            free = self.whitener[:, np.isin(self.rows, fold)]
            whitened[:, number] -= free @ np.linalg.solve(free.T @ free, free.T @ whitened[:, number])
        coefficients = self.whitener.T @ whitened.reshape(len(self.rows), -1)
        return means + self.process.expand(coefficients, self.nodes).reshape(-1, *means.shape)


def global_bias(lattice: Lattice, x: Array, y: Array, kind: BiasKind) -> Bias | None:
    if kind == "gp":
        rows = spread_rows(len(x), MAX_PROCESS_SAMPLES)
        return GaussianBias(lattice, fit_gaussian_process(x[rows], y[rows]), rows)
    if kind == "linear":
        return LinearBias(lattice, x)
    if kind != "none":
        raise ValueError(f"bias is {kind!r}; use none, linear or gp")
    return None
