"""The reproductions' own parts, and the main published claims on small cases."""

import json

import numpy as np
import pytest

from benchmarks.published.local_ridge import FEWEST, enclosing_neighbours, local_ridge
from benchmarks.published.methods import GPR_LATTICE, LR_GPR, METHODS, lattice_predictions
from benchmarks.published.splines import random_function, run_batch
from benchmarks.tables import beats
from lattreg_cli.regression import Lattice, fit_gaussian_process, fit_selected
from lattreg_cli.regression.dual import DualForm


def test_random_function_spans_0_to_100():
    values = random_function(np.random.default_rng(0), 2)(Lattice.unit(2, 401).nodes())
    assert (values.min(), values.max()) == (pytest.approx(0, abs=0.1), pytest.approx(100, abs=0.1))


def test_lattice_regression_beats_the_gpr_lattice_on_a_coarse_lattice():
    errors = dict(zip(METHODS, run_batch(2, 50, 0, 10)[:, 0].T, strict=True))
    assert beats(errors[LR_GPR], errors[GPR_LATTICE])
    assert not beats(errors[GPR_LATTICE], errors[LR_GPR])


def test_reproductions_fit_what_the_product_fits():
    x, points = np.random.default_rng(0).random((2, 80, 2))
    y, lattice = np.sin(6 * x[:, :1]) + x[:, 1:], Lattice.unit(2, 7)
    theirs = lattice_predictions(DualForm(lattice, x), fit_gaussian_process(x, y), points)[LR_GPR]
    assert theirs == pytest.approx(fit_selected(lattice, x, y, "gp").fit.predict(points), abs=1e-6)


def test_enclosing_neighbourhood_stops_at_the_first_sample_beyond_the_point():
    x = np.r_[np.arange(1.0, 41), -30.5, -50][:, None]
    assert sorted(enclosing_neighbours(x, np.zeros(1))) == [*range(30), 40]
    assert len(enclosing_neighbours(x, np.array([100.0]))) == FEWEST


def test_local_ridge_recovers_an_affine_map():
    x, points = 100 * np.random.default_rng(0).random((2, 100, 2))
    lattice = Lattice.regular(np.zeros(2), np.full(2, 100), 5)
    assert local_ridge(lattice, x, 2 * x + 1, points, x) == pytest.approx(2 * points + 1, abs=0.01)


@pytest.mark.parametrize("select", ["cv", "sic"])
def test_published_method_profiles_the_sample_printer(lattreg, samples, select):
    lattreg("profile", samples / "measurements.csv", "--method", "paper", "--select", select, "-o", "p.icc")
    assert json.loads(lattreg("evaluate", samples / "verification.csv", "--json").stdout)["print"]["mean"] < 1.5
