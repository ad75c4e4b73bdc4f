"""Colour differences, summed up as in tables 1 and 2 of Garcia & Gupta."""

from dataclasses import dataclass, field
from functools import cached_property

import numpy as np

from lattreg_cli.arrays import Array
from lattreg_cli.colour import delta_e76
from lattreg_cli.measurements.light import Light
from lattreg_cli.measurements.spectra import colour_science


@dataclass(frozen=True)
class ErrorStats:
    mean: float
    median: float
    p95: float
    max: float

    @classmethod
    def of(cls, errors: Array) -> "ErrorStats":
        return cls(float(errors.mean()), *np.percentile(errors, [50, 95, 100]).tolist())

    def __str__(self) -> str:
        return f"mean {self.mean:.2f}, median {self.median:.2f}, 95% {self.p95:.2f}, max {self.max:.2f}"


@dataclass(frozen=True)
class Differences:
    """For each patch, the colour that should have come and the one that did. Both are (n, 3) absolute Lab."""

    expected: Array
    found: Array
    # For a profile that holds its colours unadapted, the light that they are for. The differences are then taken in
    # that profile's own Lab, as ArgyllCMS's profcheck takes them.
    unadapted_light: Light = field(default_factory=Light)

    @cached_property
    def _pair(self) -> tuple[Array, Array]:
        return self.unadapted_light.unadapted(self.expected), self.unadapted_light.unadapted(self.found)

    @cached_property
    def de76(self) -> Array:
        return delta_e76(*self._pair)

    @cached_property
    def de2000(self) -> Array:
        return np.atleast_1d(colour_science().delta_E(*self._pair, method="CIE 2000"))

    @property
    def stats(self) -> ErrorStats:
        return ErrorStats.of(self.de76)
