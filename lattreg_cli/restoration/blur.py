"""The blurs that can be undone."""

from dataclasses import dataclass
from math import ceil

import numpy as np

from lattreg_cli.errors import InputError
from lattreg_cli.regression.sic import Floats

SIZES = {"motion": (2, 100), "vertical": (2, 100), "gaussian": (0.5, 12)}  # pixels


@dataclass(frozen=True)
class Blur:
    kind: str  # "motion" runs across the image, "vertical" down it
    size: float  # a motion's length, or a Gaussian's standard deviation, in pixels

    def __post_init__(self) -> None:
        if self.kind not in SIZES:
            raise InputError(f"{self.kind!r} is not a known blur; use motion:15, vertical:15 or gaussian:1.5")
        low, high = SIZES[self.kind]
        if not low <= self.size <= high:
            raise InputError(f"a {self.kind} blur's size must be from {low} to {high} pixels")

    def __str__(self) -> str:
        return f"{self.kind}:{self.size:g}"

    @classmethod
    def parse(cls, text: str) -> "Blur":
        kind, _, size = text.lower().partition(":")
        try:
            pixels = float(size)
        except ValueError:
            raise InputError("a blur is a kind and a size in pixels, such as motion:15 or gaussian:1.5") from None
        return cls(kind.strip(), pixels)

    def transposed(self) -> "Blur":
        return Blur({"motion": "vertical", "vertical": "motion"}.get(self.kind, self.kind), self.size)

    @property
    def reach(self) -> tuple[int, int]:
        """How far a pixel spreads (down, across)."""
        height, width = self.kernel().shape
        return height // 2, width // 2

    def kernel(self) -> Floats:
        if self.kind == "gaussian":
            reach = ceil(4 * self.size)
            line = np.exp(-0.5 * (np.arange(-reach, reach + 1) / self.size) ** 2)
            kernel = np.outer(line, line)
        else:  # the share of each pixel that the path covers
            reach = ceil((self.size - 1) / 2)
            line = np.minimum((self.size + 1) / 2 - np.abs(np.arange(-reach, reach + 1)), 1)
            kernel = line[None, :] if self.kind == "motion" else line[:, None]
        return kernel / kernel.sum()
