"""TIFF. A page that could not be carried over whole is refused before any work. An output keeps its storage."""

import re
from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial
from itertools import accumulate
from typing import Any, BinaryIO

import imagecodecs
import numpy as np
import tifffile
from isal import isal_zlib
from tifffile import COMPRESSION, PHOTOMETRIC, PREDICTOR

from lattreg_cli.errors import InputError
from lattreg_cli.imaging.ifd import (
    MAX_METADATA_BYTES,
    Directory,
    DirectoryReader,
    Entry,
    Format,
    Kind,
    Tag,
    data_of,
    encode_directory,
    numbers_of,
)
from lattreg_cli.imaging.metadata import descriptive, with_comments, without_layout_description
from lattreg_cli.imaging.page import (
    COLOURS,
    DAMAGED_PROFILE,
    MAX_PIXELS,
    REDUCED,
    UNSPECIFIED,
    Loader,
    Page,
    Pixels,
    Storage,
    check_size,
)
from lattreg_cli.imaging.tiff_segments import Segments
from lattreg_cli.parallel import in_order
from lattreg_cli.transform.pixels import full_scale, rescale

MAX_PAGES = 10_000
MAX_CHANNELS = 64
_SPACES = {
    PHOTOMETRIC.MINISBLACK: "GRAY",
    PHOTOMETRIC.MINISWHITE: "GRAY",
    PHOTOMETRIC.RGB: "RGB ",
    PHOTOMETRIC.PALETTE: "RGB ",
    PHOTOMETRIC.YCBCR: "RGB ",  # once its JPEG is decoded
    PHOTOMETRIC.SEPARATED: "CMYK",
    PHOTOMETRIC.CIELAB: "Lab ",
    PHOTOMETRIC.ICCLAB: "Lab ",
}
_PHOTOMETRICS = {space: kind for kind, space in reversed(_SPACES.items())}  # the first of each space is written
# Each takes (rows, bytes). ISA-L packs photographs as tightly as zlib does, at several times the speed.
_COMPRESSORS: dict[int, Callable[[Any], Any]] = {
    COMPRESSION.NONE: lambda rows: rows.ravel(),
    COMPRESSION.LZW: lambda rows: imagecodecs.lzw_encode(rows),
    COMPRESSION.ADOBE_DEFLATE: lambda rows: isal_zlib.compress(rows.data, 1),
    COMPRESSION.DEFLATE: lambda rows: isal_zlib.compress(rows.data, 1),
    COMPRESSION.PACKBITS: lambda rows: imagecodecs.packbits_encode(rows, axis=-1),
    COMPRESSION.LZMA: lambda rows: imagecodecs.lzma_encode(rows),
    COMPRESSION.ZSTD: lambda rows: imagecodecs.zstd_encode(rows),
}
_DNG_VERSION, _INK_SET = 50706, 332
_EXPORT = "export it as a plain RGB TIFF"


def read_pages(file: BinaryIO) -> list[Page]:
    reader = DirectoryReader(file)
    directories: dict[int, tuple[Directory, list[int]]] = {}
    offset = reader.first
    while offset:
        if offset in directories:
            raise ValueError("its pages form a loop")
        if len(directories) == MAX_PAGES:
            raise InputError(f"has over {MAX_PAGES:,} pages, the limit; split it")
        reader.damaged = []
        directory, following = reader.read(offset)
        directories[offset] = directory, reader.damaged
        offset = following
    if not directories:
        raise ValueError("it has no page")

    file.seek(0)
    # With these flags off, every page is read by its own tags and not as a copy of the first.
    tiff = tifffile.TiffFile(file, is_lsm=False, is_ndpi=False, is_scanimage=False)
    tiff.filehandle.set_lock(True)  # any thread may read a block
    pages: list[Page] = []
    for index, (offset, (directory, damaged)) in enumerate(directories.items()):
        file.seek(offset)
        source = tifffile.TiffPage(tiff, index=index)
        notes = _check_hidden_pictures(source, directory, reader, len(directories))
        page = _page(source, directory, damaged, reader.format)
        if page.profile is None and page.is_preview and pages and pages[-1].space == page.space:
            page = replace(page, profile=pages[-1].profile)
        pages.append(replace(page, notes=(*page.notes, *notes)))
    return pages


def _check_hidden_pictures(source: Any, directory: Directory, reader: DirectoryReader, pages: int) -> list[str]:
    """Refuses pictures that are not in the chain of pages, unless they are mere previews."""
    if _DNG_VERSION in directory or source.compression == COMPRESSION.OJPEG:
        raise InputError(f"is a camera raw file or an old-style JPEG TIFF; {_EXPORT}")
    frames = re.search(r"^images=(\d{1,9})$", source.description, re.MULTILINE) if source.is_imagej else None
    is_stack = source.imagedepth > 1 or (frames and int(frames[1]) > pages) or '"truncated": true' in source.description
    if is_stack:
        raise InputError("holds a stack of pictures in one page; save them as pages or as separate files")
    children = list(source.subifds or ())
    for _ in range(MAX_PAGES):
        if not children:
            return ["its reduced-size previews are left out"] * bool(source.subifds)
        child, following = reader.read(children.pop())
        if not sum(numbers_of(child, Tag.SUBFILE_TYPE)) & REDUCED:
            break
        children += [following] * bool(following)
    raise InputError("holds further pictures or layers in sub-directories (SubIFDs); flatten it, or save them as pages")


def _page(source: Any, directory: Directory, damaged: list[int], form: Format) -> Page:
    check_size(source.imagelength, source.imagewidth, MAX_PIXELS)
    space, extras = _channels(source, directory)
    segments = Segments(source)
    tags, notes = descriptive(directory, damaged)
    storage = Storage(format=form, tile=segments.tile)
    if source.compression in _COMPRESSORS:
        storage = replace(storage, compression=int(source.compression), predictor=source.predictor != 1)
    profile = DAMAGED_PROFILE if Tag.ICC in damaged else data_of(directory, Tag.ICC) or None
    layout = source.imagelength, source.imagewidth, segments.dtype, space, extras, segments.block_shape
    page = Page(*layout, segments.blocks, profile, tags, storage=storage, notes=tuple(notes))
    if source.planarconfig == 2 or source.photometric == PHOTOMETRIC.PALETTE:
        page = replace(page, tags=without_layout_description(page.tags))
    return _to_usual_scale(page, source)


def _channels(source: Any, directory: Directory) -> tuple[str, tuple[int, ...]]:
    """The colour space, and the meaning of the channels beyond it."""
    if Tag.PHOTOMETRIC not in directory:
        raise ValueError("it does not say what its channels are")
    space = _SPACES.get(source.photometric)
    is_ycbcr = source.photometric == PHOTOMETRIC.YCBCR
    if is_ycbcr and (source.compression != COMPRESSION.JPEG or source.planarconfig == 2 or source.samplesperpixel != 3):
        space = None
    if space is None or numbers_of(directory, _INK_SET) not in ([], [1]):
        kind = getattr(source.photometric, "name", source.photometric)
        raise InputError(f"has pixels of a kind that is not supported ({kind}); {_EXPORT}")
    count = source.samplesperpixel - (1 if source.photometric == PHOTOMETRIC.PALETTE else COLOURS[space])
    if count < len(source.extrasamples) or source.samplesperpixel > MAX_CHANNELS:
        raise InputError(f"has {source.samplesperpixel} channels, which does not fit {space.strip()}; {_EXPORT}")
    bits = source.bitspersample
    kinds = "bufi" if source.photometric == PHOTOMETRIC.CIELAB else "buf"  # libvips marks its usual Lab as signed
    is_usual = source.dtype is not None and isinstance(bits, int) and source.dtype.kind in kinds
    if not is_usual or (source.dtype.kind != "f" and (bits > 16 or (space == "Lab " and bits % 8))):
        raise InputError(f"has {bits}-bit samples of a type that is not supported; save it at 8 or 16 bits or as float")
    return space, (*map(int, source.extrasamples), *[UNSPECIFIED] * (count - len(source.extrasamples)))


def _to_usual_scale(page: Page, source: Any) -> Page:
    """Looks up a palette, stretches odd depths to 8 or 16 bits, puts white at the top, and makes a* and b* unsigned."""

    def with_first_channel(change: Callable[[Pixels], Pixels], **fields: Any) -> Page:
        return page.map(lambda pixels: np.dstack([change(pixels[..., 0]), pixels[..., 1:]]), **fields)

    if source.photometric == PHOTOMETRIC.PALETTE:
        palette = np.asarray(source.colormap, np.uint16).reshape(3, 2**source.bitspersample).T
        if source.samplesperpixel > 1 and source.bitspersample not in (8, 16):
            raise InputError(f"has extra channels beside a {source.bitspersample}-bit palette; {_EXPORT}")
        if source.bitspersample <= 8:
            # Writers scale 8-bit colours by 257 or by 256, and old ones not at all.
            palette = (palette >> 8 if palette.max() > 255 else palette).astype(np.uint8)
        return with_first_channel(lambda indices: palette[indices], dtype=palette.dtype)
    page, white = page.stretched(source.bitspersample), full_scale(page.dtype)
    if source.photometric == PHOTOMETRIC.MINISWHITE:
        return with_first_channel(lambda gray: white - gray)
    if source.photometric == PHOTOMETRIC.ICCLAB and page.dtype == np.uint16:
        return with_first_channel(rescale(np.arange(white + 1) / 0xFF00, page.dtype).take)  # ICC v2's L* = 100
    return page.map(_flip_lab_signs) if source.photometric == PHOTOMETRIC.CIELAB else page


def _flip_lab_signs(pixels: Pixels) -> Pixels:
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
            page = page.map(_flip_lab_signs)
        start, sizes = file.tell(), []
        for segments in in_order((partial(_encode, page, form, load) for load in page.blocks()), page.block_bytes):
            sizes += [file.write(segment) for segment in segments]
        file.write(bytes(file.tell() % 2))
        place = file.tell()
        offsets = list(accumulate(sizes[:-1], initial=start))
        directory, next_link = encode_directory(_directory(page, form, offsets, sizes), form, place)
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
    compress, predictor = _COMPRESSORS[page.storage.compression], _predictor(page)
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


def _directory(page: Page, form: Format, offsets: list[int], sizes: list[int]) -> Directory:
    shorts: dict[int, Any] = {
        Tag.BITS: [8 * page.dtype.itemsize] * page.channels,
        Tag.COMPRESSION: page.storage.compression,
        Tag.PHOTOMETRIC: _PHOTOMETRICS[page.space],
        Tag.SAMPLES: page.channels,
        Tag.PLANAR: 1,
        Tag.PREDICTOR: () if _predictor(page) == PREDICTOR.NONE else _predictor(page),
        Tag.EXTRA_SAMPLES: page.extras,
        Tag.SAMPLE_FORMAT: [3] * page.channels if page.dtype.kind == "f" else (),
    }
    longs = {Tag.WIDTH: page.width, Tag.HEIGHT: page.height}
    if page.storage.tile:
        longs[Tag.TILE_HEIGHT], longs[Tag.TILE_WIDTH] = page.storage.tile
        places = {Tag.TILE_OFFSETS: offsets, Tag.TILE_SIZES: sizes}
    else:
        longs[Tag.ROWS_PER_STRIP] = min(page.block_shape[0], page.height)
        places = {Tag.STRIP_OFFSETS: offsets, Tag.STRIP_SIZES: sizes}
    directory = with_comments(page.tags, page.comments)
    groups = (Kind.SHORT, shorts), (Kind.LONG, longs), (Kind.LONG8 if form.big else Kind.LONG, places)
    for kind, group in (*groups, (Kind.UNDEFINED, {Tag.ICC: page.profile or ()})):
        directory |= {tag: Entry.of(kind, value) for tag, value in group.items() if value != ()}
    return directory
