"""How an image file says that lattreg made it, from what, and how."""

import re
from dataclasses import replace

from lattreg_cli.icc.container import is_rgb_printer
from lattreg_cli.imaging import xmp
from lattreg_cli.imaging.ifd import Tag, data_of, without
from lattreg_cli.imaging.metadata import with_xmp
from lattreg_cli.imaging.page import Page
from lattreg_cli.outputs import Mark

PRINT, PROOF, RESTORED, CHART = "print", "proof", "restored image", "chart"
PROOF_DESCRIPTION = "sRGB (lattreg proof)"


def mark_of(page: Page) -> Mark | None:
    if data_of(page.tags, Tag.SOFTWARE).rstrip(b"\0") == b"lattreg chart":
        return Mark(CHART)
    if origin := _origin_in_tag(page):
        if is_proof(page):
            return Mark(PROOF, origin)
        return Mark(PRINT if is_rgb_printer(page.profile or b"") else RESTORED, origin)
    found = properties_of(page)
    return Mark(found["Kind"], found.get("Origin", "")) if "Kind" in found else None


def is_proof(page: Page) -> bool:
    return PROOF_DESCRIPTION.encode("utf-16-be") in (page.profile or b"")[:1000]


def properties_of(page: Page) -> dict[str, str]:
    return xmp.own_properties(data_of(page.tags, Tag.XMP))


def with_properties(page: Page, **properties: str) -> Page:
    return replace(page, tags=with_xmp(page.tags, lambda packet: xmp.with_own(packet, properties)))


def without_old_mark(page: Page) -> Page:
    return replace(page, tags=without(page.tags, {Tag.ORIGINAL_FILE})) if _origin_in_tag(page) else page


def _origin_in_tag(page: Page) -> str:
    """Version 0.1.0 kept the origin in DNG's OriginalRawFileName."""
    origin = data_of(page.tags, Tag.ORIGINAL_FILE)
    return origin.decode() if re.fullmatch(rb"[0-9a-f]{16}", origin) else ""
