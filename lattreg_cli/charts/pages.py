"""A chart's pages, as untagged 8-bit TIFFs: lattreg's own layout, and the legend that every page carries."""

import textwrap
import unicodedata
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial
from math import ceil
from pathlib import Path

from PIL import Image, ImageDraw, ImageFont
from PIL.TiffImagePlugin import PREDICTOR

from lattreg_cli.charts.chart import Chart
from lattreg_cli.charts.choices import PageSize
from lattreg_cli.charts.layout import PATCH, Layout, strip_name
from lattreg_cli.charts.lists import ORIGINATOR, signature

DPI = 300
INSTRUCTION = "Print with colour management OFF, in the program and in the driver, at 100% size."
_SHORT_INSTRUCTION = "Print with colour management OFF, at 100% size."
_BLANKS = ("Printer", "Paper", "Settings", "Date")
_SMALL_TYPE, _LARGE_TYPE = 3.0, 4.2  # mm
_INSTRUCTION_TOP, _BLANKS_TOP, _BLANKS_ROW = 4.0, 9.0, 6.0  # mm


@dataclass(frozen=True)
class Pages:
    """A chart as it is laid out."""

    drawings: Sequence[Callable[[], Image.Image]]  # each draws one page, so that only one is in memory at a time
    locations: Sequence[str]  # of each patch, such as B7
    ti2: str | None = None  # the layout as ArgyllCMS's chartread takes it


def pixels(millimetres: float) -> int:
    return round(millimetres * DPI / 25.4)


def plain_pages(chart: Chart, size: PageSize, name: str) -> Pages:
    """Pages for reading one patch at a time."""
    layout = Layout(size)
    count = ceil(len(chart) / layout.capacity)
    drawings = [partial(_draw_page, chart, layout, name, page, count) for page in range(count)]
    return Pages(drawings, [layout.location(index) for index in range(len(chart))])


def _draw_page(chart: Chart, layout: Layout, name: str, page: int, count: int) -> Image.Image:
    width, height = layout.image_size
    image = Image.new("RGB", (pixels(width), pixels(height)), "white")
    image.paste(legend(chart, name, page, count, (image.width, pixels(layout.legend_height))))
    draw, font = ImageDraw.Draw(image), ImageFont.load_default(pixels(_SMALL_TYPE))
    for index, codes in enumerate(chart.codes[page * layout.capacity : (page + 1) * layout.capacity].tolist()):
        strip, position = divmod(index, layout.strip_length)
        left, top = layout.corner(strip, position)
        draw.rectangle((pixels(left), pixels(top), pixels(left + PATCH) - 1, pixels(top + PATCH) - 1), tuple(codes))
        if position == 0:
            label = strip_name(page * layout.strips + strip)
            draw.text((pixels(left - 1), pixels(top + PATCH / 2)), label, "black", font, "rm")
        if strip == 0:
            draw.text((pixels(left + PATCH / 2), pixels(top - 1)), str(position + 1), "black", font, "ms")
    return image


def legend(chart: Chart, name: str, page: int, count: int, size: tuple[int, int]) -> Image.Image:
    """What the page is, how to print it, and blanks to write in. `page` counts from 0, and `size` is in pixels."""
    image = Image.new("RGB", size, "white")
    draw, small = ImageDraw.Draw(image), ImageFont.load_default(pixels(_SMALL_TYPE))

    def write(top: float, millimetres: float, text: str, shorter: str) -> None:
        font = ImageFont.load_default(pixels(millimetres))
        text = text if font.getlength(text) <= image.width else shorter
        shrink = min(1, 0.97 * image.width / font.getlength(text))
        draw.text((0, pixels(top)), text, "black", ImageFont.load_default(int(shrink * pixels(millimetres))))

    heading = f"Page {page + 1} of {count}  |  {_plain(name, 28)}  |  {len(chart)} patches"
    write(0, _SMALL_TYPE, f"{heading}  |  {_plain(chart.title, 60)}", heading)
    write(_INSTRUCTION_TOP, _LARGE_TYPE, INSTRUCTION, _SHORT_INSTRUCTION)

    rows = min(2, (image.height - pixels(_BLANKS_TOP)) // pixels(_BLANKS_ROW))
    across = len(_BLANKS) // rows
    for index, label in enumerate(_BLANKS):
        row, column = divmod(index, across)
        left, right = (image.width * edge / across for edge in (column, column + 1))
        baseline = pixels(_BLANKS_TOP + _BLANKS_ROW * (row + 1) - 1)
        draw.text((left, baseline), label, "black", small, "ls")
        draw.line((left + small.getlength(f"{label} "), baseline, right - pixels(2), baseline), "black", 2)
    return image


def _plain(text: str, most: int) -> str:
    """One line that Pillow's own font has the letters for."""
    letters = unicodedata.normalize("NFKD", text).encode("ascii", "ignore").decode()
    return "".join(textwrap.wrap(" ".join(letters.split()), most)[:1])


def save_page(image: Image.Image, path: Path, origin: str) -> None:
    """The Software tag is how `apply` knows a chart's page, which must never be converted."""
    tags = {"software": ORIGINATOR, "description": signature(origin), "tiffinfo": {PREDICTOR: 2}}
    image.save(path, "TIFF", compression="tiff_lzw", dpi=(DPI, DPI), **tags)
