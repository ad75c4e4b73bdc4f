"""Where lattreg's own pages put each patch. Lengths are in millimetres, from the top left of the page's image."""

from dataclasses import dataclass
from string import ascii_uppercase

from lattreg_cli.charts.choices import PageSize

PATCH = 9.0  # twice an i1Pro's aperture
LABEL_WIDTH = 6.0  # for each strip's letter
NUMBERS_HEIGHT = 4.0  # for each position's number
LEAST_MARGIN = 6.5  # most drivers cannot print within a quarter of an inch of the edge
_WIDE_MARGIN, _WIDE_PAGE = 12.0, 200.0  # the margin on a page at least this large, which has room to spare
_LEGEND_HEIGHT, _BLANKS_HEIGHT = 16.0, 6.5  # of the legend, and of a second row of blanks in it
_ONE_ROW_OF_BLANKS = 130.0  # the shortest legend that has room to write in four blanks side by side


@dataclass(frozen=True)
class Layout:
    """The image leaves out the page's margins, so that a driver never has to shrink it to fit."""

    size: PageSize

    @property
    def image_size(self) -> tuple[float, float]:
        margin = _WIDE_MARGIN if min(self.size.width, self.size.height) >= _WIDE_PAGE else LEAST_MARGIN
        return self.size.width - 2 * margin, self.size.height - 2 * margin

    @property
    def legend_height(self) -> float:
        is_narrow = self.image_size[0] < _ONE_ROW_OF_BLANKS
        return _LEGEND_HEIGHT + _BLANKS_HEIGHT if is_narrow else _LEGEND_HEIGHT

    @property
    def strip_length(self) -> int:
        return int((self.image_size[0] - LABEL_WIDTH) // PATCH)

    @property
    def strips(self) -> int:
        return int((self.image_size[1] - self.legend_height - NUMBERS_HEIGHT) // PATCH)

    @property
    def capacity(self) -> int:
        return self.strips * self.strip_length

    def corner(self, strip: int, position: int) -> tuple[float, float]:
        """The left and top of a patch. Both arguments count from 0, and `strip` does so on each page."""
        return LABEL_WIDTH + PATCH * position, self.legend_height + NUMBERS_HEIGHT + PATCH * strip

    def location(self, index: int) -> str:
        """The name, such as B7, of the chart's patch with this index from 0."""
        strip, position = divmod(index, self.strip_length)
        return f"{strip_name(strip)}{position + 1}"


def strip_name(strip: int) -> str:
    """A to Z, then AA, AB and so on, for strips counted from 0 through the whole chart."""
    rounds, letter = divmod(strip, len(ascii_uppercase))
    prefix = strip_name(rounds - 1) if rounds else ""
    return prefix + ascii_uppercase[letter]
