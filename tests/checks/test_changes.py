"""The table of faults, fitted to the difference between two prints, and the order of a chart."""

from dataclasses import replace
from itertools import product

import numpy as np
import pytest
from hypothesis import given, settings, strategies as st

from lattreg_cli.checks import examine, explain_change
from lattreg_cli.checks.fault_fit import FaultFit
from lattreg_cli.checks.faults import INKS
from lattreg_cli.colour import to_relative
from lattreg_cli.cube import quasi_random_rgb
from lattreg_cli.model.base import Base
from lattreg_cli.model.device_table import DEVICE_LATTICE
from sample_data import mistakes
from sample_data.mistakes import as_measured
from sample_data.printer import SimulatedPrinter

PRINTER = SimulatedPrinter().lab
STRIP = np.vstack([list(product([0.0, 1.0], repeat=3)), quasi_random_rgb(12)])


def base_of(lab, name):
    return Base(name, to_relative(lab, lab[-1]), lab[-1])


@pytest.fixture(scope="module")
def base():
    return base_of(PRINTER(DEVICE_LATTICE.nodes()), "january.icc")


def read(lab, seed=0):
    return lab + np.random.default_rng(seed).normal(0, 0.2, lab.shape)


@settings(max_examples=8)
@given(ink=st.integers(0, 2), loss=st.floats(0, 0.9))
def test_the_strength_of_each_ink_is_found_from_one_strip(base, ink, loss):
    errors = read(mistakes.less_ink(PRINTER, STRIP, ink, loss)) - PRINTER(STRIP)
    np.testing.assert_allclose(
        FaultFit.of(base.predict, STRIP, errors).strengths(), 1 - loss * np.eye(3)[ink], atol=0.02
    )


@pytest.mark.parametrize(
    ("lab", "cause"),
    [
        (PRINTER(STRIP), "none"),
        (PRINTER(STRIP) + np.outer(np.arange(20) == 12, [-10, 5, 5]), "none"),
        (mistakes.more_dot_gain(PRINTER, STRIP, 0.03), "tone"),
        (SimulatedPrinter(paper=(96, 0, 2), black=(12, 1, 1)).lab(STRIP), "paper"),
        (mistakes.less_ink(SimulatedPrinter(paper=(96, 0, 2)).lab, STRIP, 1, 0.14), "magenta"),
    ],
    ids=["noise", "one misread", "dot gain", "paper", "ink and paper"],
)
def test_the_cause_of_a_change_is_named(base, lab, cause):
    change = explain_change(STRIP, read(PRINTER(STRIP), seed=1), read(lab), base)
    assert change.cause == cause and change.failing_ink == (cause if cause in INKS else None)


def test_an_ink_is_judged_against_the_first_profile_of_a_line_of_updates(base):
    last_month = base_of(mistakes.less_ink(PRINTER, DEVICE_LATTICE.nodes(), 1, 0.15), "april.icc")
    readings = as_measured(STRIP, mistakes.less_ink(PRINTER, STRIP, 1, 0.19))
    (finding,) = examine(readings, [replace(last_month, first=base)]).findings
    assert finding.kind == "weak-ink" and "Magenta prints at about 81% of its strength in january.icc" in finding.seen


def test_a_base_for_another_light_is_no_measure_of_the_inks(base):
    readings = as_measured(STRIP, mistakes.less_ink(PRINTER, STRIP, 2, 0.16))
    for other_light in ("", "M0 readings, for D50 light"):
        findings = examine(readings, [replace(base, other_light=other_light)]).findings
        assert any("january.icc" in finding.seen for finding in findings) != bool(other_light)


def test_a_fade_is_found_on_a_shuffled_chart_and_said_to_be_unchecked_on_an_ordered_one():
    ordered = np.array(list(product(np.linspace(0, 1, 6), repeat=3)))
    fade = np.outer(np.linspace(0, 1, len(ordered)), [-5, 0, 0])
    shuffled = np.random.default_rng(0).permutation(ordered)
    hidden, seen = (examine(as_measured(rgb, PRINTER(rgb) + fade)) for rgb in (ordered, shuffled))
    assert "in order of colour" in hidden.unevenness_unchecked
    assert not seen.unevenness_unchecked and [finding.kind for finding in seen.findings] == ["uneven"]
