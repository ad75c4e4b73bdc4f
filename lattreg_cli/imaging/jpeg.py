"""JPEG. libjpeg-turbo codes the pixels; the segments around them are read and written here."""

import hashlib
import io
import re
import struct
from collections.abc import Iterator
from concurrent.futures import wait
from contextlib import suppress
from dataclasses import replace
from functools import partial
from itertools import chain
from typing import BinaryIO

import numpy as np
import simplejpeg

from lattreg_cli.errors import InputError
from lattreg_cli.imaging import metadata, xmp
from lattreg_cli.imaging.ifd import DirectoryReader, Tag, data_of
from lattreg_cli.imaging.page import (
    DAMAGED_PROFILE,
    ONE_PICTURE,
    Loader,
    Page,
    Pixels,
    block_shape,
    regions,
    unstreamed_page,
)
from lattreg_cli.parallel import in_background, in_order

Segments = list[tuple[int, bytes]]  # each one's marker and data

MAX_SIDE = 65_500
_APP0, _APP1, _APP2, _APP13, _APP14, _COMMENT, _RESTARTS, _SCAN = 0xE0, 0xE1, 0xE2, 0xED, 0xEE, 0xFE, 0xDD, 0xDA
_BASELINE, _FRAMES = 0xC0, set(range(0xC0, 0xD0)) - {0xC4, 0xC8, 0xCC}
_START, _END, _MARKER = b"\xff\xd8", b"\xff\xd9", re.compile(rb"\xff([\xc0-\xcf\xda-\xfe])(..)", re.DOTALL)
_JFIF, _ICC, _MPF, _PHOTOSHOP = b"JFIF\0", b"ICC_PROFILE\0", b"MPF\0", b"Photoshop 3.0\0"
_XMP, _XMP_EXTENSION = b"http://ns.adobe.com/xap/1.0/\0", b"http://ns.adobe.com/xmp/extension/\0"
_SEGMENT_BYTES, _PART_BYTES = 65_533, 65_400
_MAX_PIXELS_PER_BYTE = 512  # each 8 × 8 block takes at least a bit
_MPF_ENTRIES, _MPF_THUMBNAIL = 0xB002, 1
_AUXILIARY = re.compile(rb"hdr-gain-map|iso:ts:21496|ns\.apple\.com/(HDRGainMap|pixeldatainfo|depthData)")
_STRIP_ROWS = 16  # the tallest block of pixels that is coded as one
_FULL_CHROMA_QUALITY = 90
_MOST_PADDING_VALUES = 64


def _segments(file: BinaryIO) -> Iterator[tuple[int, bytes]]:
    """The segments up to the first scan's header, leaving the file just past each. Cameras may pad between them."""
    at, marker = file.seek(len(_START)), 0
    while marker != _SCAN:
        if not (found := _MARKER.match(start := file.read(4)) or _MARKER.search(start + file.read(_SEGMENT_BYTES))):
            raise ValueError("it is cut short")
        file.seek(at + found.end())
        marker, data = found[1][0], file.read(max(int.from_bytes(found[2]) - 2, 0))
        at = file.tell()
        yield marker, data


def _joined(segments: Segments) -> bytes:
    return _START + b"".join(struct.pack(">BBH", 0xFF, marker, len(data) + 2) + data for marker, data in segments)


def read_pages(file: BinaryIO) -> list[Page]:
    ends = [(segment, file.tell()) for segment in _segments(file)]
    segments = [segment for segment, _ in ends]

    def named(prefix: bytes) -> list[bytes]:
        return [data.removeprefix(prefix) for marker, data in segments if marker >= _APP0 and data.startswith(prefix)]

    bits, height, width, channels = struct.unpack_from(">BHHB", b"".join(d for m, d in segments if m in _FRAMES))
    if bits != 8 or channels not in (1, 3, 4):
        raise NotImplementedError(f"{channels} channels of {bits} bits")
    if height * width > _MAX_PIXELS_PER_BYTE * file.seek(0, io.SEEK_END):
        raise ValueError(f"its header claims a size of {width} × {height} pixels, more than the file holds")
    parts = sorted(named(_ICC))  # each starts with its number and their count
    profile = DAMAGED_PROFILE if parts and parts[0][1:2] != len(parts).to_bytes(2)[1:] else None
    # Each part starts with a 32-byte digest, the full length, and its offset.
    extension = b"".join(part[40:] for part in sorted(named(_XMP_EXTENSION), key=lambda part: part[:40]))
    packet, exif, jfif = (next(iter(named(prefix)), b"") for prefix in (_XMP, metadata.EXIF_PREFIX, _JFIF))
    unit, *density = struct.unpack_from(">2xBHH", jfif.ljust(7, b"\0"))
    dpi = [{1: 1.0, 2: 2.54}.get(unit, 0.0) * value for value in density]
    remark = "\n".join(data.rstrip(b"\0").decode(errors="replace") for marker, data in segments if marker == _COMMENT)
    notes = [n for (_, d), end in ends if d.startswith(_MPF) for n in _check_others(file, d[4:], end - len(d[4:]))]

    blocks = partial(_blocks, file, segments, ends[-1][1], (height, width, channels))
    space, profile = {1: "GRAY", 3: "RGB ", 4: "CMYK"}[channels], profile or b"".join(part[2:] for part in parts)
    page = unstreamed_page((height, width, channels), np.uint8, space, blocks, profile, notes)
    page = metadata.with_blocks(page, exif, xmp.merged(packet, extension), b"".join(named(_PHOTOSHOP)), dpi)
    return [replace(page, comments={"Comment": remark} if remark else {})]


def _check_others(file: BinaryIO, index: bytes, base: int) -> list[str]:
    """Cameras append previews, depth maps and HDR gain maps (CIPA DC-007). Any further picture is refused."""
    others = []
    with suppress(ValueError, struct.error):
        reader = DirectoryReader(io.BytesIO(index))
        entries = data_of(reader.read(reader.first)[0], _MPF_ENTRIES)[16:]
        others = list(struct.iter_unpack(reader.format.order + "III4x", entries))
    for kind, size, offset in others:
        file.seek(base + offset)
        start = file.read(min(size, _SEGMENT_BYTES))
        if start.startswith(_START) and kind >> 16 & 0xFF != _MPF_THUMBNAIL and not _AUXILIARY.search(start):
            raise InputError(f"holds several pictures (MPO); {ONE_PICTURE}")
    return ["its appended previews, depth maps or HDR gain maps are left out"] * bool(others)


def _blocks(file: BinaryIO, head: Segments, scan: int, shape: tuple[int, ...]) -> Iterator[Loader]:
    """Rows are handed on while later ones are still being decoded: a decoded pixel's spare byte turns from 0 to 255."""
    height, width, channels = shape
    # libjpeg reports only its first complaint, so it is shown no metadata. A file that lacks only its end is whole.
    adobe = [(marker, data) for marker, data in head if marker == _APP14 and data.startswith(b"Adobe")]
    needed = adobe + [(marker, data) for marker, data in head if marker < _APP0 or data.startswith(_JFIF + b"\1")]
    start, size = _joined(needed), file.seek(0, io.SEEK_END) - file.seek(scan)
    data = np.empty(len(start) + size + len(_END), np.uint8).data  # read in place, since a copy takes 5% of the time
    data[: len(start)], data[-len(_END) :] = start, _END if _BASELINE in dict(head) else bytes(2)
    file.readinto(data[len(start) : -len(_END)])  # type: ignore[attr-defined]
    pixels = np.zeros((height, width, 4), np.uint8)
    decoding = in_background(partial(_decode, data, pixels, channels))
    for rows, _ in regions(height, width, block_shape(width)):
        ahead = rows.stop + _STRIP_ROWS
        while not (decoding.done() or (channels < 4 and ahead < height and pixels[ahead, -1, 3])):
            wait([decoding], timeout=0.002)
        if decoding.done():
            decoding.result()
        # Adobe's programs, which sign their files, store CMYK inverted.
        yield pixels[rows].__invert__ if channels == 4 and adobe else pixels[rows, :, :channels].view


def _decode(data: memoryview, pixels: Pixels, channels: int) -> None:
    if not check_jpeg(data, colorspace="CMYK" if channels == 4 else "RGBX", buffer=pixels):
        from PIL.JpegImagePlugin import JpegImageFile  # Image.open would impose Pillow's own, lower size limit

        whole = np.atleast_3d(np.asarray(JpegImageFile(io.BytesIO(data))))
        pixels[..., :channels] = ~whole if channels == 4 else whole  # Pillow inverts all CMYK


def check_jpeg(data: bytes | memoryview, **options: object) -> bool:
    """Decodes, and says whether libjpeg had no complaint. Raises ValueError if part of the picture is lost."""
    try:
        simplejpeg.decode_jpeg(data, strict=True, **options)
    except (ValueError, KeyError) as error:
        # Bytes left over are padding, unless they are as varied as coded pixels: then the decoder lost its way.
        spare = re.search(r"(\d+) extraneous bytes", str(error))
        is_padding = spare and len(set(bytes(data).partition(_END)[0][-int(spare[1]) :])) <= _MOST_PADDING_VALUES
        if str(error).startswith(("Corrupt JPEG data", "Premature end")) and not is_padding:
            raise ValueError(str(error)) from error
        return False
    return True


def write_pages(file: BinaryIO, pages: list[Page]) -> None:
    """Strips are encoded apart, on every core. With the standard Huffman tables, restart markers can join them."""
    page = pages[0].in_bands(_STRIP_ROWS)
    exif = metadata.encode_exif(metadata.with_comments(page.tags, page.comments), page.storage.format.order)
    if max(page.height, page.width) > MAX_SIDE or len(metadata.EXIF_PREFIX + exif) > _SEGMENT_BYTES:
        raise InputError("is too large for a JPEG, or has too much EXIF for one; write a .tif")
    dpi = [min(max(round(value), 1), 65_535) for value in metadata.dots_per_inch(page.tags) or ()]
    head = [(_APP0, _JFIF + struct.pack(">HBHHH", 0x101, bool(dpi), *(dpi or (1, 1)), 0))] * (page.space != "CMYK")
    head += [(_APP1, metadata.EXIF_PREFIX + exif)] * bool(exif) + _xmp_segments(page)
    head += [(_APP13, _PHOTOSHOP + part) for part in _parts(metadata.photoshop_resources(page.tags))]
    profile = _parts(page.profile or b"")
    head += [(_APP2, _ICC + bytes([number, len(profile)]) + part) for number, part in enumerate(profile, 1)]
    is_halved = page.storage.quality < _FULL_CHROMA_QUALITY and page.space == "RGB "
    how = page.storage.quality, page.space.strip(), "420" if is_halved else "Gray" if page.colours == 1 else "444"

    def encode(load: Loader) -> list[bytes]:
        band = np.ascontiguousarray(~load() if page.space == "CMYK" else load())
        return [
            simplejpeg.encode_jpeg(band[at : at + _STRIP_ROWS], *how, fastdct=False)
            for at in range(0, len(band), _STRIP_ROWS)
        ]

    strips = chain.from_iterable(in_order((partial(encode, load) for load in page.blocks()), page.block_bytes))
    first = io.BytesIO(next(strips))
    *tables, scan = (segment for segment in _segments(first) if segment[0] != _APP0)
    head += [(m, data[:1] + page.height.to_bytes(2) + data[3:] if m in _FRAMES else data) for m, data in tables]
    units = -(-page.width // 16) if is_halved else 2 * -(-page.width // 8)  # of coding, in one strip
    coded = slice(first.tell(), -len(_END))
    file.writelines([_joined([*head, (_RESTARTS, units.to_bytes(2)), scan]), first.getvalue()[coded]])
    for number, strip in enumerate(strips):
        file.writelines([bytes([0xFF, 0xD0 + number % 8]), memoryview(strip)[coded]])
    file.write(_END)


def copy_pixels(source: BinaryIO, page: Page) -> bytes:
    """The source JPEG as it is, but with the page's XMP."""
    kept = [segment for segment in _segments(source) if not segment[1].startswith((_XMP, _XMP_EXTENSION))]
    place = next(number for number, (marker, _) in enumerate(kept) if marker not in (_APP0, _APP1))
    return _joined(kept[:place] + _xmp_segments(page) + kept[place:]) + source.read()


def _xmp_segments(page: Page) -> Segments:
    """A packet too long for one segment goes into an extension, which a short one names (XMP part 3, 1.1.3.1)."""
    if len(packet := data_of(page.tags, Tag.XMP)) <= _PART_BYTES:
        return [(_APP1, _XMP + packet)]
    name = hashlib.md5(packet, usedforsecurity=False).hexdigest().upper().encode()
    head = _XMP_EXTENSION + name + len(packet).to_bytes(4)
    parts = (head + (number * _PART_BYTES).to_bytes(4) + part for number, part in enumerate(_parts(packet)))
    return [(_APP1, data) for data in (_XMP + xmp.pointer_to(name), *parts)]


def _parts(data: bytes) -> list[bytes]:
    return [data[at : at + _PART_BYTES] for at in range(0, len(data), _PART_BYTES)]
