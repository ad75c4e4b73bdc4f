"""JPEG, through Pillow."""

import io
import re
import struct
from collections.abc import Callable, Iterator
from functools import partial
from typing import Any, BinaryIO

import numpy as np
from PIL import Image, JpegImagePlugin

from lattreg_cli.errors import InputError
from lattreg_cli.imaging import metadata, xmp
from lattreg_cli.imaging.ifd import Entry, Kind, Tag, data_of
from lattreg_cli.imaging.jpeg_check import check_jpeg_data
from lattreg_cli.imaging.page import (
    MAX_UNSTREAMED_PIXELS,
    Loader,
    Page,
    Pixels,
    Storage,
    block_shape,
    check_size,
    regions,
)
from lattreg_cli.outputs import Mark
from lattreg_cli.parallel import in_order

QUALITY = 98
MAX_SIDE = 65_500
_SPACES = {"L": "GRAY", "RGB": "RGB ", "CMYK": "CMYK"}
_XMP = b"http://ns.adobe.com/xap/1.0/\0"
_XMP_EXTENSION = b"http://ns.adobe.com/xmp/extension/\0"
_PHOTOSHOP = b"Photoshop 3.0\0"
_SEGMENT_BYTES = 65_533
_MAX_PIXELS_PER_BYTE = 512  # each 8 × 8 block takes at least a bit
_PLACEHOLDER_DPI = (72, 72)
_MPF_ENTRIES = 0xB002
_AUXILIARY = re.compile(rb"hdr-gain-map|iso:ts:21496|ns\.apple\.com/(HDRGainMap|pixeldatainfo|depthData)")


def read_jpeg(file: BinaryIO) -> list[Page]:
    size = file.seek(0, io.SEEK_END)
    file.seek(0)
    image: Any = JpegImagePlugin.JpegImageFile(file)  # Image.open would impose Pillow's own, lower size limit
    check_size(image.height, image.width, MAX_UNSTREAMED_PIXELS)
    if image.height * image.width > _MAX_PIXELS_PER_BYTE * size:
        raise ValueError(f"its header claims a size of {image.width} × {image.height} pixels, more than the file holds")

    def segments(prefix: bytes) -> list[bytes]:
        return [data.removeprefix(prefix) for _, data in image.applist if data.startswith(prefix)]

    profile = image.info.get("icc_profile")
    if segments(b"ICC_PROFILE\0") and not profile:
        raise ValueError("part of its embedded profile is missing")
    tags, form, notes = metadata.decode_exif(image.info.get("exif", b""))
    tags |= metadata.photoshop_tags(b"".join(segments(_PHOTOSHOP)))
    if packets := segments(_XMP):
        # Each part starts with a 32-byte digest, the full length, and its offset.
        extension = b"".join(part[40:] for part in sorted(segments(_XMP_EXTENSION), key=lambda part: part[:40]))
        tags[Tag.XMP] = Entry.of(Kind.BYTE, xmp.merged(packets[0], extension))
    scale = {1: 1.0, 2: 2.54}.get(image.info.get("jfif_unit"), 0.0)
    dpi = tuple(scale * density for density in image.info.get("jfif_density", (0, 0)))
    # Where the two disagree, libvips and ImageMagick go by the EXIF. Its 72 only means that nobody chose.
    if all(dpi) and metadata.dots_per_inch(tags) in (None, _PLACEHOLDER_DPI):
        tags |= metadata.resolution_tags(*dpi)
    remarks = [data.rstrip(b"\0").decode(errors="replace") for name, data in image.applist if name == "COM"]

    shape = block_shape(image.width)
    page = Page(
        image.height,
        image.width,
        np.dtype(np.uint8),
        _SPACES[image.mode],
        (),
        shape,
        partial(_blocks, file, shape),
        profile=profile,
        tags=tags,
        comments={"Comment": "\n".join(remarks)} if remarks else {},
        storage=Storage(format=form),
        notes=(*notes, *_check_other_pictures(image, file)),
    )
    return [page]


def _check_other_pictures(image: Any, file: BinaryIO) -> list[str]:
    """Cameras append previews, depth maps and HDR gain maps (CIPA DC-007). Any further picture is refused."""
    others = (image._getmp() or {}).get(_MPF_ENTRIES, [])[1:]
    for entry in others:
        file.seek(image.info["mpoffset"] + entry["DataOffset"])
        start = file.read(min(entry["Size"], _SEGMENT_BYTES))
        is_helper = "Thumbnail" in entry["Attribute"]["MPType"] or _AUXILIARY.search(start)
        if start.startswith(b"\xff\xd8") and not is_helper:
            raise InputError("holds several pictures (MPO); save the one to print as a file of its own")
    return ["its appended previews, depth maps or HDR gain maps are left out"] * bool(others)


def _blocks(file: BinaryIO, shape: tuple[int, int]) -> Iterator[Loader]:
    file.seek(0)
    data = file.read()
    image = JpegImagePlugin.JpegImageFile(io.BytesIO(data))
    jobs: list[Callable[[], object]] = [partial(check_jpeg_data, data), image.load]
    list(in_order(jobs))

    def crop(rows: slice, columns: slice) -> Pixels:
        return np.atleast_3d(np.asarray(image.crop((columns.start, rows.start, columns.stop, rows.stop))))

    for region in regions(image.height, image.width, shape):
        yield partial(crop, *region)


def write_jpeg(file: BinaryIO, page: Page) -> None:
    exif = metadata.encode_exif(metadata.with_comments(page.tags, page.comments), page.storage.format.order)
    blocks = [
        (0xE1, metadata.EXIF_PREFIX, exif),
        (0xE1, _XMP, data_of(page.tags, Tag.XMP)),
        (0xED, _PHOTOSHOP, metadata.photoshop_resources(page.tags)),
    ]
    if max(page.height, page.width) > MAX_SIDE or any(len(name + data) > _SEGMENT_BYTES for _, name, data in blocks):
        raise InputError("is too large for a JPEG, or has too much metadata for one; write a .tif")
    extra = b"".join(
        struct.pack(">BBH", 0xFF, marker, len(name + data) + 2) + name + data for marker, name, data in blocks if data
    )
    dpi = [min(value, 65_535) for value in metadata.dots_per_inch(page.tags) or (0, 0)]
    mode = next(mode for mode, space in _SPACES.items() if space == page.space)
    image = Image.frombuffer(mode, (page.width, page.height), page.read(), "raw", mode, 0, 1)
    image.save(file, "JPEG", quality=QUALITY, subsampling=0, dpi=dpi, icc_profile=page.profile, extra=extra)


def with_mark(data: bytes, mark: Mark) -> bytes:
    """The same JPEG with the mark in its XMP."""
    kept, packet, at = b"", b"", 2
    while data[at] == 0xFF and data[at + 1] >> 4 == 0xE:
        segment = data[at : at + 2 + int.from_bytes(data[at + 2 : at + 4])]
        kept, packet = (kept, segment[4 + len(_XMP) :]) if segment.startswith(_XMP, 4) else (kept + segment, packet)
        at += len(segment)
    body = _XMP + xmp.with_mark(packet, mark)
    return data[:2] + kept + struct.pack(">BBH", 0xFF, 0xE1, len(body) + 2) + body + data[at:]
