"""Reading PNG. libpng decodes the pixels, since Pillow cuts 16-bit colour to 8 bits."""

import io
import struct
import zlib
from dataclasses import dataclass, field, replace
from functools import partial
from typing import Any, BinaryIO

import imagecodecs
import numpy as np

from lattreg_cli.errors import InputError
from lattreg_cli.imaging import metadata, photoshop
from lattreg_cli.imaging.formats import png_chunks as png
from lattreg_cli.imaging.formats.png_chunks import Chunk
from lattreg_cli.imaging.ifd import MAX_METADATA_BYTES
from lattreg_cli.imaging.page import (
    DAMAGED_PROFILE,
    MAX_DEFLATE_RATIO,
    ONE_PICTURE,
    Page,
    Pixels,
    blocks_of,
    unstreamed_page,
)
from lattreg_cli.transform.code_points import code_point_profile, gamma_profile
from lattreg_cli.transform.spaces import built_in

_PIXEL_CHUNKS, _TEXT_CHUNKS = (b"IHDR", b"PLTE", b"tRNS", b"IDAT"), (b"tEXt", b"zTXt", b"iTXt")
_FIXED_POINT = 1e5  # gAMA's and cHRM's 1.0


@dataclass
class _Contents:
    values: dict[bytes, Any] = field(default_factory=dict)  # by the type of chunk
    texts: dict[str, str] = field(default_factory=dict)
    raw_blocks: dict[str, bytes] = field(default_factory=dict)
    allowance: int = MAX_METADATA_BYTES  # for text, once it is inflated

    def add(self, chunk: Chunk) -> None:
        if not chunk.is_sound and chunk.kind != b"iCCP":  # a profile has a checksum of its own
            raise ValueError(f"its {chunk.kind.decode('latin-1')!r} chunk fails its checksum")
        if chunk.kind in _TEXT_CHUNKS:
            self._add_text(*_text(chunk, self.allowance))
            return
        value = struct.unpack(png.LAYOUTS[chunk.kind], chunk.data) if chunk.kind in png.LAYOUTS else chunk.data
        if chunk.kind == b"cHRM":
            gamma_profile(None, _chromaticities(value))  # fails unless they span a colour space
        self.values[chunk.kind] = value

    def _add_text(self, key: str, text: str) -> None:
        self.allowance -= len(text)
        if key.startswith(png.RAW_KEY):
            size, *digits = text.split("\n", 2)[2].split()  # after a name. Stray bytes may follow.
            self.raw_blocks[key.removeprefix(png.RAW_KEY).lower()] = bytes.fromhex("".join(digits)[: 2 * int(size)])
        else:
            self.texts[key] = f"{self.texts[key]}\n{text}" if key in self.texts else text


def read_pages(file: BinaryIO) -> list[Page]:
    contents, pixel_chunks, notes = _Contents(), [], []
    for chunk in png.read_chunks(file):
        if chunk.kind in _PIXEL_CHUNKS:
            pixel_chunks.append(chunk)
        try:
            contents.add(chunk)
        except (ValueError, IndexError, struct.error, zlib.error, imagecodecs.CmsError):
            if chunk.kind in _PIXEL_CHUNKS:
                raise
            notes.append(f"its {chunk.kind.decode('latin-1')!r} chunk is damaged and is left out")
    if b"IHDR" not in contents.values or b"IDAT" not in contents.values:
        raise ValueError("it is cut short")
    if b"fdAT" in contents.values:
        raise InputError(f"is an animated PNG with several frames; {ONE_PICTURE}")

    width, height, bits, colour_type = contents.values[b"IHDR"]
    space, channels = ("RGB ", 3) if colour_type & png.HAS_COLOUR else ("GRAY", 1)
    if colour_type & png.HAS_ALPHA or b"tRNS" in contents.values:
        channels += 1
    shape, dtype = (height, width, channels), np.uint16 if bits == 16 else np.uint8
    blocks = partial(blocks_of, partial(_decode, file, pixel_chunks), shape)
    page = unstreamed_page(shape, dtype, space, blocks, _profile(contents, space), notes)
    if height * width * bits > 8 * MAX_DEFLATE_RATIO * file.seek(0, io.SEEK_END):
        raise ValueError(f"its header claims a size of {width} × {height} pixels, more than the file holds")
    return [_with_metadata(page, contents)]


def _with_metadata(page: Page, contents: _Contents) -> Page:
    raw, texts = contents.raw_blocks, dict(contents.texts)
    exif = contents.values.get(b"eXIf") or raw.get("exif") or raw.get("app1", b"")
    packet = texts.pop(png.XMP_KEY, "").encode() or raw.get("xmp", b"")
    iptc = raw.get("iptc", b"")
    if iptc and not iptc.startswith(photoshop.SIGNATURE):
        iptc = photoshop.as_resource(iptc)
    page = replace(metadata.with_blocks(page, exif, packet, raw.get("8bim", b"") + iptc), comments=texts)
    *per_metre, unit = contents.values.get(b"pHYs", (0, 0, 0))
    if unit == 1 and all(per_metre):
        page = replace(page, tags=page.tags | metadata.resolution_tags(*map(_dots_per_inch, per_metre)))
    return page


def _dots_per_inch(per_metre: int) -> float:
    """PNG holds whole dots per metre, so 300 dpi is stored as 299.9994."""
    dpi = per_metre * png.METRES_PER_INCH
    return round(dpi) if dpi >= 1 and abs(dpi - round(dpi)) < png.METRES_PER_INCH else dpi


def _decode(file: BinaryIO, chunks: list[Chunk]) -> Pixels:
    """libpng is shown only the pixels, so that no fault in the metadata can stop it."""
    parts = [png.SIGNATURE]
    for chunk in chunks:
        file.seek(chunk.offset)
        parts.append(file.read(chunk.size))
    return imagecodecs.png_decode(b"".join([*parts, png.encode_chunk(b"IEND", b"")]))


def _inflated(data: bytes, limit: int) -> bytes:
    decoder = zlib.decompressobj()
    result = decoder.decompress(data, max(limit, 1))
    if not decoder.eof:
        raise zlib.error("cut short or too large")
    return result


def _text(chunk: Chunk, limit: int) -> tuple[str, str]:
    """A text chunk's key and its text."""
    key, _, body = chunk.data.partition(b"\0")
    if chunk.kind == b"iTXt":
        is_compressed, text = body[0], body[2:].split(b"\0", 2)[-1]  # past the language and the translated key
        return key.decode("latin-1"), (_inflated(text, limit) if is_compressed else text).decode(errors="replace")
    text = _inflated(body[1:], limit) if chunk.kind == b"zTXt" else body
    return key.decode("latin-1"), text.decode("latin-1")


def _profile(contents: _Contents, space: str) -> bytes | None:
    """PNG ranks cICP, then iCCP, then sRGB, then gAMA and cHRM."""
    values = contents.values
    if b"cICP" in values and (profile := code_point_profile(*values[b"cICP"])):
        return profile
    if b"iCCP" in values:
        try:
            return _inflated(values[b"iCCP"].partition(b"\0")[2][1:], MAX_METADATA_BYTES)
        except zlib.error:
            return DAMAGED_PROFILE
    if profile := contents.raw_blocks.get("icc") or contents.raw_blocks.get("icm"):
        return profile
    if b"sRGB" in values:
        return built_in("sRGB").data if space == "RGB " else None
    (exponent,), points = values.get(b"gAMA", (0,)), values.get(b"cHRM")
    return gamma_profile(_FIXED_POINT / exponent if exponent else None, _chromaticities(points) if points else None)


def _chromaticities(numbers: Any) -> Pixels:
    return np.reshape(numbers, (4, 2)) / _FIXED_POINT
