"""Which metadata describes the picture, and so is kept, and which would contradict new pixels."""

import io
import json
from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from fractions import Fraction

from lattreg_cli.imaging import photoshop, xmp
from lattreg_cli.imaging.ifd import (
    Directory,
    DirectoryReader,
    Entry,
    Format,
    Kind,
    Tag,
    data_of,
    nested,
    numbers_of,
    without,
)
from lattreg_cli.imaging.page import Page, Storage

EXIF_PREFIX = b"Exif\0\0"
# How the pixels are laid out and coded, by their numbers in TIFF 6.0 and its extensions.
_STORAGE_TAGS = {
    *range(256, 267), 273, *range(277, 282), 284, *range(288, 294), 317, *range(320, 337), *range(338, 348),
    *range(512, 533), 559, 32995, 32996, 32997, 32998, 50674, Tag.ICC,
    50838, 50839,  # ImageJ's display ranges and palettes
    50933, 65563,  # pointers that would dangle
}  # fmt: skip
_LAYER_TAGS = {Tag.LAYERS, 50784}  # Photoshop's and SketchBook's
_COLOUR_TAGS = {301, 318, 319, 34732, 52543}  # transfer function, white, primaries, image layer, content credentials
_EXIF_COLOUR_TAGS = {Tag.COLOUR_SPACE, Tag.BITS_PER_PIXEL, Tag.INTEROPERABILITY, Tag.GAMMA}
_EXIF_GEOMETRY_TAGS = {37396, 41486, 41487, 41488, 41492}  # the subject's place, and the pixels' pitch on the sensor
EXIF_SRGB, _ADOBE_RGB, UNCALIBRATED = 1, 2, 0xFFFF  # Exif's colour spaces. 2 is not standard, but cameras use it.
PLACEHOLDER_DPI = 72  # what programs write when nobody chose
_INCH, _CENTIMETRE = 2, 3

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
    dropped, notes = _STORAGE_TAGS | _LAYER_TAGS | {Tag.PHOTOSHOP}, []
    if damaged:
        notes.append(f"damaged tags are left out ({', '.join(map(str, damaged[:10]))})")
    packet = data_of(directory, Tag.XMP)
    if packet.strip(b"\0 ") and not xmp.is_sound(packet):
        dropped.add(Tag.XMP)
        notes.append("its XMP block is damaged and is left out")
    if not _LAYER_TAGS.isdisjoint(directory):
        notes.append("its editing layers are left out; the output is the flattened picture")
    tags = {tag: entry for tag, entry in directory.items() if tag not in dropped and entry != {}}
    return photoshop.resource_tags(data_of(directory, Tag.PHOTOSHOP)) | tags, notes


def with_xmp(tags: Directory, change: Callable[[bytes], bytes]) -> Directory:
    return tags | {Tag.XMP: Entry.of(Kind.BYTE, change(data_of(tags, Tag.XMP)))}


def recoloured(tags: Directory, colour_space: int = UNCALIBRATED) -> Directory:
    """The tags without any claim about the old colour space."""
    tags = without(tags, _COLOUR_TAGS | _EXIF_COLOUR_TAGS)
    if exif := nested(tags, Tag.EXIF):
        tags[Tag.EXIF] = without(exif, _EXIF_COLOUR_TAGS) | {Tag.COLOUR_SPACE: Entry.of(Kind.SHORT, colour_space)}
    return with_xmp(tags, xmp.without_colour_claims)


def upright(page: Page) -> Page:
    """For a picture that has been turned the right way up."""
    return replace(page, tags=with_xmp(without(page.tags, {Tag.ORIENTATION}), xmp.without_orientation))


def resized(page: Page, dpi: float) -> Page:
    """For a picture that has been resampled to that resolution, so that no place in it is where it was."""
    tags = photoshop.without_geometry(without_layout_description(page.tags)) | resolution_tags(dpi, dpi)
    if exif := nested(tags, Tag.EXIF):
        tags[Tag.EXIF] = without(exif, _EXIF_GEOMETRY_TAGS)
    return replace(page, tags=with_xmp(tags, xmp.without_geometry))


def without_layout_description(tags: Directory) -> Directory:
    """tifffile, ImageJ and OME state the arrangement of channels in the description, and readers obey it."""
    text = data_of(tags, Tag.DESCRIPTION).rstrip(b"\0 ")
    others = without(tags, {Tag.DESCRIPTION})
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
    """Cameras set to Adobe RGB embed no profile; they name DCF's option file, R03, in the Exif."""
    exif = nested(tags, Tag.EXIF)
    is_option_file = data_of(nested(exif, Tag.INTEROPERABILITY), 1).startswith(b"R03")
    return is_option_file or numbers_of(exif, Tag.COLOUR_SPACE) == [_ADOBE_RGB]


def with_blocks(page: Page, exif: bytes, packet: bytes, resources: bytes = b"", dpi: Sequence[float] = (0, 0)) -> Page:
    """The page with the metadata that formats other than TIFF hold in blocks: Exif, XMP and Photoshop's resources."""
    directory: Directory = {}
    damaged, order, notes = [], "<", list(page.notes)
    try:
        if exif:
            reader = DirectoryReader(io.BytesIO(exif.removeprefix(EXIF_PREFIX)))
            directory, damaged, order = reader.read(reader.first)[0], reader.damaged, reader.format.order
    except ValueError:
        notes.append("its Exif block is damaged and is left out; check the orientation")
    blocks = {Tag.XMP: packet, Tag.PHOTOSHOP: resources}
    directory |= {tag: Entry.of(Kind.BYTE, data) for tag, data in blocks.items() if data}
    # Where the two disagree, libvips and ImageMagick go by the Exif.
    if all(dpi) and dots_per_inch(directory) in (None, (PLACEHOLDER_DPI, PLACEHOLDER_DPI)):
        directory |= resolution_tags(*dpi)
    tags, more = descriptive(directory, damaged)
    return replace(page, tags=tags, storage=Storage(format=Format(order)), notes=(*notes, *more))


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
