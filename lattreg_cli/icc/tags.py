"""Text, number and curve tag types (ICC.1 clause 10), and the date that goes in a header."""

import os
import struct
from datetime import UTC, datetime

import numpy as np

from lattreg_cli.arrays import Array
from lattreg_cli.errors import InputError
from lattreg_cli.spelling import plain_spelling


def creation_time() -> datetime:
    """Now, or SOURCE_DATE_EPOCH where that is set, so that a build can be repeated byte for byte."""
    epoch = os.environ.get("SOURCE_DATE_EPOCH")
    try:
        return datetime.fromtimestamp(int(epoch), UTC) if epoch else datetime.now(UTC)
    except (ValueError, OverflowError, OSError):
        raise InputError(f"SOURCE_DATE_EPOCH is {epoch!r}; set it to whole seconds since 1970, or unset it") from None


def fixed_point(values: Array) -> bytes:
    """s15Fixed16 numbers."""
    return np.rint(np.asarray(values) * 65536).astype(">i4").tobytes()


def encode_xyz(xyz: Array) -> bytes:
    return b"XYZ \0\0\0\0" + fixed_point(xyz)


def encode_matrix(matrix: Array) -> bytes:
    return b"sf32\0\0\0\0" + fixed_point(matrix)


def encode_curve(values: Array) -> bytes:
    """curveType, from values on 0-1 that are sampled evenly."""
    return b"curv\0\0\0\0" + struct.pack(">I", len(values)) + np.rint(65535 * values.clip(0, 1)).astype(">u2").tobytes()


def decode_numbers(tag: bytes, count: int) -> Array | None:
    """The first numbers of an XYZ or sf32 tag, or None if it does not hold that many."""
    if tag[:4] not in (b"XYZ ", b"sf32") or len(tag) < 8 + 4 * count:
        return None
    return np.frombuffer(tag, ">i4", count, 8) / 65536


def _ascii(text: str) -> bytes:
    """The nearest 7-bit spelling, NUL-terminated."""
    return plain_spelling(text).replace("\0", "").encode("ascii") + b"\0"


def encode_text(text: str) -> bytes:
    """textType, which is 7-bit in both versions."""
    return b"text\0\0\0\0" + _ascii(text)


def encode_description(text: str, version: int) -> bytes:
    """v4's multiLocalizedUnicodeType, or v2's textDescriptionType with both its ASCII and its Unicode string."""
    wide = text.replace("\0", "").encode("utf-16-be", "replace")
    if version == 4:
        return b"mluc\0\0\0\0" + struct.pack(">II4sII", 1, 12, b"enUS", len(wide), 28) + wide
    narrow = _ascii(text)
    unicode_part = struct.pack(">4sI", b"enUS", len(wide) // 2 + 1) + wide + b"\0\0"
    mac_script_part = bytes(2 + 1 + 67)
    return b"desc\0\0\0\0" + struct.pack(">I", len(narrow)) + narrow + unicode_part + mac_script_part


def encode_copyright(text: str, version: int) -> bytes:
    return encode_description(text, version) if version == 4 else encode_text(text)


def decode_text(tag: bytes) -> str:
    """The string in a text, desc or mluc tag; empty for any other type."""

    def number(at: int) -> int:
        return int.from_bytes(tag[at : at + 4])

    def wide(at: int, size: int) -> str:
        return tag[at : at + size].decode("utf-16-be", "replace").strip("\0\ufeff")

    match tag[:4]:
        case b"text":
            return tag[8:].rstrip(b"\0").decode("latin-1")
        case b"mluc":
            return wide(number(24), number(20))
        case b"desc":
            end = 12 + number(8)
            narrow = tag[12:end].rstrip(b"\0").decode("latin-1")
            full = wide(end + 8, 2 * number(end + 4))
            # Some makers fill the Unicode string with rubbish, so it counts only where the ASCII one lost letters.
            is_lossy = not narrow or "?" in narrow or not narrow.isascii() or narrow == plain_spelling(full)
            return full if is_lossy and full else narrow
    return ""
