"""Resampling by Pillow's Lanczos filter, a band of rows at a time, so that it streams and uses every core.

Pillow gives the filter's weights, and they are applied as products of matrices. That is over twice as quick as its
own `resize`, and takes any depth and any number of channels.
"""

import math
from collections import deque
from collections.abc import Iterator
from dataclasses import replace
from functools import lru_cache, partial
from typing import NamedTuple

import numpy as np

from lattreg_cli.errors import InputError
from lattreg_cli.imaging.page import JPEG_BAND_ROWS, STRAIGHT_ALPHA, Loader, Page, Pixels
from lattreg_cli.imaging.transparency import as_samples, white_of
from lattreg_cli.parallel import in_order, one_blas_thread
from lattreg_cli.transform.pixels import full_scale

MAX_REDUCTION = 200
_LANCZOS_RADIUS = 3  # in pixels of the coarser picture
_GROUP = JPEG_BAND_ROWS  # rows or columns of the result from one product. A larger matrix would be mostly zeros.
_BAND_GROUPS = 4  # groups of rows in one job
_PIECE_SAMPLES = 2**17  # as floats, they stay in a core's cache
_LEAST_ALPHA = 1e-4


class Box(NamedTuple):
    """Part of a picture, in pixels from its top left corner."""

    left: float
    top: float
    right: float
    bottom: float


class _Weights(NamedTuple):
    """How a group of the result's rows, or columns, comes from the source's."""

    source: slice
    result: slice
    matrix: Pixels  # (source, result)


def resampled(page: Page, box: Box, width: int, height: int) -> Page:
    """That part of the page, at that size. It comes in strips, whatever the page came in."""
    source = replace(page.in_bands(), storage=replace(page.storage, tile=None))
    if (box.right - box.left, box.bottom - box.top) == (width, height) == (page.width, page.height):
        return source
    if max((box.right - box.left) / width, (box.bottom - box.top) / height) > MAX_REDUCTION:
        raise InputError(f"would be reduced over {MAX_REDUCTION} times, the limit; give a larger size or dpi")

    def blocks() -> Iterator[Loader]:
        across = _weights(box.left, box.right, page.width, width)
        window, groups = _RowWindow(source), _weights(box.top, box.bottom, page.height, height)
        for first in range(0, len(groups), _BAND_GROUPS):
            down = groups[first : first + _BAND_GROUPS]
            parts = [window.rows(group.source) for group in down]
            yield partial(_resample_band, page, parts, down, across)
        window.finish()

    return replace(source, height=height, width=width, block_shape=(_GROUP * _BAND_GROUPS, width), blocks=blocks)


@lru_cache(maxsize=8)  # the pictures of an order are mostly of one size
def _weights(start: float, stop: float, source_length: int, length: int) -> list[_Weights]:
    """Along one axis. A filter is linear, so its weights are what it makes of the identity matrix."""
    from PIL import Image

    step = (stop - start) / length
    reach = _LANCZOS_RADIUS * max(step, 1)
    groups = []
    for first in range(0, length, _GROUP):
        last = min(first + _GROUP, length)
        near, far = start + first * step, min(start + last * step, source_length)
        lowest, highest = max(int(near - reach), 0), min(math.ceil(far + reach), source_length)
        count = highest - lowest
        identity = Image.fromarray(np.eye(count, dtype=np.float32))
        matrix = identity.resize(
            (last - first, count), Image.Resampling.LANCZOS, (near - lowest, 0, far - lowest, count)
        )
        groups.append(_Weights(slice(lowest, highest), slice(first, last), np.asarray(matrix)))
    return groups


class _RowWindow:
    """Overlapping ranges of a page's rows, from the top down. It holds only the blocks that are still needed."""

    def __init__(self, page: Page) -> None:
        self._blocks = in_order(page.blocks(), page.block_bytes)
        self._held: deque[tuple[int, Pixels]] = deque()  # each block, with its first row
        self._end = 0

    def rows(self, rows: slice) -> list[Pixels]:
        start, stop = rows.start, rows.stop
        while self._held and self._held[0][0] + len(self._held[0][1]) <= start:
            self._held.popleft()
        while self._end < stop:
            block = next(self._blocks)
            if self._end + len(block) > start:
                self._held.append((self._end, block))
            self._end += len(block)
        return [block[max(start - first, 0) : stop - first] for first, block in self._held if first < stop]

    def finish(self) -> None:
        """Reads what is cropped off the bottom too, so that damage is found and progress is complete."""
        for _ in self._blocks:
            pass


@one_blas_thread
def _resample_band(page: Page, parts: list[list[Pixels]], down: list[_Weights], across: list[_Weights]) -> Pixels:
    """`parts` holds the source's rows for each group of `down`."""
    columns = slice(across[0].source.start, across[-1].source.stop)
    top, rows = down[0].result.start, down[-1].result.stop - down[0].result.start
    # Between the two passes the band lies on its side, so that each pass works along the first axis.
    shortened = np.empty((page.width, page.channels, rows), np.float32)
    for blocks, group in zip(parts, down, strict=True):
        place = slice(group.result.start - top, group.result.stop - top)
        piece_width = max(_PIECE_SAMPLES // (len(group.matrix) * page.channels), 1)
        for left in range(columns.start, columns.stop, piece_width):
            piece = np.concatenate([block[:, left : left + piece_width] for block in blocks], dtype=np.float32)
            samples = _weighed_by_alpha(page, piece).reshape(len(piece), -1)
            np.matmul(samples.T, group.matrix, out=shortened[left : left + piece_width].reshape(-1, rows)[:, place])
    shortened = shortened.reshape(page.width, -1)
    result = np.empty((across[-1].result.stop, page.channels * rows), np.float32)
    for group in across:
        np.matmul(group.matrix.T, shortened[group.source], out=result[group.result])
    band = _unweighed(page, result.reshape(-1, page.channels, rows).transpose(2, 0, 1))
    if page.dtype.kind == "f":  # the filter's overshoot is no colour of the picture's
        blocks = [block for group in parts for block in group]
        band = band.clip(min(0, *map(np.min, blocks)), max(1, *map(np.max, blocks)))
    return np.ascontiguousarray(as_samples(band, page.dtype))


def _weighed_by_alpha(page: Page, pixels: Pixels) -> Pixels:
    """In place. Colours that are hidden must not bleed into those that are seen, and so they become white."""
    if STRAIGHT_ALPHA in page.extras:
        pixels[..., : page.colours] -= white_of(page)
        pixels[..., : page.colours] *= _alpha(page, pixels)
    return pixels


def _unweighed(page: Page, pixels: Pixels) -> Pixels:
    if STRAIGHT_ALPHA in page.extras:
        alpha = _alpha(page, pixels)
        pixels[..., : page.colours] *= np.divide(1, alpha, out=np.zeros_like(alpha), where=alpha > _LEAST_ALPHA)
        pixels[..., : page.colours] += white_of(page)
    return pixels


def _alpha(page: Page, pixels: Pixels) -> Pixels:
    return pixels[..., [page.colours + page.extras.index(STRAIGHT_ALPHA)]] / np.float32(full_scale(page.dtype))
