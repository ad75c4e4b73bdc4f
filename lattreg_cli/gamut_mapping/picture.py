"""The picture intent: a gamut map that is fitted to one picture, or to a series."""

from lattreg_cli import tuning
from lattreg_cli.arrays import Array
from lattreg_cli.gamut_mapping.clip import Clip
from lattreg_cli.gamut_mapping.fit import FitSettings, GamutMap, fit_gamut_map
from lattreg_cli.gamut_mapping.neighbourhoods import Neighbourhoods
from lattreg_cli.gamut_mapping.toe import Toe
from lattreg_cli.gamut_mapping.typical import typical_neighbourhoods
from lattreg_cli.icc.container import Profile
from lattreg_cli.transform.cms import from_lab, to_lab
from lattreg_cli.transform.conversion import darkest_gray


def clip_of(printer: Profile) -> Clip:
    def round_trip(lab: Array) -> Array:
        return to_lab(from_lab(lab, printer), printer)

    return Clip(round_trip, darkest_gray(printer))


def picture_map(seen: Neighbourhoods, clip: Clip) -> GamutMap:
    if not len(seen.weights):  # the picture is transparent wherever it was looked at
        seen = typical_neighbourhoods()
    toe = Toe.of(clip.black, darkest=float(seen.lab[..., 0].min()))
    settings = FitSettings(
        tuning.PICTURE_SIDE,
        tuning.PICTURE_SMOOTHING,
        tuning.PICTURE_TETHER,
        tuning.PICTURE_LEAST_SLOPE,
        tuning.PICTURE_STEPS,
    )
    return fit_gamut_map(seen.weighing(1), clip, toe, settings)
