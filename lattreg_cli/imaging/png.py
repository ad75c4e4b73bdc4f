"""PNG. libpng decodes the pixels, since Pillow cuts 16-bit colour to 8 bits; the chunks around them are read here."""

import io
import struct
import zlib
from collections.abc import Iterator
from dataclasses import replace
from functools import partial
from typing import Any, BinaryIO

import imagecodecs
import numpy as np
from isal import isal_zlib

from lattreg_cli.errors import InputError
from lattreg_cli.imaging import metadata
from lattreg_cli.imaging.ifd import MAX_METADATA_BYTES, Tag, data_of
from lattreg_cli.imaging.page import DAMAGED_PROFILE, ONE_PICTURE, Loader, Page, blocks_of, unstreamed_page
from lattreg_cli.parallel import in_order
from lattreg_cli.transform.code_points import code_point_profile, gamma_profile

_SIGNATURE = b"\x89PNG\r\n\x1a\n"
_PIXEL_CHUNKS, _TEXT_CHUNKS = (b"IHDR", b"PLTE", b"tRNS", b"IDAT"), (b"tEXt", b"zTXt", b"iTXt")
_LAYOUTS = {b"IHDR": ">IIBB3x", b"pHYs": ">IIB", b"gAMA": ">I", b"cHRM": ">8I", b"cICP": ">BBx?"}
_HAS_COLOUR, _HAS_ALPHA, _SUB_FILTER, _UP_FILTER = 2, 4, 1, 2
_XMP_KEY = "XML:com.adobe.xmp"
_RAW_KEY = "Raw profile type "  # ImageMagick's and ExifTool's way to carry other blocks, in hexadecimal
_INCH = 0.0254


def read_pages(file: BinaryIO) -> list[Page]:
    chunks: dict[bytes, Any] = {}
    texts: dict[str, str] = {}
    raw: dict[str, bytes] = {}
    spans, notes, allowance = [], [], MAX_METADATA_BYTES
    for kind, span, data, is_sound in _chunks(file):
        spans += [span] * (kind in _PIXEL_CHUNKS)
        try:
            if not is_sound and kind != b"iCCP":  # a profile has a checksum of its own
                raise ValueError(f"its {kind.decode('latin-1')!r} chunk fails its checksum")
            if kind not in _TEXT_CHUNKS:
                value = struct.unpack(_LAYOUTS[kind], data) if kind in _LAYOUTS else data
                if kind == b"cHRM":
                    gamma_profile(None, np.reshape(value, (4, 2)) / 1e5)  # fails unless they span a colour space
                chunks[kind] = value
                continue
            key, text = _text(kind, data, allowance)
            allowance -= len(text)
            if key.startswith(_RAW_KEY):
                size, *digits = text.split("\n", 2)[2].split()  # after a name. Stray bytes may follow.
                raw[key.removeprefix(_RAW_KEY).lower()] = bytes.fromhex("".join(digits)[: 2 * int(size)])
            else:
                texts[key] = f"{texts[key]}\n{text}" if key in texts else text
        except (ValueError, IndexError, struct.error, zlib.error, imagecodecs.CmsError):
            if kind in _PIXEL_CHUNKS:
                raise
            notes.append(f"its {kind.decode('latin-1')!r} chunk is damaged and is left out")
    if b"IHDR" not in chunks or b"IDAT" not in chunks:
        raise ValueError("it is cut short")
    if b"fdAT" in chunks:
        raise InputError(f"is an animated PNG with several frames; {ONE_PICTURE}")
    width, height, bits, colour_type = chunks[b"IHDR"]
    colours = 3 if colour_type & _HAS_COLOUR else 1
    shape = height, width, colours + bool(colour_type & _HAS_ALPHA or b"tRNS" in chunks)
    blocks = partial(blocks_of, partial(_decode, file, spans), shape)
    profile = _profile(chunks, raw.get("icc") or raw.get("icm"), colours)
    page = unstreamed_page(
        shape, "u2" if bits == 16 else "u1", "RGB " if colours == 3 else "GRAY", blocks, profile, notes
    )
    if height * width * bits > 8 * 1032 * file.tell():  # more than deflate can pack
        raise ValueError(f"its header claims a size of {width} × {height} pixels, more than the file holds")
    *density, is_metric = chunks.get(b"pHYs", (0, 0, 0))
    # PNG holds whole dots per metre, so 300 dpi is stored as 299.9994.
    dpi = [round(d) if abs(d - round(d)) < _INCH else d for d in np.multiply(density, _INCH * (is_metric == 1))]
    exif = chunks.get(b"eXIf") or raw.get("exif") or raw.get("app1", b"")
    packet = texts.pop(_XMP_KEY, "").encode() or raw.get("xmp", b"")
    iptc = raw.get("iptc", b"")
    resources = raw.get("8bim", b"") + (iptc if iptc[:4] in (b"", b"8BIM") else metadata.as_resource(iptc))
    page = metadata.with_blocks(page, exif, packet, resources)
    return [replace(page, comments=texts, tags=page.tags | (metadata.resolution_tags(*dpi) if all(dpi) else {}))]


def _chunks(file: BinaryIO) -> Iterator[tuple[bytes, tuple[int, int], bytes, bool]]:
    """Each chunk's type, its offset and size, its data unless that is pixels, and whether its checksum holds."""
    end, at, kind = file.seek(0, io.SEEK_END), len(_SIGNATURE), b""
    while kind != b"IEND" and file.seek(at) + 8 <= end:
        size, kind = struct.unpack(">I4s", file.read(8))
        if kind == b"IDAT" and at + 12 + size > end:
            raise ValueError("it is cut short")
        is_pixels = kind in (b"IDAT", b"fdAT")
        data = b"" if is_pixels else file.read(min(size, MAX_METADATA_BYTES))
        yield kind, (at, 12 + size), data, is_pixels or zlib.crc32(kind + data) == int.from_bytes(file.read(4))
        at += 12 + size


def _decode(file: BinaryIO, spans: list[tuple[int, int]]) -> Any:
    """libpng is shown only the pixels, so that no fault in the metadata can stop it."""
    parts = (file.read(size) for at, size in spans if file.seek(at))
    return imagecodecs.png_decode(b"".join([_SIGNATURE, *parts, _chunk(b"IEND", b"")]))


def _inflated(data: bytes, limit: int) -> bytes:
    decoder = zlib.decompressobj()
    result = decoder.decompress(data, max(limit, 1))
    if not decoder.eof:
        raise zlib.error("cut short or too large")
    return result


def _text(kind: bytes, data: bytes, limit: int) -> tuple[str, str]:
    key, _, body = data.partition(b"\0")
    if kind == b"iTXt":
        text = body[2:].split(b"\0", 2)[-1]
        return key.decode("latin-1"), (_inflated(text, limit) if body[0] else text).decode(errors="replace")
    return key.decode("latin-1"), (_inflated(body[1:], limit) if kind == b"zTXt" else body).decode("latin-1")


def _profile(chunks: dict[bytes, Any], raw_profile: bytes | None, colours: int) -> bytes | None:
    """PNG ranks cICP, then iCCP, then sRGB, then gAMA and cHRM."""
    if b"cICP" in chunks and (profile := code_point_profile(*chunks[b"cICP"])):
        return profile
    if b"iCCP" in chunks:
        try:
            return _inflated(chunks[b"iCCP"].partition(b"\0")[2][1:], MAX_METADATA_BYTES)
        except zlib.error:
            return DAMAGED_PROFILE
    if raw_profile or b"sRGB" in chunks:
        return raw_profile or (code_point_profile(1, 13) if colours == 3 else None)
    (exponent,), points = chunks.get(b"gAMA", (0,)), chunks.get(b"cHRM")
    return gamma_profile(1e5 / exponent if exponent else None, np.reshape(points, (4, 2)) / 1e5 if points else None)


def _chunk(kind: bytes, data: bytes) -> bytes:
    return b"".join([len(data).to_bytes(4), kind, data, isal_zlib.crc32(data, zlib.crc32(kind)).to_bytes(4)])


def write_pages(file: BinaryIO, pages: list[Page]) -> None:
    """Bands of rows are deflated apart, on every core. Each ends on a whole byte, so they join into one stream."""
    page = pages[0].in_bands()
    colour_type = _HAS_COLOUR * (page.colours == 3) + _HAS_ALPHA * len(page.extras)
    chunks = [(b"IHDR", struct.pack(_LAYOUTS[b"IHDR"], page.width, page.height, 8 * page.dtype.itemsize, colour_type))]
    if page.profile:
        chunks.append((b"iCCP", b"ICC profile\0\0" + zlib.compress(page.profile)))
    if dpi := metadata.dots_per_inch(page.tags):
        chunks.append((b"pHYs", struct.pack(">IIB", *(min(round(value / _INCH), 2**31 - 1) for value in dpi), 1)))
    if exif := metadata.encode_exif(page.tags, page.storage.format.order):
        chunks.append((b"eXIf", exif))
    texts = {key: text.encode(errors="replace") for key, text in page.comments.items()}
    texts[_XMP_KEY] = data_of(page.tags, Tag.XMP).rstrip(b"\0")
    if resources := metadata.photoshop_resources(page.tags):
        texts[_RAW_KEY + "iptc"] = f"\nIPTC profile\n{len(resources):8}\n{resources.hex()}\n".encode()
    chunks += [(b"iTXt", key.encode("latin-1") + bytes(5) + text) for key, text in texts.items()]
    file.writelines([_SIGNATURE, *(_chunk(*chunk) for chunk in chunks), _chunk(b"IDAT", b"\x78\x01")])  # zlib's header
    checksum = 1
    for rows, chunk in in_order((partial(_deflated, load) for load in page.blocks()), 2 * page.block_bytes):
        checksum = isal_zlib.adler32(rows, checksum)
        file.write(chunk)
    file.writelines([_chunk(b"IDAT", b"\x03\0" + checksum.to_bytes(4)), _chunk(b"IEND", b"")])  # an empty last block


def _deflated(load: Loader) -> tuple[Any, bytes]:
    band = load()
    step = band.shape[-1] * band.itemsize
    stored = np.ascontiguousarray(band, band.dtype.newbyteorder(">")).reshape(len(band), -1).view(np.uint8)
    rows = np.empty((len(band), 1 + stored.shape[1]), np.uint8)
    rows[0, 0], rows[1:, 0] = _SUB_FILTER, _UP_FILTER  # the row above the first is in another band
    rows[0, 1:] = stored[0] - np.pad(stored[0, :-step], (step, 0))
    np.subtract(stored[1:], stored[:-1], out=rows[1:, 1:])
    packer = isal_zlib.compressobj(1, wbits=-15)
    return rows, _chunk(b"IDAT", packer.compress(rows.data) + packer.flush(isal_zlib.Z_SYNC_FLUSH))
