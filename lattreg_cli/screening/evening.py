"""Taking unevenness out of a chart, by turns estimating it and fitting the printer model without it."""

from collections.abc import Sequence

import numpy as np

from lattreg_cli.arrays import Array
from lattreg_cli.findings import Finding
from lattreg_cli.model.base import Base
from lattreg_cli.profiling.coverage import spans_cube
from lattreg_cli.regression.robust import least_squares
from lattreg_cli.screening.blame import MOST_DRIFT, rule_on
from lattreg_cli.screening.effects import Printer, colour_fields
from lattreg_cli.screening.managed import managed_part
from lattreg_cli.screening.rough import rough_terms
from lattreg_cli.screening.sifting import Sifting
from lattreg_cli.screening.stretches import stretches
from lattreg_cli.screening.unevenness import Residuals, find_effects

_ROUNDS = 4
_SETTLED = 0.15  # ΔE76: the mean change in the corrections at which another round is not worth its fit
_FIRST_LENIENCE = 0.75  # a model that was fitted to an effect hides a part of it


def even_out(sifting: Sifting, alike: Sequence[Base], keeps_managed: bool) -> tuple[Sifting, list[Finding]]:
    """The chart without its unevenness, and what was found. `alike` are the bases that are for the same paper.

    If only a part of the chart was colour managed, one part is left out: the other one, if `keeps_managed`.
    """
    as_read, patches = sifting, sifting.patches
    candidates = stretches(patches, sifting.routes)
    from_base = patches.lab - alike[0].predict(patches.rgb) if alike else None
    correction = np.zeros_like(patches.lab)
    for round_ in range(_ROUNDS):
        residuals = _residuals(sifting, correction, sifting.model.predict if round_ else _smoothed(sifting))
        effects = find_effects(residuals, candidates, 1 if round_ else _FIRST_LENIENCE)
        if not effects:
            return as_read, []
        if not round_ and (part := managed_part(patches, effects, sifting.model.paper, sifting.model.black_lightness)):
            kept = np.isin(np.arange(len(patches)), part.indices) == keeps_managed
            return (sifting.only(kept).fitted() if spans_cube(patches.take(np.flatnonzero(kept))) else sifting), [part]
        if effects[0].stretch.is_file and effects[0].size > MOST_DRIFT:  # the rest would only be what that leaves over
            candidates = [stretch for stretch in candidates if stretch.is_file]
            effects = [effect for effect in effects if effect.stretch.is_file]
        rulings = rule_on(effects, patches, residuals.fields, from_base)
        previous, correction = correction, np.sum([ruling.correction for ruling in rulings], axis=0)
        change = np.linalg.norm(correction - previous, axis=1)
        if round_ and change[np.linalg.norm(correction, axis=1) > 0].mean() < _SETTLED:
            break
        sifting = as_read.corrected(patches.lab - correction).fitted()
    return sifting, [ruling.finding(patches) for ruling in rulings]


def _smoothed(sifting: Sifting) -> Printer:
    """A polynomial in place of the model, which has bent towards the uneven readings and would explain them away."""
    rgb = sifting.patches.rgb
    coefficients = least_squares(rough_terms(rgb), sifting.model.predict(rgb))
    return lambda others: rough_terms(others) @ coefficients


def _residuals(sifting: Sifting, correction: Array, printer: Printer) -> Residuals:
    """Those of the readings as they were read, under the model of the corrected ones."""

    def response(changes: Array) -> Array:
        return changes - sifting.predictor.predict(changes)

    values = sifting.patches.lab - sifting.fit.expected + response(correction)
    fields = colour_fields(sifting.patches.rgb, printer)
    return Residuals(values, sifting.fit.spread, sifting.ordering.present, fields, response)
