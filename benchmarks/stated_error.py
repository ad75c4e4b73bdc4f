"""Fit the numbers behind the stated error to real printers, and score them with each printer left out.

Each trial states its mean forward error from a small chart. The true error is that on other patches of the same print.
Each number is fitted by quantile regression, so that the true error is below the figure in a chosen share of trials.
"""

import argparse
from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np
from scipy import optimize

from benchmarks.model_trials import Printers, Trial, add_printers
from benchmarks.priors import Numbers, present, tuned
from benchmarks.tables import print_table
from lattreg_cli.arrays import Array
from lattreg_cli.colour import delta_e76
from lattreg_cli.model.error_forecast import error_scales, limit_factor, spread_ratios

PLAN = [
    *[("own base", 20), ("own base", 20), ("nearest base", 20), ("any base", 20), ("any base", 20)] * 2,
    *[("own base", 60), ("own base", 60), ("nearest base", 60), ("any base", 60)],
    *[("alone", 50), ("alone", 100), ("alone", 220)],
]
FAR_TOO_LOW = 1.6  # the true error over the stated one


class Outcome(NamedTuple):
    label: str
    printer: str
    held_out_errors: Array
    ratios: Array
    true_error: float

    @classmethod
    def of(cls, trial: Trial) -> "Outcome":
        model = trial.model()
        errors = delta_e76(model.held_out, trial.seen.lab)
        true_error = delta_e76(model.predict(trial.test.rgb), trial.test.lab).mean()
        return cls(trial.label, trial.printer, errors, spread_ratios(model), true_error)

    def stated(self) -> float:
        return float(np.mean(error_scales(self.ratios, len(self.ratios)) * self.held_out_errors))

    def limit(self) -> float:
        return self.stated() * limit_factor(len(self.ratios))


def fitted_quantile(
    outcomes: Sequence[Outcome], figure: Callable[[Outcome], float], share: float, start: Numbers, fixed: Numbers
) -> Numbers:
    def pinball_loss(values: Array) -> float:
        with tuned(fixed | dict(zip(start, values, strict=True))):
            excess = np.log([outcome.true_error / figure(outcome) for outcome in outcomes])
        return np.maximum(share * excess, (share - 1) * excess).mean()

    options = {"xatol": 0.01, "fatol": 1e-5}
    bounds = [(0, None)] * len(start)
    found = optimize.minimize(pinball_loss, list(start.values()), method="Nelder-Mead", bounds=bounds, options=options)
    return dict(zip(start, found.x.tolist(), strict=True))


def fitted(outcomes: Sequence[Outcome]) -> Numbers:
    numbers = fitted_quantile(outcomes, Outcome.stated, 0.75, {"HELD_OUT_SCALING": 0.5, "ERROR_MARGIN": 1}, {})
    limit = {"ERROR_LIMIT/always": 1, "ERROR_LIMIT/by sample": 1}
    return numbers | fitted_quantile(outcomes, Outcome.limit, 0.95, limit, numbers)


def report(outcomes: Sequence[Outcome]) -> None:
    printers = sorted({outcome.printer for outcome in outcomes})
    left_out = {printer: fitted([each for each in outcomes if each.printer != printer]) for printer in printers}
    figures = []
    for outcome in outcomes:
        with tuned(left_out[outcome.printer]):
            figures.append([outcome.true_error, outcome.stated(), outcome.limit()])
    labels = np.array([outcome.label for outcome in outcomes])
    rows = []
    for label in (*dict.fromkeys(labels), "all"):
        true, stated, limit = np.array(figures)[(labels == label) | (label == "all")].T
        shares = (true > stated, true > limit, true > FAR_TOO_LOW * stated)
        rows.append([label, len(true), np.median(stated / true), *(f"{share.mean():.1%}" for share in shares)])
    header = ["patches", "trials", "median stated / true", "over the stated", "over the limit", f"{FAR_TOO_LOW}× over"]
    print_table("The stated error against the true one, with each printer left out", header, rows)
    rows = [[name, float(present(name)), value] for name, value in fitted(outcomes).items()]
    print_table("The numbers behind the stated error", ["number", "present", "fitted to all"], rows)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    add_printers(parser)
    given = parser.parse_args()
    report([Outcome.of(trial) for trial in Printers(given.charts, given.pairs).trials(PLAN, seed=3)])


if __name__ == "__main__":
    main()
