"""Leaving out where a picture was taken, and the serial numbers that lead back to its owner."""

import re
from dataclasses import replace

from lattreg_cli.imaging import xmp
from lattreg_cli.imaging.ifd import Directory, Tag
from lattreg_cli.imaging.metadata import with_xmp
from lattreg_cli.imaging.page import Page

_POSITION_TAGS = {Tag.GPS, 33550, 33922, 34264, 34735, 34736, 34737}  # Exif's and GeoTIFF's
_SERIAL_TAGS = {42033, 42037, 50735, 65001}  # Exif's for the body and the lens, DNG's, and Camera Raw's
_MAKER_TAGS = {Tag.MAKER_NOTE, 50740, 50828}  # and DNG's copies of it and of the raw file. All may hold both.
_PRIVATE_TAGS = _POSITION_TAGS | _SERIAL_TAGS | _MAKER_TAGS
# Makers of drones, phones and cameras each have XMP namespaces of their own, so a property is known by its name.
# ImageMagick copies Exif into PNG's text under the same names. DJI writes "Longtitude".
_PRIVATE_WORDS = "gps|latitude|longt?itude|altitude|serial|makernote"


def without_location(page: Page) -> Page:
    tags = with_xmp(_without_private_tags(page.tags), lambda packet: xmp.without_words(packet, _PRIVATE_WORDS))
    tags = with_xmp(tags, xmp.without_second_picture)
    comments = {key: text for key, text in page.comments.items() if not re.search(_PRIVATE_WORDS, key, re.IGNORECASE)}
    return replace(page, tags=tags, comments=comments)


def _without_private_tags(tags: Directory) -> Directory:
    kept: Directory = {}
    for tag, entry in tags.items():
        if isinstance(entry, dict):
            entry = _without_private_tags(entry)
            entry.pop(Tag.XMP, None)  # a second packet, out of its place
        if tag not in _PRIVATE_TAGS and entry != {}:
            kept[tag] = entry
    return kept
