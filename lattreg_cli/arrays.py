"""The kinds of array that are passed about."""

from collections.abc import Callable

import numpy as np
from numpy.typing import DTypeLike, NDArray

Array = NDArray[np.float64]
Mask = NDArray[np.bool_]
Indices = NDArray[np.intp]
Printer = Callable[[Array], Array]  # from (n, 3) RGB to absolute Lab


def channel_first(colours: Array, dtype: DTypeLike = np.float32) -> Array:
    """Turn (n, 3) colours into (3, n), which numpy runs through several times faster."""
    return np.ascontiguousarray(colours.T, dtype)


def invert_symmetric(symmetric: Array) -> Array:
    """Invert (3, 3, n) matrices by cofactors, which is far quicker than LAPACK for so many so small."""
    size = symmetric.trace()  # divided out, so that the determinant cannot overflow single precision
    (a, b, c), (_, d, e), (_, _, f) = symmetric / size
    bc, ac, ab = b * c - a * e, b * e - c * d, c * e - b * f
    cofactors = np.array([[d * f - e * e, ab, ac], [ab, a * f - c * c, bc], [ac, bc, a * d - b * b]])
    return cofactors / (size * (a * cofactors[0, 0] + b * ab + c * ac))
