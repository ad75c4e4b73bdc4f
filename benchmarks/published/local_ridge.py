"""The published colour baseline: ridge regression at each node, on its enclosing k nearest neighbours."""

from bisect import bisect_left
from collections.abc import Callable

import numpy as np
from scipy import optimize

from lattreg_cli.regression import Lattice
from lattreg_cli.regression.selection import minimise, split_folds

FEWEST = 15  # a node beyond the gamut can be nearest to a single sample, which would give it no slope


def enclosing_neighbours(x: np.ndarray, point: np.ndarray) -> np.ndarray:
    """The fewest nearest samples whose convex hull comes as close to the point as that of all the samples."""
    order = np.argsort(np.linalg.norm(x - point, axis=1))
    # Least squares on [offsets; ones] with weights of 0 or more is least at the hull's nearest point, up to scale.
    matrix = np.vstack([(x[order] - point).T / np.ptp(x), np.ones(len(x))])
    target = np.eye(len(matrix))[-1]
    weights, closest = optimize.nnls(matrix, target)
    count = np.flatnonzero(weights)[-1] + 1
    if closest < 1e-9:  # inside, where many sets of samples enclose it
        count = bisect_left(range(count), True, FEWEST, key=lambda k: optimize.nnls(matrix[:, :k], target)[1] < 1e-9)
    return order[: max(count, FEWEST)]


def _predictor(lattice: Lattice, x: np.ndarray, y: np.ndarray, points: np.ndarray) -> Callable[[float], np.ndarray]:
    """From λ to the lattice's values at the points. Only the nodes that they touch are fitted."""
    weights = lattice.weights(points)
    touched, parts = np.unique(weights.indices), []
    for node in lattice.nodes()[touched]:
        rows = enclosing_neighbours(x, node)
        centre, mean = x[rows].mean(axis=0), y[rows].mean(axis=0)
        offsets = x[rows] - centre
        parts.append((offsets.T @ offsets, offsets.T @ (y[rows] - mean), node - centre, mean))
    grams, moments, reaches, means = map(np.array, zip(*parts, strict=True))

    def predict(ridge: float) -> np.ndarray:
        slopes = np.linalg.solve(grams + ridge * np.eye(x.shape[1]), moments)
        return weights[:, touched] @ (means + np.einsum("nd,ndp->np", reaches, slopes))

    return predict


def local_ridge(lattice: Lattice, x: np.ndarray, y: np.ndarray, points: np.ndarray, groups: np.ndarray) -> np.ndarray:
    """Values at the points, with λ by the same cross-validation as lattice regression's α."""
    folds = [
        (y[fold], _predictor(lattice, np.delete(x, fold, 0), np.delete(y, fold, 0), x[fold]))
        for fold in split_folds(groups)
    ]
    ridge, _ = minimise(lambda ridge, _: sum(np.sum((predict(ridge) - own) ** 2) for own, predict in folds), False)
    return _predictor(lattice, x, y, points)(ridge)
