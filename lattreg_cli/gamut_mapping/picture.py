"""The picture intent: a gamut map that is fitted to one picture, or to a series."""

from dataclasses import dataclass, replace

import numpy as np

from lattreg_cli import tuning
from lattreg_cli.arrays import Array
from lattreg_cli.colour import delta_e76
from lattreg_cli.gamut_mapping.clip import Clip
from lattreg_cli.gamut_mapping.fit import FitSettings, GamutMap, fit_gamut_map
from lattreg_cli.gamut_mapping.neighbourhoods import Neighbourhoods
from lattreg_cli.gamut_mapping.toe import Toe
from lattreg_cli.gamut_mapping.typical import typical_neighbourhoods
from lattreg_cli.icc.container import Profile
from lattreg_cli.regression.lattice import Lattice
from lattreg_cli.transform.cms import from_lab, is_monochrome, to_lab
from lattreg_cli.transform.conversion import darkest_gray
from lattreg_cli.transform.pixels import GAMUT_TOLERANCE

_LIGHTNESS = np.array([1, 0, 0], np.float32)  # a factor that turns Lab into gray

_HELD_MEAN_ERROR = 0.5  # ΔE76
_HELD_STRAYS = 0.001  # the share of the pixels that may be visibly out of gamut


def clip_of(printer: Profile) -> Clip:
    counted = _LIGHTNESS if is_monochrome(printer) else 1  # a black-and-white mode's tint is no error

    def round_trip(lab: Array) -> Array:
        return to_lab(from_lab(lab, printer), printer) * counted

    return Clip(round_trip, darkest_gray(printer))


def picture_map(seen: Neighbourhoods, clip: Clip) -> GamutMap:
    if not len(seen.weights):  # the picture is transparent wherever it was looked at
        seen = typical_neighbourhoods()
    lab = seen.lab.reshape(-1, 3)
    darkest = float(lab[:, 0].min())
    if _is_held(lab, clip):
        toe = Toe.of(clip.black, max(darkest, clip.black + 0.1))  # it lifts only tones that the picture lacks
        return GamutMap(toe, Lattice.unit(3, 2), shifts=np.zeros((8, 3)))
    settings = FitSettings(
        tuning.PICTURE_SIDE,
        tuning.PICTURE_SMOOTHING,
        tuning.PICTURE_TETHER,
        tuning.PICTURE_LEAST_SLOPE,
        tuning.PICTURE_MEAN_WEIGHTS,
        tuning.PICTURE_ROUNDS,
    )
    return fit_gamut_map(seen.weighing(1), clip, Toe.of(clip.black, darkest), settings)


def _is_held(lab: Array, clip: Clip) -> bool:
    """Whether the relative intent prints these colours with no error that could be seen."""
    errors = delta_e76(clip.round_trip(lab), lab)
    return errors.mean() < _HELD_MEAN_ERROR and (errors > GAMUT_TOLERANCE).mean() < _HELD_STRAYS


@dataclass(frozen=True)
class ToneMap:
    """A gamut map for a black-and-white mode, which sees only lightness."""

    of_grays: GamutMap

    def __call__(self, lab: Array) -> Array:
        return self.of_grays(lab * _LIGHTNESS)


def tone_map(seen: Neighbourhoods, clip: Clip) -> ToneMap:
    """Fitted to the picture's grays. A fit to its colours would distort their lightness to make up for lost chroma."""
    return ToneMap(picture_map(replace(seen, lab=seen.lab * _LIGHTNESS), clip))
