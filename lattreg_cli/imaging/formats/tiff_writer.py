"""Writing TIFF, in the storage that each page came with. The first page's directory leads, and the others come last."""

from collections.abc import Callable, Sequence
from functools import partial
from itertools import accumulate
from typing import Any

import imagecodecs
import numpy as np
from isal import isal_zlib
from tifffile import COMPRESSION, PHOTOMETRIC, PREDICTOR, SAMPLEFORMAT

from lattreg_cli.imaging import exif
from lattreg_cli.imaging.ifd import MAX_METADATA_BYTES, Directory, Entry, Format, Kind, Tag, encode_directory
from lattreg_cli.imaging.metadata import with_comments
from lattreg_cli.imaging.page import Loader, Page, Pixels, regions
from lattreg_cli.imaging.seal import SealedFile
from lattreg_cli.parallel import in_order
from lattreg_cli.transform.pixels import full_scale

_PHOTOMETRICS = {
    "GRAY": PHOTOMETRIC.MINISBLACK,
    "RGB ": PHOTOMETRIC.RGB,
    "CMYK": PHOTOMETRIC.SEPARATED,
    "Lab ": PHOTOMETRIC.CIELAB,
}
# Each takes (rows, bytes). ISA-L packs photographs as tightly as zlib does, at several times the speed.
COMPRESSORS: dict[int, Callable[[Any], Any]] = {
    COMPRESSION.NONE: lambda rows: rows.ravel().data,
    COMPRESSION.LZW: lambda rows: imagecodecs.lzw_encode(rows),
    COMPRESSION.ADOBE_DEFLATE: lambda rows: isal_zlib.compress(rows.data, 1),
    COMPRESSION.DEFLATE: lambda rows: isal_zlib.compress(rows.data, 1),
    COMPRESSION.PACKBITS: lambda rows: imagecodecs.packbits_encode(rows, axis=-1),
    COMPRESSION.LZMA: lambda rows: imagecodecs.lzma_encode(rows),
    COMPRESSION.ZSTD: lambda rows: imagecodecs.zstd_encode(rows),
}


def write_pages(file: SealedFile, pages: Sequence[Page]) -> None:
    form = pages[0].storage.format
    needs_big = sum(map(_most_bytes, pages)) + MAX_METADATA_BYTES >= 2**32
    form = Format(form.order, form.big or needs_big)
    # These are blank while the head is first written, which only takes its room, and are true when it is finished.
    start, sizes, second_directory = 0, [0] * _segment_count(pages[0]), 0

    def head(packet: bytes) -> bytes:
        directory = _directory(pages[0], form, start, sizes) | {Tag.XMP: Entry.of(Kind.BYTE, packet)}
        return exif.encode_head(directory, form, second_directory)

    file.write_head(head)
    (start, sizes), *others = [(file.tell(), _write_pixels(file, page, form)) for page in pages]
    if others:
        file.write(bytes(file.tell() % 2))
        second_directory = file.tell()
    for number, (page, places) in enumerate(zip(pages[1:], others, strict=True), 2):
        encode = partial(encode_directory, _directory(page, form, *places), form, file.tell())
        file.write(encode(following=file.tell() + len(encode()) if number < len(pages) else 0))


def _write_pixels(file: SealedFile, page: Page, form: Format) -> list[int]:
    """Gives the size of each strip or tile."""
    if page.space == "Lab ":
        page = page.map(flip_lab_signs)
    blocks = in_order((partial(_encode, page, form, load) for load in page.blocks()), page.block_bytes)
    return [file.write(segment) for segments in blocks for segment in segments]


def _segment_count(page: Page) -> int:
    return sum(1 for _ in regions(page.height, page.width, page.storage.tile or page.block_shape))


def flip_lab_signs(pixels: Pixels) -> Pixels:
    """Between TIFF's signed a* and b* and offset ones, in either direction."""
    if pixels.dtype.kind == "f":
        return pixels
    flipped = pixels.copy()
    flipped[..., 1:3] ^= full_scale(pixels.dtype) // 2 + 1
    return flipped


def _most_bytes(page: Page) -> float:
    rows, columns = page.storage.tile or (0, 0)
    growth = 1.5 if page.storage.compression == COMPRESSION.LZW else 1.02
    pixels = (page.height + rows) * (page.width + columns)
    return pixels * page.channels * page.dtype.itemsize * growth + len(page.profile or b"")


def _predictor(page: Page) -> int:
    if not page.storage.predictor or page.storage.compression in (COMPRESSION.NONE, COMPRESSION.PACKBITS):
        return PREDICTOR.NONE
    return PREDICTOR.FLOATINGPOINT if page.dtype.kind == "f" else PREDICTOR.HORIZONTAL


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
    if predictor == PREDICTOR.FLOATINGPOINT:
        return imagecodecs.floatpred_encode(np.ascontiguousarray(pixels), axis=-2)
    if predictor == PREDICTOR.HORIZONTAL:  # imagecodecs.delta_encode takes ten times as long
        differences = np.empty(pixels.shape, pixels.dtype)
        differences[:, 0] = pixels[:, 0]
        np.subtract(pixels[:, 1:], pixels[:, :-1], out=differences[:, 1:])
        pixels = differences
    return np.ascontiguousarray(pixels, form.order + pixels.dtype.str[1:])


def _directory(page: Page, form: Format, start: int, sizes: list[int]) -> Directory:
    """The page's strips or tiles lie one after another from `start`."""
    directory = exif.tiff_tags(with_comments(page.tags, page.comments)) | {
        Tag.WIDTH: Entry.of(Kind.LONG, page.width),
        Tag.HEIGHT: Entry.of(Kind.LONG, page.height),
        Tag.BITS: Entry.of(Kind.SHORT, [8 * page.dtype.itemsize] * page.channels),
        Tag.COMPRESSION: Entry.of(Kind.SHORT, page.storage.compression),
        Tag.PHOTOMETRIC: Entry.of(Kind.SHORT, _PHOTOMETRICS[page.space]),
        Tag.SAMPLES: Entry.of(Kind.SHORT, page.channels),
        Tag.PLANAR: Entry.of(Kind.SHORT, 1),
    }
    if _predictor(page) != PREDICTOR.NONE:
        directory[Tag.PREDICTOR] = Entry.of(Kind.SHORT, _predictor(page))
    if page.extras:
        directory[Tag.EXTRA_SAMPLES] = Entry.of(Kind.SHORT, page.extras)
    if page.dtype.kind == "f":
        directory[Tag.SAMPLE_FORMAT] = Entry.of(Kind.SHORT, [SAMPLEFORMAT.IEEEFP] * page.channels)
    if page.profile:
        directory[Tag.ICC] = Entry.of(Kind.UNDEFINED, page.profile)

    offset_kind = Kind.LONG8 if form.big else Kind.LONG
    offsets = Entry.of(offset_kind, list(accumulate(sizes[:-1], initial=start)))
    if page.storage.tile:
        directory[Tag.TILE_HEIGHT], directory[Tag.TILE_WIDTH] = (Entry.of(Kind.LONG, n) for n in page.storage.tile)
        directory[Tag.TILE_OFFSETS], directory[Tag.TILE_SIZES] = offsets, Entry.of(offset_kind, sizes)
    else:
        directory[Tag.ROWS_PER_STRIP] = Entry.of(Kind.LONG, min(page.block_shape[0], page.height))
        directory[Tag.STRIP_OFFSETS], directory[Tag.STRIP_SIZES] = offsets, Entry.of(offset_kind, sizes)
    return directory
