"""What a mean error hides: gray balance, shadows, smoothness, white and black."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from lattreg_cli.arrays import Array, Mask
from lattreg_cli.charts.choices import FEWEST_GRAYS
from lattreg_cli.colour import lab_to_xyz, to_relative
from lattreg_cli.icc.container import Profile
from lattreg_cli.measurements import Patches
from lattreg_cli.quality.evaluation import Evaluation, Printer, predicted
from lattreg_cli.quality.gamut import gamut_volume
from lattreg_cli.transform.cms import convert, from_lab, to_lab
from lattreg_cli.transform.spaces import built_in

GRAY_ABOVE_BLACK = 8  # L*; nearer black, most printers cannot make a neutral
NEUTRAL_CHROMA = 1.0  # a verification chart's grays are moved by less than this, to land on 8-bit RGB
VISIBLE_INK = 0.5  # 8-bit levels below 255, from which white is sent as 254
_DARKEST_PRINT = 0.5  # L*, a density of 3.3; no ink is darker
SHADOW_LEVELS = np.arange(0, 65, 8)  # sRGB


@dataclass(frozen=True)
class GrayCast:
    lab: Array  # (n, 3): each gray's L*, and the a* and b* by which its print misses. Relative to the paper.
    is_measured: bool

    @property
    def chroma(self) -> Array:
        return np.hypot(*self.lab[:, 1:].T)


@dataclass(frozen=True)
class Traits:
    """Those that need a printer model are None without one, since the profile would be its own judge."""

    gray: GrayCast | None
    shadow_steps: dict[str, float] | None  # the smallest L* step between SHADOW_LEVELS, by intent
    roughness: float | None
    white: Array  # absolute Lab, by the profile
    black: Array
    measured_white: Array | None
    measured_black: Array | None
    ink_on_white: float  # how far white falls short of RGB 255, in the worst intent
    gamut_volume: float | None  # None for a black-and-white mode

    @property
    def dmax(self) -> float | None:
        return density(self.black)


def find_traits(evaluation: Evaluation) -> Traits:
    profile, patches, printer = evaluation.profile, evaluation.patches, evaluation.printer
    white, black = predicted(np.array([[1.0, 1, 1], [0, 0, 0]]), profile)
    measured_white, measured_black = _mean_lab(patches, patches.is_white), _mean_lab(patches, patches.is_black)
    gray = _measured_grays(evaluation, white) if evaluation.is_measured else None
    shadows = banding = None
    if printer:
        paper = white if measured_white is None else measured_white

        def on_paper(rgb: Array) -> Array:
            return to_relative(printer(rgb), paper)

        gray = gray or modelled_grays(profile, on_paper)
        shadows, banding = shadow_steps(profile, on_paper), roughness(profile, on_paper)
    ink = ink_on_white(profile)
    if evaluation.is_of_tones:
        return Traits(None, shadows, banding, white, black, measured_white, measured_black, ink, None)
    return Traits(gray, shadows, banding, white, black, measured_white, measured_black, ink, gamut_volume(profile))


def _mean_lab(patches: Patches, rows: Mask) -> Array | None:
    return patches.lab[rows].mean(axis=0) if rows.any() else None


def density(black: Array) -> float | None:
    """The visual density of an absolute black, or None if the profile's maker has scaled that to L* 0."""
    return -float(np.log10(lab_to_xyz(black)[1])) if black[0] >= _DARKEST_PRINT else None


def ink_on_white(profile: Profile) -> float:
    whites = [from_lab(np.array([[100.0, 0, 0]]), profile, i) for i in ("perceptual", "relative", "saturation")]
    return 255 * (1 - float(np.min(whites)))


def _measured_grays(evaluation: Evaluation, paper: Array) -> GrayCast | None:
    asked, printed = (to_relative(lab, paper) for lab in (evaluation.print.expected, evaluation.print.found))
    darkest = black_lightness(evaluation.profile) + GRAY_ABOVE_BLACK / 2
    grays = np.flatnonzero((np.hypot(*asked[:, 1:].T) < NEUTRAL_CHROMA) & (asked[:, 0] > darkest))
    if len(grays) < FEWEST_GRAYS:
        return None
    grays = grays[np.argsort(asked[grays, 0])]
    return GrayCast(np.column_stack([asked[grays, 0], (printed - asked)[grays, 1:]]), is_measured=True)


def neutral_ramp(profile: Profile, count: int) -> Array:
    """Relative Lab grays, from a little above the printer's black to paper white."""
    return np.linspace([min(black_lightness(profile) + GRAY_ABOVE_BLACK, 100), 0, 0], [100, 0, 0], count)


def black_lightness(profile: Profile) -> float:
    return float(to_lab(np.zeros((1, 3)), profile)[0, 0])


def modelled_grays(profile: Profile, on_paper: Printer) -> GrayCast:
    asked = neutral_ramp(profile, 64)
    return GrayCast(np.column_stack([asked[:, 0], on_paper(from_lab(asked, profile))[:, 1:]]), is_measured=False)


def _from_srgb(srgb: Array, profile: Profile, intent: str, bpc: bool = False) -> Array:
    return convert(srgb, built_in("sRGB"), profile, intent, bpc).clip(0, 1)


def shadow_steps(profile: Profile, on_paper: Printer, levels: ArrayLike = SHADOW_LEVELS) -> dict[str, float]:
    grays = np.repeat(np.asarray(levels)[:, None] / 255, 3, axis=1)
    return {
        intent: float(np.diff(on_paper(_from_srgb(grays, profile, intent, bpc))[:, 0]).min())
        for intent, bpc in (("perceptual", False), ("relative", True))
    }


def roughness(profile: Profile, on_paper: Printer) -> float:
    """The 99th percentile of second differences, in ΔE76, along 100 sRGB gradients of 65 steps."""
    starts, stops = np.random.default_rng(0).random((2, 100, 3))
    gradients = np.linspace(starts, stops, 65)
    printed = on_paper(_from_srgb(gradients.reshape(-1, 3), profile, "relative")).reshape(gradients.shape)
    return float(np.percentile(np.linalg.norm(np.diff(printed, 2, axis=0), axis=-1), 99))
