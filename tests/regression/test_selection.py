import numpy as np
import pytest

from lattreg_cli.regression import Lattice, fit_gaussian_process, fit_lattice, fit_selected, global_bias, selection
from lattreg_cli.regression.bias import GaussianBias
from lattreg_cli.regression.dual import DualForm
from lattreg_cli.regression.gaussian_process import GaussianProcess
from lattreg_cli.regression.penalties import laplacian
from lattreg_cli.regression.selection import cross_validation, minimise, split_folds, subspace_criterion
from lattreg_cli.regression.trials import DualTrials, SparseTrials

BIASES = ["none", "linear", "gp"]
UNEVEN = Lattice((np.linspace(0, 1, 12) ** 1.5, np.linspace(0, 1, 9)))


def surface(x):
    return np.column_stack([np.sin(5 * x[:, 0]) + x[:, -1] ** 2, 3 + x[:, 0] * x[:, -1]])


def samples(count=60, dimensions=2, noise=0.1):
    random = np.random.default_rng(0)
    x = random.random((count, dimensions))
    return x, surface(x) + random.normal(0, noise, (count, 2))


def both_trials(lattice, x, y, kind):
    bias, folds = global_bias(lattice, x, y, kind), split_folds(x)
    return DualTrials(DualForm(lattice, x), y, bias, folds), SparseTrials(lattice, x, y, bias, folds, "laplacian")


def test_fit_is_equation_2():
    (x, y), m = samples(), UNEVEN.size
    w, prior = UNEVEN.weights(x).toarray().T, surface(UNEVEN.nodes())
    inverted = np.linalg.inv(w @ w.T / 60 + 0.3 * laplacian(UNEVEN).toarray() + 2 / m * np.eye(m))
    expected = (y.T @ w.T / 60 + 2 / m * prior.T) @ inverted
    assert fit_lattice(UNEVEN, x, y, 0.3, 2, prior).values == pytest.approx(expected.T, abs=1e-6)


def test_linear_bias_reproduces_a_bilinear_function():
    x, _ = samples()
    bias = global_bias(UNEVEN, x, surface(x), "linear")
    assert bias.values(surface(x))[:, 1] == pytest.approx(surface(UNEVEN.nodes())[:, 1])


def test_gaussian_process_finds_the_length_and_noise_of_its_own_draws():
    random = np.random.default_rng(0)
    x = 100 * random.random((300, 2))
    covariance = np.exp(-0.5 * ((x[:, None] - x) ** 2).sum(axis=-1) / 15**2) + 0.01 * np.eye(300)
    process = fit_gaussian_process(x, 40 + 7 * np.linalg.cholesky(covariance) @ random.normal(size=(300, 4)))
    assert (process.length, process.noise) == (pytest.approx(15, rel=0.1), pytest.approx(0.01, rel=0.4))


def test_gaussian_bias_of_a_fold_has_not_seen_it():
    x, y = samples()
    folds, rest = split_folds(x), np.delete(np.arange(60), split_folds(x)[3])
    without = GaussianBias(UNEVEN, GaussianProcess(x, y, 0.4, 0.01)).without(y, folds)[:, 3]
    assert without == pytest.approx(GaussianProcess(x[rest], y[rest], 0.4, 0.01).predict(UNEVEN.nodes()))


@pytest.mark.parametrize("kind", BIASES)
@pytest.mark.parametrize("lattice", [UNEVEN, Lattice.unit(2, 4)], ids=["more nodes", "more samples"])
def test_dual_form_agrees_with_solving_each_fold(lattice, kind):
    dual, direct = both_trials(lattice, *samples(), kind)
    ratio = 0.0 if kind == "none" else 10.0
    assert dual.held_out(0.05, ratio) == pytest.approx(direct.held_out(0.05, ratio), abs=1e-4)
    (residuals, freedom), (direct_residuals, probed) = dual.fitted(0.05, ratio), direct.fitted(0.05, ratio)
    assert residuals == pytest.approx(direct_residuals, abs=1e-4)
    assert probed == pytest.approx(freedom, rel=0.2)


@pytest.mark.parametrize("kind", BIASES)
def test_sic_averages_to_the_true_error_at_the_samples(kind):
    """Each of 3000 outputs is one draw of the noise."""
    x, y = samples()
    truth, bias = surface(x)[:, :1], global_bias(UNEVEN, x, y, kind)
    draws = truth + np.random.default_rng(1).normal(0, 0.2, (60, 3000))
    criterion = subspace_criterion(DualTrials(DualForm(UNEVEN, x), draws, bias, []), variance=0.04)
    fit = fit_lattice(UNEVEN, x, draws, 0.1, 1.0, bias and bias.values(draws))
    assert criterion(0.1, 10.0 if bias else 0.0) == pytest.approx(np.mean((fit.predict(x) - truth) ** 2), rel=0.03)


@pytest.mark.parametrize("kind", BIASES)
@pytest.mark.parametrize("noise", [0.01, 0.3])
def test_search_does_as_well_as_the_papers_grid(kind, noise):
    criterion = cross_validation(both_trials(UNEVEN, *samples(noise=noise), kind)[0])
    grid = range(-3, 4)
    best = min(criterion(10.0**a, 0.0 if kind == "none" else 10.0 ** (g - a)) for a in grid for g in grid)
    for whole_decades in (True, False):
        assert criterion(*minimise(criterion, kind != "none", whole_decades)) < 1.03 * best


@pytest.mark.parametrize("select", ["cv", "sic"])
@pytest.mark.parametrize("penalty", ["laplacian", "thin-plate"])
def test_more_noise_gets_more_smoothing_and_the_fit_beats_the_noise(select, penalty):
    quiet, loud = (
        fit_selected(Lattice.unit(2, 9), *samples(300, noise=noise), "none", penalty, select) for noise in (0.02, 0.4)
    )
    assert loud.alpha > 3 * quiet.alpha
    points = np.random.default_rng(5).random((500, 2))
    assert np.std(loud.fit.predict(points) - surface(points)) < 0.2


def test_repeats_are_held_out_together():
    x, y = samples(noise=0.3)
    twice = fit_selected(UNEVEN, np.vstack([x, x + 1e-6]), np.vstack([y, y]), groups=np.vstack([y, y]))
    assert np.std(twice.held_out[:60] - y) > 0.28


@pytest.mark.parametrize("penalty", ["laplacian", "thin-plate"])
def test_search_on_a_coarser_lattice_carries_over(monkeypatch, penalty):
    x, y = samples(400, 1, noise=0.4)
    direct = fit_selected(Lattice.unit(1, 49), x, y, penalty=penalty)
    monkeypatch.setattr(selection, "SEARCH_NODES", 20)
    monkeypatch.setattr(selection, "MAX_DUAL_SAMPLES", 0)
    assert 0.5 < fit_selected(Lattice.unit(1, 49), x, y, penalty=penalty).alpha / direct.alpha < 2
