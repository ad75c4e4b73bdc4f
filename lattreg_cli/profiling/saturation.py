"""The saturation table: chroma is raised, and a source gamut is squeezed into the printer's.

Colours move at constant hue along curves that leave the neutral axis level and bend away from a dark gray, so a
light colour that loses chroma also darkens. The curves never cross, so distinct colours stay distinct.
"""

from dataclasses import dataclass

import numpy as np
import scipy  # its submodules load on first use

from lattreg_cli import tuning
from lattreg_cli.arrays import Array
from lattreg_cli.colour import lift_black
from lattreg_cli.cube import cube_surface
from lattreg_cli.icc.container import Profile
from lattreg_cli.model.printer import PrinterModel
from lattreg_cli.profiling.hue_space import from_hue_space, to_hue_space
from lattreg_cli.profiling.lab_grid import neutral_nodes, stretched_to_black
from lattreg_cli.regression.fit import LatticeFit
from lattreg_cli.regression.lattice import Lattice
from lattreg_cli.transform.cms import to_lab
from lattreg_cli.transform.spaces import built_in

_LEVELS, _HUES = 25, 48  # the cells in which a gamut's reach is found


@dataclass(frozen=True)
class _Curves:
    """Coordinates in which a colour's curve is its (level, hue), and its place on the curve is its chroma."""

    black: float

    @property
    def _pivot(self) -> float:
        return self.black + tuning.PIVOT * (100 - self.black)

    def _stretch(self, chroma: Array) -> Array:
        return (100 - self.black) * (1 + tuning.SATURATION_BEND * chroma**2 / (chroma**2 + tuning.HALF_BEND**2))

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
        blurred = scipy.ndimage.gaussian_filter(greatest, tuning.BOUNDARY_BLUR, mode=("nearest", "wrap"))
        smooth = np.pad(blurred, ((0, 0), (0, 1)), "wrap")
        return np.maximum(scipy.ndimage.map_coordinates(smooth, _cells(level, hue), order=1, mode="nearest"), 1.0)


def _cells(level: Array, hue: Array) -> Array:
    return np.array([level.clip(0, 1) * (_LEVELS - 1), (hue / (2 * np.pi) + 0.5) * _HUES])


def saturation_table(
    colorimetric: LatticeFit, model: PrinterModel, blacks: tuple[float, float], source: Profile | None
) -> LatticeFit:
    """`blacks` are the L* of the table's black and of the paper's. Without a `source`, the table is made for sRGB."""
    given, printed = blacks
    lattice = stretched_to_black(colorimetric.lattice, given, printed)
    curves = _Curves(printed)
    surface = cube_surface().reshape(-1, 3)
    source_surface = lift_black(to_lab(surface, source or built_in("sRGB")), 0, printed)

    level, hue, chroma = curves.of(lift_black(lattice.nodes(), given, printed), tuning.SATURATION_BOOST)
    room = tuning.SATURATION_FILL * curves.reach(model.relative(surface), level, hue)
    need = curves.reach(source_surface, level, hue, tuning.SATURATION_BOOST) / room
    squeezed = room * _soft_limit(chroma / room, need, tuning.SATURATION_KNEE)
    values = colorimetric.predict(curves.to_lab(level, hue, squeezed))

    outside = np.interp(chroma / room, [tuning.EDGE_BLUR_FROM, tuning.EDGE_BLUR_FULL], [0, 1])
    values += outside[:, None] * (_blurred(values, lattice) - values)
    black_and_white = neutral_nodes(lattice)[[0, -1]]
    values[black_and_white] = colorimetric.values[black_and_white]
    return LatticeFit(lattice, values)


def _blurred(values: Array, lattice: Lattice) -> Array:
    """Squeezed colours skim the gamut's surface and cut the colorimetric table's cells, whose corners would ring."""
    grid = values.reshape(*lattice.shape, 3)
    return scipy.ndimage.gaussian_filter(grid, tuning.EDGE_BLUR, mode="nearest", axes=(0, 1, 2)).reshape(-1, 3)


def _soft_limit(x: Array, source: Array, knee: float) -> Array:
    """The identity up to a knee, then a hyperbola that takes `source` to 1. A source that fits needs no knee."""
    excess = np.maximum(source - 1, 1e-3)
    width = knee * excess / (excess + knee)
    over = np.maximum(x - 1 + width, 0)
    return x - over + over / (1 + over * (1 / width - 1 / (width + excess)))
