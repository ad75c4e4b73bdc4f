"""The methods that section 3 compares on every data set.

LR is lattice regression, and GPR is Gaussian process regression. Two details differ from the article. γ / α is always a
power of ten, and the bias is fitted again for each fold. The GPR's hyperparameters come from a coarse scan and one
descent, in place of 20 random starts, and all outputs share them.
"""

import numpy as np

from lattreg_cli.regression.bias import GaussianBias, LinearBias
from lattreg_cli.regression.dual import DualForm
from lattreg_cli.regression.fit import fit_lattice
from lattreg_cli.regression.gaussian_process import GaussianProcess
from lattreg_cli.regression.selection import cross_validation, minimise, split_folds
from lattreg_cli.regression.trials import DualTrials

GPR_DIRECT, GPR_LATTICE = "GPR direct", "GPR lattice"
LR_GPR, LR_LINEAR, LR_NONE = "LR, GPR bias", "LR, d-linear bias", "LR, no bias"
METHODS = (GPR_DIRECT, GPR_LATTICE, LR_GPR, LR_LINEAR, LR_NONE)


def lattice_predictions(
    dual: DualForm, process: GaussianProcess, points: np.ndarray, groups: np.ndarray | None = None
) -> dict[str, np.ndarray]:
    """Every method but direct GPR, on the process's samples. These are `fit_selected`'s steps, sharing their work."""
    lattice, x, y = dual.lattice, process.x, process.y
    folds, weights = split_folds(x if groups is None else groups), lattice.weights(points)
    at_nodes = process.predict(lattice.nodes())
    linear = LinearBias(lattice, x)
    biases = {
        LR_GPR: (GaussianBias(lattice, process), at_nodes),
        LR_LINEAR: (linear, linear.values(y)),
        LR_NONE: (None, None),
    }
    predictions = {GPR_LATTICE: weights @ at_nodes}
    for name, (bias, prior) in biases.items():
        alpha, ratio = minimise(cross_validation(DualTrials(dual, y, bias, folds)), bias is not None)
        predictions[name] = weights @ fit_lattice(lattice, x, y, alpha, alpha * ratio, prior).values
    return predictions
