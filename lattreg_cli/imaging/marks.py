"""How an image file says that lattreg made it, and from what."""

import re
from dataclasses import replace

from lattreg_cli.icc.container import is_rgb_printer
from lattreg_cli.imaging import xmp
from lattreg_cli.imaging.ifd import Entry, Kind, Tag, data_of
from lattreg_cli.imaging.page import Page
from lattreg_cli.outputs import Mark

PRINT, PROOF, RESTORED, CHART = "print", "proof", "restored image", "chart"
PROOF_DESCRIPTION = "sRGB (lattreg proof)"
_CHART_SOFTWARE = b"lattreg chart"


def mark_of(page: Page) -> Mark | None:
    if data_of(page.tags, Tag.SOFTWARE).rstrip(b"\0") == _CHART_SOFTWARE:
        return Mark(CHART)
    if origin := _origin_in_tag(page):
        is_proof = PROOF_DESCRIPTION.encode("utf-16-be") in (page.profile or b"")
        return Mark(PROOF if is_proof else PRINT if is_rgb_printer(page.profile or b"") else RESTORED, origin)
    return xmp.mark_in(data_of(page.tags, Tag.XMP))


def marked(page: Page, mark: Mark) -> Page:
    """The page with this mark in place of any that it had."""
    tags = {tag: entry for tag, entry in page.tags.items() if tag != Tag.ORIGINAL_FILE or not _origin_in_tag(page)}
    return replace(page, tags=tags | {Tag.XMP: Entry.of(Kind.BYTE, xmp.with_mark(data_of(tags, Tag.XMP), mark))})


def _origin_in_tag(page: Page) -> str:
    """Version 0.1.0 kept the origin in DNG's OriginalRawFileName."""
    origin = data_of(page.tags, Tag.ORIGINAL_FILE)
    return origin.decode() if re.fullmatch(rb"[0-9a-f]{16}", origin) else ""
