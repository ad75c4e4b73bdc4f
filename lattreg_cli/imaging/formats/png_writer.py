"""Writing PNG. Bands of rows are deflated apart, on every core. Each ends on a whole byte, so they join up."""

import struct
import zlib
from functools import partial

import numpy as np
from isal import isal_zlib

from lattreg_cli.imaging import exif, metadata, photoshop
from lattreg_cli.imaging.formats import png_chunks as png
from lattreg_cli.imaging.formats.png_chunks import encode_chunk
from lattreg_cli.imaging.page import Loader, Page, Pixels
from lattreg_cli.imaging.seal import SealedFile
from lattreg_cli.parallel import in_order

_SUB_FILTER, _UP_FILTER = 1, 2
_ZLIB_HEADER, _EMPTY_LAST_BLOCK = b"\x78\x01", b"\x03\0"


def write_pages(file: SealedFile, pages: list[Page]) -> None:
    page = pages[0].in_bands()
    colour_type = (png.HAS_COLOUR if page.colours == 3 else 0) | (png.HAS_ALPHA if page.extras else 0)
    header = struct.pack(png.LAYOUTS[b"IHDR"], page.width, page.height, 8 * page.dtype.itemsize, colour_type)
    start = png.SIGNATURE + encode_chunk(b"IHDR", header)
    file.write_head(lambda packet: start + _text_chunk(png.XMP_KEY, packet.rstrip(b"\0")))
    file.write(b"".join(_metadata_chunks(page)) + encode_chunk(b"IDAT", _ZLIB_HEADER))
    checksum = 1
    for rows, chunk in in_order((partial(_deflated, load) for load in page.blocks()), 2 * page.block_bytes):
        checksum = isal_zlib.adler32(rows.data, checksum)
        file.write(chunk)
    file.write(encode_chunk(b"IDAT", _EMPTY_LAST_BLOCK + checksum.to_bytes(4)) + encode_chunk(b"IEND", b""))


def _metadata_chunks(page: Page) -> list[bytes]:
    chunks = []
    if page.profile:
        chunks.append(encode_chunk(b"iCCP", b"ICC profile\0\0" + zlib.compress(page.profile)))
    if dpi := metadata.dots_per_inch(page.tags):
        per_metre = (min(round(value / png.METRES_PER_INCH), 2**31 - 1) for value in dpi)
        chunks.append(encode_chunk(b"pHYs", struct.pack(png.LAYOUTS[b"pHYs"], *per_metre, 1)))
    if block := exif.encode_block(page, page.tags):
        chunks.append(encode_chunk(b"eXIf", block))
    chunks += [_text_chunk(key, text.encode(errors="replace")) for key, text in page.comments.items()]
    if resources := photoshop.encode_resources(page.tags):
        listing = f"\nIPTC profile\n{len(resources):8}\n{resources.hex()}\n"
        chunks.append(_text_chunk(png.RAW_KEY + "iptc", listing.encode()))
    return chunks


def _text_chunk(key: str, text: bytes) -> bytes:
    """Uncompressed, and in no stated language."""
    return encode_chunk(b"iTXt", key.encode("latin-1") + bytes(5) + text)


def _deflated(load: Loader) -> tuple[Pixels, bytes]:
    """A band's filtered rows, and their chunk."""
    band = load()
    pixel_bytes = band.shape[-1] * band.itemsize
    stored = np.ascontiguousarray(band, band.dtype.newbyteorder(">")).reshape(len(band), -1).view(np.uint8)
    rows = np.empty((len(band), 1 + stored.shape[1]), np.uint8)
    rows[0, 0] = _SUB_FILTER  # the row above the first is in another band
    rows[0, 1:] = stored[0] - np.pad(stored[0, :-pixel_bytes], (pixel_bytes, 0))
    rows[1:, 0] = _UP_FILTER
    np.subtract(stored[1:], stored[:-1], out=rows[1:, 1:])
    packer = isal_zlib.compressobj(1, wbits=-15)
    return rows, encode_chunk(b"IDAT", packer.compress(rows.data) + packer.flush(isal_zlib.Z_SYNC_FLUSH))
