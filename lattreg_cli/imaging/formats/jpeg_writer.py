"""Writing JPEG. Bands of rows are encoded apart, on every core, and restart markers join them."""

import hashlib
import io
import math
import struct
from functools import partial
from itertools import chain
from typing import BinaryIO

import imagecodecs

from lattreg_cli.errors import InputError
from lattreg_cli.imaging import exif, extended_xmp, metadata, photoshop, xmp
from lattreg_cli.imaging.formats import jpeg_segments as jpeg
from lattreg_cli.imaging.formats.jpeg_segments import Segment
from lattreg_cli.imaging.page import JPEG_BAND_ROWS, Loader, Page
from lattreg_cli.imaging.seal import SealedFile
from lattreg_cli.parallel import in_order

MAX_SIDE = 65_500
_PART_BYTES = 65_400  # leaves room in a segment for its name and numbering
_STANDARD_XMP_BYTES = 64_000  # leaves room in a part for lattreg's mark
_FULL_CHROMA_QUALITY = 90


def write_pages(file: SealedFile, pages: list[Page]) -> None:
    page = pages[0].in_bands(JPEG_BAND_ROWS)
    if max(page.height, page.width) > MAX_SIDE:
        raise InputError(f"is over {MAX_SIDE:,} pixels a side, the limit of a JPEG; write a .tif")
    is_subsampled = page.storage.quality < _FULL_CHROMA_QUALITY and page.space == "RGB "
    _write_head(file, _jfif_and_exif(page))
    file.write(jpeg.encode_segments(_resources_and_profile(page)))

    jobs = (partial(_encode_bands, page, is_subsampled, load) for load in page.blocks())
    bands = chain.from_iterable(in_order(jobs, page.block_bytes))
    first = io.BytesIO(next(bands))
    file.write(jpeg.encode_segments(_coding_segments(first, page, is_subsampled)))
    coded = slice(first.tell(), -len(jpeg.END))  # every band has the same tables, and so the same start
    file.write(first.getvalue()[coded])
    for number, band in enumerate(bands):
        file.write(bytes([0xFF, jpeg.FIRST_RESTART + number % 8]))
        file.write(memoryview(band)[coded])
    file.write(jpeg.END)


def copy_pixels(file: SealedFile, source: BinaryIO) -> None:
    """Writes the source JPEG as it is, but for its XMP."""
    kept = [each for each in jpeg.read_segments(source) if not each.data.startswith((jpeg.XMP, jpeg.XMP_EXTENSION))]
    place = next(number for number, (marker, _) in enumerate(kept) if marker not in (jpeg.APP0, jpeg.APP1))
    _write_head(file, kept[:place])
    file.write(jpeg.encode_segments(kept[place:]) + source.read())


def _write_head(file: SealedFile, before_xmp: list[Segment]) -> None:
    """XMP too long for one segment continues in an extension, which the packet names (XMP part 3, 1.1.3.1)."""
    extension = b""
    if len(file.xmp) > _STANDARD_XMP_BYTES:
        standard, extension = extended_xmp.split(file.xmp, _STANDARD_XMP_BYTES)
        name = hashlib.md5(extension, usedforsecurity=False).hexdigest().upper().encode()
        file.xmp = xmp.with_extension(standard, name) if extension else standard
    file.write_head(
        lambda packet: jpeg.START + jpeg.encode_segments([*before_xmp, Segment(jpeg.APP1, jpeg.XMP + packet)])
    )
    for number, part in enumerate(_parts(extension)):
        header = jpeg.XMP_EXTENSION + name + struct.pack(">II", len(extension), number * _PART_BYTES)
        file.write(jpeg.encode_segments([Segment(jpeg.APP1, header + part)]))


def _jfif_and_exif(page: Page) -> list[Segment]:
    segments = []
    if page.space != "CMYK":
        dpi = metadata.dots_per_inch(page.tags)
        density = [min(max(round(value), 1), 65_535) for value in dpi or (1, 1)]
        version, unit, no_thumbnail = 0x101, 1 if dpi else 0, 0
        segments.append(Segment(jpeg.APP0, jpeg.JFIF + struct.pack(">HBHHH", version, unit, *density, no_thumbnail)))
    if block := exif.encode_block(page, metadata.with_comments(page.tags, page.comments)):
        if len(metadata.EXIF_PREFIX + block) > jpeg.MAX_SEGMENT_BYTES:
            raise InputError("has too much Exif for a JPEG; write a .tif")
        segments.append(Segment(jpeg.APP1, metadata.EXIF_PREFIX + block))
    return segments


def _resources_and_profile(page: Page) -> list[Segment]:
    segments = [Segment(jpeg.APP13, jpeg.PHOTOSHOP + part) for part in _parts(photoshop.encode_resources(page.tags))]
    parts = _parts(page.profile or b"")
    for number, part in enumerate(parts, 1):
        segments.append(Segment(jpeg.APP2, jpeg.ICC + bytes([number, len(parts)]) + part))
    return segments


def _encode_bands(page: Page, is_subsampled: bool, load: Loader) -> list[bytes | bytearray]:
    """Each band of the block as a JPEG of its own, with the standard Huffman tables."""
    block = load()
    block = block.ravel().reshape(block.shape)  # the encoder checks every stride, even that of an axis of length 1
    space = {"GRAY": "GRAYSCALE", "RGB ": "RGB", "CMYK": "CMYK"}[page.space]
    if page.space == "CMYK":
        block = ~block  # as Adobe's marker, which libjpeg writes, implies
    encode = partial(
        imagecodecs.jpeg8_encode,
        level=page.storage.quality,
        colorspace=space,
        outcolorspace="YCBCR" if space == "RGB" else space,
        subsampling="420" if is_subsampled else "444",
        optimize=False,
    )
    return [encode(block[top : top + JPEG_BAND_ROWS]) for top in range(0, len(block), JPEG_BAND_ROWS)]


def _coding_segments(first_band: BinaryIO, page: Page, is_subsampled: bool) -> list[Segment]:
    """The first band's tables and headers, changed to describe the whole picture."""
    *tables, scan = (segment for segment in jpeg.read_segments(first_band) if segment.marker != jpeg.APP0)
    for number, (marker, data) in enumerate(tables):
        if marker in jpeg.FRAMES:
            tables[number] = Segment(marker, data[:1] + page.height.to_bytes(2) + data[3:])
    unit_side = 16 if is_subsampled else 8  # of a minimum coded unit
    units_in_band = JPEG_BAND_ROWS // unit_side * math.ceil(page.width / unit_side)
    return [*tables, Segment(jpeg.RESTART_INTERVAL, units_in_band.to_bytes(2)), scan]


def _parts(data: bytes) -> list[bytes]:
    return [data[start : start + _PART_BYTES] for start in range(0, len(data), _PART_BYTES)]
