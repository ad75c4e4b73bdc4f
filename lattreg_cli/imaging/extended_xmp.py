"""XMP that is too long for one segment of a JPEG, and continues in an extension (XMP part 3, 1.1.3.1)."""

from typing import Any

from lattreg_cli.errors import InputError
from lattreg_cli.imaging import xmp

_RDF = "http://www.w3.org/1999/02/22-rdf-syntax-ns#"


def merged(packet: bytes, extension: bytes) -> bytes:
    start, end = extension.find(b"<rdf:Description"), extension.rfind(xmp.END)
    head, close, tail = packet.rpartition(xmp.END)
    return head + extension[start:end] + close + tail if close and 0 <= start < end else packet


def split(packet: bytes, limit: int) -> tuple[bytes, bytes]:
    """The standard packet and the extension. Most programs read only the first, so only the largest properties move."""
    from defusedxml import minidom

    try:
        standard, extension = (minidom.parseString(xmp.trimmed(packet)) for _ in range(2))
        sizes = [_size(node) for _, node in _properties(standard)]
        excess, moved = len(standard.toxml("utf-8")) - limit, set()
        for number in sorted(range(len(sizes)), key=lambda number: -sizes[number]):
            if excess > 0:
                moved.add(number)
                excess -= sizes[number]
        _remove(standard, moved)
        _remove(extension, set(range(len(sizes))) - moved)
        kept, rest = _encoded(standard.childNodes), _encoded([extension.documentElement])
    except (ValueError, RecursionError) as error:
        raise InputError("has XMP that is too long for a JPEG, and cannot be divided; write a .tif") from error
    if len(kept) > limit:  # it is not the properties that are long
        return xmp.with_own(b"", xmp.own_properties(packet)), packet
    return kept, rest if moved else b""


def _properties(document: Any) -> list[tuple[Any, Any]]:
    """Each top-level property, with the description that holds it."""
    found = []
    for root in document.getElementsByTagNameNS(_RDF, "RDF")[:1]:
        for description in _elements(root):
            attributes = [node for node in description.attributes.values() if node.prefix not in ("xmlns", "rdf", None)]
            found += [(description, node) for node in attributes + _elements(description)]
    return found


def _elements(parent: Any) -> list[Any]:
    return [node for node in parent.childNodes if node.nodeType == node.ELEMENT_NODE]


def _size(node: Any) -> int:
    """In bytes, at least. lattreg's own mark counts as nothing, so that it never moves."""
    if node.namespaceURI == xmp.OWN_SPACE.decode():
        return 0
    return len((node.name + node.value if node.nodeType == node.ATTRIBUTE_NODE else node.toxml()).encode())


def _remove(document: Any, numbers: set[int]) -> None:
    for number, (description, node) in enumerate(_properties(document)):
        if number in numbers and node.nodeType == node.ATTRIBUTE_NODE:
            description.removeAttributeNode(node)
        elif number in numbers:
            description.removeChild(node)


def _encoded(nodes: list[Any]) -> bytes:
    return "".join(node.toxml() for node in nodes).encode()
