"""The tags that Exif 2.32 requires, or forbids, in each kind of file (its section 4.6.8)."""

from dataclasses import replace

from lattreg_cli.imaging.ifd import Directory, Entry, Format, Kind, Tag, data_of, encode_file, nested, without
from lattreg_cli.imaging.metadata import PLACEHOLDER_DPI, UNCALIBRATED, resolution_tags
from lattreg_cli.imaging.page import Page

_DEFAULTS: Directory = {
    Tag.EXIF_VERSION: Entry.of(Kind.UNDEFINED, b"0232"),
    Tag.FLASHPIX_VERSION: Entry.of(Kind.UNDEFINED, b"0100"),
    Tag.COLOUR_SPACE: Entry.of(Kind.SHORT, UNCALIBRATED),
}
_COMPRESSED_ONLY = {Tag.COMPONENTS, Tag.BITS_PER_PIXEL, Tag.PIXEL_WIDTH, Tag.PIXEL_HEIGHT, Tag.INTEROPERABILITY}
_Y_CB_CR, _CENTRED = bytes([1, 2, 3, 0]), 1
_FURTHEST_MAKER_NOTE = 8192  # the offset up to which padding is worth keeping one in its place


def tiff_tags(tags: Directory) -> Directory:
    tags = _with_resolution(tags)
    if exif := nested(tags, Tag.EXIF):
        tags[Tag.EXIF] = _DEFAULTS | without(exif, _COMPRESSED_ONLY)
    return tags


def encode_block(page: Page, tags: Directory) -> bytes:
    """The Exif block for a JPEG or PNG, which keep XMP and IPTC elsewhere; empty if there is nothing to say."""
    tags = without(tags, {Tag.XMP, Tag.IPTC, Tag.PHOTOSHOP})
    if not tags:
        return b""
    tags = _with_resolution(tags) | {Tag.YCBCR_POSITIONING: Entry.of(Kind.SHORT, _CENTRED)}
    if exif := nested(tags, Tag.EXIF):
        about_pixels: Directory = {
            Tag.COMPONENTS: Entry.of(Kind.UNDEFINED, _Y_CB_CR),
            Tag.PIXEL_WIDTH: Entry.of(Kind.LONG, page.width),
            Tag.PIXEL_HEIGHT: Entry.of(Kind.LONG, page.height),
        }
        tags[Tag.EXIF] = _DEFAULTS | exif | about_pixels
    return encode_head(tags, Format(page.storage.format.order))


def encode_head(tags: Directory, form: Format, following: int = 0) -> bytes:
    """A TIFF's header and first directory. A maker note keeps its offset, since many hold offsets of their own."""
    exif = nested(tags, Tag.EXIF)
    note = exif.get(Tag.MAKER_NOTE)
    if not isinstance(note, Entry) or not form.header_bytes <= note.offset <= _FURTHEST_MAKER_NOTE:
        return encode_file(tags, form, following=following)
    data = bytes(note.offset - form.header_bytes) + data_of(exif, Tag.MAKER_NOTE)
    return encode_file(
        tags | {Tag.EXIF: exif | {Tag.MAKER_NOTE: replace(note, is_in_place=True)}}, form, data, following
    )


def _with_resolution(tags: Directory) -> Directory:
    return resolution_tags(PLACEHOLDER_DPI, PLACEHOLDER_DPI) | tags
