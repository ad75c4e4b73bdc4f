"""The marker segments of a JPEG file (ITU-T T.81, annex B)."""

import re
import struct
from collections.abc import Iterable, Iterator
from typing import BinaryIO, NamedTuple

START, END = b"\xff\xd8", b"\xff\xd9"
APP0, APP1, APP2, APP13, APP14, COMMENT = 0xE0, 0xE1, 0xE2, 0xED, 0xEE, 0xFE
FIRST_RESTART, SCAN, RESTART_INTERVAL = 0xD0, 0xDA, 0xDD
FRAMES = set(range(0xC0, 0xD0)) - {0xC4, 0xC8, 0xCC}
MAX_SEGMENT_BYTES = 65_533

# An application segment's data starts with the name of what it holds.
JFIF, ICC, MPF, PHOTOSHOP, ADOBE = b"JFIF\0", b"ICC_PROFILE\0", b"MPF\0", b"Photoshop 3.0\0", b"Adobe"
XMP, XMP_EXTENSION = b"http://ns.adobe.com/xap/1.0/\0", b"http://ns.adobe.com/xmp/extension/\0"

_MARKER_AND_LENGTH = re.compile(rb"\xff([\xc0-\xcf\xda-\xfe])(..)", re.DOTALL)


class Segment(NamedTuple):
    marker: int
    data: bytes


def read_segments(file: BinaryIO) -> Iterator[Segment]:
    """The segments up to the first scan's header, leaving the file just past each. Cameras may pad between them."""
    position, marker = file.seek(len(START)), 0
    while marker != SCAN:
        start = file.read(4)
        found = _MARKER_AND_LENGTH.match(start) or _MARKER_AND_LENGTH.search(start + file.read(MAX_SEGMENT_BYTES))
        if not found:
            raise ValueError("it is cut short")
        file.seek(position + found.end())
        marker, length = found[1][0], int.from_bytes(found[2])
        data = file.read(max(length - 2, 0))
        position = file.tell()
        yield Segment(marker, data)


def encode_segments(segments: Iterable[Segment]) -> bytes:
    return b"".join(struct.pack(">BBH", 0xFF, marker, len(data) + 2) + data for marker, data in segments)
