"""How much of each fault there is in some errors, and how strong the evidence for it is.

An error is a vector in Lab. Its spread is the standard deviation that each of its three parts should have, and its
score is its length over that spread. Scores follow Student's t with 4 degrees of freedom, so a misread has little say.
"""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from functools import cache
from typing import TypeVar

import numpy as np

from lattreg_cli.arrays import Array
from lattreg_cli.checks import thresholds

MEDIAN_SCORE = 1.538  # the median length of a standard normal vector in three dimensions
_DEGREES = 4
_ROUNDS = 8

Hypothesis = TypeVar("Hypothesis")


@dataclass(frozen=True)
class Regression:
    amounts: Array  # (k,)
    remainder: Array  # (n, 3): the errors that those amounts leave unexplained
    evidence: float  # the log marginal likelihood, less a constant


def lengths(errors: Array) -> Array:
    """The ΔE76 of each of (n, 3) errors."""
    return np.sqrt(np.einsum("nc,nc->n", errors, errors))


def student_t_nll(scores: Array | float) -> Array:
    """The negative log-likelihood of each score, less that of a score of 0."""
    return np.asarray((_DEGREES + 3) / 2 * np.log1p(np.square(scores) / _DEGREES))


def misfit(errors: Array, spread: Array | float) -> float:
    """The negative log-likelihood of (n, 3) errors, less a term that depends on the spread alone."""
    return float(student_t_nll(lengths(errors) / spread).sum())


def student_t_weights(errors: Array, spread: Array | float) -> Array:
    """The weights under which a least-squares step lowers `misfit`."""
    return (_DEGREES + 3) / (_DEGREES * spread**2 + lengths(errors) ** 2)


def regress(design: Array, errors: Array, spread: Array | float) -> Regression:
    """Explain (n, 3) errors by an (n, 3, k) design, whose columns move colours by about 1 ΔE.

    Each amount has a Gaussian prior whose variance is learned, so the faults that are not needed fall away
    (Tipping, "Sparse Bayesian learning and the relevance vector machine", 2001).
    """
    columns = design.reshape(-1, design.shape[2])
    variances = np.full(design.shape[2], thresholds.FAULT_PRIOR**2)
    remainder = errors
    for _ in range(_ROUNDS):
        weighted = columns.T * student_t_weights(remainder, spread).repeat(3)
        precision = weighted @ columns + np.diag(1 / variances)
        covariance = np.linalg.inv(precision)
        amounts = covariance @ (weighted @ errors.ravel())
        remainder = errors - (columns @ amounts).reshape(-1, 3)
        complexity = (amounts**2 / variances).sum() + np.linalg.slogdet(precision)[1] + np.log(variances).sum()
        variances = amounts**2 + covariance.diagonal() + thresholds.LEAST_SPREAD**2
    return Regression(amounts, remainder, -misfit(remainder, spread) - complexity / 2)


def climb(
    start: Hypothesis, variations: Callable[[Hypothesis], Iterable[Hypothesis]], odds: Callable[[Hypothesis], float]
) -> Hypothesis:
    """Move to the best variation for as long as that raises the odds."""
    odds = cache(odds)
    while (best := max([start, *variations(start)], key=odds)) != start:
        start = best
    return start
