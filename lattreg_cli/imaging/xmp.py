"""Edits to an XMP packet that leave its other bytes as they are."""

import re
from collections.abc import Mapping
from functools import partial
from xml.parsers import expat

_OWN_SPACE, _NOTE_SPACE = b"urn:lattreg:origin:1/", b"http://ns.adobe.com/xmp/note/"
# The properties that describe the old pixels, by namespace, since a file may choose any prefix.
_STALE = {
    b"http://ns.adobe.com/photoshop/1.0/": b"ICCProfile|ColorMode|TextLayers",
    b"http://ns.adobe.com/exif/1.0/": b"ColorSpace|Gamma|ComponentsConfiguration|CompressedBitsPerPixel|NativeDigest",
    b"http://cipa.jp/exif/1.0/": b"Gamma|InteroperabilityIndex",
    b"http://ns.adobe.com/tiff/1.0/": b"BitsPerSample|Compression|PhotometricInterpretation|SamplesPerPixel"
    b"|PlanarConfiguration|TransferFunction|WhitePoint|PrimaryChromaticities|YCbCr[A-Za-z]+|ReferenceBlackWhite"
    b"|NativeDigest",
    b"http://ns.adobe.com/xap/1.0/": b"Thumbnails",
    _NOTE_SPACE: b"HasExtendedXMP",
    b"http://ns.adobe.com/hdr-gain-map/1.0/": b"[A-Za-z]+",
    b"http://ns.google.com/photos/1.0/container/": b"Directory",
}
_OWN = re.compile(rb"""[\s<]lattreg:(\w+)(?:\s*=\s*["']|(?:\s[^<>]*)?>)([\w ]+)""")  # attribute or element
_END = b"</rdf:RDF>"
_EMPTY = (
    b'<?xpacket begin="\xef\xbb\xbf" id="W5M0MpCehiHzreSzNTczkc9d"?><x:xmpmeta xmlns:x="adobe:ns:meta/">'
    b'<rdf:RDF xmlns:rdf="http://www.w3.org/1999/02/22-rdf-syntax-ns#"></rdf:RDF></x:xmpmeta><?xpacket end="w"?>'
)
_DECLARATION = re.compile(rb"""xmlns:([\w.-]{1,64})\s*=\s*["']([^"']{1,200})["']""")
_IN_TAG = rb"""(?:[^<>"']|"[^"<]*+"|'[^'<]*+')*+"""
_ATTRIBUTE = re.compile(rb"""\s([\w.:-]++)\s*+=\s*+(?:"[^"]*+"|'[^']*+')""")


def is_sound(packet: bytes) -> bool:
    try:
        expat.ParserCreate().Parse(packet[packet.find(b"<") : packet.rfind(b">") + 1], True)
    except (expat.ExpatError, ValueError, LookupError):
        return False
    return True


def without_colour_claims(packet: bytes) -> bytes:
    """The packet without the properties that name the old colour space, encoding or previews."""
    return _without(packet, _STALE)


def without_orientation(packet: bytes) -> bytes:
    return _without(packet, {b"http://ns.adobe.com/tiff/1.0/": b"Orientation"})


def own_properties(packet: bytes) -> dict[str, str]:
    return {name.decode(): value.decode() for name, value in _OWN.findall(packet)}


def with_own(packet: bytes, properties: dict[str, str]) -> bytes:
    """The packet with these of lattreg's properties set. One that holds no RDF gives way to a new one."""
    values = " ".join(f'lattreg:{name}="{value}"' for name, value in (own_properties(packet) | properties).items())
    packet = re.sub(rb'<rdf:Description rdf:about="" xmlns:lattreg="[^"]*"( lattreg:\w+="[^"]*")*/>', b"", packet)
    rest = _without(packet if _END in packet else _EMPTY, {_OWN_SPACE: rb"\w+"})
    return _with_description(rest, b'xmlns:lattreg="%s" %s' % (_OWN_SPACE, values.encode()))


def pointer_to(extension: bytes) -> bytes:
    return _with_description(_EMPTY, b'xmlns:xmpNote="%s" xmpNote:HasExtendedXMP="%s"' % (_NOTE_SPACE, extension))


def _with_description(packet: bytes, attributes: bytes) -> bytes:
    head, end, tail = packet.rpartition(_END)
    return head + b'<rdf:Description rdf:about="" %s/>' % attributes + end + tail


def _without(packet: bytes, names: Mapping[bytes, bytes]) -> bytes:
    declared = {(prefix, space) for prefix, space in _DECLARATION.findall(packet) if space in names}
    if not declared:
        return packet
    stale = re.compile(b"|".join(re.escape(prefix) + b":(?:" + names[space] + b")" for prefix, space in declared))
    element = rb"<(%s)(?=[\s/>])%s(?:(?<=/)>|>.*?(?:</\1\s*>|(\Z)))" % (stale.pattern, _IN_TAG)
    packet = re.sub(element, lambda found: b"" if found[2] is None else found[0], packet, flags=re.DOTALL)  # if closed
    in_tag = partial(_ATTRIBUTE.sub, lambda pair: b"" if stale.fullmatch(pair[1]) else pair[0])
    return re.sub(b"<%s>" % _IN_TAG, lambda tag: in_tag(tag[0]), packet)


def merged(packet: bytes, extension: bytes) -> bytes:
    """One packet from the two parts into which a JPEG splits a long one (XMP part 3, 1.1.3.1)."""
    start, end = extension.find(b"<rdf:Description"), extension.rfind(_END)
    head, close, tail = packet.rpartition(_END)
    return head + extension[start:end] + close + tail if close and 0 <= start < end else packet
