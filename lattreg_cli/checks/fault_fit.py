"""Fitting the table of faults to the difference between a print and a reference. Every ink is named by this."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from lattreg_cli.arrays import Array, Printer
from lattreg_cli.checks import thresholds
from lattreg_cli.checks.faults import (
    FAULTS,
    INKS,
    Fault,
    Ink,
    Source,
    inked_with,
    printed_with,
    rms_delta_e,
    signatures,
)
from lattreg_cli.checks.inference import MEDIAN_SCORE, lengths, misfit, regress

_STEPS = 6  # of the Gauss-Newton method
_MOST_PATCHES = 400  # any more add time, but no precision


@dataclass(frozen=True)
class FaultFit:
    """The amounts of the faults that turn a reference printer's colours into some readings."""

    printer: Printer
    rgb: Array
    errors: Array  # (n, 3): each reading less its reference
    amounts: dict[Fault, float]
    evidence: float  # the log Bayes factor, against there being nothing but noise

    @classmethod
    def of(cls, printer: Printer, rgb: Array, errors: Array, faults: Sequence[Fault] = FAULTS) -> "FaultFit":
        step = 1 + len(rgb) // _MOST_PATCHES
        rgb, errors = rgb[::step], errors[::step]
        slight = np.array([fault.amounts[0] for fault in faults])

        def printed(amounts: Array) -> Array:
            return printed_with(printer, rgb, dict(zip(faults, amounts, strict=True)))

        amounts = np.zeros(len(faults))
        wanted = printer(rgb) + errors
        for _ in range(_STEPS):
            here = printed(amounts)
            # The nudge is towards 0, since a printer is not known past the total loss of an ink.
            nudges = np.where(amounts > slight, -slight, slight) / 2
            slopes = np.stack([printed(amounts + nudge) - here for nudge in np.diag(nudges)], axis=2) / nudges
            sizes = rms_delta_e(slopes * slight) / slight
            spread = max(np.median(lengths(wanted - here)) / MEDIAN_SCORE, thresholds.LEAST_SPREAD)
            fit = regress(slopes / sizes, wanted - here + slopes @ amounts, spread)
            amounts = np.clip(fit.amounts / sizes, -20 * slight, np.maximum(10 * slight, 1))
        found = dict(zip(faults, amounts.tolist(), strict=True))
        return cls(printer, rgb, errors, found, fit.evidence + misfit(errors, spread))

    @cached_property
    def shift(self) -> Array:
        """(n, 3): how the faults move each colour."""
        return printed_with(self.printer, self.rgb, self.amounts) - self.printer(self.rgb)

    @property
    def size(self) -> float:
        """The mean ΔE76 by which they do."""
        return _mean_size(self.shift)

    @property
    def noise(self) -> float:
        """The median ΔE76 that they leave unexplained."""
        return float(np.median(lengths(self.errors - self.shift)))

    @cached_property
    def parts(self) -> dict[Source, Array]:
        """The few sources that make up the shift, the largest first, each with its (n, 3) part of it.

        Among all the faults, some only undo others. So sources are added one by one, while each explains much more.
        """
        columns = {
            source: signatures(self.printer, self.rgb, [fault for fault in self.amounts if fault.source == source])
            for source in dict.fromkeys(fault.source for fault in self.amounts)
        }

        def split(sources: list[Source]) -> dict[Source, Array]:
            design = np.concatenate([columns[source] for source in sources], axis=2)
            amounts = regress(design, self.shift, max(self.noise, thresholds.LEAST_SPREAD)).amounts
            ends = np.cumsum([columns[source].shape[2] for source in sources])
            own = np.split(amounts, ends[:-1])
            return {source: columns[source] @ each for source, each in zip(sources, own, strict=True)}

        def left_by(parts: dict[Source, Array]) -> float:
            return _mean_size(self.shift - sum(parts.values()))

        parts: dict[Source, Array] = {}
        while len(parts) < len(columns):
            best = min((split([*parts, source]) for source in columns if source not in parts), key=left_by)
            if parts and left_by(parts) - left_by(best) < thresholds.LEAST_PART * self.size:
                break
            parts = best
        return dict(sorted(parts.items(), key=lambda part: -_mean_size(part[1])))

    def strengths(self, coverage: float = 1.0) -> Array:
        """(3,): how much of each ink is laid down, as a share of the reference's, where this much is asked for."""
        return ((1 - inked_with(np.full(3, 1 - coverage), self.amounts)) / coverage).clip(0)

    @property
    def weakest(self) -> tuple[Ink, float]:
        """The weakest ink, and its strength. A loss that all three share is a matter of tone, and does not count."""
        strengths = self.strengths()
        return INKS[strengths.argmin()], float(strengths.min() / np.clip(strengths.max(), 1e-3, 1))

    def is_mostly(self, source: Source) -> bool:
        """Whether this source and the paper leave little of the errors unexplained."""
        errors = self.errors - self.parts.get("paper", 0)
        left = errors - self.parts.get(source, 0)
        return bool(np.median(lengths(left)) < thresholds.INK_EXPLAINS * np.median(lengths(errors)))


def _mean_size(shift: Array) -> float:
    return float(lengths(shift).mean())
