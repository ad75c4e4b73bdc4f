"""The chunks of a PNG file."""

import io
import struct
from collections.abc import Iterator
from typing import BinaryIO, NamedTuple

from isal import isal_zlib

from lattreg_cli.imaging.ifd import MAX_METADATA_BYTES

SIGNATURE = b"\x89PNG\r\n\x1a\n"
LAYOUTS = {b"IHDR": ">IIBB3x", b"pHYs": ">IIB", b"gAMA": ">I", b"cHRM": ">8I", b"cICP": ">BBx?"}
HAS_COLOUR, HAS_ALPHA = 2, 4  # bits of the colour type
XMP_KEY = "XML:com.adobe.xmp"
RAW_KEY = "Raw profile type "  # ImageMagick's and ExifTool's way to carry other blocks, in hexadecimal
METRES_PER_INCH = 0.0254
_FRAME_BYTES = 12  # a chunk's length, type and checksum


class Chunk(NamedTuple):
    kind: bytes
    offset: int
    size: int  # in the file
    data: bytes  # empty for pixels
    is_sound: bool  # whether its checksum holds


def read_chunks(file: BinaryIO) -> Iterator[Chunk]:
    end, offset, kind = file.seek(0, io.SEEK_END), len(SIGNATURE), b""
    while kind != b"IEND" and offset + 8 <= end:
        file.seek(offset)
        length, kind = struct.unpack(">I4s", file.read(8))
        size = _FRAME_BYTES + length
        if kind == b"IDAT" and offset + size > end:
            raise ValueError("it is cut short")
        if kind in (b"IDAT", b"fdAT"):
            yield Chunk(kind, offset, size, b"", is_sound=True)
        else:
            data = file.read(min(length, MAX_METADATA_BYTES))
            yield Chunk(kind, offset, size, data, is_sound=_checksum(kind, data) == file.read(4))
        offset += size


def encode_chunk(kind: bytes, data: bytes) -> bytes:
    return b"".join([len(data).to_bytes(4), kind, data, _checksum(kind, data)])


def _checksum(kind: bytes, data: bytes) -> bytes:
    return isal_zlib.crc32(data, isal_zlib.crc32(kind)).to_bytes(4)
