"""XMP that is too long for one segment of a JPEG, and continues in an extension (XMP part 3, 1.1.3.1)."""

import re
from xml.parsers import expat

from lattreg_cli.imaging import xmp

_START_TAG = re.compile(b"<%s>" % xmp.IN_TAG)
_UNMOVED = (b"xml", b"rdf:", b"lattreg:")  # declarations, RDF's own attributes, and lattreg's mark


def merged(packet: bytes, extension: bytes) -> bytes:
    start, end = extension.find(b"<rdf:Description"), extension.rfind(xmp.END)
    head, close, tail = packet.rpartition(xmp.END)
    return head + extension[start:end] + close + tail if close and 0 <= start < end else packet


def split(packet: bytes, limit: int) -> tuple[bytes, bytes]:
    """The standard packet and the extension. Most programs read only the first, so only the largest properties move."""
    packet = xmp.trimmed(packet)
    staying, moving, size = sorted(_properties(packet), key=len), [], len(packet)
    while size > limit and staying:
        moving.append(staying.pop())
        size -= len(moving[-1])
    if size > limit:  # it is not the properties that are long
        return xmp.with_own(b"", xmp.own_properties(packet)), packet
    return _cut(packet, moving), xmp.without_own(_cut(packet, staying)) if moving else b""


def _properties(packet: bytes) -> list[range]:
    """Where each top-level property lies. It is an attribute or a child of a description, which is a child of RDF."""
    parser = expat.ParserCreate()
    found: list[range] = []
    parents: list[tuple[str, int]] = []  # the open elements, each with its offset

    def is_within_rdf(depth: int) -> bool:
        return len(parents) >= depth and parents[-depth][0] == "rdf:RDF"

    def start(name: str, _: object) -> None:
        if is_within_rdf(1) and (tag := _START_TAG.match(packet, parser.CurrentByteIndex)):
            attributes = xmp.ATTRIBUTE.finditer(packet, *tag.span())
            found.extend(range(*each.span()) for each in attributes if not each[1].startswith(_UNMOVED))
        parents.append((name, parser.CurrentByteIndex))

    def end(_: str) -> None:
        offset = parents.pop()[1]
        if is_within_rdf(2) and (tag := _START_TAG.match(packet, offset)):
            is_empty = tag[0].endswith(b"/>")
            found.append(range(offset, tag.end() if is_empty else packet.index(b">", parser.CurrentByteIndex) + 1))

    parser.StartElementHandler, parser.EndElementHandler = start, end
    try:
        parser.Parse(packet, True)
    except expat.ExpatError:
        return []
    return found


def _cut(packet: bytes, spans: list[range]) -> bytes:
    kept, position = [], 0
    for span in sorted(spans, key=lambda span: span.start):
        kept.append(packet[position : span.start])
        position = max(position, span.stop)
    return b"".join([*kept, packet[position:]])
