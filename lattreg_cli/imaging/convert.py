"""A page's pixels through a colour conversion, with everything else about the page kept true."""

import threading
from contextlib import suppress
from dataclasses import dataclass, fields, replace
from functools import cached_property, lru_cache, partial
from pathlib import Path
from typing import Any

import numpy as np

from lattreg_cli.errors import InputError
from lattreg_cli.icc.container import Profile, is_gray_printer, is_rgb_printer, parse_profile
from lattreg_cli.imaging.marks import PRINT, PROOF, PROOF_DESCRIPTION, is_proof, properties_of, with_properties
from lattreg_cli.imaging.metadata import (
    EXIF_SRGB,
    UNCALIBRATED,
    claims_adobe_rgb,
    recoloured,
    without_layout_description,
)
from lattreg_cli.imaging.page import BLOCK_PIXELS, JPEG_QUALITY, PREMULTIPLIED_ALPHA, Page
from lattreg_cli.imaging.print_size import PrintSize
from lattreg_cli.imaging.privacy import without_location
from lattreg_cli.imaging.rendering import Rendering
from lattreg_cli.imaging.transparency import has_only_alpha, over_white, without_alpha
from lattreg_cli.transform.channels import Converters, Tally
from lattreg_cli.transform.code_points import check_printable
from lattreg_cli.transform.conversion import Conversion, LabMap
from lattreg_cli.transform.disk_cache import digest
from lattreg_cli.transform.embedded import embedded_profile, printer_digest, same_printer
from lattreg_cli.transform.spaces import built_in, described, files_of

_NAME_IT = "name its profile with --source"
_EXACT_BLOCK_PIXELS = 2 * BLOCK_PIXELS  # each call of LittleCMS takes 2 ms before it converts anything


@dataclass(frozen=True)
class ApplySettings:
    printer: Profile
    source: Profile | None = None  # overrides each image's own
    intent: str = "relative"
    bpc: bool = True
    depth: int | None = None
    proof: bool = False
    gamut_warning: bool = False  # marks the proof
    paper_colour: bool = False  # tints the proof, or the match to another printer
    simulate: Profile | None = None  # the printer to match
    series_map: LabMap | None = None  # for the picture intent, in place of one for each page
    quality: int = JPEG_QUALITY
    embed: bool = True
    size: PrintSize | None = None
    keep_location: bool = False

    @cached_property
    def recipe(self) -> str:
        """A digest of every field, which each output holds. A change in any of them makes an output out of date."""
        values = (getattr(self, field.name) for field in fields(self))
        return digest(*(value.data if isinstance(value, Profile) else repr(value).encode() for value in values))

    @property
    def kind(self) -> str:
        return PROOF if self.proof else PRINT

    @property
    def files(self) -> list[Path]:
        """Those that the profiles were read from, which no output may replace."""
        values = (getattr(self, field.name) for field in fields(self))
        return files_of(*(value for value in values if isinstance(value, Profile)))

    @cached_property
    def output_profile(self) -> bytes:
        if self.proof:
            return described(built_in("sRGB"), PROOF_DESCRIPTION).data
        return embedded_profile(self.printer.gray_original or self.printer)

    def is_for(self, printer: Profile) -> bool:
        """Whether an image's embedded profile is this printer's, whole or in its compact copy."""
        return same_printer(printer, self.printer) or same_printer(printer, parse_profile(self.output_profile))

    def proofs_as_it_is(self, page: Page) -> bool:
        """Whether a proof is wanted of a page that holds this printer's values already."""
        if not self.proof or self.source or is_proof(page):
            return False
        if printer := printer_of(page):
            return self.is_for(printer)
        return properties_of(page).get("Printer") == printer_digest(self.printer) and not page.profile

    @cached_property
    def rendering(self) -> Rendering:
        return Rendering(self.printer, self.intent, self.bpc, self.simulate, self.paper_colour)

    def printed_pages(self, pages: list[Page]) -> list[Page]:
        """A preview would be enlarged to the print's size too, so with a size it is left out."""
        return [pages[0], *(page for page in pages[1:] if not (self.size and page.is_preview))]

    def sized(self, page: Page) -> Page:
        return self.size.apply(page) if self.size else page


def printer_of(page: Page) -> Profile | None:
    """The page's embedded profile, if it is a printer's."""
    if page.profile and (is_rgb_printer(page.profile) or is_gray_printer(page.profile)):
        with suppress(InputError):
            return parse_profile(page.profile)
    return None


def source_of(page: Page, override: Profile | None) -> tuple[Profile, str | None]:
    """The profile that gives the page's numbers their meaning, and a note if that had to be assumed."""
    if page.space == "Lab ":
        return built_in("Lab"), "is in Lab, to which --source does not apply" if override else None
    source = override
    if source is None and page.profile:
        try:
            source = parse_profile(page.profile, "its embedded profile")
        except InputError as error:
            raise InputError(f"its embedded profile is damaged; {_NAME_IT}") from error
        check_printable(source)
    if source is not None:
        if source.colour_space != page.space and (page.space, source.colour_space) != ("GRAY", "RGB "):
            spaces = f"is {page.space.strip()}, but {source.name} is for {source.colour_space.strip()}"
            raise InputError(f"{spaces}; name a profile that fits with --source")
        return source, None
    if page.space == "CMYK":
        raise InputError(f"is CMYK and has no embedded profile, so its colours are unknown; {_NAME_IT}")
    if claims_adobe_rgb(page.tags):
        return built_in("Adobe RGB"), "has no embedded profile; taken as Adobe RGB, as its Exif says"
    return built_in("sRGB"), "is untagged (no embedded profile); taken as sRGB"


class PageConverter:
    """Converts pages under one set of settings, and prepares each source profile's transform once."""

    def __init__(self, settings: ApplySettings) -> None:
        self.settings, self._lock = settings, threading.Lock()
        self._shared_converters = lru_cache(maxsize=4)(self._for_any_page)

    def prepare(self, page: Page, source: Profile) -> Converters:
        """For the picture intent this reads the page, to fit its gamut map."""
        how = self.settings
        if how.proofs_as_it_is(page):
            return self._converters(Conversion(how.printer, how.printer, is_done=True))
        if how.intent == "picture" and how.series_map is None:
            return self._converters(how.rendering.conversion(source, how.rendering.fit_to_page(page, source)))
        with self._lock:
            return self._shared_converters(source.data, source.name)

    def _for_any_page(self, profile: bytes, name: str) -> Converters:
        how = self.settings
        return self._converters(how.rendering.conversion(parse_profile(profile, name), how.series_map))

    def _converters(self, conversion: Conversion) -> Converters:
        how = self.settings
        return Converters(conversion, how.proof, how.paper_colour, how.gamut_warning)

    def __call__(self, page: Page, converters: Converters, tally: Tally, is_jpeg: bool = False) -> Page:
        """The converted page. The work is done as its blocks are loaded. A JPEG has 8 bits and no alpha."""
        how = self.settings
        depth = 8 if is_jpeg else how.depth
        dtype = np.dtype(f"uint{depth}") if depth else page.dtype
        if is_jpeg and has_only_alpha(page):
            page = self._recoloured(over_white(page), converters, tally, dtype)
            page = without_alpha(page, blank_is_white=not how.proof)
            page = page.with_note("has an alpha channel, and a JPEG has none; transparent areas become bare paper")
        else:
            page = self._recoloured(page, converters, tally, dtype)
        if how.printer.gray_original and not how.proof:
            page = _as_gray(page)
        if not how.keep_location:
            page = without_location(page)
        page = replace(page, storage=replace(page.storage, quality=how.quality))
        return with_properties(page, Recipe=how.recipe, Printer=printer_digest(how.printer))

    def _recoloured(self, page: Page, converters: Converters, tally: Tally, dtype: np.dtype[Any]) -> Page:
        how = self.settings
        is_8_bit = page.dtype == dtype == np.uint8 and not page.premultiplied
        with self._lock:
            converter = converters.for_picture(tally.pixels, is_8_bit)
            profile = how.output_profile if how.embed else None
        if page.space in ("CMYK", "Lab ") and not page.storage.tile:
            page = page.in_bands(least=_EXACT_BLOCK_PIXELS // page.width)
        factor = page.colours + page.extras.index(PREMULTIPLIED_ALPHA) if page.premultiplied else None
        convert = partial(converter, colours=page.colours, factor=factor, dtype=dtype, tally=tally)
        tags = page.tags if page.colours == 3 else without_layout_description(page.tags)
        is_srgb = how.proof or how.printer.data == built_in("sRGB").data
        tags = recoloured(tags, EXIF_SRGB if is_srgb else UNCALIBRATED)
        return page.map(convert, space="RGB ", dtype=dtype, profile=profile, tags=tags)


def _as_gray(page: Page) -> Page:
    """One channel of a page that has R = G = B, followed by any alpha."""
    tags = without_layout_description(page.tags)
    return page.map(lambda block: np.ascontiguousarray(block[..., 2:]), space="GRAY", tags=tags)
