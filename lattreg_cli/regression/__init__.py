"""Lattice regression and its companions, in any input and output dimension. Nothing here knows about colour."""

from lattreg_cli.regression.bias import global_bias
from lattreg_cli.regression.fit import LatticeFit, fit_lattice
from lattreg_cli.regression.gaussian_process import GaussianProcess, fit_gaussian_process
from lattreg_cli.regression.lattice import Lattice
from lattreg_cli.regression.selection import SelectedFit, fit_selected

__all__ = [
    "GaussianProcess",
    "Lattice",
    "LatticeFit",
    "SelectedFit",
    "fit_gaussian_process",
    "fit_lattice",
    "fit_selected",
    "global_bias",
]
