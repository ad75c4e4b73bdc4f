"""Writing a TIFF as its blocks arrive, with the compression, tiles and byte order that it came with."""

from collections.abc import Callable, Sequence
from functools import partial
from typing import Any, BinaryIO

import imagecodecs
import numpy as np
from isal import isal_zlib
from tifffile import COMPRESSION, PHOTOMETRIC

from lattreg_cli.imaging.ifd import MAX_METADATA_BYTES, Directory, Entry, Format, Kind, Tag, encode_directory
from lattreg_cli.imaging.metadata import with_comments
from lattreg_cli.imaging.page import Loader, Page, Pixels, full_scale
from lattreg_cli.parallel import in_order

# Each takes (rows, bytes). ISA-L packs photographs as tightly as zlib does, at several times the speed.
COMPRESSORS: dict[int, Callable[[Any], Any]] = {
    COMPRESSION.NONE: lambda rows: rows.ravel(),
    COMPRESSION.LZW: lambda rows: imagecodecs.lzw_encode(rows),
    COMPRESSION.ADOBE_DEFLATE: lambda rows: isal_zlib.compress(rows.data, 1),
    COMPRESSION.DEFLATE: lambda rows: isal_zlib.compress(rows.data, 1),
    COMPRESSION.PACKBITS: lambda rows: imagecodecs.packbits_encode(rows, axis=-1),
    COMPRESSION.LZMA: lambda rows: imagecodecs.lzma_encode(rows),
    COMPRESSION.ZSTD: lambda rows: imagecodecs.zstd_encode(rows),
}
_PHOTOMETRICS = {
    "GRAY": PHOTOMETRIC.MINISBLACK,
    "RGB ": PHOTOMETRIC.RGB,
    "CMYK": PHOTOMETRIC.SEPARATED,
    "Lab ": PHOTOMETRIC.CIELAB,
}
_NO_PREDICTOR, _DIFFERENCES, _FLOAT_DIFFERENCES = 1, 2, 3


def flip_lab_signs(pixels: Pixels) -> Pixels:
    """Between TIFF's signed a* and b* and offset ones, in either direction."""
    if pixels.dtype.kind == "f":
        return pixels
    flipped = pixels.copy()
    flipped[..., 1:3] ^= full_scale(pixels.dtype) // 2 + 1
    return flipped


def write_pages(file: BinaryIO, pages: Sequence[Page]) -> None:
    form = pages[0].storage.format
    form = Format(form.order, form.big or sum(map(_most_bytes, pages)) + MAX_METADATA_BYTES >= 2**32)
    link = file.write(form.signature)
    file.write(form.offset.pack(0))
    for page in pages:
        if page.space == "Lab ":
            page = page.map(flip_lab_signs)
        start, sizes = file.tell(), []
        for segments in in_order((partial(_encode, page, form, load) for load in page.blocks()), page.block_bytes):
            sizes += [file.write(segment) for segment in segments]
        file.write(bytes(file.tell() % 2))
        place = file.tell()
        directory, next_link = encode_directory(_directory(page, form, start, sizes), form, place)
        file.seek(link)
        file.write(form.offset.pack(place))
        file.seek(place)
        file.write(directory)
        link = next_link


def _most_bytes(page: Page) -> float:
    rows, columns = page.storage.tile or (0, 0)
    growth = 1.5 if page.storage.compression == COMPRESSION.LZW else 1.02
    pixels = (page.height + rows) * (page.width + columns)
    return pixels * page.channels * page.dtype.itemsize * growth + len(page.profile or b"")


def _predictor(page: Page) -> int:
    if not page.storage.predictor or page.storage.compression in (COMPRESSION.NONE, COMPRESSION.PACKBITS):
        return _NO_PREDICTOR
    return _FLOAT_DIFFERENCES if page.dtype.kind == "f" else _DIFFERENCES


def _encode(page: Page, form: Format, load: Loader) -> list[Any]:
    """A block as one strip, or as its tiles."""
    block = load()
    parts = [block]
    if page.storage.tile:
        rows, columns = page.storage.tile
        block = np.pad(block, [(0, rows - len(block)), (0, -block.shape[1] % columns), (0, 0)])
        parts = np.split(block, block.shape[1] // columns, axis=1)
    compress, predictor = COMPRESSORS[page.storage.compression], _predictor(page)
    return [compress(_predicted(part, predictor, form).reshape(len(part), -1).view(np.uint8)) for part in parts]


def _predicted(pixels: Pixels, predictor: int, form: Format) -> Pixels:
    if predictor == _FLOAT_DIFFERENCES:
        return imagecodecs.floatpred_encode(np.ascontiguousarray(pixels), axis=-2)
    if predictor == _DIFFERENCES:
        differences = np.empty(pixels.shape, pixels.dtype)
        differences[:, 0] = pixels[:, 0]
        np.subtract(pixels[:, 1:], pixels[:, :-1], out=differences[:, 1:])
        pixels = differences
    return np.ascontiguousarray(pixels, form.order + pixels.dtype.str[1:])


def _directory(page: Page, form: Format, start: int, sizes: list[int]) -> Directory:
    shorts: dict[int, Any] = {
        Tag.BITS: [8 * page.dtype.itemsize] * page.channels,
        Tag.COMPRESSION: page.storage.compression,
        Tag.PHOTOMETRIC: _PHOTOMETRICS[page.space],
        Tag.SAMPLES: page.channels,
        Tag.PLANAR: 1,
    }
    if _predictor(page) != _NO_PREDICTOR:
        shorts[Tag.PREDICTOR] = _predictor(page)
    if page.extras:
        shorts[Tag.EXTRA_SAMPLES] = page.extras
    if page.dtype.kind == "f":
        shorts[Tag.SAMPLE_FORMAT] = [3] * page.channels
    longs = {Tag.WIDTH: page.width, Tag.HEIGHT: page.height}
    if page.storage.tile:
        longs[Tag.TILE_HEIGHT], longs[Tag.TILE_WIDTH] = page.storage.tile
        offsets_tag, sizes_tag = Tag.TILE_OFFSETS, Tag.TILE_SIZES
    else:
        longs[Tag.ROWS_PER_STRIP] = min(page.block_shape[0], page.height)
        offsets_tag, sizes_tag = Tag.STRIP_OFFSETS, Tag.STRIP_SIZES

    directory = with_comments(page.tags, page.comments)
    directory |= {tag: Entry.of(Kind.SHORT, value) for tag, value in shorts.items()}
    directory |= {tag: Entry.of(Kind.LONG, value) for tag, value in longs.items()}
    kind = Kind.LONG8 if form.big else Kind.LONG
    directory[offsets_tag] = Entry.of(kind, np.cumsum([start, *sizes[:-1]]))
    directory[sizes_tag] = Entry.of(kind, sizes)
    if page.profile:
        directory[Tag.ICC] = Entry.of(Kind.UNDEFINED, page.profile)
    return directory
