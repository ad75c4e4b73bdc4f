"""Starting from a base profile. Every printer here is simulated."""

import re
from dataclasses import replace
from itertools import product

import numpy as np
import pytest

from lattreg_cli.checks import difference_from
from lattreg_cli.colour import delta_e76, lab_slopes, lab_to_xyz, to_relative, xyz_to_lab
from lattreg_cli.cube import quasi_random_rgb
from lattreg_cli.model import tuning
from lattreg_cli.model.base import Base
from lattreg_cli.model.device_table import DEVICE_LATTICE
from lattreg_cli.model.error_forecast import error_limit, more_patches, typical_held_out
from lattreg_cli.model.printer import fit_printer_model
from lattreg_cli.transform.cms import to_lab
from lattreg_cli.transform.spaces import built_in
from sample_data.printer import SimulatedPrinter

GLOSSY = SimulatedPrinter()
MATTE = SimulatedPrinter(paper=(96.5, -0.4, 1.8), black=(17, 0.8, 1.2), dot_gain=(0.17, 0.12, 0.16, 0.1))
PROBES = np.random.default_rng(3).random((1000, 3))


def chart(count):
    return np.vstack([list(product([0.0, 1.0], repeat=3)), quasi_random_rgb(count - 8)])


def base_of(printer, name="base"):
    lab = printer(DEVICE_LATTICE.nodes())
    return Base(name, to_relative(lab, lab[-1]), lab[-1])


def measured(printer, rgb, seed=0):
    return printer(rgb) + np.random.default_rng(seed).normal(0, 0.15, rgb.shape)


def fitted(printer, count, *bases, seed=0):
    return fit_printer_model(chart(count), measured(printer, chart(count), seed), bases)


def error(model, printer):
    return delta_e76(model.predict(PROBES), printer(PROBES)).mean()


BASE = base_of(GLOSSY.lab, "glossy")
UNLIKE = base_of(lambda rgb: to_lab(0.15 + 0.8 * rgb**2 + 0.04 * np.sin(9 * rgb[:, ::-1]), built_in("sRGB")), "unlike")


def test_the_slopes_of_lab():
    xyz = lab_to_xyz(np.array([[50.0, 20, -30], [3, 1, -2]]))
    rises = [xyz_to_lab(xyz + step) - xyz_to_lab(xyz - step) for step in 1e-7 * np.eye(3)]
    assert lab_slopes(xyz) == pytest.approx(np.stack(rises, axis=-1) / 2e-7, rel=1e-5)


def test_twenty_patches_take_a_base_to_a_new_paper():
    model = fitted(MATTE.lab, 20, BASE)
    assert delta_e76(BASE.predict(PROBES), MATTE.lab(PROBES)).mean() > 3
    assert (
        error(model, MATTE.lab) < min(0.6, error(fitted(MATTE.lab, 20), MATTE.lab) / 2) and model.base_weights[0] > 0.9
    )


@pytest.mark.parametrize("count", [60, 310])
def test_an_unlike_base_does_no_harm(count):
    model = fitted(MATTE.lab, count, UNLIKE)
    assert error(model, MATTE.lab) < 1.05 * error(fitted(MATTE.lab, count), MATTE.lab)
    assert model.base_weights[0] < tuning.HELPFUL_TRUST


def test_twenty_patches_follow_a_failing_ink():
    def printer(rgb):
        return GLOSSY.lab(1 - (1 - rgb) * [1, 0.85, 1])

    assert error(fitted(printer, 20, BASE), printer) < 0.4


def test_a_chart_of_grays_leaves_the_other_colours_to_the_base():
    rgb = np.vstack([chart(8), np.linspace([0.1] * 3, [0.9] * 3, 50)])
    model = fit_printer_model(rgb, measured(GLOSSY.lab, rgb), [BASE])
    assert error(model, GLOSSY.lab) < 0.2


def test_the_helpful_base_is_found_among_several():
    model = fitted(MATTE.lab, 30, UNLIKE, BASE, replace(UNLIKE, name="again"))
    assert model.base.name == "glossy" and model.base_weights == pytest.approx([0, 1, 0], abs=0.1)
    assert error(model, MATTE.lab) < 1.15 * error(fitted(MATTE.lab, 30, BASE), MATTE.lab)


def test_a_chart_fitted_in_parts_gives_the_same_model(monkeypatch):
    whole = fitted(MATTE.lab, 150, BASE)
    monkeypatch.setattr(tuning, "GUIDED_EXPERT_PATCHES", 100)
    assert 0 < delta_e76(fitted(MATTE.lab, 150, BASE).table, whole.table).mean() < 0.1


def test_monthly_updates_do_not_pile_up_errors():
    base, random = BASE, np.random.default_rng(0)
    for month in range(6):
        gains = np.array(GLOSSY.dot_gain) + random.normal(0, 0.015, 4)
        printer = replace(GLOSSY, dot_gain=tuple(gains)).lab
        model = fitted(printer, 20, base, seed=month)
        base = Base("update", model.table, model.paper, model.base)
    assert error(model, printer) < 1.2 * error(fitted(printer, 20, BASE, seed=5), printer)


@pytest.mark.parametrize(
    "printer, kind, words",
    [
        (replace(GLOSSY, paper=(93, 0, 3)).lab, "paper", "its white is 6.2"),
        (lambda rgb: GLOSSY.lab(1 - (1 - rgb) * [1, 0.9, 1]), "magenta", "(9|10|11)% weaker"),
        (lambda rgb: GLOSSY.lab(rgb**1.15), "tone", "darker"),
    ],
    ids=["paper", "ink", "tone"],
)
def test_the_way_that_a_printer_differs_is_named(printer, kind, words):
    difference = difference_from(BASE, fitted(printer, 40, BASE))
    assert difference.mean == pytest.approx(delta_e76(printer(PROBES), BASE.predict(PROBES)).mean(), rel=0.1)
    assert difference.parts[0].kind == kind and re.search(words, difference.parts[0].detail)


def test_the_stated_error_is_a_little_above_that_of_new_readings():
    stated, found = [], []
    for seed, (count, base) in enumerate([(20, BASE), (20, UNLIKE), (30, BASE), (60, BASE)]):
        model = fitted(MATTE.lab, count, base, seed=seed)
        lab = measured(MATTE.lab, chart(count), seed)
        stated.append(delta_e76(typical_held_out(model, lab), lab).mean())
        found.append(delta_e76(model.predict(PROBES), measured(MATTE.lab, PROBES)).mean())
        assert found[-1] < error_limit(model, stated[-1])
    assert 1 < np.median(np.divide(stated, found)) < 1.7


def test_the_correlated_refit_learns_that_printing_noise_follows_the_inks(monkeypatch):
    rgb = chart(120)
    ink_noise = np.random.default_rng(1).normal(0, 0.01, rgb.shape)
    lab = MATTE.measure(np.where(rgb < 1, rgb + ink_noise, 1).clip(0, 1))
    with_refit = error(fit_printer_model(rgb, lab), MATTE.lab)
    monkeypatch.setattr(tuning, "REFIT_SHARE", 0)
    assert with_refit < 0.96 * error(fit_printer_model(rgb, lab), MATTE.lab)


def test_more_patches_pay_only_where_the_error_can_be_seen():
    model = fitted(MATTE.lab, 50)
    few = more_patches(model, error=1.5)
    assert few.would_pay and few.patches >= 20 and few.error < 1.2
    assert not more_patches(model, error=0.55).would_pay


def test_the_variance_is_least_where_there_are_readings():
    for bases in ([], [BASE]):
        model = fitted(MATTE.lab, 60, *bases)
        assert 0 < model.variance(chart(60)).mean() < model.variance(PROBES).mean()
