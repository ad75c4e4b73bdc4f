"""The roughness of a lattice's values b, as sparse matrices P for which the roughness is bᵀPb."""

from collections import defaultdict
from collections.abc import Callable
from functools import reduce
from itertools import combinations, product
from math import prod

import numpy as np
from scipy import sparse

from lattreg_cli.arrays import Array
from lattreg_cli.regression.lattice import Lattice
from lattreg_cli.regression_choices import Penalty


def laplacian(lattice: Lattice) -> sparse.csr_array:
    """The mean squared difference between adjacent nodes, which is L in section 2.2 of Garcia & Gupta."""
    edges = sum(lattice.size // count * (count - 1) for count in lattice.shape)
    steps = [(1, {axis: 1}) for axis in range(len(lattice.shape))]
    return _squared_differences(lattice.shape, steps).tocsr() / edges


def thin_plate(lattice: Lattice) -> sparse.csr_array:
    """The squared second differences per node, mixed ones included. It is zero for an affine function of the index."""
    return thin_plate_bands(lattice.shape).tocsr() / lattice.size


def thin_plate_bands(shape: tuple[int, ...]) -> sparse.dia_array:
    """The same summed over the nodes, and stored by diagonals, which is quicker to multiply by."""
    axes = range(len(shape))
    twists = [(2, {first: 1, second: 1}) for first, second in combinations(axes, 2)]
    return _squared_differences(shape, [(1, {axis: 2}) for axis in axes] + twists)


PENALTIES: dict[Penalty, Callable[[Lattice], sparse.csr_array]] = {"laplacian": laplacian, "thin-plate": thin_plate}


def _squared_differences(shape: tuple[int, ...], terms: list[tuple[int, dict[int, int]]]) -> sparse.dia_array:
    """The weighted sum of DᵀD, where each D takes the difference of the given order along each given axis."""
    size = prod(shape)
    strides = [prod(shape[axis + 1 :]) for axis in range(len(shape))]
    bands: dict[int, Array] = defaultdict(lambda: np.zeros(size))
    for weight, orders in terms:
        differences = (np.diff(np.eye(count), orders.get(axis, 0), axis=0) for axis, count in enumerate(shape))
        lines = [sparse.dia_array(difference.T @ difference) for difference in differences]
        # Each diagonal of a Kronecker product is the outer product of one diagonal from each factor.
        for choice in product(*(zip(line.offsets, line.data, strict=True) for line in lines)):
            offsets, diagonals = zip(*choice, strict=True)
            bands[int(np.dot(offsets, strides))] += weight * reduce(np.multiply.outer, diagonals).ravel()
    return sparse.dia_array((np.array([*bands.values()]).reshape(-1, size), [*bands]), shape=(size, size))
