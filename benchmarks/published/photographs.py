"""The public photographs that ship in scikit-image's wheel, and the degradations to put on them."""

from importlib import resources

import numpy as np
from PIL import Image
from scipy import ndimage

from lattreg_cli.restoration.blur import Blur

FILES = (
    "astronaut.png",
    "brick.png",
    "camera.png",
    "chelsea.png",
    "coffee.png",
    "coins.png",
    "grass.png",
    "gravel.png",
    "hubble_deep_field.jpg",
    "moon.png",
    "motorcycle_left.png",
    "rocket.jpg",
)


def photograph(file: str, mode: str = "L") -> np.ndarray:
    """(height, width, channels) 8-bit levels, in a Pillow mode."""
    with (resources.files("skimage") / "data" / file).open("rb") as stream:
        return np.atleast_3d(np.array(Image.open(stream).convert(mode)))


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
