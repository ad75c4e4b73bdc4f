"""Why a whole print differs from a reference, which is a profile or an earlier print of the same patches."""

from dataclasses import dataclass
from typing import Literal

import numpy as np

from lattreg_cli.arrays import Array
from lattreg_cli.checks import thresholds
from lattreg_cli.checks.fault_fit import FaultFit
from lattreg_cli.checks.faults import INK_LOSSES, INKS, SHARED_GAIN, Ink, Source
from lattreg_cli.checks.inference import lengths
from lattreg_cli.checks.working_spaces import Likeness, likeness
from lattreg_cli.colour import delta_e76, to_relative
from lattreg_cli.cube import quasi_random_rgb
from lattreg_cli.measurements.patches import WHITE_FLOOR
from lattreg_cli.model.base import Base, PrinterTable
from lattreg_cli.model.printer import PrinterModel, fit_printer_model

Cause = Literal["none", "colour-managed", "over-inked", Source]

_PROBES = 400
_SHADOW_DEPTH = 35.0  # L* above black
_FEWEST_SHADOWS = 6
_NOTABLE = 0.4  # the share of a change that a direction needs, to be mentioned
_ROUGH_MODEL = 100  # patches, below which a model does not know the printer's slopes well
_DIRECTIONS = (("darker", "lighter"), ("greener", "redder"), ("bluer", "yellower"))


@dataclass(frozen=True)
class Change:
    cause: Cause
    sentence: str  # the cause in plain words
    size: float  # the mean ΔE76 of the change, without the noise
    noise: float  # the median ΔE76 that no fault explains
    direction: str  # such as "darker and redder"
    inks: dict[Ink, float]  # each ink's strength, as a share of the reference's
    failing_ink: Ink | None  # one that has clearly lost strength against the others, and so made most of the change
    likeness: Likeness

    @property
    def is_beyond_noise(self) -> bool:
        return self.cause != "none"


def explain_change(
    rgb: Array,
    reference_lab: Array,
    other_lab: Array,
    reference: PrinterTable | None = None,
    reference_error: float = 0.0,
) -> Change:
    """Why the absolute Lab of (n, 3) RGB values has gone from `reference_lab` to `other_lab`.

    `reference` shows which way each ink moves each colour. Without it, a model is fitted to `reference_lab`.
    `reference_error` is the mean ΔE76 by which `reference_lab` may be wrong, if a profile predicted it.
    """
    printer = reference or fit_printer_model(rgb, reference_lab)
    errors = other_lab - reference_lab
    fit = _fit_faults(printer, rgb, errors, reference_error)
    white = rgb.min(axis=1) >= WHITE_FLOOR
    paper = np.median(other_lab[white], axis=0) if white.any() else printer.paper
    black = float(printer.relative(np.zeros((1, 3)))[0, 0])
    like = likeness(rgb, other_lab, paper, black)
    expected, found = to_relative(reference_lab, printer.paper), to_relative(other_lab, paper)

    distance = float(np.median(lengths(errors)))
    is_gross = distance > thresholds.GROSS_CHANGE + reference_error
    is_evident = fit.evidence > thresholds.WORTH_A_LOOK and fit.size > max(reference_error, fit.noise / 2)
    ink, strength = fit.weakest
    is_failing = (is_evident or is_gross) and strength < thresholds.FAILING_INK and fit.is_mostly(ink)
    is_nearer_a_space = like.distance < thresholds.MANAGED_NEARER * np.median(delta_e76(found, expected))

    cause: Cause
    if not (is_evident or is_gross):
        cause, sentence = "none", "The difference is within the noise of printing and measuring."
    elif is_nearer_a_space and (like.is_certain or (like.is_likely and not is_failing)):
        cause, sentence = "colour-managed", f"The colours are those of {like.space}, as with colour management on."
    elif is_failing:
        cause, sentence = ink, f"The {ink} ink prints at about {fit.strengths().min():.0%} of its strength."
    elif errors[:, 0].mean() < 0 and (kept := _shadow_contrast(expected, found, black)) < thresholds.FLAT_SHADOWS:
        cause, sentence = "over-inked", f"The shadows keep only {kept:.0%} of their contrast, as with too much ink."
    else:
        cause = next(iter(fit.parts)) if fit.size > fit.noise else "other"
        sentence = _sentence(fit, cause, float(delta_e76(paper, printer.paper)))
    inks = dict(zip(INKS, fit.strengths().tolist(), strict=True))
    size = max(fit.size, distance) if is_gross else fit.size
    return Change(cause, sentence, size, fit.noise, direction_of(errors), inks, ink if is_failing else None, like)


def _fit_faults(printer: PrinterTable, rgb: Array, errors: Array, reference_error: float) -> FaultFit:
    """On a strip, the lesser faults would soak up the reference's own error and hide a weak ink.

    That error is in the slopes of a model of one strip, or in a profile's predictions. So the lesser faults are then
    left out, unless they explain more than it could.
    """
    fit = FaultFit.of(printer.predict, rgb, errors)
    has_rough_slopes = isinstance(printer, PrinterModel) and len(printer.rgb) < _ROUGH_MODEL
    is_predicted_strip = reference_error > 0 and len(rgb) < _ROUGH_MODEL
    if not (has_rough_slopes or is_predicted_strip):
        return fit
    simple = FaultFit.of(printer.predict, rgb, errors, (*INK_LOSSES, SHARED_GAIN))
    return simple if simple.noise < fit.noise + thresholds.SLOPE_ERROR * fit.size else fit


def direction_of(shift: Array) -> str:
    """An (n, 3) change of Lab in words, such as "darker and redder"."""
    notable = _NOTABLE * lengths(shift).mean()
    means = zip(_DIRECTIONS, shift.mean(axis=0), strict=True)
    words = [pair[int(mean > 0)] for pair, mean in means if abs(mean) > notable]
    return " and ".join(words) or "in different ways for different colours"


def _shadow_contrast(expected: Array, found: Array, black: float) -> float:
    """The slope of the shadows' L* against what was expected of it; 1 if there are too few to tell."""
    shadows = expected[:, 0] < black + _SHADOW_DEPTH
    if shadows.sum() < _FEWEST_SHADOWS:
        return 1.0
    (variance, covariance), _ = np.cov(expected[shadows, 0], found[shadows, 0])
    return float(max(covariance, 0) / variance) if variance else 1.0


def _sentence(fit: FaultFit, source: Source, paper_gap: float) -> str:
    if source == "paper":
        return f"The paper or its surface differs, and its white is {paper_gap:.1f} ΔE away."
    if source == "other":
        return f"The colours have moved ({direction_of(fit.errors)}), and no one ink or the paper explains it."
    subject = "The tone curve" if source == "tone" else f"The {source} ink"
    return f"{subject} has changed: {_detail(fit, source)}."


def _detail(fit: FaultFit, source: Source) -> str:
    if source not in INKS:
        return f"a usual colour is {_lighter(fit.parts[source][:, 0].mean())}"
    gain = fit.strengths(coverage=0.5)[INKS.index(source)] - 1
    return f"it prints about {abs(gain):.0%} {'stronger' if gain > 0 else 'weaker'} in the midtones"


def _lighter(change: float) -> str:
    return f"{abs(change):.1f} L* {'lighter' if change > 0 else 'darker'}"


@dataclass(frozen=True)
class Part:
    kind: Source
    delta_e: float  # how far it alone moves colours on average; one part may undo another
    detail: str


@dataclass(frozen=True)
class Difference:
    mean: float  # ΔE76, over the RGB cube
    parts: tuple[Part, ...]  # the largest first


def difference_from(base: Base, model: PrinterModel) -> Difference:
    """How far a printer is from a base profile, and the parts that the paper, the tone curve and each ink play."""
    rgb = quasi_random_rgb(_PROBES)
    errors = model.predict(rgb) - base.predict(rgb)
    fit, mean = FaultFit.of(base.predict, rgb, errors), float(lengths(errors).mean())
    black = _lighter(model.black[0] - base.predict(np.zeros((1, 3)))[0, 0])
    paper = f"its white is {delta_e76(model.paper, base.paper):.1f} ΔE away, and its black is {black}"
    parts = [
        Part(source, size, paper if source == "paper" else _detail(fit, source))
        for source, shift in fit.parts.items()
        if source != "other" and (size := float(lengths(shift).mean())) > max(fit.noise, thresholds.LEAST_SPREAD)
    ]
    return Difference(mean, tuple(parts))
