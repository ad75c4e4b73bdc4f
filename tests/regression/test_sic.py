import numpy as np
import pytest

from lattreg_cli.regression.sic import filter_sic, pseudo_inverse, sic

DRAWS = 12_000


def assert_same_mean(estimates, errors):
    differences = np.subtract(estimates, errors)
    standard_error = differences.std() / np.sqrt(len(differences))
    assert standard_error < 0.02 * np.mean(errors), "too few draws to tell"
    assert abs(differences.mean()) < 4 * standard_error


@pytest.mark.parametrize("rank", [12, 7])
def test_mean_over_noise_is_the_true_error_of_any_linear_estimator_on_the_subspace(rank):
    random = np.random.default_rng(0)
    operator = np.r_[np.linspace(2, 0.6, rank), np.zeros(12 - rank)]
    estimator, truth, sigma = random.normal(0, 0.2, (12, 12)), random.normal(0, 1, 12), 0.7
    inverse, seen = pseudo_inverse(operator), operator > 0
    estimates, errors = [], []
    for observed in operator * truth + random.normal(0, sigma, (DRAWS, 12)):
        restored = estimator @ observed
        estimates.append(sic(seen * (restored - inverse * observed) ** 2, np.diag(estimator), inverse, sigma**2))
        errors.append(np.mean(seen * (restored - truth) ** 2))
    assert_same_mean(estimates, errors)


def test_equals_the_formula_of_slide_8():
    random = np.random.default_rng(1)
    operator, x, g = random.uniform(0.5, 2, 9), random.normal(size=(9, 9)), random.normal(size=9)
    x0 = x - np.diag(1 / operator)
    slide = np.sum((x0 @ g) ** 2) - 3 * np.trace(x0 @ x0.T) + 3 * np.trace(x @ x.T)
    assert 9 * sic((x0 @ g) ** 2, np.diag(x), 1 / operator, 3.0) == pytest.approx(slide)


@pytest.mark.parametrize("alpha", [0.003, 0.1])
def test_mean_over_noise_is_the_true_error_under_a_singular_blur(alpha):
    """A 15-pixel blur on 45 pixels wipes out 14 frequencies, which no estimate can see."""
    random = np.random.default_rng(2)
    operator = np.fft.fft(np.roll(np.arange(45) < 15, -7) / 15).real
    inverse, gain = pseudo_inverse(operator), operator / (operator**2 + alpha)
    assert (inverse == 0).sum() == 14
    truth = np.fft.fft(np.cumsum(random.normal(0, 30, 45)), norm="ortho")
    observed = operator * truth + np.fft.fft(random.normal(0, 4, (DRAWS, 45)), norm="ortho")
    estimates = [filter_sic(np.abs(g) ** 2, gain, inverse, 16.0) for g in observed]
    assert_same_mean(estimates, np.mean(np.abs(gain * observed - (inverse != 0) * truth) ** 2, axis=1))
