"""One picture of a file, whose pixels arrive block by block."""

import math
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import partial
from itertools import islice
from typing import Any

import numpy as np

from lattreg_cli.errors import InputError
from lattreg_cli.imaging.ifd import Directory, Format, Tag, numbers_of
from lattreg_cli.parallel import in_order
from lattreg_cli.transform.pixels import Pixels, full_scale, rescale

Loader = Callable[[], Pixels]  # any thread may call it

BLOCK_PIXELS = 2**18  # smaller blocks keep the threads waiting for Python, and larger ones outgrow the caches
MAX_SIDE = 1_000_000
MAX_PIXELS = 10**10
MAX_UNSTREAMED_PIXELS = 10**9
COLOURS = {"GRAY": 1, "RGB ": 3, "Lab ": 3, "CMYK": 4}
UNSPECIFIED, PREMULTIPLIED_ALPHA, STRAIGHT_ALPHA = 0, 1, 2  # TIFF's ExtraSamples
REDUCED = 1  # the bit of SubfileType that marks a preview of another picture
JPEG_QUALITY = 98
JPEG_BAND_ROWS = 16  # a JPEG is written so many rows at a time, the height of its tallest unit of coding
MAX_DEFLATE_RATIO = 1032  # the most that ZIP compression can shrink data by
DAMAGED_PROFILE = b"?"  # in place of one that cannot be read, so that the picture is not taken as untagged
ONE_PICTURE = "save the picture to print as a file of its own"
SAVE_AGAIN = "copy or save it again"


@dataclass(frozen=True)
class Storage:
    """How a file holds the pixels."""

    compression: int = 8  # ZIP
    predictor: bool = True
    tile: tuple[int, int] | None = None
    format: Format = field(default_factory=Format)
    quality: int = JPEG_QUALITY


@dataclass(frozen=True)
class Page:
    height: int
    width: int
    dtype: np.dtype[Any]
    space: str  # an ICC signature. Integer a* and b* are offset by half their range; floating-point Lab is unscaled.
    extras: tuple[int, ...]  # what each channel after the colours is
    block_shape: tuple[int, int]
    blocks: Callable[[], Iterator[Loader]]  # in the order of `regions`
    profile: bytes | None = None
    tags: Directory = field(default_factory=dict)  # descriptive ones only, whatever the file's format
    comments: Mapping[str, str] = field(default_factory=dict)  # PNG's text, and JPEG's comment
    storage: Storage = field(default_factory=Storage)
    notes: tuple[str, ...] = ()  # what the user should be told

    @property
    def colours(self) -> int:
        return COLOURS[self.space]

    @property
    def channels(self) -> int:
        return self.colours + len(self.extras)

    @property
    def premultiplied(self) -> bool:
        return PREMULTIPLIED_ALPHA in self.extras

    @property
    def is_preview(self) -> bool:
        return bool(sum(numbers_of(self.tags, Tag.SUBFILE_TYPE)) & REDUCED)

    @property
    def block_bytes(self) -> int:
        return self.block_shape[0] * self.block_shape[1] * self.channels * self.dtype.itemsize

    def read(self) -> Pixels:
        """The whole picture."""
        whole = np.empty((self.height, self.width, self.channels), self.dtype)
        places = regions(self.height, self.width, self.block_shape)
        for region, block in zip(places, in_order(self.blocks(), self.block_bytes), strict=True):
            whole[region] = block
        return whole

    def with_note(self, note: str) -> "Page":
        return replace(self, notes=(*self.notes, note))

    def with_pixels(self, pixels: Pixels) -> "Page":
        """The same profile, metadata and storage around other pixels, which have the same channels."""
        height, width = pixels.shape[:2]
        shape = block_shape(width, self.storage.tile)
        blocks = partial(blocks_of, lambda: pixels, pixels.shape, self.storage.tile)
        return replace(self, height=height, width=width, dtype=pixels.dtype, block_shape=shape, blocks=blocks)

    def map(self, change: Callable[[Pixels], Pixels], **fields: Any) -> "Page":
        """The page with `change` applied to each block as it is loaded, and with `fields` replaced."""

        def changed(load: Loader) -> Pixels:
            return change(load())

        return replace(self, blocks=lambda: (partial(changed, load) for load in self.blocks()), **fields)

    def stretched(self, bits: int) -> "Page":
        """The page at its type's full scale, from samples that have only so many bits."""
        if self.dtype.kind == "f" or bits == 8 * self.dtype.itemsize:
            return self
        table = rescale(np.arange(full_scale(self.dtype) + 1) / (2**bits - 1), self.dtype)
        return self.map(table.take)

    def in_bands(self, multiple: int = 1, least: int = 1) -> "Page":
        """The page in blocks of its whole width, whose rows are a multiple of one number and no fewer than another."""
        across = math.ceil(self.width / self.block_shape[1])
        rows = math.lcm(self.block_shape[0], multiple)
        rows *= max(1, math.ceil(least / rows))

        def joined(loads: list[Loader]) -> Pixels:
            rows_of_blocks = [loads[start : start + across] for start in range(0, len(loads), across)]
            return np.concatenate([np.hstack([load() for load in row]) for row in rows_of_blocks])

        def blocks() -> Iterator[Loader]:
            source = self.blocks()
            while loads := list(islice(source, rows // self.block_shape[0] * across)):
                yield partial(joined, loads) if len(loads) > 1 else loads[0]

        return replace(self, block_shape=(rows, self.width), blocks=blocks)


def unstreamed_page(
    shape: Sequence[int], dtype: Any, space: str, blocks: Any, profile: bytes | None = None, notes: Sequence[str] = ()
) -> Page:
    """A picture that is held in memory whole. A channel beyond its colours is alpha."""
    height, width, channels = shape
    check_size(height, width, MAX_UNSTREAMED_PIXELS)
    extras = (STRAIGHT_ALPHA,) if channels > COLOURS[space] else ()
    size = block_shape(width)
    return Page(height, width, np.dtype(dtype), space, extras, size, blocks, profile or None, notes=tuple(notes))


def block_shape(
    width: int, tile: tuple[int, int] | None = None, strip_rows: int = 1, itemsize: int = 1
) -> tuple[int, int]:
    """Whole tiles side by side, or whole strips, to about BLOCK_PIXELS, or fewer where samples take several bytes."""
    if tile:
        return tile[0], tile[1] * max(1, BLOCK_PIXELS // (tile[0] * tile[1]))
    strips = max(1, BLOCK_PIXELS // (width * strip_rows * itemsize))
    if strips > JPEG_BAND_ROWS and itemsize == 1:
        strips -= strips % JPEG_BAND_ROWS
    return strip_rows * strips, width


def regions(height: int, width: int, shape: tuple[int, int]) -> Iterator[tuple[slice, slice]]:
    """The rows and columns of each piece of that shape, in reading order."""
    for top in range(0, height, shape[0]):
        for left in range(0, width, shape[1]):
            yield slice(top, min(top + shape[0], height)), slice(left, min(left + shape[1], width))


def blocks_of(decode: Loader, shape: Sequence[int], tile: tuple[int, int] | None = None) -> Iterator[Loader]:
    """The blocks of a picture that can only be had whole, and whose header promised that shape."""
    pixels = np.atleast_3d(decode())
    if pixels.shape != tuple(shape):
        raise ValueError("its pixels do not fit its header")
    for region in regions(shape[0], shape[1], block_shape(shape[1], tile)):
        yield pixels[region].view


def check_size(height: int, width: int, limit: int) -> None:
    if min(height, width) < 1 or max(height, width) > MAX_SIDE or height * width > limit:
        limits = f"the limits are {MAX_SIDE:,} a side and {limit // 10**6:,} megapixels"
        raise InputError(f"claims a size of {width} × {height} pixels, and {limits}; check that it is not damaged")
