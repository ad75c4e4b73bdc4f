import numpy as np
import pytest

from lattreg_cli.regression.components import (
    EVERYWHERE,
    NOISE,
    Effect,
    Effects,
    EffectsPosterior,
    Likelihood,
    most_likely_sizes,
)
from lattreg_cli.regression.kernels import MATERN_3_2
from lattreg_cli.regression.posterior import Posterior, Term

RANDOM = np.random.default_rng(0)
X, Y, LOADINGS = RANDOM.random((30, 2)), RANDOM.normal(size=(30, 3)), RANDOM.normal(size=(3, 30, 3, 4))
SIZES = np.array([-1.0, 0.2, -0.5])


def effects(rows=slice(None), loadings=LOADINGS):
    overs = (EVERYWHERE, "near", NOISE)
    each = {over: Effect(loading[rows], over) for over, loading in zip(overs, loadings, strict=True)}
    return Effects(each, {"near": Term(MATERN_3_2, 3 * X[rows], 1)})


def test_the_likelihoods_gradient():
    likelihood = Likelihood(effects(), np.arange(1.0, 31), Y)
    rises = [likelihood(SIZES + step)[0] - likelihood(SIZES - step)[0] for step in 1e-5 * np.eye(3)]
    assert likelihood(SIZES)[1] == pytest.approx(np.array(rises) / 2e-5, rel=1e-5)


def test_leave_one_out_equals_fitting_without_the_point():
    without = EffectsPosterior(effects(slice(1, None)), SIZES, np.ones(29), Y[1:]).predict(effects(slice(1)))
    assert EffectsPosterior(effects(), SIZES, np.ones(30), Y).leave_one_out()[0][:1] == pytest.approx(without)


def test_uncorrelated_outputs_give_the_plain_process():
    apart = effects(loadings=np.multiply.outer([0, 1, 1], np.broadcast_to(np.eye(3), (30, 3, 3))))
    plain = Posterior([apart.terms["near"]], np.ones(30), Y)
    posterior = EffectsPosterior(apart, np.zeros(3), np.ones(30), Y)
    assert posterior.predict(apart) == pytest.approx(plain.predict(plain.terms), abs=1e-3)
    assert posterior.leave_one_out()[1] == pytest.approx(plain.leave_one_out()[1], abs=1e-2)


def test_the_size_of_noise_is_found():
    y = np.einsum("npr,nr->np", LOADINGS[2], RANDOM.normal(0, 5, (30, 4)))
    sizes, _ = most_likely_sizes([Likelihood(effects(), np.ones(30), y)], np.zeros(3), np.eye(3), steps=50)
    assert np.exp(sizes[2]) == pytest.approx(5, rel=0.2) and np.exp(sizes[:2]).max() < 1.5
