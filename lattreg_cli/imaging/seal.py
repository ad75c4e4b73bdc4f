"""Checksums that tell whether a source has changed, and whether an output is still as lattreg wrote it.

They guard against accidents, not forgery, so they are CRC-32, which is ten times as quick as a cryptographic hash.
"""

import re
from collections.abc import Callable
from pathlib import Path
from typing import BinaryIO, NamedTuple

from isal import isal_zlib

from lattreg_cli.imaging import xmp

_PIECE_BYTES = 2**18  # stays in a core's cache
_CHUNK_CRC_BYTES = 4  # a PNG's head ends with a checksum that depends on the seal, so no seal covers these
_SEAL = re.compile(r"([0-9a-f]{8}) ([0-9a-f]{12}) ([0-9a-f]{8})")


class Seal(NamedTuple):
    """The checksum is of the file's body, and then of its head with a blank seal in place of this one."""

    head_bytes: int = 0
    file_bytes: int = 0
    checksum: int = 0

    def __str__(self) -> str:
        return f"{self.head_bytes:08x} {self.file_bytes:012x} {self.checksum:08x}"

    @classmethod
    def parse(cls, text: str) -> "Seal | None":
        found = _SEAL.fullmatch(text)
        return cls(*(int(part, 16) for part in found.groups())) if found else None

    def fits(self, path: Path) -> bool:
        if path.stat().st_size != self.file_bytes or self.head_bytes > self.file_bytes:
            return False
        with path.open("rb") as file:
            head = file.read(self.head_bytes).replace(str(self).encode(), str(Seal()).encode())
            return isal_zlib.crc32(head[:-_CHUNK_CRC_BYTES], _checksum_of_rest(file)) == self.checksum


class SealedFile:
    """An image file being written: first its head, which holds the XMP, and then its body in order."""

    def __init__(self, file: BinaryIO, packet: bytes) -> None:
        self.xmp = packet
        self._file, self._checksum = file, 0

    def write_head(self, encode: Callable[[bytes], bytes]) -> None:
        """`encode` gives the head around an XMP packet. `finish` calls it again, and needs the same length."""
        self._encode_head = encode
        self.xmp = xmp.with_own(self.xmp, {"Seal": str(Seal())})
        self._file.write(encode(self.xmp))

    def write(self, data: bytes | bytearray | memoryview) -> int:
        self._checksum = isal_zlib.crc32(data, self._checksum)
        return self._file.write(data)

    def tell(self) -> int:
        return self._file.tell()

    def finish(self) -> None:
        head = self._encode_head(self.xmp)
        seal = Seal(len(head), self.tell(), isal_zlib.crc32(head[:-_CHUNK_CRC_BYTES], self._checksum))
        self._file.seek(0)
        self._file.write(self._encode_head(self.xmp.replace(str(Seal()).encode(), str(seal).encode())))


def fingerprint(path: Path) -> str:
    """The file's length and checksum."""
    with path.open("rb") as file:
        checksum = _checksum_of_rest(file)
        return f"{file.tell():x} {checksum:08x}"


def _checksum_of_rest(file: BinaryIO) -> int:
    checksum = 0
    while piece := file.read(_PIECE_BYTES):
        checksum = isal_zlib.crc32(piece, checksum)
    return checksum
