"""sRGB gradients as each rendering intent would print them."""

import base64
from colorsys import hsv_to_rgb

import imagecodecs
import numpy as np

from lattreg_cli.arrays import Array
from lattreg_cli.icc.container import Profile
from lattreg_cli.transform.cms import INTENTS
from lattreg_cli.transform.conversion import Conversion
from lattreg_cli.transform.spaces import built_in

_STEPS = 256
# Each runs from black through this colour to white: gray, red, skin, yellow, green, cyan, blue, magenta.
_MIDDLES = [(0.5, 0.5, 0.5), (1, 0, 0), (0.8, 0.57, 0.45), (1, 1, 0), (0, 1, 0), (0, 1, 1), (0, 0, 1), (1, 0, 1)]
_BAND_PIXELS = 24


def proofed_gradients(profile: Profile) -> dict[str, str]:
    """A PNG data address for the original and for each intent, by its caption."""
    position = np.linspace(0, 1, _STEPS)
    ramps = [[np.interp(position, [0, 0.5, 1], [0, value, 1]) for value in middle] for middle in _MIDDLES]
    source = np.vstack([np.swapaxes(ramps, 1, 2), [[hsv_to_rgb(hue, 1, 1) for hue in position]]])
    pictures = {"Original (sRGB)": source}
    for intent in INTENTS:
        conversion = Conversion(built_in("sRGB"), profile, intent, bpc=intent == "relative")
        pictures[intent.capitalize()] = conversion.appearance(conversion.exact(source))
    return {caption: _png(picture) for caption, picture in pictures.items()}


def _png(bands: Array) -> str:
    pixels = np.repeat(np.rint(255 * bands).astype(np.uint8), _BAND_PIXELS, axis=0)
    return "data:image/png;base64," + base64.b64encode(imagecodecs.png_encode(pixels)).decode()
