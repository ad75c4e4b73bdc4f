"""Reading TIFF. A page that could not be carried over whole is refused before any work."""

import re
from collections.abc import Callable
from dataclasses import replace
from typing import Any, BinaryIO

import numpy as np
import tifffile
from tifffile import COMPRESSION, PHOTOMETRIC

from lattreg_cli.errors import InputError
from lattreg_cli.imaging.formats.tiff_segments import Segments
from lattreg_cli.imaging.formats.tiff_writer import COMPRESSORS, flip_lab_signs
from lattreg_cli.imaging.ifd import (
    Directory,
    DirectoryReader,
    Format,
    Tag,
    data_of,
    numbers_of,
)
from lattreg_cli.imaging.metadata import descriptive, without_layout_description
from lattreg_cli.imaging.page import (
    COLOURS,
    DAMAGED_PROFILE,
    MAX_PIXELS,
    REDUCED,
    UNSPECIFIED,
    Page,
    Pixels,
    Storage,
    check_size,
)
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
        source = tifffile.TiffPage(tiff, index=index) if index else tiff.pages.first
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
    has_unlisted_frames = (frames and int(frames[1]) > pages) or '"truncated": true' in source.description
    if source.imagedepth > 1 or has_unlisted_frames:
        raise InputError("holds a stack of pictures in one page; save them as pages or as separate files")
    children = list(source.subifds or ())
    for _ in range(MAX_PAGES):
        if not children:
            return ["its reduced-size previews are left out"] if source.subifds else []
        child, following = reader.read(children.pop())
        if not sum(numbers_of(child, Tag.SUBFILE_TYPE)) & REDUCED:
            break
        if following:
            children.append(following)
    raise InputError("holds further pictures or layers in sub-directories (SubIFDs); flatten it, or save them as pages")


def _page(source: Any, directory: Directory, damaged: list[int], form: Format) -> Page:
    check_size(source.imagelength, source.imagewidth, MAX_PIXELS)
    space, extras = _channels(source, directory)
    segments = Segments(source)
    tags, notes = descriptive(directory, damaged)
    storage = Storage(format=form, tile=segments.tile)
    if source.compression in COMPRESSORS:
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
    has_other_inks = space == "CMYK" and numbers_of(directory, _INK_SET) not in ([], [1])
    if space is None or has_other_inks:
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
    return page.map(flip_lab_signs) if source.photometric == PHOTOMETRIC.CIELAB else page
