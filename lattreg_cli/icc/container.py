"""The header and tag table of an ICC profile (ICC.1 clause 7)."""

import hashlib
import struct
from dataclasses import dataclass, field
from datetime import datetime
from pathlib import Path

import numpy as np

from lattreg_cli.colour import D50
from lattreg_cli.errors import InputError
from lattreg_cli.files import MEGABYTE, read_limited
from lattreg_cli.icc.tags import decode_text, encode_matrix, fixed_point

MAX_PROFILE_BYTES = 100 * MEGABYTE
SUFFIXES = (".icc", ".icm")
MAX_TAGS = 100  # LittleCMS's own limit
DATE_BYTES = slice(24, 36)  # of the header
_HEADER_BYTES = 128
_VERSIONS = {2: b"\x02\x40\0\0", 4: b"\x04\x30\0\0"}
_BRADFORD = np.array([[0.8951, 0.2664, -0.1614], [-0.7502, 1.7135, 0.0367], [0.0389, -0.0685, 1.0296]])  # ICC.1 E.3
_REMEDY = "copy or build the profile again"


@dataclass(frozen=True)
class Profile:
    """A profile's bytes, with the header fields and tags located. Signatures keep their padding, as in "RGB "."""

    data: bytes = field(repr=False)
    name: str  # the file, for messages
    version: int
    device_class: str
    colour_space: str
    connection_space: str
    tags: dict[str, bytes] = field(repr=False)
    # ArgyllCMS's `arts` tag: the matrix of the cone space in which it scales colours to the paper's white, where the
    # ICC scales XYZ. Its profiles from before that tag existed all used Bradford's matrix.
    cone_space: bytes = field(default=b"", repr=False)
    gray_original: "Profile | None" = field(default=None, repr=False)  # the GRAY profile that this RGB one stands for

    @property
    def is_rgb_printer(self) -> bool:
        return is_rgb_printer(self.data)

    @property
    def is_printer(self) -> bool:
        """Whether it is of an RGB or a GRAY printer."""
        return is_rgb_printer(self.data) or is_gray_printer(self.data)

    @property
    def description(self) -> str:
        return decode_text(self.tags.get("desc", b"")) or Path(self.name).name


def is_profile(data: bytes) -> bool:
    return data[36:40] == b"acsp"


def is_rgb_printer(header: bytes) -> bool:
    return is_profile(header) and header[12:20] == b"prtrRGB "


def is_gray_printer(header: bytes) -> bool:
    return is_profile(header) and header[12:20] == b"prtrGRAY"


def read_header(path: Path) -> bytes:
    with path.open("rb") as file:
        return file.read(_HEADER_BYTES)


def read_profile(path: Path) -> Profile:
    return parse_profile(read_limited(path, MAX_PROFILE_BYTES, "an ICC profile"), str(path))


def parse_profile(data: bytes, name: str = "profile") -> Profile:
    if not is_profile(data):
        raise InputError("is not an ICC profile; give an .icc or .icm file", name)
    count = int.from_bytes(data[_HEADER_BYTES : _HEADER_BYTES + 4])
    table = data[_HEADER_BYTES + 4 : _HEADER_BYTES + 4 + 12 * count]
    if not 0 < count <= MAX_TAGS or len(table) < 12 * count:
        raise InputError(f"has a damaged tag table; {_REMEDY}", name)
    blocks: dict[tuple[int, int], bytes] = {}
    tags = {}
    for signature, offset, size in struct.iter_unpack(">4sII", table):
        if offset + size > len(data):
            raise InputError(f"is cut short inside its {signature.decode('latin-1')!r} tag; {_REMEDY}", name)
        if (offset, size) not in blocks:
            blocks[offset, size] = data[offset : offset + size]
            if sum(map(len, blocks.values())) > 2 * len(data):
                raise InputError(f"has tags that overlap; {_REMEDY}", name)
        tags[signature.decode("latin-1")] = blocks[offset, size]
    device_class, colour_space, connection_space = (data[at : at + 4].decode("latin-1") for at in (12, 16, 20))
    is_argylls = data[80:84] == b"argl"
    cone_space = tags.get("arts", encode_matrix(_BRADFORD) if is_argylls else b"")
    return Profile(data, name, data[8], device_class, colour_space, connection_space, tags, cone_space)


def assemble_profile(
    tags: dict[str, bytes],
    version: int,
    created: datetime,
    device_class: str = "prtr",
    colour_space: str = "RGB ",
    connection_space: str = "Lab ",
    intent: int = 0,
) -> bytes:
    """A whole profile, v2.4 or v4.3, from encoded tags. Equal tags share one block."""
    offsets: dict[bytes, int] = {}
    body, start = bytearray(), _HEADER_BYTES + 4 + 12 * len(tags)
    table = struct.pack(">I", len(tags))
    for signature, block in tags.items():
        if block not in offsets:
            offsets[block] = start + len(body)
            body += block + bytes(-len(block) % 4)
        table += struct.pack(">4sII", signature.encode(), offsets[block], len(block))

    header = bytearray(_HEADER_BYTES)
    header[0:4] = struct.pack(">I", start + len(body))
    header[8:24] = _VERSIONS[version] + (device_class + colour_space + connection_space).encode()
    header[DATE_BYTES] = struct.pack(">6H", *created.timetuple()[:6])
    header[36:40] = b"acsp"
    header[68:80] = fixed_point(D50)
    if version == 4:  # the ID is taken with the intent still zero (7.2.18); v2 reserves these bytes
        header[84:100] = hashlib.md5(header + table + body, usedforsecurity=False).digest()
    header[64:68] = struct.pack(">I", intent)
    return bytes(header + table + body)
