"""Which metadata describes the picture, and so is kept, and which would contradict new pixels."""

import io
import json
import struct
from collections.abc import Mapping, Sequence
from dataclasses import replace
from fractions import Fraction

from lattreg_cli.imaging import xmp
from lattreg_cli.imaging.ifd import (
    Directory,
    DirectoryReader,
    Entry,
    Format,
    Kind,
    Tag,
    data_of,
    encode_file,
    nested,
    numbers_of,
)
from lattreg_cli.imaging.page import Page, Storage

EXIF_PREFIX = b"Exif\0\0"
_STORAGE_TAGS = {
    *range(256, 267), 273, *range(277, 282), 284, *range(288, 294), 317, *range(320, 337), *range(338, 348),
    *range(512, 533), 559, 32995, 32996, 32997, 32998, 50674, Tag.ICC,
    50838, 50839,  # ImageJ's display ranges and palettes
    50933, 65563,  # pointers that would dangle
}  # fmt: skip
_LAYER_TAGS = {Tag.LAYERS, 50784}  # Photoshop's and SketchBook's
_COLOUR_TAGS = {301, 318, 319, 34732, 52543}  # transfer function, white, primaries, image layer, content credentials
_EXIF_COLOUR_TAGS = {37121, 37122, Tag.INTEROPERABILITY, Tag.GAMMA}  # 3712x: JPEG's components and bit rate
_UNCALIBRATED = 0xFFFF
_INCH, _CENTIMETRE = 2, 3

# Photoshop's image resources: resolution, channel names, caption, IPTC, guides, rights, print size, and paths.
# The rest are previews, profiles, layer states, print colour settings and second copies of EXIF and XMP.
_IPTC_RESOURCE = 1028
_KEPT_RESOURCES = {1005, 1006, 1007, 1008, 1028, 1032, 1034, 1035, 1045, 1053, 1061, 1062, 1064, 1067, 1077}
_KEPT_RESOURCES |= set(range(2000, 3000))
_COMMENT_TAGS = {
    "Title": Tag.DOCUMENT_NAME,
    "Description": Tag.DESCRIPTION,
    "Author": Tag.ARTIST,
    "Copyright": Tag.COPYRIGHT,
    "Software": Tag.SOFTWARE,
    "Comment": Tag.DESCRIPTION,
}


def descriptive(directory: Directory, damaged: Sequence[int]) -> tuple[Directory, list[str]]:
    """The tags that stay true however the pixels are stored, and notes on what was left out."""
    dropped, packet = _STORAGE_TAGS | _LAYER_TAGS | {Tag.PHOTOSHOP}, data_of(directory, Tag.XMP)
    notes = [f"damaged tags are left out ({', '.join(map(str, damaged[:10]))})"] * bool(damaged)
    if packet.strip(b"\0 ") and not xmp.is_sound(packet):
        dropped.add(Tag.XMP)
        notes.append("its XMP block is damaged and is left out")
    if not _LAYER_TAGS.isdisjoint(directory):
        notes.append("its editing layers are left out; the output is the flattened picture")
    tags = {tag: entry for tag, entry in directory.items() if tag not in dropped and entry != {}}
    return photoshop_tags(data_of(directory, Tag.PHOTOSHOP)) | tags, notes


def recoloured(tags: Directory) -> Directory:
    """The tags without any claim about the old colour space."""
    tags = {
        tag: entry for tag, entry in tags.items() if tag not in _COLOUR_TAGS | _EXIF_COLOUR_TAGS | {Tag.COLOR_SPACE}
    }
    if exif := nested(tags, Tag.EXIF):
        exif = {tag: entry for tag, entry in exif.items() if tag not in _EXIF_COLOUR_TAGS}
        tags[Tag.EXIF] = exif | {Tag.COLOR_SPACE: Entry.of(Kind.SHORT, _UNCALIBRATED)}
    return tags | {Tag.XMP: Entry.of(Kind.BYTE, xmp.without_colour_claims(data_of(tags, Tag.XMP)))}


def upright(page: Page) -> Page:
    """For a picture that its decoder has already turned the right way up."""
    tags = {tag: entry for tag, entry in page.tags.items() if tag != Tag.ORIENTATION}
    return replace(page, tags=tags | {Tag.XMP: Entry.of(Kind.BYTE, xmp.without_orientation(data_of(tags, Tag.XMP)))})


def without_layout_description(tags: Directory) -> Directory:
    """tifffile, ImageJ and OME state the arrangement of channels in the description, and readers obey it."""
    text = data_of(tags, Tag.DESCRIPTION).rstrip(b"\0 ")
    others = {tag: entry for tag, entry in tags.items() if tag != Tag.DESCRIPTION}
    if text.startswith((b"ImageJ=", b"shape=")) or text.endswith(b"OME>"):
        return others
    try:
        fields = json.loads(text)
    except (ValueError, RecursionError):
        return tags
    if not isinstance(fields, dict) or "shape" not in fields:
        return tags
    rest = {key: value for key, value in fields.items() if key not in ("shape", "axes")}
    return others | {Tag.DESCRIPTION: Entry.text(json.dumps(rest))} if rest else others


def claims_adobe_rgb(tags: Directory) -> bool:
    """Cameras set to Adobe RGB embed no profile; they name DCF's option file, R03, in the EXIF."""
    exif = nested(tags, Tag.EXIF)
    is_option_file = data_of(nested(exif, Tag.INTEROPERABILITY), 1).startswith(b"R03")
    return is_option_file or numbers_of(exif, Tag.COLOR_SPACE) == [2]


def with_blocks(page: Page, exif: bytes, packet: bytes, resources: bytes = b"", dpi: Sequence[float] = (0, 0)) -> Page:
    """The page with the metadata that formats other than TIFF hold in blocks: EXIF, XMP and Photoshop's resources."""
    directory: Directory = {}
    damaged, order, notes = [], "<", list(page.notes)
    try:
        if exif:
            reader = DirectoryReader(io.BytesIO(exif.removeprefix(EXIF_PREFIX)))
            directory, damaged, order = reader.read(reader.first)[0], reader.damaged, reader.format.order
    except ValueError:
        notes.append("its EXIF block is damaged and is left out; check the orientation")
    blocks = {Tag.XMP: packet, Tag.PHOTOSHOP: resources}
    directory |= {tag: Entry.of(Kind.BYTE, data) for tag, data in blocks.items() if data}
    # Where the two disagree, libvips and ImageMagick go by the EXIF. Its 72 only means that nobody chose.
    if all(dpi) and dots_per_inch(directory) in (None, (72, 72)):
        directory |= resolution_tags(*dpi)
    tags, more = descriptive(directory, damaged)
    return replace(page, tags=tags, storage=Storage(format=Format(order)), notes=(*notes, *more))


def encode_exif(tags: Directory, order: str) -> bytes:
    """The EXIF block for a JPEG or PNG, which keep XMP and IPTC elsewhere; empty if there is nothing to say."""
    tags = {tag: entry for tag, entry in tags.items() if tag not in (Tag.XMP, Tag.IPTC, Tag.PHOTOSHOP)}
    return encode_file(tags, Format(order)) if tags else b""


def photoshop_tags(data: bytes) -> Directory:
    """The descriptive part of Photoshop's image resources, with the IPTC record also in a tag of its own."""
    tags: Directory = {}
    kept, at = bytearray(), 0
    while data.startswith(b"8BIM", at) and at + 12 <= len(data):
        resource = int.from_bytes(data[at + 4 : at + 6])
        start = at + 6 + (data[at + 6] + 2) // 2 * 2 + 4  # past a Pascal string of even length, and the size
        size = int.from_bytes(data[start - 4 : start])
        if resource in _KEPT_RESOURCES and start + size <= len(data):
            kept += data[at : start + size] + bytes(size % 2)
            if resource == _IPTC_RESOURCE and size:
                # As LONG, which is how Photoshop and ExifTool write it.
                tags[Tag.IPTC] = Entry.of(Kind.LONG, data[start : start + size] + bytes(-size % 4))
        at = start + size + size % 2
    if kept:
        tags[Tag.PHOTOSHOP] = Entry.of(Kind.BYTE, bytes(kept))
    return tags


def as_resource(iptc: bytes) -> bytes:
    return struct.pack(">4sHHI", b"8BIM", _IPTC_RESOURCE, 0, len(iptc)) + iptc + bytes(len(iptc) % 2)


def photoshop_resources(tags: Directory) -> bytes:
    """Image resources that include the IPTC record, which is how JPEG and PNG carry it."""
    resources, iptc = data_of(tags, Tag.PHOTOSHOP), data_of(tags, Tag.IPTC)
    return resources + as_resource(iptc) if iptc and Tag.IPTC not in photoshop_tags(resources) else resources


def with_comments(tags: Directory, comments: Mapping[str, str]) -> Directory:
    """The tags, with PNG's or JPEG's text in the matching ones. Text with no free tag joins the user comment."""
    tags, rest = dict(tags), []
    for key, text in sorted(comments.items(), key=lambda item: item[0] == "Comment"):
        if key in _COMMENT_TAGS and not data_of(tags, _COMMENT_TAGS[key]).strip(b"\0 "):
            tags[_COMMENT_TAGS[key]] = Entry.text(text)
        else:
            rest.append(f"{key}: {text}".encode(errors="replace"))
    exif = nested(tags, Tag.EXIF)
    old = data_of(exif, Tag.USER_COMMENT)  # eight bytes name the encoding
    if rest and not old.startswith((b"UNICODE", b"JIS")):
        lines = filter(None, [old[8:].strip(b"\0 "), *rest])
        tags[Tag.EXIF] = exif | {Tag.USER_COMMENT: Entry.of(Kind.UNDEFINED, b"ASCII\0\0\0" + b"\n".join(lines))}
    return tags


def resolution_tags(x_dpi: float, y_dpi: float) -> Directory:
    x, y = (Fraction(min(dpi, 10**7)).limit_denominator(50).as_integer_ratio() for dpi in (x_dpi, y_dpi))
    return {
        Tag.X_RESOLUTION: Entry.of(Kind.RATIONAL, x),
        Tag.Y_RESOLUTION: Entry.of(Kind.RATIONAL, y),
        Tag.RESOLUTION_UNIT: Entry.of(Kind.SHORT, _INCH),
    }


def dots_per_inch(tags: Directory) -> tuple[float, float] | None:
    x, y = numbers_of(tags, Tag.X_RESOLUTION), numbers_of(tags, Tag.Y_RESOLUTION)
    scale = {_INCH: 1.0, _CENTIMETRE: 2.54}.get((numbers_of(tags, Tag.RESOLUTION_UNIT) or [_INCH])[0])
    if scale is None or len(x) != 2 or len(y) != 2 or not all(0 < value < 2**32 for value in x + y):
        return None
    return scale * x[0] / x[1], scale * y[0] / y[1]
