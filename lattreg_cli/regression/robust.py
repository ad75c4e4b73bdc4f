"""A robust polynomial fit, which tolerates outliers in up to half of the samples."""

from itertools import combinations_with_replacement

import numpy as np

from lattreg_cli.arrays import Array

# Where a sample's weight falls to a quarter, in typical errors, round by round: narrow to find the samples that agree,
# then wide to use them all.
_WIDTHS = (1.0,) * 10 + (2.0,) * 3 + (3.0,) * 3


def monomials(x: Array, degree: int) -> Array:
    """(n, terms): every product of up to `degree` of the inputs, which are on 0-1."""
    padded = np.column_stack([np.ones(len(x)), 2 * x - 1])
    factors = np.array(list(combinations_with_replacement(range(padded.shape[1]), degree)), dtype=int)
    return padded[:, factors].prod(axis=2)


def typical_error(errors: Array) -> float:
    """A robust estimate of the inliers' median error. It is scaled from a low quantile, which outliers do not reach."""
    return 1.35 * float(np.quantile(errors, 0.3))


def least_squares(terms: Array, y: Array, weights: Array | float = 1.0) -> Array:
    """(terms, outputs) coefficients. A slight ridge copes with terms that the samples cannot tell apart."""
    weighted = terms.T * weights
    return np.asarray(np.linalg.solve(weighted @ terms + 1e-6 * np.eye(terms.shape[1]), weighted @ y), float)


def robust_fit(x: Array, terms: Array, y: Array) -> Array:
    """Coefficients of `terms` under the Geman-McClure loss, by reweighting, starting from a plane in `x`."""
    plane = monomials(x, 1)
    guess = plane @ least_squares(plane, y)
    for basis in (plane, terms):
        for width in _WIDTHS:
            errors = np.linalg.norm(y - guess, axis=1)
            scaled_errors = errors / (width * typical_error(errors) + 1e-9)
            coefficients = least_squares(basis, y, weights=(1 + scaled_errors**2) ** -2)
            guess = basis @ coefficients
    return coefficients
