"""Resampling by Pillow's Lanczos filter, a band of rows at a time, so that it streams and uses every core."""

import math
from collections import deque
from collections.abc import Iterator
from dataclasses import replace
from functools import partial
from typing import Any, NamedTuple

import numpy as np

from lattreg_cli.imaging.page import JPEG_BAND_ROWS, STRAIGHT_ALPHA, Loader, Page, Pixels
from lattreg_cli.imaging.transparency import as_samples, white_of
from lattreg_cli.parallel import in_order
from lattreg_cli.transform.pixels import full_scale

_LANCZOS_RADIUS = 3  # in pixels of the coarser picture
# A much larger picture is first averaged in squares, while it stays so many times the print's size, as in libvips.
_REDUCING_GAP = 2
_BAND_PIXELS = 2**21  # of the source or of the print, whichever has more. Bands overlap, so thin ones waste work.
_EIGHT_BIT_MODES = {1: "L", 3: "RGB", 4: "CMYK"}  # by the number of channels, which Pillow filters alike


class Box(NamedTuple):
    """Part of a picture, in pixels from its top left corner."""

    left: float
    top: float
    right: float
    bottom: float


def resampled(page: Page, box: Box, width: int, height: int) -> Page:
    """That part of the page, at that size. It comes in strips, whatever the page came in."""
    source = replace(page.in_bands(), storage=replace(page.storage, tile=None))
    if (box.right - box.left, box.bottom - box.top) == (width, height) == (page.width, page.height):
        return source
    step = (box.bottom - box.top) / height  # source rows to a row of the print
    reduction = max(int(min(step, (box.right - box.left) / width) / _REDUCING_GAP), 1)
    rows = JPEG_BAND_ROWS * max(int(_BAND_PIXELS / max(page.width * step, width) / JPEG_BAND_ROWS), 1)
    margin = _LANCZOS_RADIUS * max(step, 1) + reduction

    def blocks() -> Iterator[Loader]:
        window = _RowWindow(source)
        for first in range(0, height, rows):
            last = min(first + rows, height)
            top, bottom = box.top + first * step, min(box.top + last * step, page.height)
            start = max(int(top - margin), 0) // reduction * reduction  # every band averages the same squares
            parts = window.rows(start, min(math.ceil(bottom + margin), page.height))
            band = Box(box.left, top - start, box.right, bottom - start)
            yield partial(_resample_band, page, parts, band, (width, last - first), reduction)
        window.finish()

    return replace(source, height=height, width=width, block_shape=(rows, width), blocks=blocks)


class _RowWindow:
    """Overlapping ranges of a page's rows, from the top down. It holds only the blocks that are still needed."""

    def __init__(self, page: Page) -> None:
        self._blocks = in_order(page.blocks(), page.block_bytes)
        self._held: deque[tuple[int, Pixels]] = deque()  # each block, with its first row
        self._end = 0

    def rows(self, start: int, stop: int) -> list[Pixels]:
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


def _resample_band(page: Page, parts: list[Pixels], box: Box, size: tuple[int, int], reduction: int) -> Pixels:
    from PIL import Image

    def resize(image: Any) -> Pixels:
        if reduction > 1:
            image = image.reduce(reduction)
        return np.asarray(image.resize(size, Image.Resampling.LANCZOS, [edge / reduction for edge in box]))

    if page.dtype == np.uint8 and not page.extras:
        pixels = np.concatenate(parts)
        return np.atleast_3d(
            resize(Image.frombytes(_EIGHT_BIT_MODES[page.channels], (page.width, len(pixels)), pixels.data))
        )

    # Pillow has no deeper colour images, so each channel goes through as floats.
    planes = [np.concatenate([part[..., n] for part in parts], dtype=np.float32) for n in range(page.channels)]
    if STRAIGHT_ALPHA in page.extras:
        _weigh_by_alpha(page, planes)
    results = [resize(Image.fromarray(plane)) for plane in planes]
    if STRAIGHT_ALPHA in page.extras:
        _undo_weighing(page, results)
    if page.dtype.kind == "f":  # the filter's overshoot is no colour of the picture's
        results = [result.clip(*_extremes(parts, number)) for number, result in enumerate(results)]
    return np.dstack([as_samples(result, page.dtype) for result in results])


def _extremes(parts: list[Pixels], channel: int) -> tuple[float, float]:
    """Black and white, or the channel's own extremes where it goes beyond them."""
    lowest = min(float(part[..., channel].min()) for part in parts)
    highest = max(float(part[..., channel].max()) for part in parts)
    return min(lowest, 0), max(highest, 1)


def _alpha(page: Page, planes: list[Pixels]) -> Pixels:
    return planes[page.colours + page.extras.index(STRAIGHT_ALPHA)] / full_scale(page.dtype)


def _weigh_by_alpha(page: Page, planes: list[Pixels]) -> None:
    """Colours that are hidden must not bleed into those that are seen. They become white."""
    alpha = _alpha(page, planes)
    for number, white in enumerate(white_of(page)):
        planes[number] = (planes[number] - white) * alpha


def _undo_weighing(page: Page, planes: list[Pixels]) -> None:
    alpha = _alpha(page, planes)
    for number, white in enumerate(white_of(page)):
        planes[number] = white + np.divide(planes[number], alpha, out=np.zeros_like(alpha), where=alpha > 1e-4)
