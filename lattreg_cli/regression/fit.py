"""Lattice regression: equation 2 of Garcia & Gupta, "Lattice Regression", NIPS 2009."""

from dataclasses import dataclass

from scipy import sparse

from lattreg_cli.arrays import Array
from lattreg_cli.regression.lattice import Lattice
from lattreg_cli.regression.penalties import PENALTIES
from lattreg_cli.regression.solver import solve
from lattreg_cli.regression_choices import Penalty


@dataclass(frozen=True)
class LatticeFit:
    lattice: Lattice
    values: Array  # (m, p) node outputs: the paper's B, transposed

    def predict(self, points: Array) -> Array:
        return self.lattice.interpolate(self.values, points)


def normal_equations(
    weights: sparse.csr_array, y: Array, roughness: sparse.csr_array, alpha: float, gamma: float, prior: Array | None
) -> tuple[sparse.csr_array, Array]:
    """Equation 2's matrix and right-hand side, transposed."""
    count, nodes = weights.shape
    matrix = weights.T @ weights / count + alpha * roughness
    right = weights.T @ y / count
    if prior is not None:
        matrix = matrix + gamma / nodes * sparse.eye_array(nodes)
        right = right + gamma / nodes * prior
    return sparse.csr_array(matrix), right


def fit_lattice(
    lattice: Lattice,
    x: Array,
    y: Array,
    alpha: float = 1.0,
    gamma: float = 1.0,
    prior: Array | None = None,
    penalty: Penalty = "laplacian",
) -> LatticeFit:
    """Fit (n, d) inputs to (n, p) outputs. `prior` holds the global bias at the nodes; without one, γ is unused."""
    system = normal_equations(lattice.weights(x), y, PENALTIES[penalty](lattice), alpha, gamma, prior)
    return LatticeFit(lattice, solve(*system, lattice.shape))
