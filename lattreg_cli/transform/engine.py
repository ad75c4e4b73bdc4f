"""OpenColorIO, which runs a chain of curves, matrices and lattices on pixels. All values are on 0-1."""

from typing import Any

import numpy as np
import PyOpenColorIO as ocio
from numpy.typing import DTypeLike, NDArray

from lattreg_cli.arrays import Array

_DEPTHS = {"B": ocio.BIT_DEPTH_UINT8, "H": ocio.BIT_DEPTH_UINT16, "f": ocio.BIT_DEPTH_F32}


def curves(entries: Array | None) -> Any:
    """From (entries, 3) values, sampled evenly. None stands for no curves, here and in a chain."""
    if entries is None:
        return None
    step = ocio.Lut1DTransform(length=len(entries))
    step.setData(entries.astype(np.float32).ravel())
    return step


def lattice(nodes: NDArray[Any], trilinear: bool = False) -> Any:
    """From (grid, grid, grid, 3) nodes, blue fastest."""
    kind = ocio.INTERP_LINEAR if trilinear else ocio.INTERP_TETRAHEDRAL
    step = ocio.Lut3DTransform(gridSize=len(nodes), interpolation=kind)
    step.setData(np.asarray(nodes, np.float32).ravel())
    return step


def affine(matrix: Array) -> Any:
    """From a 4 × 4 matrix that acts on a colour with a 1 appended."""
    linear = np.eye(4)
    linear[:3, :3] = matrix[:3, :3]
    return ocio.MatrixTransform(linear.ravel().tolist(), [*matrix[:3, 3].tolist(), 0])


class Chain:
    def __init__(self, *steps: Any) -> None:
        group = ocio.GroupTransform([step for step in steps if step is not None])
        self._processor = ocio.Config.CreateRaw().getProcessor(group)
        self._by_types: dict[tuple[str, str], Any] = {}

    def __call__(self, pixels: NDArray[Any], dtype: DTypeLike = np.float32) -> NDArray[Any]:
        """Converts (..., columns, 3) pixels. Both types are uint8, uint16 or float32."""
        pixels, result = np.ascontiguousarray(pixels), np.empty(pixels.shape, dtype)
        types = pixels.dtype.char, result.dtype.char
        if types not in self._by_types:
            depths = (_DEPTHS[name] for name in types)
            self._by_types[types] = self._processor.getOptimizedCPUProcessor(*depths, ocio.OPTIMIZATION_NONE)
        self._by_types[types].apply(_described(pixels), _described(result))
        return result


def _described(pixels: NDArray[Any]) -> Any:
    width, size = pixels.shape[-2], pixels.itemsize
    strides = (size, 3 * size, 3 * size * width)
    return ocio.PackedImageDesc(pixels, width, pixels.size // (3 * width), 3, _DEPTHS[pixels.dtype.char], *strides)
