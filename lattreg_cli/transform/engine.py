"""A chain of curves, matrices and lattices, run on pixels. All values are on 0-1.

OpenColorIO runs it where that is installed. Elsewhere numpy does the same arithmetic, several times more slowly.
"""

from dataclasses import dataclass
from itertools import product
from typing import Any

import numpy as np
from numpy.typing import DTypeLike, NDArray

from lattreg_cli.arrays import Array

try:
    import PyOpenColorIO as ocio
except ImportError:  # it has no wheels for the newest Python
    ocio = None

Channels = NDArray[np.float32]  # (3, n)

_PIECE = 2**14  # pixels whose temporaries stay in a core's cache


@dataclass(frozen=True)
class Curves:
    entries: NDArray[np.float32]  # (entries, 3), sampled evenly

    def __call__(self, colours: Channels) -> Channels:
        cell, fraction = _cells(colours, len(self.entries))
        index = 3 * cell + np.arange(3)[:, None]
        below, above = self.entries.take(index), self.entries.take(index + 3)
        return below + (above - below) * fraction

    def for_ocio(self) -> Any:
        step = ocio.Lut1DTransform(length=len(self.entries))
        step.setData(self.entries.ravel())
        return step


@dataclass(frozen=True)
class Lattice:
    nodes: NDArray[np.float32]  # (grid, grid, grid, 3), blue fastest
    trilinear: bool  # or else tetrahedral

    def __call__(self, colours: Channels) -> Channels:
        grid = len(self.nodes)
        cell, fraction = _cells(colours, grid)
        strides = np.array([grid * grid, grid, 1])
        origin = 3 * (strides[0] * cell[0] + strides[1] * cell[1] + cell[2])
        corners = _cube_corners(fraction, strides) if self.trilinear else _tetrahedron_corners(fraction, strides)
        result = np.zeros_like(colours)
        for offset, weight in corners:
            index = origin + 3 * offset
            for channel in range(3):
                result[channel] += weight * self.nodes.ravel()[channel:].take(index)
        return result

    def for_ocio(self) -> Any:
        kind = ocio.INTERP_LINEAR if self.trilinear else ocio.INTERP_TETRAHEDRAL
        step = ocio.Lut3DTransform(gridSize=len(self.nodes), interpolation=kind)
        step.setData(self.nodes.ravel())
        return step


@dataclass(frozen=True)
class Affine:
    matrix: Array  # 4 × 4, acting on a colour with a 1 appended

    def __call__(self, colours: Channels) -> Channels:
        matrix = self.matrix.astype(np.float32)
        return matrix[:3, :3] @ colours + matrix[:3, 3:]

    def for_ocio(self) -> Any:
        linear = np.eye(4)
        linear[:3, :3] = self.matrix[:3, :3]
        return ocio.MatrixTransform(linear.ravel().tolist(), [*self.matrix[:3, 3].tolist(), 0])


def curves(entries: Array | None) -> Curves | None:
    """None stands for no curves, here and in a chain."""
    return None if entries is None else Curves(np.ascontiguousarray(entries, np.float32))


def lattice(nodes: NDArray[Any], trilinear: bool = False) -> Lattice:
    return Lattice(np.ascontiguousarray(nodes, np.float32), trilinear)


class Chain:
    def __init__(self, *steps: Curves | Lattice | Affine | None) -> None:
        self._steps = [step for step in steps if step is not None]
        self._processor = None
        self._by_types: dict[tuple[str, str], Any] = {}
        if ocio:
            group = ocio.GroupTransform([step.for_ocio() for step in self._steps])
            self._processor = ocio.Config.CreateRaw().getProcessor(group)

    def __call__(self, pixels: NDArray[Any], dtype: DTypeLike = np.float32) -> NDArray[Any]:
        """Converts (..., columns, 3) pixels. Both types are uint8, uint16 or float32."""
        pixels, result = np.ascontiguousarray(pixels), np.empty(pixels.shape, dtype)
        if self._processor is None:
            self._run_in_numpy(pixels.reshape(-1, 3), result.reshape(-1, 3))
            return result
        types = pixels.dtype.char, result.dtype.char
        if types not in self._by_types:
            depths = _ocio_depth(pixels), _ocio_depth(result)
            self._by_types[types] = self._processor.getOptimizedCPUProcessor(*depths, ocio.OPTIMIZATION_NONE)
        self._by_types[types].apply(_ocio_image(pixels), _ocio_image(result))
        return result

    def _run_in_numpy(self, pixels: NDArray[Any], result: NDArray[Any]) -> None:
        for start in range(0, len(pixels), _PIECE):
            colours = np.array(pixels[start : start + _PIECE].T, np.float32, order="C")
            if pixels.dtype.kind == "u":
                colours /= np.iinfo(pixels.dtype).max
            for step in self._steps:
                colours = step(colours)
            if result.dtype.kind == "u":
                colours = np.rint(colours.clip(0, 1) * np.iinfo(result.dtype).max)
            result[start : start + _PIECE] = colours.T


def _cells(colours: Channels, grid: int) -> tuple[NDArray[np.intp], Channels]:
    """Along each axis, the node below each colour, and how far the colour is towards the next."""
    position = colours.clip(0, 1) * np.float32(grid - 1)
    below = np.minimum(np.floor(position), np.float32(grid - 2))
    return below.astype(np.intp), position - below


def _cube_corners(fraction: Channels, strides: NDArray[Any]) -> list[tuple[Any, NDArray[Any]]]:
    """Each corner's offset among the nodes, and its weight."""
    weights = 1 - fraction, fraction
    return [
        (strides @ (red, green, blue), weights[red][0] * weights[green][1] * weights[blue][2])
        for red, green, blue in product((0, 1), repeat=3)
    ]


def _tetrahedron_corners(fraction: Channels, strides: NDArray[Any]) -> list[tuple[Any, NDArray[Any]]]:
    """The corners lie on a path across the cell, which takes the axes from the largest fraction to the smallest."""
    red, green, blue = fraction
    largest, smallest = fraction.max(axis=0), fraction.min(axis=0)
    middle = np.maximum(np.minimum(red, green), np.minimum(np.maximum(red, green), blue))
    first = np.where(red == largest, strides[0], np.where(green == largest, strides[1], strides[2]))
    last = np.where(blue == smallest, strides[2], np.where(green == smallest, strides[1], strides[0]))
    across = strides.sum()
    return [(0, 1 - largest), (first, largest - middle), (across - last, middle - smallest), (across, smallest)]


def _ocio_depth(pixels: NDArray[Any]) -> Any:
    return {"B": ocio.BIT_DEPTH_UINT8, "H": ocio.BIT_DEPTH_UINT16, "f": ocio.BIT_DEPTH_F32}[pixels.dtype.char]


def _ocio_image(pixels: NDArray[Any]) -> Any:
    width, size = pixels.shape[-2], pixels.itemsize
    strides = (size, 3 * size, 3 * size * width)
    return ocio.PackedImageDesc(pixels, width, pixels.size // (3 * width), 3, _ocio_depth(pixels), *strides)
