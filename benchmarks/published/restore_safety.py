"""How often `lattreg restore` makes a picture worse, and how much it gains, with simulated noise and blur."""

import argparse
from collections.abc import Iterator, Sequence
from pathlib import Path

import numpy as np
from PIL import Image

from benchmarks.published.photographs import NAMES, blurred, eight_bit, noisy, photograph, squared_error
from benchmarks.tables import print_table
from lattreg_cli import restore_image
from lattreg_cli.restoration.blur import Blur

WHOLE = 512  # a larger photograph is cut down to this side
WORSE = 1.05  # the rise in squared error that counts as harm
NOISES = (0, 5, 30)
BLURS, BLUR_NOISE = ("gaussian:0.7", "gaussian:1.5", "motion:4", "motion:15"), 4


def crops(scenes: Sequence[np.ndarray], side: int) -> Iterator[np.ndarray]:
    """One random square from each scene at the largest side, and three at any other."""
    random = np.random.default_rng(side)
    for scene in list(scenes) * (1 if side == WHOLE else 3):
        top, left = (random.integers(max(length - side, 0) + 1) for length in scene.shape[:2])
        yield scene[top : top + side, left : left + side]


def outcome(pairs: Sequence[tuple[np.ndarray, np.ndarray]], blur: str | None = None) -> list[object]:
    """A table's cells, for pairs of an original and what was observed of it."""
    before = np.array([squared_error(observed, original) for original, observed in pairs])
    after = np.array([squared_error(restore_image(seen, blur=blur).pixels, original) for original, seen in pairs])
    gain = np.mean(10 * np.log10(before / after)) if before.all() else ""
    worse = after > WORSE * before
    return [len(pairs), int(worse.sum()), float(np.max(after**0.5 - before**0.5, initial=0)), gain]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("photographs", nargs="*", type=Path, help="clean and sharp; the default is scikit-image's")
    scenes = [np.atleast_3d(Image.open(path).convert("L")) for path in parser.parse_args().photographs]
    scenes, rows = scenes or [photograph(name) for name in NAMES], []
    for side in (WHOLE, 128, 64, 32):
        parts = list(crops(scenes, side))
        for sigma in NOISES:
            pairs = [(part, eight_bit(noisy(part, sigma, seed))) for seed, part in enumerate(parts)]
            rows.append([side, f"noise, σ {sigma}" if sigma else "clean", *outcome(pairs)])
        for blur in BLURS if side >= 128 else ():
            frames = [blurred(part, Blur.parse(blur)) for part in parts]
            pairs = [(sharp, eight_bit(noisy(soft, BLUR_NOISE, seed))) for seed, (sharp, soft) in enumerate(frames)]
            rows.append([side, f"sharp, told {blur}", *outcome([(part, part) for part in parts], blur)])
            rows.append([side, f"{blur}, σ {BLUR_NOISE}", *outcome(pairs, blur)])
    header = ["side", "picture", "cases", "made worse", "largest rise in RMS error", "mean gain, dB"]
    print_table("restore: harm and gain on photographs, in gray", header, rows)


if __name__ == "__main__":
    main()
