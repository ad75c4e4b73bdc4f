"""The public photographs that ship in scikit-image's wheel, and the degradations to put on them."""

import numpy as np
from PIL import Image
from scipy import ndimage
from skimage import data

from lattreg_cli.restoration.blur import Blur

NAMES = (
    "astronaut",
    "brick",
    "camera",
    "chelsea",
    "coffee",
    "coins",
    "grass",
    "gravel",
    "hubble_deep_field",
    "moon",
    "stereo_motorcycle",
    "rocket",
)


def photograph(name: str, mode: str = "L") -> np.ndarray:
    """(height, width, channels) 8-bit levels, in a Pillow mode."""
    pixels = getattr(data, name)()
    if name == "stereo_motorcycle":
        pixels = pixels[0]  # the left view
    return np.atleast_3d(np.array(Image.fromarray(pixels).convert(mode)))


def blurred(scene: np.ndarray, blur: Blur) -> tuple[np.ndarray, np.ndarray]:
    """A frame cut from the scene, sharp and blurred. As in a camera, light comes in from beyond the frame."""
    down, across = blur.reach
    frame = np.s_[down : scene.shape[0] - down, across : scene.shape[1] - across]
    soft = scene.astype(float)
    for axis in (0, 1):
        soft = ndimage.correlate1d(soft, blur.kernel().sum(axis=1 - axis), axis)
    return scene[frame], soft[frame]


def noisy(image: np.ndarray, sigma: float, seed: int = 0) -> np.ndarray:
    return image + np.random.default_rng(seed).normal(0, sigma, image.shape)


def eight_bit(image: np.ndarray) -> np.ndarray:
    return image.round().clip(0, 255).astype(np.uint8)


def squared_error(image: np.ndarray, original: np.ndarray) -> float:
    return float(np.mean((image.astype(float) - original) ** 2))
