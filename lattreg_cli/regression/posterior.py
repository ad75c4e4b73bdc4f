"""A Gaussian process whose covariance is a sum of kernels plus noise (Rasmussen & Williams, chapters 2 and 5).

The outputs share the covariance and have zero mean.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
from scipy.linalg import lapack

from lattreg_cli.arrays import Array, Indices
from lattreg_cli.regression.kernels import Kernel, squared_distances

_CHUNK_ENTRIES = 50_000  # kernel values at a time: few enough to stay in the processor's cache


@dataclass(frozen=True)
class Term:
    """One summand of the covariance, at n points: amplitude²·kernel(features(x), features(x'))."""

    kernel: Kernel
    features: Array  # (n, f)
    amplitude: float

    def __getitem__(self, rows: Indices | slice) -> "Term":
        return replace(self, features=self.features[rows])

    def against(self, other: "Term") -> Array:
        """The covariance between these points and the other's."""
        return self.amplitude**2 * self.kernel.value(squared_distances(self.features, other.features))

    def times(self, other: "Term", coefficients: Array) -> Array:
        """The covariance between these points and the other's, times (len(other), p) coefficients."""
        scaled = self.amplitude**2 * coefficients
        step = max(64, _CHUNK_ENTRIES // len(scaled))
        chunks = (self.features[start : start + step] for start in range(0, len(self.features), step))
        products = [self.kernel.value(squared_distances(chunk, other.features)) @ scaled for chunk in chunks]
        return np.vstack(products)


@dataclass(frozen=True)
class Gradient:
    features: list[Array]  # one for each term
    log_amplitudes: list[float]
    log_noise: Array  # in the logarithm of each point's noise variance


class Posterior:
    """The process, given (n, p) observations with (n,) noise variances."""

    def __init__(self, terms: Sequence[Term], noise: Array, y: Array) -> None:
        self.terms, self.noise, self.y = terms, noise, y
        self.summands = [term.kernel.value(squared_distances(term.features, term.features)) for term in terms]
        covariance = np.diag(noise)
        for term, summand in zip(terms, self.summands, strict=True):
            summand *= term.amplitude**2
            covariance += summand
        factor, failed = lapack.dpotrf(covariance.T, lower=True, overwrite_a=True)
        if failed:
            raise np.linalg.LinAlgError("the covariance is not positive definite")
        self.whitener = lapack.dtrtri(factor, lower=True, overwrite_c=True)[0]  # K⁻¹ = whitenerᵀ·whitener
        self.coefficients = self.whitener.T @ (self.whitener @ y)

    def predict(self, terms: Sequence[Term]) -> Array:
        """The mean at the points where `terms` were taken."""
        return np.sum([new.times(old, self.coefficients) for new, old in zip(terms, self.terms, strict=True)], axis=0)

    def leave_one_out(self) -> tuple[Array, Array]:
        """Each observation as predicted from the others (equation 5.12), and that error's expected squared length."""
        variances = 1 / np.einsum("ij,ij->j", self.whitener, self.whitener)
        return self.y - self.coefficients * variances[:, None], self.y.shape[1] * variances

    def cost(self) -> float:
        """The negative log marginal likelihood, less its constant (equation 5.8)."""
        return np.vdot(self.y, self.coefficients) / 2 - self.y.shape[1] * np.log(self.whitener.diagonal()).sum()

    def gradient(self) -> Gradient:
        """The gradient of `cost`, from ∂cost/∂K = (p·K⁻¹ - ααᵀ)/2 (equation 5.9)."""
        # This is twice ∂cost/∂K.
        by_covariance = self.y.shape[1] * (self.whitener.T @ self.whitener) - self.coefficients @ self.coefficients.T
        features = []
        for term in self.terms:
            by_distance = term.kernel.slope(squared_distances(term.features, term.features))
            by_distance *= by_covariance
            by_feature = by_distance.sum(axis=1)[:, None] * term.features - by_distance @ term.features
            features.append(2 * term.amplitude**2 * by_feature)
        amplitudes = [float(np.vdot(by_covariance, summand)) for summand in self.summands]
        return Gradient(features, amplitudes, by_covariance.diagonal() * self.noise / 2)
