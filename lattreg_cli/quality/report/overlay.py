"""The gamut slices and proofed gradients of one or more profiles, for the macros of drawings.html to show."""

import base64
from collections.abc import Sequence
from colorsys import hsv_to_rgb
from dataclasses import dataclass

import imagecodecs
import numpy as np

from lattreg_cli.arrays import Array
from lattreg_cli.icc.container import Profile
from lattreg_cli.quality.gamut import gamut_slice, surface
from lattreg_cli.quality.report.plots import Axis, Plot
from lattreg_cli.quality.wording import customer_names
from lattreg_cli.transform.cms import INTENTS, is_monochrome
from lattreg_cli.transform.conversion import Conversion
from lattreg_cli.transform.spaces import built_in

SLICE_LIGHTNESS = (25, 50, 75)
_COLOURS, _DASHES = 6, 3  # how many of each style.css has for telling profiles apart
_GRADIENT_WIDTH = 256
# Each runs from black through this colour to white: gray, red, skin, yellow, green, cyan, blue, magenta.
_MIDDLES = [(0.5, 0.5, 0.5), (1, 0, 0), (0.8, 0.57, 0.45), (1, 1, 0), (0, 1, 0), (0, 1, 1), (0, 0, 1), (1, 0, 1)]
_GRADIENT_HEIGHT = 24


@dataclass(frozen=True)
class Shown:
    name: str
    style: str  # the classes of its outline
    gradients: dict[str, str]  # a PNG data address, by its caption
    has_gamut: bool  # a black-and-white profile has none


@dataclass(frozen=True)
class Overlay:
    profiles: list[Shown]
    slices: dict[int, Plot]  # by L*


def overlay_of(profiles: Sequence[Profile]) -> Overlay:
    """The slices are relative to each profile's own white, as the relative intent sees them."""
    styles = [f"gamut colour-{k % _COLOURS} dash-{k // _COLOURS % _DASHES}" for k in range(len(profiles))]
    styles = styles if len(profiles) > 1 else ["printer"]
    spaces = [("srgb", built_in("sRGB")), ("adobe", built_in("Adobe RGB"))]
    in_colour = [
        (style, profile) for style, profile in zip(styles, profiles, strict=True) if not is_monochrome(profile)
    ]
    outlined = [*in_colour, *spaces][::-1]  # so that the first is drawn on top
    surfaces = [(style, surface(profile, "relative")) for style, profile in outlined]
    ticks, slices = np.linspace(-120, 120, 5), {}
    for lightness in SLICE_LIGHTNESS:
        outlines = [(style, gamut_slice(faces, lightness)) for style, faces in surfaces]
        closed = [(style, np.vstack([points, points[:1]])) for style, points in outlines]
        slices[lightness] = Plot(Axis("a*", ticks, 180), Axis("b*", ticks, 180), closed)
    shown = [
        Shown(name, style, _proofed_gradients(profile), has_gamut=not is_monochrome(profile))
        for name, style, profile in zip(
            customer_names([profile.name for profile in profiles]), styles, profiles, strict=True
        )
    ]
    return Overlay(shown, slices if in_colour else {})


def _proofed_gradients(profile: Profile) -> dict[str, str]:
    position = np.linspace(0, 1, _GRADIENT_WIDTH)
    ramps = [[np.interp(position, [0, 0.5, 1], [0, value, 1]) for value in middle] for middle in _MIDDLES]
    source = np.vstack([np.swapaxes(ramps, 1, 2), [[hsv_to_rgb(hue, 1, 1) for hue in position]]])
    pictures = {"Original (sRGB)": source}
    for intent in INTENTS:
        conversion = Conversion(built_in("sRGB"), profile, intent, bpc=intent == "relative")
        pictures[intent.capitalize()] = conversion.appearance(conversion.exact(source))
    return {caption: _png_address(np.repeat(bands, _GRADIENT_HEIGHT, axis=0)) for caption, bands in pictures.items()}


def _png_address(srgb: Array) -> str:
    """A picture on 0-1 as a data address, which keeps the page in one file."""
    pixels = np.rint(255 * srgb).astype(np.uint8)
    return "data:image/png;base64," + base64.b64encode(imagecodecs.png_encode(pixels)).decode()
