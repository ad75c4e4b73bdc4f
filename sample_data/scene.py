"""A made-up picture that is hard to print: shaded balls in strong colours, a deep sky, and texture in the shadows."""

import numpy as np

from lattreg_cli.arrays import Array

BALLS = ((0.95, 0.33, 0.02), (0.85, 0.03, 0.1), (0.9, 0.68, 0.56), (0.1, 0.65, 0.08))  # sRGB; the third is skin


def scene(height: int = 160, width: int = 240) -> Array:
    """(height, width, 3) sRGB from 0 to 1."""
    y, x = np.indices((height, width)) / height
    sky = np.array([0.0, 0.13, 0.42]) + 1.1 * y[..., None] * np.array([0.3, 0.65, 0.7])
    depth = 1 / (np.maximum(y, 0.5) - 0.3)
    is_light_tile = np.sin(9 * depth) * np.sin(5 * depth * (x - x.mean())) > 0
    floor = (0.5 - 0.42 * y) * np.where(is_light_tile, 1, 0.6)
    picture = np.where(y[..., None] < 0.5, sky, floor[..., None])

    spacing = x.max() / len(BALLS)
    for place, colour in enumerate(BALLS):
        across, down = (x - (place + 0.5) * spacing) / (0.47 * spacing), (y - 0.56) / (0.47 * spacing)
        squared_radius = across**2 + down**2
        facing = np.sqrt(np.maximum(1 - squared_radius, 0))
        light = (0.25 + 0.75 * (0.75 * facing - 0.4 * across - 0.5 * down)).clip(0.15, 1)
        ribs = 0.92 + 0.08 * np.cos(14 * np.arctan2(across, facing))
        picture = np.where(squared_radius[..., None] < 1, (light * ribs)[..., None] * colour, picture)
    return picture
