"""TIFF's tag directories (TIFF 6.0 section 2), which EXIF shares.

tifffile cannot write an EXIF directory, and Pillow changes the types of the tags that it copies. Here they pass as is.
"""

import io
import struct
from collections.abc import Container
from dataclasses import dataclass
from enum import IntEnum
from functools import cached_property
from typing import Any, BinaryIO, TypeAlias

import numpy as np
from numpy.typing import ArrayLike, NDArray

from lattreg_cli.files import MEGABYTE

MAX_METADATA_BYTES = 200 * MEGABYTE
_REPEAT_DISCOUNT = 50  # a repeated value takes no memory, but still takes time to read


class Kind(IntEnum):
    BYTE, ASCII, SHORT, LONG, RATIONAL, UNDEFINED, LONG8 = 1, 2, 3, 4, 5, 7, 16


class Tag(IntEnum):
    SUBFILE_TYPE = 254
    WIDTH = 256
    HEIGHT = 257
    BITS = 258
    COMPRESSION = 259
    PHOTOMETRIC = 262
    DOCUMENT_NAME = 269
    DESCRIPTION = 270
    STRIP_OFFSETS = 273
    ORIENTATION = 274
    SAMPLES = 277
    ROWS_PER_STRIP = 278
    STRIP_SIZES = 279
    X_RESOLUTION = 282
    Y_RESOLUTION = 283
    PLANAR = 284
    RESOLUTION_UNIT = 296
    SOFTWARE = 305
    ARTIST = 315
    PREDICTOR = 317
    TILE_WIDTH = 322
    TILE_HEIGHT = 323
    TILE_OFFSETS = 324
    TILE_SIZES = 325
    EXTRA_SAMPLES = 338
    SAMPLE_FORMAT = 339
    YCBCR_POSITIONING = 531
    XMP = 700
    COPYRIGHT = 33432
    IPTC = 33723
    PHOTOSHOP = 34377
    EXIF = 34665
    ICC = 34675
    GPS = 34853
    EXIF_VERSION = 36864
    COMPONENTS = 37121
    BITS_PER_PIXEL = 37122
    MAKER_NOTE = 37500
    USER_COMMENT = 37510
    LAYERS = 37724
    FLASHPIX_VERSION = 40960
    COLOUR_SPACE = 40961
    PIXEL_WIDTH = 40962
    PIXEL_HEIGHT = 40963
    INTEROPERABILITY = 40965
    GAMMA = 42240
    ORIGINAL_FILE = 50827


_DTYPES = {1: "u1", 2: "u1", 3: "u2", 4: "u4", 5: "u4", 6: "i1", 7: "u1", 8: "i2", 9: "i4", 10: "i4", 11: "f4"}
_DTYPES |= {12: "f8", 16: "u8", 17: "i8", 129: "u1"}  # 129 is EXIF 3's UTF-8
_PAIRS = {5, 10}  # rationals
_POINTER_KINDS = {13: Kind.LONG, 18: Kind.LONG8}
_NESTED = {Tag.EXIF, Tag.GPS, Tag.INTEROPERABILITY}


@dataclass(frozen=True)
class Entry:
    kind: int
    values: NDArray[Any]  # flat: a rational takes two
    offset: int = 0  # of the values, in the file that they were read from
    is_in_place: bool = False  # whether the file being written already has the values at that offset

    @cached_property
    def data(self) -> bytes:
        return self.values.tobytes()

    @classmethod
    def of(cls, kind: Kind, values: bytes | ArrayLike) -> "Entry":
        if isinstance(values, bytes):
            return cls(kind, np.frombuffer(values, _DTYPES[kind]))
        return cls(kind, np.array(values, _DTYPES[kind]).ravel())

    @classmethod
    def text(cls, text: str) -> "Entry":
        return cls.of(Kind.ASCII, text.encode(errors="replace") + b"\0")


Directory: TypeAlias = "dict[int, Entry | Directory]"


def data_of(directory: Directory, tag: int) -> bytes:
    """The tag's bytes as stored; empty without it."""
    entry = directory.get(tag)
    return entry.data if isinstance(entry, Entry) else b""


def numbers_of(directory: Directory, tag: int) -> list[Any]:
    entry = directory.get(tag)
    return entry.values.tolist() if isinstance(entry, Entry) else []


def nested(directory: Directory, tag: int) -> Directory:
    entry = directory.get(tag)
    return entry if isinstance(entry, dict) else {}


def without(directory: Directory, tags: Container[int]) -> Directory:
    return {tag: entry for tag, entry in directory.items() if tag not in tags}


class Format:
    """The layout of offsets, counts and entries, in a byte order, for TIFF or BigTIFF."""

    def __init__(self, order: str = "<", big: bool = False) -> None:
        self.order, self.big = order, big
        layouts = ("Q", "Q", "HHQ8s") if big else ("I", "H", "HHI4s")
        self.offset, self.count, self.entry = (struct.Struct(order + layout) for layout in layouts)
        version = struct.pack(order + "3H", 43, 8, 0) if big else struct.pack(order + "H", 42)
        self.signature = (b"II" if order == "<" else b"MM") + version  # the header, up to the first directory's offset
        self.header_bytes = len(self.signature) + self.offset.size


_FORMATS = {form.signature[:4]: form for form in (Format(order, big) for order in "<>" for big in (False, True))}


class DirectoryReader:
    """Raises ValueError for a directory that cannot be read. Single tags that cannot be are listed in `damaged`."""

    def __init__(self, file: BinaryIO) -> None:
        self._file, self._size = file, file.seek(0, io.SEEK_END)
        self._allowance = MAX_METADATA_BYTES
        self._seen: dict[bytes, bytes] = {}  # each page repeats the profile, which is held once
        self.damaged: list[int] = []
        if (form := _FORMATS.get(self._bytes(0, 4))) is None:
            raise ValueError("no TIFF header")
        self.format = form
        self.first = self._number(len(form.signature), form.offset)

    def read(self, offset: int, depth: int = 0) -> tuple[Directory, int]:
        """The directory at `offset`, and the offset of the next one (0 after the last)."""
        form = self.format
        start, length = offset + form.count.size, self._number(offset, form.count) * form.entry.size
        directory: Directory = {}
        for tag, kind, count, field in form.entry.iter_unpack(self._bytes(start, length)):
            try:
                if tag in _NESTED and depth < 2 and kind in (Kind.LONG, Kind.LONG8, *_POINTER_KINDS):
                    pointer = self._entry(_POINTER_KINDS.get(kind, kind), 1, field).values.item()
                    directory[tag] = self.read(pointer, depth + 1)[0] if pointer else {}
                elif tag == Tag.LAYERS:  # may be gigabytes, and only its presence matters
                    directory[tag] = Entry.of(Kind.UNDEFINED, b"")
                elif kind in _DTYPES and tag not in _NESTED:
                    directory[tag] = self._entry(kind, count, field)
            except ValueError:
                self.damaged.append(tag)
        has_link = depth == 0 and start + length + form.offset.size <= self._size
        return directory, self._number(start + length, form.offset) if has_link else 0

    def _entry(self, kind: int, count: int, field: bytes) -> Entry:
        dtype = np.dtype(self.format.order + _DTYPES[kind])
        size = count * dtype.itemsize * (2 if kind in _PAIRS else 1)
        if size <= len(field):
            return Entry(kind, np.frombuffer(field[:size], dtype))
        (offset,) = self.format.offset.unpack(field)
        return Entry(kind, np.frombuffer(self._bytes(offset, size), dtype), offset)

    def _number(self, offset: int, layout: struct.Struct) -> int:
        return layout.unpack(self._bytes(offset, layout.size))[0]

    def _bytes(self, offset: int, size: int) -> bytes:
        if offset + size > self._size:
            raise ValueError("a tag directory is cut short")
        if size > self._allowance:
            raise ValueError(f"over {MAX_METADATA_BYTES // MEGABYTE} MB of tags")
        self._file.seek(offset)
        data = self._file.read(size)
        self._allowance -= size // _REPEAT_DISCOUNT if data in self._seen else size
        return self._seen.setdefault(data, data)


def encode_directory(directory: Directory, form: Format, start: int, following: int = 0) -> bytes:
    """The bytes to put at the even offset `start`. `following` is the offset of the next directory."""
    link = start + form.count.size + len(directory) * form.entry.size
    table, body = bytearray(form.count.pack(len(directory))), bytearray()
    for tag, entry in sorted(directory.items()):
        place = link + form.offset.size + len(body)
        if isinstance(entry, dict):
            table += form.entry.pack(tag, Kind.LONG8 if form.big else Kind.LONG, 1, form.offset.pack(place))
            body += encode_directory(entry, form, place)
            continue
        # IPTC is a byte stream that custom types as LONG, so it must not be swapped.
        values = entry.values if tag == Tag.IPTC else entry.values.astype(form.order + _DTYPES[entry.kind])
        field = values.tobytes()
        if entry.is_in_place and len(field) > form.offset.size:
            field = form.offset.pack(entry.offset)
        elif len(field) > form.offset.size:
            body += field + bytes(len(field) % 2)
            field = form.offset.pack(place)
        table += form.entry.pack(tag, entry.kind, len(values) // (2 if entry.kind in _PAIRS else 1), field)
    return bytes(table + form.offset.pack(following) + body)


def encode_file(directory: Directory, form: Format, data: bytes = b"", following: int = 0) -> bytes:
    """A TIFF's header, any `data`, and one directory, which is what an Exif block is."""
    data += bytes(len(data) % 2)
    start = form.header_bytes + len(data)
    return form.signature + form.offset.pack(start) + data + encode_directory(directory, form, start, following)
