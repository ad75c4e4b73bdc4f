"""Reading JPEG."""

import io
import re
import struct
from contextlib import suppress
from dataclasses import replace
from functools import partial
from typing import BinaryIO

import numpy as np

from lattreg_cli.errors import InputError
from lattreg_cli.imaging import extended_xmp, metadata
from lattreg_cli.imaging.formats import jpeg_segments as jpeg
from lattreg_cli.imaging.formats.jpeg_decoding import decode_jpeg
from lattreg_cli.imaging.formats.jpeg_segments import Segment
from lattreg_cli.imaging.ifd import DirectoryReader, data_of
from lattreg_cli.imaging.page import DAMAGED_PROFILE, ONE_PICTURE, Page, Pixels, blocks_of, unstreamed_page

_SPACES = {1: "GRAY", 3: "RGB ", 4: "CMYK"}
_MAX_PIXELS_PER_BYTE = 512  # each 8 × 8 block takes at least a bit
_MPF_ENTRIES, _MPF_ENTRY_BYTES, _MPF_THUMBNAIL = 0xB002, 16, 1
_AUXILIARY = re.compile(rb"hdr-gain-map|iso:ts:21496|ns\.apple\.com/(HDRGainMap|pixeldatainfo|depthData)")
_EXTENSION_HEADER_BYTES = 40  # a 32-byte digest, the full length, and this part's offset
_DPI_PER_JFIF_UNIT = {1: 1.0, 2: 2.54}


def read_pages(file: BinaryIO) -> list[Page]:
    ends = [(segment, file.tell()) for segment in jpeg.read_segments(file)]
    segments = [segment for segment, _ in ends]
    frame = b"".join(data for marker, data in segments if marker in jpeg.FRAMES)
    bits, height, width, channels = struct.unpack_from(">BHHB", frame)
    if bits != 8 or channels not in _SPACES:
        raise NotImplementedError(f"{channels} channels of {bits} bits")
    if height * width > _MAX_PIXELS_PER_BYTE * file.seek(0, io.SEEK_END):
        raise ValueError(f"its header claims a size of {width} × {height} pixels, more than the file holds")

    shape = height, width, channels
    blocks = partial(blocks_of, partial(_decode, file, segments, ends[-1][1], channels), shape)
    page = unstreamed_page(shape, np.uint8, _SPACES[channels], blocks, _profile(segments))
    if channels == 4 and _named(segments, jpeg.ADOBE):  # Adobe's programs sign their files, and store CMYK inverted
        page = page.map(np.invert)
    for (_, data), end in ends:
        index = data.removeprefix(jpeg.MPF)
        if data.startswith(jpeg.MPF) and _has_appendices(file, index, end - len(index)):
            page = page.with_note("its appended previews, depth maps or HDR gain maps are left out")
    return [_with_metadata(page, segments)]


def _named(segments: list[Segment], name: bytes) -> list[bytes]:
    """The data of each application segment of that name."""
    return [data.removeprefix(name) for marker, data in segments if marker >= jpeg.APP0 and data.startswith(name)]


def _first(segments: list[Segment], name: bytes) -> bytes:
    return next(iter(_named(segments, name)), b"")


def _profile(segments: list[Segment]) -> bytes:
    parts = sorted(_named(segments, jpeg.ICC))  # each starts with its number and their count
    if parts and int.from_bytes(parts[0][1:2]) != len(parts):
        return DAMAGED_PROFILE
    return b"".join(part[2:] for part in parts)


def _with_metadata(page: Page, segments: list[Segment]) -> Page:
    parts = sorted(_named(segments, jpeg.XMP_EXTENSION), key=lambda part: part[:_EXTENSION_HEADER_BYTES])
    packet = extended_xmp.merged(_first(segments, jpeg.XMP), b"".join(part[_EXTENSION_HEADER_BYTES:] for part in parts))
    unit, *density = struct.unpack_from(">2xBHH", _first(segments, jpeg.JFIF).ljust(7, b"\0"))
    dpi = [_DPI_PER_JFIF_UNIT.get(unit, 0.0) * value for value in density]
    resources = b"".join(_named(segments, jpeg.PHOTOSHOP))
    page = metadata.with_blocks(page, _first(segments, metadata.EXIF_PREFIX), packet, resources, dpi)
    remarks = [data.rstrip(b"\0").decode(errors="replace") for marker, data in segments if marker == jpeg.COMMENT]
    return replace(page, comments={"Comment": "\n".join(remarks)} if any(remarks) else {})


def _has_appendices(file: BinaryIO, index: bytes, index_offset: int) -> bool:
    """Cameras append previews, depth maps and HDR gain maps (CIPA DC-007). Any further picture is refused."""
    appendices = []
    with suppress(ValueError, struct.error):
        reader = DirectoryReader(io.BytesIO(index))
        entries = data_of(reader.read(reader.first)[0], _MPF_ENTRIES)[_MPF_ENTRY_BYTES:]
        appendices = list(struct.iter_unpack(reader.format.order + "III4x", entries))
    for attributes, size, offset in appendices:
        file.seek(index_offset + offset)
        start = file.read(min(size, jpeg.MAX_SEGMENT_BYTES))
        is_thumbnail = (attributes >> 16) & 0xFF == _MPF_THUMBNAIL
        if start.startswith(jpeg.START) and not is_thumbnail and not _AUXILIARY.search(start):
            raise InputError(f"holds several pictures (MPO); {ONE_PICTURE}")
    return bool(appendices)


def _decode(file: BinaryIO, segments: list[Segment], coded_offset: int, channels: int) -> Pixels:
    """The decoder is shown only what it needs, so that no fault in the metadata can trouble it."""
    adobe = [segment for segment in segments if segment.marker == jpeg.APP14 and segment.data.startswith(jpeg.ADOBE)]
    jfif = [segment for segment in segments if segment.data.startswith(jpeg.JFIF + b"\1")]
    coding = [segment for segment in segments if segment.marker < jpeg.APP0]
    file.seek(coded_offset)
    return decode_jpeg(jpeg.START + jpeg.encode_segments(adobe + jfif + coding) + file.read(), channels)
