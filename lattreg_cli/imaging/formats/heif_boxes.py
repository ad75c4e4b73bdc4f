"""Properties of a HEIF file's primary picture that pillow-heif does not give (ISO/IEC 23008-12, section 9.3)."""

import io
import struct
from collections.abc import Iterator

Box = tuple[bytes, memoryview]  # its type and its content

_VERSION_AND_FLAGS = 4  # bytes at the start of a "full box"


def clean_aperture(data: bytes, width: int, height: int) -> tuple[slice, slice]:
    """The rows and columns of the coded picture that are to be shown (ISO/IEC 14496-12, 12.1.4)."""
    for kind, content in _primary_properties(data):
        if kind == b"clap":
            fractions = struct.iter_unpack(">iI", content[:32])
            shown_width, shown_height, x_offset, y_offset = (above / below for above, below in fractions)
            return _span(height, shown_height, y_offset), _span(width, shown_width, x_offset)
    return slice(0, height), slice(0, width)


def has_limited_range(data: bytes) -> bool:
    """Whether black is coded as 16 and white as 235, as in video."""
    for kind, content in _primary_properties(data):
        if kind == b"colr" and content[:4] == b"nclx":
            return not content[10] & 0x80
    return False


def _span(coded: int, shown: float, centre_offset: float) -> slice:
    start = int((coded - shown) / 2 + centre_offset)
    stop = start + round(shown)
    if not 0 <= start < stop <= coded:
        raise ValueError("its crop lies outside its picture")
    return slice(start, stop)


def _primary_properties(data: bytes) -> list[Box]:
    meta = next((content for kind, content in _boxes(memoryview(data)) if kind == b"meta"), None)
    if meta is None:
        return []
    parts = dict(_boxes(meta[_VERSION_AND_FLAGS:]))
    primary = int.from_bytes(parts[b"pitm"][_VERSION_AND_FLAGS:])
    properties = list(_boxes(dict(_boxes(parts[b"iprp"]))[b"ipco"]))
    tables = [content for kind, content in _boxes(parts[b"iprp"]) if kind == b"ipma"]
    return [properties[number - 1] for table in tables for number in _property_numbers(table, primary) if number]


def _property_numbers(table: memoryview, item: int) -> list[int]:
    """The item's entry in an `ipma` box. The numbers count from 1, and the top bit of each is a flag."""
    version, flags, count = struct.unpack_from(">B2xBI", table)
    item_bytes = 4 if version else 2
    number_bytes, mask = (2, 0x7FFF) if flags & 1 else (1, 0x7F)
    entries = io.BytesIO(table[8:])
    for _ in range(count):
        found = int.from_bytes(entries.read(item_bytes))
        numbers = [int.from_bytes(entries.read(number_bytes)) & mask for _ in range(entries.read(1)[0])]
        if found == item:
            return numbers
    return []


def _boxes(data: memoryview) -> Iterator[Box]:
    while len(data) >= 8:
        size, kind = struct.unpack_from(">I4s", data)
        start = 8
        if size == 1:  # a 64-bit size follows
            size, start = int.from_bytes(data[8:16]), 16
        end = max(size, start) if size else len(data)
        yield kind, data[start:end]
        data = data[end:]
