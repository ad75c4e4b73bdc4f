"""The paper's Gaussian process: a squared-exponential kernel plus white noise, on demeaned outputs (section 3)."""

from dataclasses import dataclass
from functools import cached_property
from itertools import product

import numpy as np
import scipy  # its submodules load on first use

from lattreg_cli.arrays import Array
from lattreg_cli.regression.kernels import SQUARED_EXPONENTIAL
from lattreg_cli.regression.posterior import Posterior, Term

_SCAN_SAMPLES, _SEARCH_SAMPLES = 250, 1000  # the most that each stage of the search looks at
_LOG_NOISE_RANGE = (-18.0, 5.0)


@dataclass(frozen=True)
class GaussianProcess:
    x: Array  # (n, d)
    y: Array  # (n, p)
    length: float
    noise: float  # the noise's variance over the signal's

    def _term(self, points: Array) -> Term:
        return Term(SQUARED_EXPONENTIAL, (points - self.x.mean(axis=0)) / self.length, 1.0)

    @cached_property
    def posterior(self) -> Posterior:
        return Posterior([self._term(self.x)], np.full(len(self.x), self.noise), self.y - self.y.mean(axis=0))

    def expand(self, coefficients: Array, points: Array) -> Array:
        """The kernel between the points and the samples, times (n, q) coefficients."""
        return self._term(points).times(self._term(self.x), coefficients)

    def predict(self, points: Array) -> Array:
        return self.y.mean(axis=0) + self.expand(self.posterior.coefficients, points)


def spread_rows(count: int, most: int) -> np.ndarray:
    """All the row numbers or, past `most`, a random choice of them that is the same on every run."""
    return np.sort(np.random.default_rng(0).permutation(count)[:most])


def fit_gaussian_process(x: Array, y: Array) -> GaussianProcess:
    """By maximum marginal likelihood, with the outputs sharing one kernel. A coarse scan avoids poor local maxima."""
    log_span = np.log(np.linalg.norm(np.ptp(x, axis=0)) or 1.0)

    def cost(logs: Array, most: int) -> tuple[float, Posterior]:
        """The negative log likelihood per value, at this log length and log noise and the best signal variance."""
        rows = spread_rows(len(x), most)
        posterior = GaussianProcess(x[rows], y[rows], *np.exp(logs)).posterior
        variance = max(np.mean(posterior.y * posterior.coefficients), 1e-300)
        posterior.coefficients /= np.sqrt(variance)
        return np.log(variance) / 2 - np.log(posterior.whitener.diagonal()).mean(), posterior

    def with_gradient(logs: Array) -> tuple[float, Array]:
        value, posterior = cost(logs, _SEARCH_SAMPLES)
        gradient = posterior.gradient()
        slopes = [-np.vdot(gradient.features[0], posterior.terms[0].features), gradient.log_noise.sum()]
        return value, np.array(slopes) / posterior.y.size

    scan = np.array(list(product(log_span + np.arange(-4, 1, 0.5), [-14, -10, -7, -4, -2, 0])))
    start = min(scan, key=lambda logs: cost(logs, _SCAN_SAMPLES)[0])
    bounds = [(log_span - 7, log_span + 3), _LOG_NOISE_RANGE]
    found = scipy.optimize.minimize(with_gradient, start, jac=True, bounds=bounds, options={"ftol": 1e-4, "gtol": 1e-3})
    return GaussianProcess(x, y, *np.exp(found.x))
