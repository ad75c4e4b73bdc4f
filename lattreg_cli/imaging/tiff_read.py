"""What a TIFF's pages hold. Anything that could not be carried over whole is refused here, before any work."""

import re
from collections.abc import Callable
from dataclasses import replace
from typing import Any, BinaryIO

import numpy as np
import tifffile
from tifffile import COMPRESSION, PHOTOMETRIC

from lattreg_cli.errors import InputError
from lattreg_cli.imaging.ifd import Directory, DirectoryReader, Format, Tag, data_of, numbers_of
from lattreg_cli.imaging.metadata import descriptive, without_layout_description
from lattreg_cli.imaging.page import (
    COLORS,
    DAMAGED_PROFILE,
    MAX_PIXELS,
    REDUCED,
    UNSPECIFIED,
    Page,
    Pixels,
    Storage,
    check_size,
    full_scale,
)
from lattreg_cli.imaging.tiff_segments import Segments, SharedFile
from lattreg_cli.imaging.tiff_write import COMPRESSORS, flip_lab_signs
from lattreg_cli.transform.pixels import rescale

MAX_PAGES = 10_000
MAX_CHANNELS = 64
_SPACES = {
    PHOTOMETRIC.MINISWHITE: "GRAY",
    PHOTOMETRIC.MINISBLACK: "GRAY",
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
    shared = SharedFile(file, tiff.filehandle.size)
    pages: list[Page] = []
    for index, (offset, (directory, damaged)) in enumerate(directories.items()):
        file.seek(offset)
        source = tifffile.TiffPage(tiff, index=index)
        notes = _check_hidden_pictures(source, directory, reader, len(directories))
        page = _page(source, directory, damaged, reader.format, shared)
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


def _page(source: Any, directory: Directory, damaged: list[int], form: Format, file: SharedFile) -> Page:
    check_size(source.imagelength, source.imagewidth, MAX_PIXELS)
    space, extras = _channels(source, directory)
    segments = Segments(source, file)
    tags, notes = descriptive(directory, damaged)
    storage = Storage(format=form, tile=segments.tile)
    if source.compression in COMPRESSORS:
        storage = replace(storage, compression=int(source.compression), predictor=source.predictor != 1)
    profile = DAMAGED_PROFILE if Tag.ICC in damaged else data_of(directory, Tag.ICC) or None
    layout = source.imagelength, source.imagewidth, segments.dtype, space, extras, segments.block_shape
    page = Page(*layout, segments.blocks, profile, tags, storage=storage, notes=tuple(notes))
    if source.photometric == PHOTOMETRIC.PALETTE:
        page = page.map(_palette_lookup(source), dtype=np.dtype(np.uint8 if source.bitspersample <= 8 else np.uint16))
    else:
        page = _to_usual_scale(page, source)
    if source.planarconfig == 2 or source.photometric == PHOTOMETRIC.PALETTE:
        page = replace(page, tags=without_layout_description(page.tags))
    return page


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
    count = source.samplesperpixel - (1 if source.photometric == PHOTOMETRIC.PALETTE else COLORS[space])
    if count < len(source.extrasamples) or source.samplesperpixel > MAX_CHANNELS:
        raise InputError(f"has {source.samplesperpixel} channels, which does not fit {space.strip()}; {_EXPORT}")
    bits = source.bitspersample
    kinds = "bufi" if source.photometric == PHOTOMETRIC.CIELAB else "buf"  # libvips marks its usual Lab as signed
    is_usual = source.dtype is not None and isinstance(bits, int) and source.dtype.kind in kinds
    if not is_usual or (source.dtype.kind != "f" and (bits > 16 or (space == "Lab " and bits % 8))):
        raise InputError(f"has {bits}-bit samples of a type that is not supported; save it at 8 or 16 bits or as float")
    return space, (*map(int, source.extrasamples), *[UNSPECIFIED] * (count - len(source.extrasamples)))


def _palette_lookup(source: Any) -> Callable[[Pixels], Pixels]:
    palette = np.asarray(source.colormap, np.uint16).reshape(3, 2**source.bitspersample).T
    if source.samplesperpixel > 1 and source.bitspersample not in (8, 16):
        raise InputError(f"has extra channels beside a {source.bitspersample}-bit palette; {_EXPORT}")
    if source.bitspersample <= 8:
        # Writers scale 8-bit colours by 257 or by 256, and old ones not at all.
        palette = (palette >> 8 if palette.max() > 255 else palette).astype(np.uint8)
    return lambda pixels: np.concatenate([palette[pixels[..., 0]], pixels[..., 1:]], axis=-1)


def _to_usual_scale(page: Page, source: Any) -> Page:
    """Stretches odd depths to 8 or 16 bits, puts gray's white at the top, and makes a* and b* unsigned."""
    page, white = page.stretched(source.bitspersample), full_scale(page.dtype)
    if source.photometric == PHOTOMETRIC.MINISWHITE:
        return page.map(lambda pixels: np.concatenate([white - pixels[..., :1], pixels[..., 1:]], axis=-1))
    if source.photometric == PHOTOMETRIC.CIELAB:
        return page.map(flip_lab_signs)
    if source.photometric == PHOTOMETRIC.ICCLAB and page.dtype == np.uint16:
        lightness = rescale(np.arange(white + 1) / 0xFF00, page.dtype)  # ICC v2's L* = 100
        return page.map(lambda pixels: np.concatenate([lightness[pixels[..., :1]], pixels[..., 1:]], axis=-1))
    return page
