"""What to convert from and to, and how: the exact colour function that every faster form stands in for."""

from dataclasses import dataclass

import numpy as np

from lattreg_cli.arrays import Array
from lattreg_cli.color import delta_e76, lift_black
from lattreg_cli.errors import InputError
from lattreg_cli.icc.container import Profile
from lattreg_cli.transform.cms import convert, from_lab, to_lab
from lattreg_cli.transform.spaces import built_in

# Paper white in each source space, in the units of `cms.convert`.
WHITES = {"RGB ": (1.0, 1.0, 1.0), "GRAY": (1.0,), "CMYK": (0.0, 0.0, 0.0, 0.0), "Lab ": (100.0, 0.0, 0.0)}
_DOUBTFUL = (0.5, 20.0)  # ΔE76 of the round trip: less is surely in gamut, and more is surely out
_ROUNDS, _STEP, _DAMPING = 4, 0.01, 100.0


@dataclass(frozen=True)
class Conversion:
    source: Profile
    printer: Profile
    intent: str = "relative"
    bpc: bool = True

    def __post_init__(self) -> None:
        check_source(self.source)

    @property
    def keeps_white(self) -> bool:
        return self.intent != "absolute"

    @property
    def colorimetric_intent(self) -> str:
        """The intent under which a print made with this one is judged: against the paper, unless it is absolute."""
        return "relative" if self.keeps_white else "absolute"

    def exact(self, values: Array) -> Array:
        """Printer RGB for (..., channels) source colours. White gets no ink, whatever the profile's rounding."""
        rgb = convert(values, self.source, self.printer, self.intent, self.bpc).clip(0, 1)
        if self.keeps_white:
            white: Array = np.array(WHITES[self.source.color_space])
            if self.source.color_space == "RGB ":
                white = np.maximum(values[..., :1], 1)  # floating point has brighter whites too
            rgb[(values == white).all(axis=-1)] = 1
        return rgb

    def printed_difference(self, first: Array, second: Array) -> Array:
        """ΔE76 between the prints of two sets of printer RGB."""
        return delta_e76(*to_lab(np.stack([first, second]), self.printer))

    def appearance(self, rgb: Array) -> Array:
        """The sRGB that looks like the print of this printer RGB, with the printer's real black."""
        return convert(rgb, self.printer, built_in("sRGB"), self.colorimetric_intent).clip(0, 1)

    def shortfall(self, values: Array) -> Array:
        """ΔE76 from each source colour to the nearest print found for it, after any black point compensation."""
        intent = self.colorimetric_intent
        scales_black = self.keeps_white and (self.bpc or self.intent != "relative")
        wanted = convert(values, self.source, built_in("Lab"), intent, scales_black)
        if scales_black:
            darkest = to_lab(from_lab(np.zeros((1, 3)), self.printer, bpc=True), self.printer)
            wanted = lift_black(wanted, 0, darkest[0, 0])
        return _distance_to_gamut(wanted.reshape(-1, 3), self.printer, intent).reshape(wanted.shape[:-1])


def _distance_to_gamut(wanted: Array, printer: Profile, intent: str) -> Array:
    """By damped Gauss-Newton steps on the forward table, as a rough inverse table misses printable colours."""
    rgb = from_lab(wanted, printer, intent)
    printed = to_lab(rgb, printer, intent)
    least = delta_e76(wanted, printed)
    doubtful = np.flatnonzero((least > _DOUBTFUL[0]) & (least < _DOUBTFUL[1]))
    rgb, printed = rgb[doubtful], printed[doubtful]
    for _ in range(_ROUNDS):
        if not len(doubtful):
            break
        step = np.where(rgb > 0.5, -_STEP, _STEP)[..., None]
        slopes = (to_lab(rgb[:, None] + step * np.eye(3), printer, intent) - printed[:, None]) / step
        miss = (wanted[doubtful] - printed)[..., None]
        pull = (slopes @ miss)[..., 0]
        slopes[((rgb <= 0) & (pull < 0)) | ((rgb >= 1) & (pull > 0))] = 0  # channels at their limit stay there
        rgb = (rgb + np.linalg.solve(slopes @ slopes.mT + _DAMPING * np.eye(3), slopes @ miss)[..., 0]).clip(0, 1)
        printed = to_lab(rgb, printer, intent)
        least[doubtful] = np.minimum(least[doubtful], delta_e76(wanted[doubtful], printed))
        unsettled = least[doubtful] > _DOUBTFUL[0]
        doubtful, rgb, printed = doubtful[unsettled], rgb[unsettled], printed[unsettled]
    return least


def check_source(profile: Profile) -> None:
    if profile.color_space not in WHITES or profile.device_class in ("link", "nmcl"):
        kind = f"class {profile.device_class!r}, space {profile.color_space.strip()!r}"
        raise InputError(f"cannot describe an image ({kind}); give an RGB, gray or CMYK profile", profile.name)
