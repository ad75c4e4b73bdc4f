"""Photoshop's image resources, which also carry the IPTC record in a JPEG or PNG."""

import struct
from collections.abc import Container, Iterator

from lattreg_cli.imaging.ifd import Directory, Entry, Kind, Tag, data_of

SIGNATURE = b"8BIM"
_IPTC = 1028
# Resolution, guides, print scale and paths, which describe the picture at one size and one way up.
_GEOMETRY = {1005, 1032, 1062, 1064, *range(2000, 3000)}
# Channel names and colours, caption, IPTC and rights.
_DESCRIPTION = {1006, 1007, 1008, _IPTC, 1034, 1035, 1045, 1053, 1061, 1067, 1077}
# The rest are previews, profiles, layer states, print colour settings and second copies of Exif and XMP.
_KEPT = _GEOMETRY | _DESCRIPTION


def resource_tags(data: bytes, kept: Container[int] = _KEPT) -> Directory:
    """The descriptive resources as a tag, with the IPTC record also in a tag of its own."""
    tags: Directory = {}
    resources = []
    for number, header, content in _resources(data):
        if number in kept:
            resources.append(header + content + bytes(len(content) % 2))
        if number == _IPTC and content:
            tags[Tag.IPTC] = Entry.of(Kind.LONG, content + bytes(-len(content) % 4))  # as Photoshop types it
    if resources:
        tags[Tag.PHOTOSHOP] = Entry.of(Kind.BYTE, b"".join(resources))
    return tags


def without_geometry(tags: Directory) -> Directory:
    others = {tag: entry for tag, entry in tags.items() if tag != Tag.PHOTOSHOP}
    return resource_tags(data_of(tags, Tag.PHOTOSHOP), _DESCRIPTION) | others


def as_resource(iptc: bytes) -> bytes:
    return struct.pack(">4sHHI", SIGNATURE, _IPTC, 0, len(iptc)) + iptc + bytes(len(iptc) % 2)


def encode_resources(tags: Directory) -> bytes:
    """Image resources that include the IPTC record."""
    resources, iptc = data_of(tags, Tag.PHOTOSHOP), data_of(tags, Tag.IPTC)
    return resources + as_resource(iptc) if iptc and Tag.IPTC not in resource_tags(resources) else resources


def _resources(data: bytes) -> Iterator[tuple[int, bytes, bytes]]:
    """Each whole resource's number, header and content."""
    position = 0
    while data.startswith(SIGNATURE, position) and position + 12 <= len(data):
        number, name_length = struct.unpack_from(">HB", data, position + 4)
        name_bytes = (name_length + 2) // 2 * 2  # with its length, padded to an even number
        start = position + 6 + name_bytes + 4
        size = int.from_bytes(data[start - 4 : start])
        if start + size <= len(data):
            yield number, data[position:start], data[start : start + size]
        position = start + size + size % 2
