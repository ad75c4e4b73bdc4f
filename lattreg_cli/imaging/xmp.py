"""Edits to an XMP packet that leave its other bytes as they are."""

import re
from collections.abc import Mapping
from xml.parsers import expat

_OWN_SPACE, _NOTE_SPACE = b"urn:lattreg:origin:1/", b"http://ns.adobe.com/xmp/note/"
_TIFF_SPACE, _EXIF_SPACE = b"http://ns.adobe.com/tiff/1.0/", b"http://ns.adobe.com/exif/1.0/"
# The properties that describe the old pixels, by namespace, since a file may choose any prefix.
_STALE = {
    b"http://ns.adobe.com/photoshop/1.0/": b"ICCProfile|ColorMode|TextLayers",
    _EXIF_SPACE: b"ColorSpace|Gamma|ComponentsConfiguration|CompressedBitsPerPixel|Pixel[XY]Dimension|NativeDigest",
    b"http://cipa.jp/exif/1.0/": b"Gamma|InteroperabilityIndex",
    _TIFF_SPACE: b"ImageWidth|ImageLength|BitsPerSample|Compression|PhotometricInterpretation|SamplesPerPixel"
    b"|PlanarConfiguration|TransferFunction|WhitePoint|PrimaryChromaticities|YCbCr[A-Za-z]+|ReferenceBlackWhite"
    b"|NativeDigest",
    b"http://ns.adobe.com/xap/1.0/": b"Thumbnails",
    _NOTE_SPACE: b"HasExtendedXMP",
    b"http://ns.adobe.com/hdr-gain-map/1.0/": b"[A-Za-z]+",
    b"http://ns.google.com/photos/1.0/container/": b"Directory",
}
# The properties that give a size or a place in the picture.
_GEOMETRY = {
    _TIFF_SPACE: b"[XY]Resolution|ResolutionUnit",
    _EXIF_SPACE: b"SubjectArea|SubjectLocation|FocalPlane[XY]Resolution|FocalPlaneResolutionUnit",
    b"http://www.metadataworkinggroup.com/schemas/regions/": b"Regions",
    b"http://ns.microsoft.com/photo/1.2/": b"RegionInfo",
    b"http://iptc.org/std/Iptc4xmpExt/2008-02-29/": b"ImageRegion",
}
_OWN = re.compile(rb"""[\s<]lattreg:(\w+)(?:\s*=\s*["']|(?:\s[^<>]*)?>)([\w ]+)""")  # attribute or element
END = b"</rdf:RDF>"
_EMPTY = (
    b'<?xpacket begin="\xef\xbb\xbf" id="W5M0MpCehiHzreSzNTczkc9d"?><x:xmpmeta xmlns:x="adobe:ns:meta/">'
    b'<rdf:RDF xmlns:rdf="http://www.w3.org/1999/02/22-rdf-syntax-ns#"></rdf:RDF></x:xmpmeta><?xpacket end="w"?>'
)
_DECLARATION = re.compile(rb"""xmlns:([\w.-]{1,64})\s*=\s*["']([^"']{1,200})["']""")
IN_TAG = rb"""(?:[^<>"']|"[^"<]*+"|'[^'<]*+')*+"""
ATTRIBUTE = re.compile(rb"""\s([\w.:-]++)\s*+=\s*+(?:"[^"]*+"|'[^']*+')""")


def trimmed(packet: bytes) -> bytes:
    return packet[packet.find(b"<") : packet.rfind(b">") + 1]


def is_sound(packet: bytes) -> bool:
    try:
        expat.ParserCreate().Parse(trimmed(packet), True)
    except (expat.ExpatError, ValueError, LookupError):
        return False
    return True


def without_colour_claims(packet: bytes) -> bytes:
    """The packet without the properties that name the old colour space, encoding or previews."""
    return _without(packet, _STALE)


def without_orientation(packet: bytes) -> bytes:
    return _without(packet, {_TIFF_SPACE: b"Orientation"})


def without_geometry(packet: bytes) -> bytes:
    return _without(packet, _GEOMETRY)


def without_second_picture(packet: bytes) -> bytes:
    """Google's camera stores the original of a portrait in the packet, as a whole file with its own Exif."""
    return _without(packet, {b"http://ns.google.com/photos/1.0/image/": b"Data|Mime"})


def without_words(packet: bytes, words: str) -> bytes:
    """The packet without any property, in any namespace, whose name matches this pattern somewhere."""
    if not re.search(words.encode(), packet, re.IGNORECASE):
        return packet
    name = rb"(?!xmlns)(?:[\w.-]{1,64}:)?[\w.-]{0,64}?(?i:%s)[\w.-]{0,64}" % words.encode()
    return _without_names(packet, re.compile(name))


def own_properties(packet: bytes) -> dict[str, str]:
    return {name.decode(): value.decode() for name, value in _OWN.findall(packet)}


def with_own(packet: bytes, properties: dict[str, str]) -> bytes:
    """The packet with these of lattreg's properties set. One that holds no RDF gives way to a new one."""
    values = " ".join(f'lattreg:{name}="{value}"' for name, value in (own_properties(packet) | properties).items())
    rest = without_own(packet if END in packet else _EMPTY)
    return _with_description(rest, b'xmlns:lattreg="%s" %s' % (_OWN_SPACE, values.encode()))


def without_own(packet: bytes) -> bytes:
    packet = re.sub(rb'<rdf:Description rdf:about="" xmlns:lattreg="[^"]*"( lattreg:\w+="[^"]*")*/>', b"", packet)
    return _without(packet, {_OWN_SPACE: rb"\w+"})


def with_extension(packet: bytes, name: bytes) -> bytes:
    return _with_description(packet, b'xmlns:xmpNote="%s" xmpNote:HasExtendedXMP="%s"' % (_NOTE_SPACE, name))


def _with_description(packet: bytes, attributes: bytes) -> bytes:
    head, end, tail = packet.rpartition(END)
    return head + b'<rdf:Description rdf:about="" %s/>' % attributes + end + tail


def _without(packet: bytes, names: Mapping[bytes, bytes]) -> bytes:
    declared = {(prefix, space) for prefix, space in _DECLARATION.findall(packet) if space in names}
    if not declared:
        return packet
    patterns = (re.escape(prefix) + b":(?:" + names[space] + b")" for prefix, space in declared)
    return _without_names(packet, re.compile(b"|".join(patterns)))


def _without_names(packet: bytes, name: re.Pattern[bytes]) -> bytes:
    """A property is an element or an attribute."""

    def unless_unclosed(element: re.Match[bytes]) -> bytes:
        return b"" if element["unclosed"] is None else element[0]

    def unless_named(attribute: re.Match[bytes]) -> bytes:
        return b"" if name.fullmatch(attribute[1]) else attribute[0]

    start_tag = rb"<(%s)(?=[\s/>])%s" % (name.pattern, IN_TAG)
    empty, with_content = rb"(?<=/)>", rb">.*?(?:</\1\s*>|(?P<unclosed>\Z))"
    packet = re.sub(b"%s(?:%s|%s)" % (start_tag, empty, with_content), unless_unclosed, packet, flags=re.DOTALL)
    return re.sub(b"<%s>" % IN_TAG, lambda tag: ATTRIBUTE.sub(unless_named, tag[0]), packet)
