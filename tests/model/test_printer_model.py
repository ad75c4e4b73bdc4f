import numpy as np
import pytest

from lattreg_cli.colour import delta_e76, to_relative
from lattreg_cli.model import tuning
from lattreg_cli.model.covariance import PrinterCovariance, priors
from lattreg_cli.model.device_table import DEVICE_LATTICE, DeviceTable
from lattreg_cli.model.printer import fit_printer_model
from lattreg_cli.profiling.clipping import clip_to_gamut
from lattreg_cli.profiling.gray_balance import fit_gray_balance
from lattreg_cli.regression.posterior import Posterior
from sample_data.generate import training_rgb
from sample_data.printer import SimulatedPrinter

PRINTER = SimulatedPrinter()
RGB = training_rgb()
PROBES = np.random.default_rng(7).random((2000, 3))


@pytest.fixture(scope="module")
def model():
    return fit_printer_model(RGB, PRINTER.measure(RGB))


def test_the_likelihoods_gradient():
    random = np.random.default_rng(0)
    covariance, lab = PrinterCovariance(RGB[::12]), PRINTER.measure(RGB[::12]) - [50, 0, 0]
    parameters = {name: prior.mean + random.normal(0, 0.05, prior.mean.shape) for name, prior in priors().items()}

    def posterior(values):
        return Posterior(covariance.terms(values), covariance.noise(values), lab)

    gradient = covariance.pull_back(parameters, covariance.terms(parameters), posterior(parameters).gradient())
    for name, value in parameters.items():
        step = random.normal(0, 1e-4, value.shape)
        rise = posterior(parameters | {name: value + step}).cost() - posterior(parameters | {name: value - step}).cost()
        assert np.vdot(gradient[name], step) == pytest.approx(rise / 2, rel=1e-3), name


def test_tetrahedral_reading_keeps_a_gray_crease_and_gives_its_slopes():
    def creased(rgb):
        return np.column_stack([rgb.min(axis=1), rgb.max(axis=1), rgb @ [1.0, 2, 3]])

    colours, slopes = DeviceTable(creased(DEVICE_LATTICE.nodes()), float).at(PROBES.T)
    assert colours.T == pytest.approx(creased(PROBES))
    assert slopes[:, 0].T == pytest.approx(np.eye(3)[PROBES.argmin(axis=1)])
    assert slopes[:, 2].T == pytest.approx(np.tile([1.0, 2, 3], (len(PROBES), 1)))


def test_the_model_is_nearer_the_truth_than_the_readings_are(model):
    noise = delta_e76(PRINTER.measure(PROBES), PRINTER.lab(PROBES)).mean()
    assert delta_e76(model.predict(PROBES), PRINTER.lab(PROBES)).mean() < 0.6 * noise


def test_held_out_error_is_that_of_new_readings(model):
    new = delta_e76(model.predict(PROBES), PRINTER.measure(PROBES, seed=1)).mean()
    assert delta_e76(model.held_out, PRINTER.measure(RGB)).mean() == pytest.approx(new, rel=0.15)


def test_a_repeated_reading_does_not_vouch_for_itself(model):
    twice = fit_printer_model(np.vstack([RGB, RGB]), np.vstack([PRINTER.measure(RGB)] * 2))
    assert delta_e76(twice.held_out[: len(RGB)], model.held_out).mean() < 0.03


def test_paper_white_follows_its_reading_across_a_step():
    lab = PRINTER.measure(RGB)
    bare = RGB.min(axis=1) == 1
    lab[~bare] += [-1, 1.5, 0]
    assert delta_e76(fit_printer_model(RGB, lab).paper, lab[bare].mean(axis=0)) < 0.2


def test_a_chart_fitted_in_parts_gives_the_same_model(model, monkeypatch):
    monkeypatch.setattr(tuning, "EXPERT_PATCHES", 400)
    parts = fit_printer_model(RGB, PRINTER.measure(RGB))
    assert 0 < delta_e76(parts.table, model.table).mean() < 0.06
    assert delta_e76(parts.held_out, model.held_out).mean() < 0.06


@pytest.mark.parametrize("eased", [False, True])
def test_equal_values_print_neutral_and_evenly(model, eased):
    gray = fit_gray_balance(model).eased() if eased else fit_gray_balance(model)
    assert gray.curves[[0, -1]].tolist() == [[0, 0, 0], [1, 1, 1]] and (np.diff(gray.curves, axis=0) > 0).all()
    printed = to_relative(PRINTER.lab(gray.to_device(np.linspace([0, 0, 0], [1, 1, 1], 33))), np.array(PRINTER.paper))
    assert np.hypot(*printed[2:, 1:].T).max() < 1
    assert printed[:, 0] == pytest.approx(np.linspace(printed[0, 0], 100, 33), abs=2)


def test_printable_colours_are_not_clipped(model):
    assert np.percentile(clip_to_gamut(model, model.relative(PROBES)).distance, 99) < 0.1
