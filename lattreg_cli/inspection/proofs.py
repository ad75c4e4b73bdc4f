"""Small copies of a picture for the report: as it is, and as `apply --proof` shows it on each paper."""

import base64
from collections.abc import Sequence
from pathlib import Path

import imagecodecs

from lattreg_cli.icc.container import Profile
from lattreg_cli.imaging.convert import ApplySettings, PageConverter
from lattreg_cli.imaging.image_files import open_image
from lattreg_cli.imaging.page import Page
from lattreg_cli.imaging.print_size import PrintSize
from lattreg_cli.transform.channels import Tally
from lattreg_cli.transform.conversion import Conversion
from lattreg_cli.transform.spaces import built_in

_SIZE = PrintSize(width=100, height=100, dpi=180)  # half the page's width, and sharp on a dense screen
_JPEG_QUALITY = 90


def proofs_of(path: Path, conversions: Sequence[Conversion]) -> list[str]:
    """JPEG data addresses: the picture in sRGB, and then its proof under each conversion."""
    with open_image(path) as pages:
        small = _SIZE.apply(next((page for page in pages if not page.is_preview), pages[0]))
        small = small.with_pixels(small.read())
    settings = [ApplySettings(built_in("sRGB"))]
    settings += [ApplySettings(each.printer, intent=each.intent, bpc=each.bpc, proof=True) for each in conversions]
    return [_jpeg_address(small, conversions[0].source, each) for each in settings]


def _jpeg_address(page: Page, source: Profile, settings: ApplySettings) -> str:
    converter = PageConverter(settings)
    converted = converter(page, converter.prepare(page, source), Tally(page.height * page.width), is_jpeg=True)
    data = imagecodecs.jpeg8_encode(converted.read()[..., :3], level=_JPEG_QUALITY)
    return "data:image/jpeg;base64," + base64.b64encode(data).decode()
