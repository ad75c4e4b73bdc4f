"""A picture at the size of its print: cropped if it is to fill the paper, resampled, and upright."""

from dataclasses import dataclass, replace
from functools import partial

from lattreg_cli.imaging import metadata
from lattreg_cli.imaging.ifd import Tag, numbers_of
from lattreg_cli.imaging.page import MAX_UNSTREAMED_PIXELS, Page, Pixels, block_shape, blocks_of, check_size
from lattreg_cli.imaging.resampling import Box, resampled

USUAL_DPI = 300
LEAST_SHARP_PPI = 150
_MILLIMETRES_PER_INCH = 25.4
# For each Exif orientation: whether rows become columns, and then the steps down and across that set it upright.
_TURNS = {
    2: (False, 1, -1),
    3: (False, -1, -1),
    4: (False, -1, 1),
    5: (True, 1, 1),
    6: (True, 1, -1),
    7: (True, -1, -1),
    8: (True, -1, 1),
}


@dataclass(frozen=True)
class PrintSize:
    width: float  # mm. The paper is turned to match the picture.
    height: float
    dpi: int = USUAL_DPI
    fill: bool = False  # whether the picture is cropped to the paper, or else fits inside it

    def source_ppi(self, page: Page) -> float:
        """How many of the picture's own pixels go into an inch of the print."""
        return self.dpi / self._scale(page)

    def apply(self, page: Page) -> Page:
        scale = self._scale(page)
        if self.fill:
            width, height = self._paper_pixels(page)
            # Rounding must not carry the box past an edge.
            spare_x, spare_y = max(page.width - width / scale, 0) / 2, max(page.height - height / scale, 0) / 2
        else:
            width, height = max(round(page.width * scale), 1), max(round(page.height * scale), 1)
            spare_x = spare_y = 0
        check_size(height, width, MAX_UNSTREAMED_PIXELS)
        box = Box(spare_x, spare_y, page.width - spare_x, page.height - spare_y)
        page = metadata.upright(_turned(resampled(page, box, width, height)))
        return metadata.resized(page, self.dpi)

    def pixels(self) -> tuple[int, int]:
        width, height = (round(side / _MILLIMETRES_PER_INCH * self.dpi) for side in (self.width, self.height))
        return width, height

    def _paper_pixels(self, page: Page) -> tuple[int, int]:
        """The paper's width and height, with its long side along the stored picture's."""
        short, long = sorted(self.pixels())
        return (long, short) if page.width > page.height else (short, long)

    def _scale(self, page: Page) -> float:
        width, height = self._paper_pixels(page)
        return (max if self.fill else min)(width / page.width, height / page.height)


def _turned(page: Page) -> Page:
    orientation = next(iter(numbers_of(page.tags, Tag.ORIENTATION)), 1)
    if orientation not in _TURNS:
        return page
    is_transposed, down, across = _TURNS[orientation]
    height, width = (page.width, page.height) if is_transposed else (page.height, page.width)

    def upright_pixels() -> Pixels:
        pixels = page.read()
        return (pixels.swapaxes(0, 1) if is_transposed else pixels)[::down, ::across]

    blocks = partial(blocks_of, upright_pixels, (height, width, page.channels))
    turned = replace(page, height=height, width=width, block_shape=block_shape(width), blocks=blocks)
    return turned.map(_contiguous)


def _contiguous(block: Pixels) -> Pixels:
    """Copies whole pixels, which is three times as quick as copying their samples one by one."""
    return block.view(f"V{block.shape[-1] * block.itemsize}").copy().view(block.dtype)
