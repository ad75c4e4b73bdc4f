"""Fit the priors in lattreg_cli/model/tuning.py to real printers, and score them with each printer left out.

The cost is the mean, over many small charts, of the log of the mean ΔE76 on other patches of the same print. A weak
penalty draws each number towards a rough guess. Gauss-Newton steps start from the present numbers. The numbers for a
printer that is left out come from one more step, taken without any trial of that printer or with it as the base.
"""

import argparse
import json
from collections.abc import Callable, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import AbstractContextManager
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import NamedTuple
from unittest import mock

import numpy as np

from benchmarks.model_trials import Printers, Trial, add_printers
from benchmarks.tables import print_table
from lattreg_cli.arrays import Array
from lattreg_cli.model import tuning
from lattreg_cli.model.base_weighting import mix_bases, on_new_paper, trust_in
from lattreg_cli.model.covariance import Parameters, PrinterCovariance
from lattreg_cli.model.departure import Departure
from lattreg_cli.model.estimate import Estimate
from lattreg_cli.model.guide import Guidance, Guide
from lattreg_cli.model.guided import GuidedFit
from lattreg_cli.model.plain import most_likely_parameters, plain_estimate, plain_posterior
from lattreg_cli.model.printer import fit_printer_model
from lattreg_cli.model.refit import CorrelatedRefit

PENALTY = 0.002  # a number moves one unit from its guess for a gain of half this share of the error
PROBE = 0.2  # in units: the step of the finite differences
SWITCHED_OFF = -15.0  # a log size at which an effect does nothing
POOL = ThreadPoolExecutor(1)

Numbers = dict[str, float]  # by NAME, or by NAME/key for an entry of a dictionary


class Guess(NamedTuple):
    value: float
    is_factor: bool = False  # whether it is positive, so that its unit is a factor of e

    def units(self, value: float) -> float:
        return np.log(value / self.value) if self.is_factor else value - self.value

    def at(self, units: float) -> float:
        return float(self.value * np.exp(units) if self.is_factor else self.value + units)


def factor(value: float) -> Guess:
    return Guess(value, is_factor=True)


def entries(name: str, usual: Guess, **exceptions: float) -> dict[str, Guess]:
    """A guess for each entry of a dictionary. An exception holds for the keys that have it as a word."""
    guesses = {f"{name}/{key}": usual for key in getattr(tuning, name)}
    for word, value in exceptions.items():
        guesses |= {
            f"{name}/{key}": usual._replace(value=value) for key in getattr(tuning, name) if word in key.split()
        }
    return guesses


def present(number: str) -> float:
    name, _, key = number.partition("/")
    return getattr(tuning, name)[key] if key else getattr(tuning, name)


def tuned(numbers: Mapping[str, float]) -> AbstractContextManager:
    """A context in which the model uses these numbers."""
    values: dict = {}
    for number, value in numbers.items():
        name, _, key = number.partition("/")
        values[name] = values.get(name, getattr(tuning, name)) | {key: value} if key else value
    return mock.patch.dict(vars(tuning), values)


class TrialGuide(Guide):
    """A guide's values at one trial's patches, which are quick to get and small to keep."""

    def __init__(self, table: Array, trial: Trial) -> None:
        guide = Guide(table)
        self.paper = guide.paper
        self._known = {rgb.tobytes(): guide.at(rgb) for rgb in (trial.seen.rgb, trial.test.rgb)}

    def at(self, rgb: Array) -> Guidance:
        return self._known[rgb.tobytes()]


def guided_estimate(fit: GuidedFit, trial: Trial) -> Estimate:
    """Its table holds the test patches' colours."""
    posterior = fit.posterior(trial.seen, fit.most_likely_sizes(trial.seen)[0])
    held_out, variance = posterior.leave_one_out()
    at = fit.guide.at(trial.test.rgb)
    predicted = fit.mean(at) + posterior.predict(fit.effects(at))
    return Estimate(predicted, held_out + trial.seen.lab - posterior.y, np.sqrt(variance))


def plain(trial: Trial) -> Array:
    parameters, centre = most_likely_parameters(trial.seen, POOL), trial.seen.lab.mean(axis=0)
    posterior = plain_posterior(PrinterCovariance(trial.seen.rgb), trial.seen, centre, parameters)
    return centre + posterior.predict(PrinterCovariance(trial.test.rgb).terms(parameters))


@cache
def plain_guide(trial: Trial) -> tuple[Guide, Parameters]:
    parameters = most_likely_parameters(trial.seen, POOL)
    return TrialGuide(plain_estimate(trial.seen, parameters, POOL).table, trial), parameters


def refit(trial: Trial) -> Array:
    fit = CorrelatedRefit(*plain_guide(trial), trial.seen.lab.mean(axis=0))
    first = fit.guide.at(trial.test.rgb).lab
    return first + tuning.REFIT_SHARE * (guided_estimate(fit, trial).table - first)


@cache
def base_guide(trial: Trial) -> Guide:
    return TrialGuide(on_new_paper(trial.bases[0], trial.seen), trial)


def departure(trial: Trial) -> Array:
    return guided_estimate(Departure(base_guide(trial)), trial).table


@cache
def with_and_without_base(trial: Trial) -> tuple[Estimate, Estimate]:
    model = fit_printer_model(trial.seen.rgb, trial.seen.lab)
    alone = Estimate(model.predict(trial.test.rgb), model.held_out, model.held_out_spread)
    return guided_estimate(Departure(base_guide(trial)), trial), alone


def blend(trial: Trial) -> Array:
    based, alone = with_and_without_base(trial)
    return alone.blended(based, trust_in(based, alone, trial.seen)).table


def mix(trial: Trial) -> Array:
    base = mix_bases(trial.bases, trial.seen)[0]
    return guided_estimate(Departure(Guide(on_new_paper(base, trial.seen))), trial).table


@dataclass(frozen=True)
class Part:
    """A part of the model, which is fitted by itself."""

    predict: Callable[[Trial], Array]  # the test patches' Lab
    plan: Sequence[tuple[str, int]]  # its kinds of trial, and their numbers of patches
    guesses: Mapping[str, Guess]

    def numbers(self, units: Array) -> Numbers:
        return {name: guess.at(each) for (name, guess), each in zip(self.guesses.items(), units, strict=True)}

    def misses(self, trials: Sequence[Trial], numbers: Numbers) -> list[Array]:
        with tuned(numbers):
            return [self.predict(trial) - trial.test.lab for trial in trials]

    def log_errors(self, trials: Sequence[Trial], numbers: Numbers) -> Array:
        return np.log([np.linalg.norm(miss, axis=1).mean() for miss in self.misses(trials, numbers)])


ALONE = [("alone", 20), ("alone", 60), ("alone", 60), ("alone", 150)]
BASED = [
    *[("nearest base", 20), ("nearest base", 60), ("any base", 20)],
    *[("own base", 20)] * 5,
    *[("own base", 60)] * 3,
    *[("own base, first rows", 20)] * 4,  # the charts of benchmarks.pairs, which include every corner
]
NEAR = {"paper": -3.0, "gray": -3.0, "face": -3.0}
PARTS = {
    "plain": Part(
        plain,
        ALONE,
        entries("SMOOTH_LOG_SCALES", Guess(-1), channel=0, **NEAR)
        | entries("ROUGH_LOG_SCALES", Guess(0), channel=1)
        | entries("LOG_AMPLITUDES", Guess(0), smooth=4)
        | dict.fromkeys(["CHANNEL_SCALE_SPREAD", "SHARED_CURVE_SPREAD", "CHANNEL_CURVE_SPREAD"], factor(0.3))
        | dict.fromkeys(["FEATURE_SCALE_SPREAD", "OVERALL_SCALE_SPREAD", "AMPLITUDE_SPREAD"], factor(1))
        | {"LOG_NOISE": Guess(-2), "NOISE_SPREAD": factor(3), "NOISE_TREND_SPREAD": factor(1)},
    ),
    "departure": Part(
        departure,
        BASED,
        entries("DEPARTURE_LOG_SIZES", Guess(-4), shape=-1, colour=0, reading=-1, print=-6)
        | entries("BROAD_LOG_SCALES", Guess(0))
        | entries("FINE_LOG_SCALES", Guess(0), channel=1)
        | entries("MAPPED_LENGTHS", factor(100))
        | entries("SIZE_TRENDS", Guess(0))
        | entries("INK_FADE", factor(1))
        | dict.fromkeys(
            ["DEPARTURE_SPREAD", "DEPARTURE_NOISE_SPREAD", "LIGHTNESS_SHARE", "FLARE_TINT", "INK_BALANCE"], factor(0.5)
        )
        | {"DRIFT_SPREAD": factor(1), "UNLIKENESS_SPREAD": factor(1), "CURVE_DECAY": factor(2)},
    ),
    "refit": Part(
        refit,
        ALONE,
        entries("REFIT_LOG_SIZES", Guess(0), ink=-4, print=-4)
        | dict.fromkeys(["REFIT_LIGHTNESS_SHARE", "REFIT_SPREAD", "REFIT_SHARE"], factor(0.5))
        | {"REFIT_SCALE": factor(1)},
    ),
    "blend": Part(blend, [*BASED, ("any base", 60)], {"PLAIN_OPTIMISM": factor(3), "TRUST_SHARPNESS": factor(10)}),
    "mix": Part(mix, [("three bases", 20), ("three bases", 60)], {"MIXING_SPREAD": factor(0.3)}),
}


def slopes_and_curvatures(part: Part, trials: Sequence[Trial], units: Array) -> tuple[Array, Array]:
    """Each trial's gradient of its log error, and its Gauss-Newton matrix from reweighted least squares."""
    misses = part.misses(trials, part.numbers(units))
    # The probes go up for half of the trials and down for the others, so that the differences' bias cancels.
    gradients, curvatures = [], []
    for index, (trial, miss) in enumerate(zip(trials, misses, strict=True)):
        probe = PROBE * (-1) ** index
        moved = [part.misses([trial], part.numbers(units + step))[0] for step in probe * np.eye(len(units))]
        jacobian, errors = (np.array(moved) - miss) / probe, np.linalg.norm(miss, axis=1)
        weighted = jacobian / (errors.sum() * errors[:, None])
        gradients.append(np.tensordot(weighted, miss, 2))
        curvatures.append(np.tensordot(weighted, jacobian, ((1, 2), (1, 2))))
    return np.array(gradients), np.array(curvatures)


def stepped(units: Array, gradients: Array, curvatures: Array) -> Array:
    curvature = curvatures.mean(axis=0) + PENALTY * np.eye(len(units))
    return units - np.linalg.solve(curvature, gradients.mean(axis=0) + PENALTY * units)


def fitted(part: Part, printers: Printers, steps: int) -> dict[str, Numbers]:
    """The part's numbers from all the printers, under "all", and from all but each one, under its name."""
    trials = list(printers.trials(part.plan, seed=0))
    units = np.array([guess.units(present(name)) for name, guess in part.guesses.items()])
    for _ in range(steps - 1):
        units = stepped(units, *slopes_and_curvatures(part, trials, units))
    gradients, curvatures = slopes_and_curvatures(part, trials, units)
    numbers = {}
    for printer in ("all", *printers.names):
        kept = [not trial.involves(printer) for trial in trials]
        numbers[printer] = part.numbers(stepped(units, gradients[kept], curvatures[kept]))
    return numbers


def report(name: str, part: Part, printers: Printers, numbers: Mapping[str, Numbers]) -> None:
    """Score the numbers on small charts that are drawn anew."""
    trials = list(printers.trials(part.plan, seed=1))
    labels = np.array([trial.label for trial in trials])

    def left_out(changes: Numbers) -> Array:
        return np.concatenate([part.log_errors([trial], numbers[trial.printer] | changes) for trial in trials])

    scores = {
        "present numbers": part.log_errors(trials, {}),
        "the guesses": part.log_errors(trials, part.numbers(np.zeros(len(part.guesses)))),
        "fitted to all": part.log_errors(trials, numbers["all"]),
        "printer left out": left_out({}),
    }
    for number in part.guesses:
        if "LOG_SIZES/" in number:
            scores[f"printer left out, without {number.partition('/')[2]}"] = left_out({number: SWITCHED_OFF})
    if "REFIT_SHARE" in part.guesses:
        scores["without the refit"] = left_out({"REFIT_SHARE": 0})
    groups = {label: labels == label for label in dict.fromkeys(labels)} | {"all": labels != ""}
    rows = [[row, *(f"{np.exp(logs[rows].mean()):.3f}" for rows in groups.values())] for row, logs in scores.items()]
    print_table(f"The model's priors ({name}): geometric mean of the forward error, ΔE76", ["numbers", *groups], rows)
    rows = []
    for number in part.guesses:
        values = [numbers[printer][number] for printer in printers.names]
        rows.append([number, float(present(number)), numbers["all"][number], min(values), max(values)])
    header = ["number", "present", "fitted to all", "least with a printer left out", "most"]
    print_table(f"The model's priors ({name}): the numbers", header, rows)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    add_printers(parser)
    parser.add_argument("--parts", nargs="+", choices=PARTS, default=list(PARTS), help="(default: all)")
    parser.add_argument("--steps", type=int, default=1, help="of Gauss-Newton; take 3 or more after changing the model")
    parser.add_argument("--save", type=Path, metavar="FILE", help="add the numbers to this JSON file, by printer")
    given = parser.parse_args()
    printers = Printers(given.charts, given.pairs)
    for name in given.parts:
        numbers = fitted(PARTS[name], printers, given.steps)
        report(name, PARTS[name], printers, numbers)
        if given.save:
            saved = json.loads(given.save.read_text()) if given.save.exists() else {}
            given.save.write_text(json.dumps({each: saved.get(each, {}) | numbers[each] for each in numbers}))


if __name__ == "__main__":
    main()
