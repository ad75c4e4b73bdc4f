"""The kinds of array that are passed about."""

import numpy as np
from numpy.typing import DTypeLike, NDArray

Array = NDArray[np.float64]
Mask = NDArray[np.bool_]
Indices = NDArray[np.intp]


def channel_first(colors: Array, dtype: DTypeLike = np.float32) -> Array:
    """Turn (n, 3) colours into (3, n), which numpy runs through several times faster."""
    return np.ascontiguousarray(colors.T, dtype)
