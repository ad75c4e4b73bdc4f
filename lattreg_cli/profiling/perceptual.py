"""The perceptual table: the gamut map that suits typical photographs, followed by the colorimetric table."""

from collections.abc import Callable

from lattreg_cli import tuning
from lattreg_cli.arrays import Array
from lattreg_cli.colour import lift_black
from lattreg_cli.gamut_mapping.clip import Clip
from lattreg_cli.gamut_mapping.fit import FitSettings, GamutMap, fit_gamut_map
from lattreg_cli.gamut_mapping.toe import Toe
from lattreg_cli.gamut_mapping.typical import typical_neighbourhoods
from lattreg_cli.icc.container import Profile
from lattreg_cli.profiling.lab_grid import neutral_nodes, stretched_to_black
from lattreg_cli.regression.fit import LatticeFit


def perceptual_map(clip: Clip, source: Profile | None = None) -> GamutMap:
    """`source` is the RGB space that the photographs are in, if that is known."""
    settings = FitSettings(
        tuning.PERCEPTUAL_SIDE,
        tuning.PERCEPTUAL_SMOOTHING,
        tuning.PERCEPTUAL_TETHER,
        tuning.PERCEPTUAL_LEAST_SLOPE,
        tuning.PERCEPTUAL_MEAN_WEIGHTS,
        tuning.PERCEPTUAL_ROUNDS,
    )
    return fit_gamut_map(typical_neighbourhoods(source), clip, Toe.of(clip.black, darkest=0), settings)


def perceptual_table(
    colorimetric: LatticeFit, printer: Callable[[Array], Array], blacks: tuple[float, float], source: Profile | None
) -> LatticeFit:
    """`printer` takes the table's values to relative Lab. `blacks` are the L* of the table's black and the paper's."""
    given, printed = blacks
    gamut_map = perceptual_map(Clip(lambda lab: printer(colorimetric.predict(lab)), printed), source)
    lattice = stretched_to_black(colorimetric.lattice, given, printed)
    values = colorimetric.predict(gamut_map(lift_black(lattice.nodes(), given, 0)))
    black_and_white = neutral_nodes(lattice)[[0, -1]]
    values[black_and_white] = colorimetric.values[black_and_white]
    return LatticeFit(lattice, values)
