"""What to convert from and to, and how: the exact colour function that every faster form stands in for."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from lattreg_cli.arrays import Array
from lattreg_cli.colour import delta_e76, lift_black
from lattreg_cli.errors import InputError
from lattreg_cli.icc.container import Profile
from lattreg_cli.transform.cms import convert, from_lab, is_monochrome, to_lab, within_range
from lattreg_cli.transform.inversion import nearest_print
from lattreg_cli.transform.spaces import built_in

LabMap = Callable[[Array], Array]  # between (..., 3) relative Lab colours

# Paper white in each source space, in the units of `cms.convert`.
WHITES = {"RGB ": (1.0, 1.0, 1.0), "GRAY": (1.0,), "CMYK": (0.0, 0.0, 0.0, 0.0), "Lab ": (100.0, 0.0, 0.0)}
_DOUBTFUL = (0.5, 20.0)  # ΔE76 of the round trip: less is surely in gamut, and more is surely out
_SEARCH_STEPS = 4
_PROBE = 0.01  # the step in RGB over which slopes are measured


@dataclass(frozen=True)
class Conversion:
    """At most one of the last three fields is set. With any of them, the intent is relative or absolute."""

    source: Profile
    printer: Profile
    intent: str = "relative"
    bpc: bool = True
    gamut_map: LabMap | None = None  # the picture intent; it takes the place of black point compensation
    simulated: "Conversion | None" = None  # of the same source for another printer, whose print this one matches
    is_done: bool = False  # the source's values are this printer's already

    def __post_init__(self) -> None:
        check_source(self.source)

    @property
    def is_plain(self) -> bool:
        """Whether the two profiles, the intent and `bpc` say all about it."""
        return self.gamut_map is None and self.simulated is None and not self.is_done

    @property
    def compensates_black(self) -> bool:
        return self.bpc and self.keeps_white and self.is_plain

    @property
    def keeps_white(self) -> bool:
        return self.intent != "absolute" and (self.simulated is None or self.simulated.keeps_white)

    @property
    def colorimetric_intent(self) -> str:
        """The intent under which a print made with this one is judged: against the paper, unless it is absolute."""
        return "absolute" if self.intent == "absolute" else "relative"

    def unclipped(self, values: Array) -> Array:
        """The printer's values for (..., channels) source colours, as LittleCMS gives them."""
        if self.is_done:
            return values
        if self.simulated:
            return convert(self.simulated.exact(values), self.simulated.printer, self.printer, self.intent)
        if self.gamut_map:
            return convert(self.gamut_map(to_lab(values, self.source)), built_in("Lab"), self.printer)
        return convert(values, self.source, self.printer, self.intent, self.bpc)

    def exact(self, values: Array) -> Array:
        """The same, within the printer's range. White gets no ink, whatever the profile's rounding."""
        printed = within_range(self.unclipped(values), self.printer)
        if self.keeps_white:
            white: Array = np.array(WHITES[self.source.colour_space])
            if self.source.colour_space == "RGB ":
                white = np.maximum(values[..., :1], 1)  # floating point has brighter whites too
            printed[(values == white).all(axis=-1)] = WHITES[self.printer.colour_space]
        return printed

    def printed_difference(self, first: Array, second: Array) -> Array:
        """ΔE76 between the prints of two sets of printer RGB."""
        return delta_e76(*to_lab(np.stack([first, second]), self.printer))

    def appearance(self, rgb: Array) -> Array:
        """The sRGB that looks like the print of this printer RGB, with the printer's real black."""
        return convert(rgb, self.printer, built_in("sRGB"), self.colorimetric_intent).clip(0, 1)

    def shortfall(self, values: Array) -> Array:
        """ΔE76 from the colour that each source colour should print as to the nearest print found for it."""
        wanted = self._wanted(values)
        distances = _distance_to_gamut(wanted.reshape(-1, 3), self.printer, self.colorimetric_intent)
        return distances.reshape(wanted.shape[:-1])

    def _wanted(self, values: Array) -> Array:
        """The other printer's print, or else the source's own Lab after any black point compensation."""
        intent = self.colorimetric_intent
        if self.simulated:
            return to_lab(self.simulated.exact(values), self.simulated.printer, intent)
        scales_black = self.keeps_white and not self.is_done and (self.bpc or self.intent != "relative")
        wanted = convert(values, self.source, built_in("Lab"), intent, scales_black)
        return lift_black(wanted, 0, darkest_gray(self.printer)) if scales_black else wanted


def darkest_gray(printer: Profile) -> float:
    """The relative L* at which black point compensation prints black."""
    return float(to_lab(from_lab(np.zeros((1, 3)), printer, bpc=True), printer)[0, 0])


def _distance_to_gamut(wanted: Array, printer: Profile, intent: str) -> Array:
    """Search the forward table, since a rough inverse table misses some printable colours."""

    def with_slopes(rgb: Array) -> tuple[Array, Array]:
        steps = np.where(rgb > 0.5, -_PROBE, _PROBE).T[..., None]
        lab = to_lab(rgb.T[:, None] + steps * np.eye(3), printer, intent)
        printed = to_lab(rgb.T, printer, intent)
        return printed.T, np.moveaxis((lab - printed[:, None]) / steps, 0, -1)

    rgb = from_lab(wanted, printer, intent).clip(0, 1)
    least = delta_e76(wanted, to_lab(rgb, printer, intent))
    if is_monochrome(printer):  # it is meant to turn colour into lightness, and to add its own tint
        return np.abs(wanted[:, 0] - to_lab(rgb, printer, intent)[:, 0])
    doubtful = (least > _DOUBTFUL[0]) & (least < _DOUBTFUL[1])
    if doubtful.any():
        least[doubtful] = nearest_print(with_slopes, wanted[doubtful], rgb[doubtful], _SEARCH_STEPS).distance
    return least


def check_source(profile: Profile) -> None:
    if profile.colour_space not in WHITES or profile.device_class in ("link", "nmcl"):
        kind = f"class {profile.device_class!r}, space {profile.colour_space.strip()!r}"
        raise InputError(f"cannot describe an image ({kind}); give an RGB, gray or CMYK profile", profile.name)
