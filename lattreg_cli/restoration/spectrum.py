"""The orthonormal cosine basis: an image's power in it, and a kernel's response."""

from math import ceil

import numpy as np
from numpy.typing import NDArray
from scipy import fft, ndimage

from lattreg_cli.regression.sic import Floats
from lattreg_cli.transform.pixels import Pixels

Visible = NDArray[np.bool_] | None  # (height, width); None stands for every pixel
Shape = tuple[int, ...]

TILE = 768  # the longest side over which power is measured
MIN_FADE = 4  # pixels over which the image fades out beside a hidden part


def frequencies(count: int) -> Floats:
    """Radians per pixel."""
    return np.pi * np.arange(count) / count


def cosines(count: int, taps: int) -> Floats:
    """The (count, taps) matrix that takes a centred, symmetric kernel to its response."""
    return np.cos(np.outer(frequencies(count), np.arange(taps) - taps // 2))


def response(kernel: Floats, shape: Shape, dtype: type = np.float64) -> Floats:
    rows: Floats = (cosines(shape[0], kernel.shape[0]) @ kernel).astype(dtype)
    return rows @ cosines(shape[1], kernel.shape[1]).T.astype(dtype)


def roughness(shape: Shape, dtype: type = np.float64) -> Floats:
    """The squared gradient of each basis image."""
    down, across = ((2 - 2 * np.cos(frequencies(count))).astype(dtype) for count in shape[:2])
    return down[:, None] + across


def power_spectrum(image: Pixels, fades: tuple[int, int] = (0, 0), visible: Visible = None) -> Floats:
    """Squared coefficients, averaged over channels and tiles. White noise gives its variance everywhere.

    Each tile fades out over `fades` pixels (down, across), which hides whatever its edges cut through. It also fades
    out towards the pixels that are not `visible`, which count for nothing.
    """
    counts = [ceil(side / TILE) for side in image.shape[:2]]
    height, width = (side // count for side, count in zip(image.shape, counts, strict=False))
    frame: Floats = np.outer(_fade(_insets(height), fades[0]), _fade(_insets(width), fades[1])).astype(np.float32)
    power, weight = np.zeros((height, width)), 0.0
    for row, column in np.ndindex(*counts):
        place = np.s_[row * height : (row + 1) * height, column * width : (column + 1) * width]
        window = frame
        if visible is not None and not visible[place].all():
            window = frame * _fade(ndimage.distance_transform_edt(visible[place]), max(*fades, MIN_FADE))
        if not window.any():
            continue
        for plane in np.moveaxis(image[place], 2, 0):
            tile = plane.astype(np.float32)
            tile -= np.average(tile, weights=window)
            power += fft.dctn(tile * window, norm="ortho", overwrite_x=True) ** 2
        weight += float(np.mean(window**2)) * image.shape[2]
    return power / weight


def _insets(count: int) -> Floats:
    return np.minimum(np.arange(count), np.arange(count)[::-1]) + 0.5


def _fade(insets: Floats, length: int) -> Floats:
    """Weights that rise from 0 at an edge to 1 at `length` pixels from it."""
    return np.sin(np.pi / 2 * np.minimum(insets / length, 1)) ** 2 if length else np.ones_like(insets)


class Canvas:
    """A plane with margins of at least `reach` pixels (down, across), at a size that transforms quickly."""

    def __init__(self, shape: Shape, reach: tuple[int, int]) -> None:
        self.shape = tuple(fft.next_fast_len(side + 2 * least) for side, least in zip(shape, reach, strict=False))
        spare = [padded - side for padded, side in zip(self.shape, shape, strict=False)]
        self.margins = [(total // 2, total - total // 2) for total in spare]
        self.inside = tuple(
            slice(before, before + side) for (before, _), side in zip(self.margins, shape, strict=False)
        )

    def transform(self, plane: Floats) -> Floats:
        return fft.dctn(np.pad(plane, self.margins, mode="symmetric"), norm="ortho", overwrite_x=True, workers=-1)

    def invert(self, coefficients: Floats) -> Floats:
        return fft.idctn(coefficients, norm="ortho", overwrite_x=True, workers=-1)[self.inside]
