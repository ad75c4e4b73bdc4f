"""What the verdict on a profile's own, simulated, readings rests on."""

from dataclasses import replace

import numpy as np

from lattreg_cli import evaluate, make_profile
from lattreg_cli.quality.verdict import give_verdict
from tests.model.test_bases import GLOSSY, chart


def test_the_grade_goes_by_the_upper_limit(sample_profile):
    result = evaluate(sample_profile)
    assessment, traits = result.summary.assessment, result.summary.profiles[0].traits
    assert result.verdict == "Excellent" and result.print.mean < result.as_data()["mean_limit"] < 1
    unsure = replace(assessment, evaluation=replace(assessment.evaluation, mean_limit=1.2))
    verdict = give_verdict(unsure, traits, [])
    assert verdict.grade == "Good" and "unlikely to exceed 1.20" in verdict.sentence


def test_a_chart_in_colour_order_is_said_to_be_unchecked(lattreg):
    rgb = chart(200)
    rgb = rgb[np.lexsort(np.rint(5 * rgb).T)]
    faded = GLOSSY.measure(rgb) - np.outer(np.linspace(5, 0, len(rgb)), [1, 0, 0])
    made = make_profile(rgb, faded, output="faded.icc", grid=9)
    assert "Unevenness could not be checked" in str(made) and made.as_data()["unevenness_unchecked"]
    (verdict,) = (line for line in lattreg("evaluate").stdout.splitlines() if line.startswith("Verdict"))
    assert "Unevenness could not be checked" in verdict
