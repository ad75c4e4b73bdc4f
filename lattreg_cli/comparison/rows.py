"""One subject against the reference: how far apart they are, the cause, and the advice."""

from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass, field
from datetime import date
from typing import Any, Literal

import numpy as np

from lattreg_cli.checks import Cause, Change, explain_change
from lattreg_cli.comparison.pairing import Pairing, PairingMethod, pair
from lattreg_cli.comparison.subject import Subject, tells_inks_apart
from lattreg_cli.errors import InputError
from lattreg_cli.quality.differences import ErrorStats
from lattreg_cli.spelling import listed

Advice = Literal["keep", "update", "service"]
# Besides the faults of a print: another viewing light, another measurement condition, and too few colours to tell.
RowCause = Cause | Literal["light", "condition", "unknown"]

VISIBLE_CHANGE = 1.0  # mean ΔE76; two prints that differ by less look the same side by side
_ANOTHER_PRINTER = 3.0  # median ΔE76 that no fault explains
_LEAST_LIKENESS = 0.6  # the correlation of L*: over 0.9 between any two printers, and near 0 for rows out of order
_FEWEST_FOR_LIKENESS = 10  # patches
_LEAST_LIGHTNESS_SPREAD = 5.0  # the standard deviation of L*, below which a correlation says nothing
_FAR_OFF = 5.0  # a patch is named if it differs by this many ΔE76, and by this many times what nine in ten stay under
_MOST_FAR_NAMED = 5

ADVICE_IN_WORDS: dict[Advice, str] = {
    "keep": "Keep the profile.",
    "update": "Update the profile, which will absorb the change.",
    "service": "Put the printer right first, since a new profile would only hide the fault.",
}


@dataclass(frozen=True)
class ComparisonRow:
    """The differences are in ΔE76."""

    name: str
    date: date | None  # a datetime, if the file gives the time too
    mean: float
    p95: float
    max: float
    from_previous: float | None  # the mean difference from the row above or, for the first row, from the reference
    inks: dict[str, float] | None  # cyan, magenta and yellow, as shares of the reference's strength
    paper_white: tuple[float, ...] | None  # Lab
    dmax: float | None
    cause: RowCause
    advice: Advice
    explanation: str  # the cause in a sentence or two
    notes: tuple[str, ...]
    pairing: Pairing = field(repr=False, compare=False)

    @property
    def method(self) -> PairingMethod:
        return self.pairing.method

    def as_data(self) -> dict[str, Any]:
        return {
            "name": self.name,
            "date": self.date and self.date.isoformat(),
            "mean": self.mean,
            "p95": self.p95,
            "max": self.max,
            "from_previous": self.from_previous,
            "inks": self.inks,
            "paper_white": self.paper_white and list(self.paper_white),
            "dmax": self.dmax,
            "cause": self.cause,
            "advice": self.advice,
            "explanation": self.explanation,
            "method": self.method,
            "colours": len(self.pairing.rgb),
            "notes": list(self.notes),
        }


def rows_against(reference: Subject, others: Iterable[Subject]) -> list[ComparisonRow]:
    rows = []
    previous = reference
    for other in others:
        rows.append(_row(reference, previous, other))
        previous = other
    return rows


def _row(reference: Subject, previous: Subject, other: Subject) -> ComparisonRow:
    pairing = pair(reference, other)
    _check_order(pairing, reference, other)
    stats = ErrorStats.of(pairing.de76)
    from_previous = None
    with suppress(InputError):  # two small charts may have nothing in common
        from_previous = stats.mean if previous is reference else float(pair(previous, other).de76.mean())

    change = _change(reference, pairing)
    cause, explanation, advice = _judged(change, pairing.model_error) if change else _judged_by_size(pairing)
    if lighting := _other_lighting(reference, other):
        # Brighteners pass for a change of paper, but unlike most papers they leave lightness alone.
        lightness_gap = np.abs(pairing.other_lab - pairing.reference_lab)[:, 0].mean()
        if advice == "keep" or (cause == "paper" and lightness_gap < VISIBLE_CHANGE):
            explanation, advice = "Nothing else has visibly changed.", "keep"
        cause, difference = lighting
        explanation = f"{difference} {explanation}"

    white = other.paper_white
    return ComparisonRow(
        name=other.name,
        date=other.date,
        mean=stats.mean,
        p95=stats.p95,
        max=stats.max,
        from_previous=from_previous,
        inks={ink: round(share, 3) for ink, share in change.inks.items()} if change else None,
        paper_white=None if white is None else tuple(white.round(2).tolist()),
        dmax=other.dmax,
        cause=cause,
        advice=advice,
        explanation=explanation,
        notes=(*_method_notes(pairing, reference, other), *_far_patch_notes(pairing, other)),
        pairing=pairing,
    )


def _check_order(pairing: Pairing, reference: Subject, other: Subject) -> None:
    """Readings that are out of order would pass for a great change of the printer."""
    first, second = pairing.reference_lab[:, 0], pairing.other_lab[:, 0]
    if len(first) < _FEWEST_FOR_LIKENESS or first.std() < _LEAST_LIGHTNESS_SPREAD:
        return
    if not second.std() or np.corrcoef(first, second)[0, 1] < _LEAST_LIKENESS:
        raise InputError(
            f"has nothing like the colours of {reference.name}: its light patches are not the light ones there; check "
            "that both were read in the order of their charts, and not backwards",
            other.name,
        )


def _other_lighting(reference: Subject, other: Subject) -> tuple[RowCause, str] | None:
    """The cause and its sentence, if the two are known to be for different lights or measurement conditions."""
    first, second = reference.patches, other.patches
    if not (first and second) or second.lit_like(first):
        return None
    is_same_lamp = first.light.lamp == second.light.lamp
    what = "measurement condition" if is_same_lamp else "light"
    sentence = (
        f"The {what} differs, and the figures include that ({second.lighting}; the reference has {first.lighting})."
    )
    return "condition" if is_same_lamp else "light", sentence


def _change(reference: Subject, pairing: Pairing) -> Change | None:
    if not (reference.has_model and tells_inks_apart(pairing.rgb)):
        return None
    model = reference.model if pairing.modelled is reference else reference.model_for_slopes
    return explain_change(pairing.rgb, pairing.reference_lab, pairing.other_lab, model, pairing.model_error)


def _judged(change: Change, model_error: float) -> tuple[RowCause, str, Advice]:
    if change.failing_ink or change.cause == "colour-managed":
        return change.cause, change.sentence, "service"
    if change.noise > _ANOTHER_PRINTER + model_error:
        return "other", "No one fault explains the difference, as with another printer, ink or media setting.", "update"
    if not change.is_beyond_noise:
        return change.cause, change.sentence, "keep"
    if change.size < VISIBLE_CHANGE:
        return change.cause, f"{change.sentence} That is too little to see.", "keep"
    return change.cause, change.sentence, "update"


def _judged_by_size(pairing: Pairing) -> tuple[RowCause, str, Advice]:
    """For a gray wedge or a handful of patches. The median keeps one misread from deciding."""
    if np.median(pairing.de76) < max(VISIBLE_CHANGE, pairing.model_error):
        return "none", "The difference is within the noise, or too small to see.", "keep"
    return "unknown", "The colours have moved, but they are too few or too alike to show why.", "update"


def _method_notes(pairing: Pairing, reference: Subject, other: Subject) -> list[str]:
    if pairing.method == "profiles":
        return [f"Profiles are compared through their models of the printer, at {len(pairing.rgb)} RGB values."]
    if pairing.modelled is None:
        assert other.readings
        if left_out := len(other.readings) - len(pairing.rgb):
            return [f"{other.name}: {left_out} of its patches are not in the reference, and are left out."]
        return []
    note = f"Readings are compared with what the model in {pairing.modelled.name} predicts."
    if pairing.method == "model":
        note = f"The patches differ, so readings are compared with a model fitted to {pairing.modelled.name}."
    if pairing.model_error:
        note += f" That model's own error, about {pairing.model_error:.1f} ΔE, is part of the figures."
    return [note]


def _far_patch_notes(pairing: Pairing, other: Subject) -> list[str]:
    far = np.flatnonzero(pairing.de76 > _FAR_OFF * max(1, np.quantile(pairing.de76, 0.9, method="lower")))
    if not (pairing.patches and len(far)):
        return []
    names = listed([pairing.patches.label(row) for row in far.tolist()], _MOST_FAR_NAMED)
    return [f"{other.name}: far more has changed in {names} than in the rest, which suggests a misread."]
