"""Lattice Regression, section 3.1: random sums of splines.

Each test function is a sum of cubic, interpolating splines, and spans 0 to 100. The functions are run in batches of
20, which share their training inputs.
"""

import argparse
from collections.abc import Callable
from itertools import product
from pathlib import Path

import numpy as np
from scipy.interpolate import CubicSpline

from benchmarks.published.methods import GPR_DIRECT, GPR_LATTICE, LR_GPR, LR_NONE, METHODS, lattice_predictions
from benchmarks.tables import beats, print_table, ranked
from lattreg_cli.outputs import Output
from lattreg_cli.regression import Lattice, fit_gaussian_process
from lattreg_cli.regression.dual import DualForm

SIDES = (5, 9, 17)
TEST_POINTS = 10_000
BATCH = 20  # functions that share their training inputs, and so their eigendecompositions


def random_function(random: np.random.Generator, dimensions: int) -> Callable[[np.ndarray], np.ndarray]:
    """A sum of one interpolating cubic spline per axis, spanning 0 to 100 on the unit cube."""
    knots, heights = random.random((10, dimensions)), random.random(10)
    splines = [CubicSpline(np.sort(axis), heights[np.argsort(axis)]) for axis in knots.T]
    profiles = np.array([spline(np.linspace(0, 1, 2001)) for spline in splines])
    low, high = profiles.min(axis=1).sum(), profiles.max(axis=1).sum()
    return lambda x: 100 * (sum(spline(x[:, [k]]) for k, spline in enumerate(splines)) - low) / (high - low)


def run_batch(dimensions: int, samples: int, batch: int, functions: int) -> np.ndarray:
    """RMSE by function, lattice size and method."""
    random = np.random.default_rng([dimensions, samples, batch])
    x, points = random.random((samples, dimensions)), random.random((TEST_POINTS, dimensions))
    duals = [DualForm(Lattice.unit(dimensions, side), x) for side in SIDES]
    errors = np.empty((functions, len(SIDES), len(METHODS)))
    for number in range(functions):
        function = random_function(np.random.default_rng([dimensions, batch * BATCH + number]), dimensions)
        process, truth = fit_gaussian_process(x, function(x)), function(points)
        direct = {GPR_DIRECT: process.predict(points)}
        for size, dual in enumerate(duals):
            predictions = direct | lattice_predictions(dual, process, points)
            errors[number, size] = [np.sqrt(np.mean((predictions[name] - truth) ** 2)) for name in METHODS]
    return errors


def kept_batch(folder: Path | None, *setting: int) -> np.ndarray:
    if folder is None:
        return run_batch(*setting)
    path = folder / f"{'-'.join(map(str, setting))}.npy"
    if not path.exists():
        folder.mkdir(parents=True, exist_ok=True)
        errors = run_batch(*setting)
        with Output(path, "batch", read_mark=lambda _: None).writing() as scratch, scratch.open("wb") as file:
            np.save(file, errors)
    return np.load(path)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--quick", action="store_true", help="10 functions instead of 100")
    parser.add_argument("--resume", type=Path, metavar="FOLDER", help="keep finished batches here, and reuse them")
    given = parser.parse_args()
    batches = [10] if given.quick else [BATCH] * (100 // BATCH)
    rows, settings = [], []
    for dimensions, samples in product((2, 3), (50, 1000)):
        errors = np.vstack([kept_batch(given.resume, dimensions, samples, *batch) for batch in enumerate(batches)])
        for size, side in enumerate(SIDES):
            settings.append(dict(zip(METHODS, errors[:, size].T, strict=True)))
            rows.append([dimensions, samples, side, *ranked(settings[-1], np.mean)])
    title = f"Splines: mean RMSE over {sum(batches)} functions (in brackets, how many methods are significantly better)"
    print_table(title, ["d", "n", "nodes", *METHODS], rows)
    claims = [
        (f"{LR_GPR} beats {GPR_LATTICE}", 12, sum(beats(each[LR_GPR], each[GPR_LATTICE]) for each in settings)),
        (f"{LR_GPR} beats {GPR_DIRECT}", 3, sum(beats(each[LR_GPR], each[GPR_DIRECT]) for each in settings)),
        (f"{LR_NONE} is not beaten by {LR_GPR}", 7, sum(not beats(each[LR_GPR], each[LR_NONE]) for each in settings)),
    ]
    print_table("Splines: settings out of 12, by the one-sided Wilcoxon test", ["claim", "published", "here"], claims)


if __name__ == "__main__":
    main()
