"""Writes the sample files again: python -m sample_data.generate [FOLDER]"""

import sys
from itertools import product
from pathlib import Path

import numpy as np
import tifffile

from lattreg_cli.arrays import Array
from lattreg_cli.transform.cms import built_in
from sample_data.gray_mode import SimulatedGrayMode
from sample_data.printer import SimulatedPrinter


def training_rgb() -> Array:
    """700 shuffled patches: an 8³ grid, a gray ramp, near-neutrals, repeated white and black, and random colours."""
    random = np.random.default_rng(1)
    parts = [
        np.array(list(product(np.linspace(0, 1, 8), repeat=3))),
        np.linspace(np.zeros(3), np.ones(3), 26),
        random.uniform(0.05, 0.95, (40, 1)) + random.uniform(-0.05, 0.05, (40, 3)),
        np.repeat([np.zeros(3), np.ones(3)], 2, axis=0),
        random.random((118, 3)),
    ]
    return random.permutation(np.round(255 * np.vstack(parts))) / 255


def verification_rgb() -> Array:
    """300 random colours, drawn apart from the training patches."""
    return np.random.default_rng(2).integers(0, 256, (300, 3)) / 255


def write_readings(path: Path, rgb: Array, lab: Array) -> None:
    np.savetxt(path, np.c_[255 * rgb, lab], "%.0f,%.0f,%.0f,%.2f,%.2f,%.2f", header="R,G,B,L,a,b", comments="")


def write_wedge(path: Path) -> None:
    """21 steps as black-and-white printers list them: in percent, where 0 is paper."""
    percent = np.linspace(0, 100, 21)
    lab = SimulatedGrayMode().measure(np.outer(1 - percent / 100, [1, 1, 1]))
    np.savetxt(path, np.c_[percent, lab], "%.0f,%.2f,%.2f,%.2f", header="Gray,L,a,b", comments="")


def image() -> Array:
    """240 × 360 sRGB: every hue from white to black, then a sky, a skin ramp and a gray ramp."""
    across = np.linspace(0, 1, 360)[:, None]
    hues = (np.abs((6 * across + [0, 4, 2]) % 6 - 3) - 1).clip(0, 1)
    ramps = [((0.75, 0.87, 1), (0.05, 0.2, 0.8)), ((0.98, 0.85, 0.76), (0.3, 0.17, 0.11)), ((0, 0, 0), (1, 1, 1))]
    bands = np.repeat([np.linspace(start, stop, 360) for start, stop in ramps], 30, axis=0)
    return np.vstack([np.linspace(1, hues, 75, endpoint=False), np.linspace(hues, 0, 75), bands])


def generate(folder: Path) -> None:
    printer = SimulatedPrinter()
    for seed, (name, rgb) in enumerate({"measurements": training_rgb(), "verification": verification_rgb()}.items()):
        write_readings(folder / f"{name}.csv", rgb, printer.measure(rgb, seed))
    write_wedge(folder / "wedge.csv")
    tifffile.imwrite(
        folder / "image.tif",
        np.round(65535 * image()).astype(np.uint16),
        photometric="rgb",
        compression="zlib",
        predictor=True,
        resolution=(300, 300),
        resolutionunit="inch",
        iccprofile=built_in("sRGB").data,
        description="Synthetic gradients",
        metadata=None,
    )


if __name__ == "__main__":
    generate(Path(sys.argv[1]) if sys.argv[1:] else Path(__file__).parent)
