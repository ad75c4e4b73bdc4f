"""Equation 2 in its n × n form, which gives every α and every fold from one eigendecomposition.

The cosine basis makes the lattice's Laplacian L diagonal. So for a fixed ρ = γ / α, the kernel K = Wᵀ(L + ρI/m)⁻¹W
is cheap, and the fit at the samples is K(K + nαI)⁻¹ times their outputs, both taken about the smoothed bias.
"""

from functools import cached_property, reduce

import numpy as np
import scipy  # its submodules load on first use

from lattreg_cli.arrays import Array
from lattreg_cli.regression.lattice import Lattice
from lattreg_cli.regression.penalties import laplacian

_FREE_MEAN = 1e-5  # with γ = 0 the first eigenvalue is zero; this share of the second stands in, to keep K finite


class DualForm:
    """What depends only on the lattice and the inputs, and so can serve many sets of outputs."""

    def __init__(self, lattice: Lattice, x: Array) -> None:
        self.lattice, self.x = lattice, x
        self.cosines = [scipy.fft.idct(np.eye(count), axis=0, norm="ortho") for count in lattice.shape]
        rates = [2 - 2 * np.cos(np.pi * np.arange(count) / count) for count in lattice.shape]
        edge_weight = laplacian(lattice)[0, 0] / len(rates)  # a corner has one edge along each axis
        self.eigenvalues: Array = edge_weight * reduce(np.add.outer, rates).ravel()
        self._spectra: dict[float, tuple[Array, Array]] = {}

    @cached_property
    def _modes(self) -> Array:
        """(n, m) values of each cosine at each sample. The d-linear weights are a product over the axes."""
        modes = np.ones((len(self.x), 1))
        for k, (axis, cosines) in enumerate(zip(self.lattice.axes, self.cosines, strict=True)):
            along = Lattice((axis,)).interpolate(cosines, self.x[:, [k]])
            modes = (modes[:, :, None] * along[:, None, :]).reshape(len(modes), -1)
        return modes

    def _stiffness(self, ratio: float) -> Array:
        return np.maximum(self.eigenvalues + ratio / self.lattice.size, _FREE_MEAN * self.eigenvalues[1:].min())

    def spectrum(self, ratio: float) -> tuple[Array, Array]:
        """K's eigenvalues, and its (n, rank) eigenvectors."""
        if ratio not in self._spectra:
            root = self._modes / np.sqrt(self._stiffness(ratio))
            if len(root) > root.shape[1]:
                vectors, singular, _ = scipy.linalg.svd(root, full_matrices=False, overwrite_a=True, check_finite=False)
                self._spectra[ratio] = singular**2, np.ascontiguousarray(vectors)
            else:
                values, vectors = np.linalg.eigh(root @ root.T)
                self._spectra[ratio] = np.maximum(values, 0), vectors
        return self._spectra[ratio]

    def smooth(self, prior: Array, ratio: float) -> Array:
        """Equation 2's (m, q) solution if there were no samples: the bias, less what the Laplacian flattens."""
        gain = 1 - self.eigenvalues / self._stiffness(ratio)
        coefficients = self._along_axes([cosines.T for cosines in self.cosines], prior)
        return self._along_axes(self.cosines, gain[:, None] * coefficients)

    def _along_axes(self, matrices: list[Array], values: Array) -> Array:
        before = 1
        for matrix in matrices:
            values = matrix @ values.reshape(before, len(matrix), -1)
            before *= len(matrix)
        return values.reshape(self.lattice.size, -1)
