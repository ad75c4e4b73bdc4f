"""The perceptual and saturation intents: a source gamut is squeezed into the printer's before the colorimetric table.

Colours move at constant hue along curves that leave the neutral axis level and bend away from a dark gray, so a
light colour that loses chroma also darkens. The curves never cross, so distinct colours stay distinct.
"""

from dataclasses import dataclass

import numpy as np
from scipy import ndimage

from lattreg_cli import tuning
from lattreg_cli.arrays import Array
from lattreg_cli.colour import lift_black
from lattreg_cli.profiling.hue_space import from_hue_space, to_hue_space
from lattreg_cli.profiling.lab_grid import neutral_nodes
from lattreg_cli.regression.fit import LatticeFit
from lattreg_cli.regression.lattice import Lattice

_LEVELS, _HUES = 25, 48  # the cells in which a gamut's reach is found


@dataclass(frozen=True)
class Style:
    """What sets the perceptual and saturation intents apart. `tuning` says what each number means."""

    usual_source: str  # the working space that it is fitted to when the user names none
    bend: float
    knee: float
    fill: float
    boost: float = 1.0


def styles() -> tuple[Style, Style]:
    """Perceptual, and then saturation."""
    return (
        Style("ProPhoto RGB", tuning.PERCEPTUAL_BEND, tuning.PERCEPTUAL_KNEE, tuning.PERCEPTUAL_FILL),
        Style("sRGB", tuning.SATURATION_BEND, tuning.SATURATION_KNEE, tuning.SATURATION_FILL, tuning.SATURATION_BOOST),
    )


@dataclass(frozen=True)
class _Curves:
    """Coordinates in which a colour's curve is its (level, hue), and its place on the curve is its chroma."""

    black: float
    bend: float

    @property
    def _pivot(self) -> float:
        return self.black + tuning.PIVOT * (100 - self.black)

    def _stretch(self, chroma: Array) -> Array:
        return (100 - self.black) * (1 + self.bend * chroma**2 / (chroma**2 + tuning.HALF_BEND**2))

    def of(self, lab: Array, boost: float = 1.0) -> tuple[Array, Array, Array]:
        """The coordinates of these colours, once their chroma is multiplied by `boost`."""
        lightness, a, b = to_hue_space(lab).T
        hue, chroma = np.arctan2(b, a), np.hypot(a, b)
        chroma *= 1 + (boost - 1) * np.minimum(1, chroma / tuning.BOOST_ONSET)
        return tuning.PIVOT + (lightness - self._pivot) / self._stretch(chroma), hue, chroma

    def to_lab(self, level: Array, hue: Array, chroma: Array) -> Array:
        lightness = self._pivot + (level - tuning.PIVOT) * self._stretch(chroma)
        return from_hue_space(np.column_stack([lightness, chroma * np.cos(hue), chroma * np.sin(hue)]))

    def reach(self, surface: Array, level: Array, hue: Array, boost: float = 1.0) -> Array:
        """The chroma at which each of these curves leaves the gamut with this surface."""
        own_level, own_hue, chroma = self.of(surface, boost)
        rows, columns = np.rint(_cells(own_level, own_hue)).astype(int)
        greatest = np.zeros((_LEVELS, _HUES))
        np.maximum.at(greatest, (rows, columns % _HUES), chroma)
        blurred = ndimage.gaussian_filter(greatest, tuning.BOUNDARY_BLUR, mode=("nearest", "wrap"))
        smooth = np.pad(blurred, ((0, 0), (0, 1)), "wrap")
        return np.maximum(ndimage.map_coordinates(smooth, _cells(level, hue), order=1, mode="nearest"), 1.0)


def _cells(level: Array, hue: Array) -> Array:
    return np.array([level.clip(0, 1) * (_LEVELS - 1), (hue / (2 * np.pi) + 0.5) * _HUES])


def compress_gamut(
    colorimetric: LatticeFit, printer: Array, source: Array, blacks: tuple[float, float], style: Style
) -> LatticeFit:
    """A table for this style. `printer` and `source` are Lab on each gamut's surface, the source's black being 0.

    `blacks` are the L* of the table's black and of the printer's.
    """
    given, printed = blacks
    lightness = colorimetric.lattice.axes[0]
    lattice = Lattice((_lightness_axis(lightness, given, printed), *colorimetric.lattice.axes[1:]))
    curves = _Curves(printed, style.bend)
    level, hue, chroma = curves.of(lift_black(lattice.nodes(), given, printed), style.boost)
    room = style.fill * curves.reach(printer, level, hue)
    need = curves.reach(lift_black(source, 0, printed), level, hue, style.boost) / room
    squeezed = room * _soft_limit(chroma / room, need, style.knee)
    values = colorimetric.predict(curves.to_lab(level, hue, squeezed))
    outside = np.interp(chroma / room, [tuning.EDGE_BLUR_FROM, tuning.EDGE_BLUR_FULL], [0, 1])
    values += outside[:, None] * (_blurred(values, lattice) - values)
    ends = neutral_nodes(lattice)[[0, -1]]
    values[ends] = colorimetric.values[ends]
    return LatticeFit(lattice, values)


def _blurred(values: Array, lattice: Lattice) -> Array:
    """Squeezed colours skim the gamut's surface and cut the colorimetric table's cells, whose corners would ring."""
    grid = values.reshape(*lattice.shape, 3)
    return ndimage.gaussian_filter(grid, tuning.EDGE_BLUR, mode="nearest", axes=(0, 1, 2)).reshape(-1, 3)


def _lightness_axis(colorimetric: Array, given: float, printed: float) -> Array:
    """Nodes from the table's black to white, spaced as the colorimetric table's are within the gamut."""
    inside = colorimetric[colorimetric >= printed]
    places = np.interp(np.linspace(0, 1, len(colorimetric)), np.linspace(0, 1, len(inside)), inside)
    return np.interp(places, places[[0, -1]], [given, 100])


def _soft_limit(x: Array, source: Array, knee: float) -> Array:
    """The identity up to a knee, then a hyperbola that takes `source` to 1. A source that fits needs no knee."""
    excess = np.maximum(source - 1, 1e-3)
    width = knee * excess / (excess + knee)
    over = np.maximum(x - 1 + width, 0)
    return x - over + over / (1 + over * (1 / width - 1 / (width + excess)))
