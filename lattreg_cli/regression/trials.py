"""What a choice of α and γ is judged by: held-out residuals, or fitted residuals and degrees of freedom.

A fold is fitted with the whole set's 1 / n, so that each sample weighs against the penalties as in the final fit.
"""

from collections.abc import Sequence
from functools import cached_property

import numpy as np

from lattreg_cli.arrays import Array, Indices
from lattreg_cli.regression.bias import Bias
from lattreg_cli.regression.dual import DualForm
from lattreg_cli.regression.fit import normal_equations
from lattreg_cli.regression.lattice import Lattice
from lattreg_cli.regression.penalties import PENALTIES
from lattreg_cli.regression.solver import solve
from lattreg_cli.regression_choices import Penalty

PROBES = 12  # random vectors, from which the trace of the hat matrix is estimated


class DualTrials:
    """Exact and quick, for the Laplacian with up to a few thousand samples. Each new γ / α costs n³."""

    def __init__(self, dual: DualForm, y: Array, bias: Bias | None, folds: Sequence[Indices]) -> None:
        self.dual, self.y, self.bias, self.folds = dual, y, bias, folds
        self.weights = dual.lattice.weights(dual.x)
        self._fold_parts: dict[float, list[tuple[Array, Array, Array]]] = {}
        self._whole_parts: dict[float, tuple[Array, Array]] = {}

    def _leverages(self, alpha: float, ratio: float) -> tuple[Array, Array]:
        values, vectors = self.dual.spectrum(ratio)
        return values / (values + len(self.y) * alpha), vectors

    @cached_property
    def _fold_priors(self) -> Array:
        """(m, folds × p)."""
        nodes = self.dual.lattice.size
        if self.bias is None:
            return np.tile(self.y.mean(axis=0), (nodes, len(self.folds)))
        return self.bias.without(self.y, self.folds).reshape(nodes, -1)

    @cached_property
    def _prior_operator(self) -> Array:
        """The (m, n) matrix that takes the outputs to the bias."""
        assert self.bias is not None
        return self.bias.values(np.eye(len(self.y)))

    def _split_by_fold(self, vectors: Array, ratio: float) -> list[tuple[Array, Array, Array]]:
        """For each fold: its rows of the eigenvectors, its outputs less its bias, and all outputs in the eigenbasis."""
        count = len(self.folds)
        less_bias = np.tile(self.y, count) - self.weights @ self.dual.smooth(self._fold_priors, ratio)
        by_fold = zip(self.folds, np.hsplit(less_bias, count), np.hsplit(vectors.T @ less_bias, count), strict=True)
        return [(vectors[fold], outputs[fold], components) for fold, outputs, components in by_fold]

    def held_out(self, alpha: float, ratio: float) -> Array:
        leverages, vectors = self._leverages(alpha, ratio)
        if ratio not in self._fold_parts:
            self._fold_parts[ratio] = self._split_by_fold(vectors, ratio)
        residuals = np.empty_like(self.y)
        roots = np.sqrt(leverages)
        for fold, (rows, rest, components) in zip(self.folds, self._fold_parts[ratio], strict=True):
            scaled = rows * roots  # with hat matrix H, a fold's held-out residuals are (I - H_ff)⁻¹ times its own
            own = rest - scaled @ (roots[:, None] * components)
            residuals[fold] = np.linalg.solve(np.eye(len(fold)) - scaled @ scaled.T, own)
        return residuals

    def fitted(self, alpha: float, ratio: float) -> tuple[Array, float]:
        leverages, vectors = self._leverages(alpha, ratio)
        if self.bias is None:
            rest = self.y - self.y.mean(axis=0)
            freedom = leverages.sum()
        else:
            if ratio not in self._whole_parts:
                bias_hat = self.weights @ self.dual.smooth(self._prior_operator, ratio)
                self._whole_parts[ratio] = bias_hat, np.einsum("ij,ij->j", vectors, bias_hat @ vectors)
            bias_hat, diagonal = self._whole_parts[ratio]  # the whole hat matrix is H + (I - H) · bias_hat
            rest = self.y - bias_hat @ self.y
            freedom = leverages @ (1 - diagonal) + np.trace(bias_hat)
        return rest - vectors @ (leverages[:, None] * (vectors.T @ rest)), float(freedom)


class SparseTrials:
    """For any penalty and size: sparse solves, each started from the last. The trace comes from random probes."""

    def __init__(
        self, lattice: Lattice, x: Array, y: Array, bias: Bias | None, folds: Sequence[Indices], penalty: Penalty
    ) -> None:
        self.lattice, self.y, self.bias, self.folds = lattice, y, bias, folds
        self.weights, self.penalty = lattice.weights(x), PENALTIES[penalty](lattice)
        self.probes = np.random.default_rng(0).choice([-1.0, 1.0], (len(y), PROBES))
        self._last: dict[int | None, Array] = {}

    @cached_property
    def _fold_priors(self) -> Array | None:
        return None if self.bias is None else self.bias.without(self.y, self.folds)

    @cached_property
    def _probed_prior(self) -> Array | None:
        return None if self.bias is None else self.bias.values(np.hstack([self.y, self.probes]))

    def _solve(self, fold: int | None, y: Array, prior: Array | None, alpha: float, ratio: float) -> Array:
        """The fit at every sample."""
        rows = np.delete(np.arange(len(y)), [] if fold is None else self.folds[fold])
        share = len(y) / len(rows)
        system = normal_equations(
            self.weights[rows], y[rows], self.penalty, share * alpha, share * alpha * ratio, prior
        )
        self._last[fold] = solve(*system, self.lattice.shape, self._last.get(fold), tolerance=1e-5)
        return self.weights @ self._last[fold]

    def held_out(self, alpha: float, ratio: float) -> Array:
        residuals = np.empty_like(self.y)
        for number, fold in enumerate(self.folds):
            prior = None if self._fold_priors is None else self._fold_priors[:, number]
            residuals[fold] = (self.y - self._solve(number, self.y, prior, alpha, ratio))[fold]
        return residuals

    def fitted(self, alpha: float, ratio: float) -> tuple[Array, float]:
        fits = self._solve(None, np.hstack([self.y, self.probes]), self._probed_prior, alpha, ratio)
        freedom = float(np.sum(self.probes * fits[:, -PROBES:])) / PROBES  # the trace, by Hutchinson's estimator
        return self.y - fits[:, :-PROBES], freedom


Trials = DualTrials | SparseTrials
