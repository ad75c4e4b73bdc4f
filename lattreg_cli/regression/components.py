"""A Gaussian process with correlated outputs: a sum of independent effects, each of a known form but unknown size.

An effect adds loading(x)·w(x) to the p outputs, where the r entries of w are independent and share one correlation
over x. Only the effects' sizes are learned, as in a model of variance components.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
import scipy  # its submodules load on first use
from scipy.linalg import lapack

from lattreg_cli.arrays import Array
from lattreg_cli.regression.posterior import Term

EVERYWHERE, NOISE = "everywhere", "noise"  # w is the same at every x, or is drawn anew for each observation
_JITTER = 3e-4  # added to the covariance's diagonal, to keep it well conditioned
_LIMIT = 5.0  # of the search, in the prior's standard deviations


class Effect(NamedTuple):
    loading: Array  # (n, p, r)
    over: str  # EVERYWHERE, NOISE, or the name of the term that correlates it


@dataclass(frozen=True)
class Effects:
    """All of a process's effects, at n points."""

    each: Mapping[str, Effect]
    terms: Mapping[str, Term]

    def joined(self, log_sizes: Array) -> dict[str, Array]:
        """For each correlation, the loadings that share it side by side, at these sizes."""
        groups: dict[str, list[Array]] = {}
        for (loading, over), log_size in zip(self.each.values(), log_sizes, strict=True):
            groups.setdefault(over, []).append(np.exp(log_size) * loading)
        return {over: np.concatenate(loadings, axis=2) for over, loadings in groups.items()}

    def mean_covariance(self, other: "Effects", log_sizes: Array) -> Array:
        """(n, m) between these points and the other's, without the noise, as a mean over the outputs."""
        parts = []
        theirs = other.joined(log_sizes)
        for over, mine in self.joined(log_sizes).items():
            if over != NOISE:
                product = np.tensordot(mine, theirs[over], ((1, 2), (1, 2))) / mine.shape[1]
                parts.append(product if over == EVERYWHERE else product * self.terms[over].against(other.terms[over]))
        return np.sum(parts, axis=0)

    def correlations(self, weights: Array) -> dict[str, Array]:
        """(n, n) matrices among these points. Each observation counts as `weights` readings."""
        among = {name: term.against(term) for name, term in self.terms.items()}
        return among | {EVERYWHERE: np.ones((len(weights), len(weights))), NOISE: np.diag(1 / weights)}


def _covariance(loading: Array, correlation: Array) -> Array:
    """(p·n, p·n), with all the points of one output together."""
    count, outputs, _ = loading.shape
    flat = loading.transpose(1, 0, 2).reshape(count * outputs, -1)
    product = flat @ flat.T
    product.reshape(outputs, count, outputs, count)[...] *= correlation[:, None]
    return product


def _invert(covariance: Array) -> tuple[Array, float]:
    """The inverse's upper triangle, with zeros below, and half the log determinant. It overwrites its argument."""
    covariance.flat[:: len(covariance) + 1] += _JITTER
    factor, failed = lapack.dpotrf(covariance.T, lower=True, overwrite_a=True)
    if failed:
        raise np.linalg.LinAlgError("the covariance is not positive definite")
    half_log_determinant = float(np.log(factor.diagonal()).sum())
    return lapack.dpotri(factor, lower=True, overwrite_c=True)[0].T, half_log_determinant


def _symmetric_product(upper: Array, values: Array) -> Array:
    return upper @ values + upper.T @ values - (upper.diagonal() * values.T).T


class EffectsPosterior:
    """The process at given sizes, after (n, p) observations."""

    def __init__(self, effects: Effects, log_sizes: Array, weights: Array, y: Array) -> None:
        self.effects, self.log_sizes, self.y = effects, log_sizes, y
        loadings = effects.joined(log_sizes)
        correlations = effects.correlations(weights)
        total = np.zeros((y.size, y.size))
        for over, loading in loadings.items():
            total += _covariance(loading, correlations[over])
        self._inverse = _invert(total)[0]
        self._coefficients = self.solve(y.T.ravel()).reshape(y.shape[::-1]).T
        self._loaded_coefficients = {
            over: np.einsum("npr,np->nr", loading, self._coefficients) for over, loading in loadings.items()
        }

    def solve(self, values: Array) -> Array:
        """The covariance's inverse times (p·n, ...) values, which list all the points of one output together."""
        return _symmetric_product(self._inverse, values)

    def predict(self, effects: Effects) -> Array:
        """The (m, p) mean at the points where `effects` were taken."""
        parts = []
        for over, loading in effects.joined(self.log_sizes).items():
            if over == EVERYWHERE:
                parts.append(loading @ self._loaded_coefficients[over].sum(axis=0))
            elif over != NOISE:
                weights = effects.terms[over].times(self.effects.terms[over], self._loaded_coefficients[over])
                parts.append(np.einsum("mpr,mr->mp", loading, weights))
        return np.sum(parts, axis=0)

    def leave_one_out(self) -> tuple[Array, Array]:
        """Each observation as predicted from the others, and the expected squared length of that prediction's error."""
        count, outputs = self.y.shape
        upper = np.einsum("pnqn->npq", self._inverse.reshape(outputs, count, outputs, count))
        covariances = np.linalg.inv(upper + np.triu(upper, 1).mT)
        return self.y - np.einsum("npq,nq->np", covariances, self._coefficients), np.einsum("npp->n", covariances)


class Likelihood:
    """The negative log marginal likelihood of (n, p) observations, as a function of the effects' log sizes."""

    def __init__(self, effects: Effects, weights: Array, y: Array) -> None:
        correlations = effects.correlations(weights)
        self._y = y.T.ravel()
        self._parts = np.empty((len(effects.each), y.size**2))  # each effect's covariance at size 1, flattened
        for part, (loading, over) in zip(self._parts, effects.each.values(), strict=True):
            part[:] = _covariance(loading, correlations[over]).ravel()

    def __call__(self, log_sizes: Array) -> tuple[float, Array]:
        """The value, and its gradient from ∂cost/∂K = (K⁻¹ - ααᵀ)/2 (Rasmussen & Williams, equation 5.9)."""
        variances = np.exp(2 * log_sizes)
        upper, half_log_determinant = _invert((variances @ self._parts).reshape(len(self._y), -1))
        coefficients = _symmetric_product(upper, self._y)
        upper *= 2  # the parts are symmetric, so one triangle stands for both
        upper.flat[:: len(upper) + 1] /= 2
        upper -= np.outer(coefficients, coefficients)
        return float(self._y @ coefficients) / 2 + half_log_determinant, variances * (self._parts @ upper.ravel())


def most_likely_sizes(blocks: Sequence[Likelihood], mean: Array, spread: Array, steps: int) -> tuple[Array, float]:
    """The log sizes, and their cost, under the prior `mean + spread @ u` with u standard normal."""

    def cost(u: Array) -> tuple[float, Array]:
        values, gradients = zip(*(block(mean + spread @ u) for block in blocks), strict=True)
        return sum(values) + float(u @ u) / 2, spread.T @ sum(gradients) + u

    start = np.zeros(spread.shape[1])
    options = {"maxfun": steps, "ftol": 1e-3}
    found = scipy.optimize.minimize(cost, start, jac=True, bounds=[(-_LIMIT, _LIMIT)] * len(start), options=options)
    return mean + spread @ found.x, float(found.fun)
