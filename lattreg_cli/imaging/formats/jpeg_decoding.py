"""A JPEG's pixels, or a ValueError if some of them are lost.

libjpeg fills in what is missing and only warns. simplejpeg tells whether it warned, which settles most files in one
pass. Any other file, and every file where simplejpeg is not installed, is decoded by imagecodecs, which wraps the same
decoder, and is tested here.
"""

import re
from itertools import pairwise

import imagecodecs
import numpy as np

from lattreg_cli.imaging.formats.jpeg_segments import END, FIRST_RESTART, FRAMES, SCAN, START
from lattreg_cli.imaging.page import Pixels

try:
    import simplejpeg
except ImportError:  # it has no wheels for the newest Python
    simplejpeg = None

_SPACES = {1: "GRAY", 3: "RGB", 4: "CMYK"}
_MARKER = re.compile(rb"\xff+([\xc0-\xfe])")
_RESTARTS = range(FIRST_RESTART, FIRST_RESTART + 8)
_PROGRESSIVE, _FIRST_ARITHMETIC = 0xC2, 0xC9  # kinds of frame
_FILLER = b"\xb6\xdb\x6d" * 10  # 110 over and over, which never decodes like the zeros that stand in for lost data
_MOST_PADDING_VALUES = 64  # zeros or text have fewer different bytes than this, and coded pixels have more


def decode_jpeg(data: bytes, channels: int) -> Pixels:
    """(rows, columns, channels). CMYK comes as it is stored, which may be inverted."""
    pixels = _decode_strictly(data, colorspace=_SPACES[channels])
    return _decode_and_test(data) if pixels is None else pixels


def check_jpeg(data: bytes, channels: int) -> None:
    """For a stream that another library will decode. At its smallest size, every code is still read."""
    if _decode_strictly(data, colorspace="CMYK" if channels == 4 else "GRAY", min_height=1, min_width=1) is None:
        _decode_and_test(data)


def _decode_strictly(data: bytes, **options: object) -> Pixels | None:
    """None if simplejpeg is missing, or if it objects to something that may be harmless."""
    try:
        return simplejpeg.decode_jpeg(data, strict=True, **options) if simplejpeg else None
    except (ValueError, KeyError) as error:
        if _reports_lost_pixels(str(error)):
            raise ValueError("its coded pixels are corrupt") from error
        return None


def _reports_lost_pixels(warning: str) -> bool:
    """The one use of libjpeg's wording (jerror.h). Nothing else shows a bad code, or one interval out of step."""
    if skipped := re.search(r"(\d+) extraneous bytes before marker 0x(..)", warning):
        return int(skipped[1]) > _MOST_PADDING_VALUES and int(skipped[2], 16) != END[1]
    return warning.startswith("Corrupt JPEG data")


def _decode_and_test(data: bytes) -> Pixels:
    """A sound stream's pixels do not depend on what follows its coded data, and do depend on the last of that data."""
    frame, ends = _ends_of_coded_data(data)
    pixels = _decode(data)
    if frame >= _FIRST_ARITHMETIC:  # an arithmetic decoder is meant to read past the end
        return pixels
    with_filler = _FILLER.join(data[start:stop] for start, stop in pairwise([0, *ends]))
    if not np.array_equal(_decode(with_filler + _FILLER + END), pixels):
        raise ValueError("some of its coded pixels are missing")
    # Cameras pad the end. But if the decoder never reached data as varied as coded pixels, it had lost its way.
    tail = _varied_tail(data, ends[-1])
    if tail and np.array_equal(_decode(data[: ends[-1] - tail] + END), pixels):
        raise ValueError("its coded pixels are out of step")
    return pixels


def _decode(data: bytes) -> Pixels:
    return np.atleast_3d(imagecodecs.jpeg8_decode(data))


def _ends_of_coded_data(data: bytes) -> tuple[int, list[int]]:
    """The kind of frame, and the offset at which each scan or restart interval ends."""
    frame, ends, position, is_in_scan, restarts = 0, [], len(START), False, 0
    while found := _MARKER.search(data, position):
        marker, position = found[1][0], found.end()
        if is_in_scan:
            ends.append(found.start())
        if marker == END[1] and ends:
            return frame, ends
        if marker in _RESTARTS:
            if marker != _RESTARTS[restarts % len(_RESTARTS)]:
                raise ValueError("its restart markers are out of order")
            restarts += 1
            continue
        if marker in FRAMES:
            frame = marker
        is_in_scan, restarts = marker == SCAN, 0
        position += int.from_bytes(data[position : position + 2])
    # A file that lacks only its last marker is whole, unless further scans might have followed.
    if frame == _PROGRESSIVE or not is_in_scan:
        raise ValueError("it is cut short")
    return frame, [*ends, len(data)]


def _varied_tail(data: bytes, end: int) -> int:
    """How many bytes before `end` it takes to hold more values than padding does. 0 if the scan has too few."""
    scan = data.rfind(bytes([0xFF, SCAN]), 0, end)
    start = scan + 2 + int.from_bytes(data[scan + 2 : scan + 4])  # past the scan's header
    last_places = sorted((data.rfind(value, start, end) for value in range(256)), reverse=True)
    place = last_places[_MOST_PADDING_VALUES]
    return end - place if place >= 0 else 0
