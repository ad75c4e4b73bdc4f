"""A simulated black-and-white mode with a warm tone. Its shadows are too dark, as those of an uncorrected mode are."""

from dataclasses import dataclass

import numpy as np

from lattreg_cli.arrays import Array


@dataclass(frozen=True)
class SimulatedGrayMode:
    black: float = 12.0  # L*
    paper: float = 95.0
    sepia: float = 8.0  # how far b* rises in the midtones
    blocked: float = 0.0  # the level, on 0-1, below which every step prints as black
    noise: float = 0.1  # the standard deviation of a reading's L*; a* and b* have half as much

    def lab(self, rgb: Array) -> Array:
        """The true absolute Lab of (n, 3) RGB on 0-1, of which the mode takes the mean."""
        level = ((rgb.mean(axis=1) - self.blocked) / (1 - self.blocked)).clip(0, 1)
        tone = 0.4 * level + 0.6 * level**2 + 0.04 * np.sin(np.pi * level) * np.sin(3 * np.pi * level)
        warmth = self.sepia * 4 * tone * (1 - tone)
        return np.column_stack([self.black + tone * (self.paper - self.black), 0.4 * warmth, warmth - 1.5 * tone])

    def measure(self, rgb: Array, seed: int = 0) -> Array:
        return self.lab(rgb) + np.random.default_rng(seed).normal(0, self.noise, rgb.shape) * [1, 0.5, 0.5]
