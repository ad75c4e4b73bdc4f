"""The table fit's hand-derived gradients, and its convergence."""

from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

from lattreg_cli import tuning
from lattreg_cli.arrays import channel_first
from lattreg_cli.model.device_table import DeviceTable
from lattreg_cli.profiling.clipping import clip_to_gamut
from lattreg_cli.profiling.colorimetric import TableCost, fit_colorimetric
from lattreg_cli.profiling.gray_balance import Neutrals
from lattreg_cli.regression.multigrid import ThinPlate
from tests.profiling.printers import GLOSSY, built_for, vivid


@pytest.fixture(scope="module", params=[GLOSSY.lab, vivid], ids=["inkjet", "plateau"])
def problem(request):
    built = built_for(request.param)
    lattice = built.colorimetric.lattice
    clipped = clip_to_gamut(built.model, lattice.nodes())
    with ThreadPoolExecutor(1) as helper:
        yield built, clipped, TableCost(built.model, built.gray_balance, lattice, clipped, helper)


@pytest.mark.parametrize("term", ["inside", "outside", "all"])
def test_the_gradient_agrees_with_finite_differences(problem, term):
    built, _, cost = problem
    function, random = getattr(cost, term, cost), np.random.default_rng(0)
    values = channel_first(built.colorimetric.values, float)
    values = values + random.normal(0, 0.03, values.shape)
    for direction in random.normal(0, 1e-6, (3, *values.shape)):
        direction[:, cost.fixed] = 0
        change = (function(values + direction)[0] - function(values - direction)[0]) / 2
        gradient = function(values)[1]
        assert change == pytest.approx(np.vdot(gradient, direction), abs=1e-8 * np.linalg.norm(gradient))


def test_the_printer_tables_slopes_agree_with_finite_differences():
    table = DeviceTable(built_for(GLOSSY.lab).model.table, float)
    rgb = np.random.default_rng(0).uniform(0.01, 0.99, (3, 200))
    colours, slopes = table.at(rgb)
    for step, slope in zip(1e-8 * np.eye(3)[..., None], slopes, strict=True):
        assert (table.at(rgb + step)[0] - colours) / 1e-8 == pytest.approx(slope, abs=1e-3)


def test_the_descent_has_converged(problem, monkeypatch):
    built, clipped, cost = problem
    monkeypatch.setattr(tuning, "DESCENT_ROUNDS", 2 * tuning.DESCENT_ROUNDS)
    longer = fit_colorimetric(Neutrals.of(built.model, built.gray_balance), built.colorimetric.lattice, clipped)
    usual, least = (cost(channel_first(fit.values))[0] for fit in (built.colorimetric, longer))
    assert least < usual < 1.05 * least


@pytest.mark.parametrize("side", [5, 12, 17])
def test_the_multigrid_cycle_solves_a_system_with_nearly_singular_blocks(side):
    random, plate = np.random.default_rng(0), ThinPlate(side, 0.01)
    slopes = random.normal(size=(3, 2, side**3)) * (random.random(side**3) < 0.3)
    blocks = (np.einsum("ckn,dkn->cdn", slopes, slopes) + 1e-3 * np.eye(3)[..., None]).astype(np.float32)
    inverse, error = plate.approximate_inverse(blocks), random.normal(size=(3, side**3)).astype(np.float32)

    def apply(values):
        return plate(values) + np.einsum("cdn,dn->cn", blocks, values)

    energy = np.vdot(error, apply(error))
    for _ in range(5):
        error -= inverse(apply(error))
    assert np.vdot(error, apply(error)) < 0.01 * energy
