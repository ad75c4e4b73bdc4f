import csv
import json
from pathlib import Path

import numpy as np
import pytest

import lattreg_cli
from benchmarks.cases import build_unchecked
from lattreg_cli.icc.container import read_profile
from lattreg_cli.measurements import Patches
from lattreg_cli.profiling.settings import ProfileSettings
from lattreg_cli.transform.cms import convert
from lattreg_cli.transform.spaces import built_in
from sample_data.generate import training_rgb, verification_rgb
from sample_data.printer import SimulatedPrinter

PRINTER = SimulatedPrinter()


def managed(rgb, profile):
    return PRINTER.measure(convert(rgb, built_in("sRGB"), profile, "relative", bpc=True).clip(0, 1))


def wet_at_the_end(rgb, profile):
    return PRINTER.measure(rgb) + np.outer(np.arange(len(rgb)) >= 0.7 * len(rgb), [-3, 1.5, 0])


PRINTS = {
    "sound": (lambda rgb, profile: PRINTER.measure(rgb), ""),
    "colour-managed": (managed, "converted twice"),
    "weak-ink": (lambda rgb, profile: PRINTER.measure(1 - (1 - rgb) * [1, 0.75, 1]), "magenta"),
    "drift": (lambda rgb, profile: PRINTER.measure(rgb**1.1), "--base"),
    "uneven": (wet_at_the_end, "darker"),
}


@pytest.mark.parametrize("kind", PRINTS)
def test_a_failed_verification_names_its_cause(lattreg, sample_profile, kind):
    printed, words = PRINTS[kind]
    lattreg("chart", "--verify", "-n", 60, "-p", sample_profile)
    rows = list(csv.DictReader(Path("verify.csv").read_text().splitlines()))
    lab = printed(np.array([[float(row[name]) for name in "RGB"] for row in rows]) / 255, read_profile(sample_profile))
    lines = (",".join([row["ID"], *map(str, colour)]) for row, colour in zip(rows, lab.round(2), strict=True))
    Path("read.csv").write_text("\n".join(["ID,L,a,b", *lines]))

    result = json.loads(
        lattreg("evaluate", "read.csv", "--target", "verify.csv", "-p", sample_profile, "--json").stdout
    )
    assert [finding["kind"] for finding in result["findings"]] == ([kind] if words else [])
    assert all(words in finding["message"] and finding["source"] == "test" for finding in result["findings"])
    assert (result["verdict"] == "Excellent") == (kind == "sound")


def test_a_plain_test_names_the_cause_too(sample_profile):
    rgb = verification_rgb()[:80]
    result = lattreg_cli.evaluate(sample_profile, rgb, managed(rgb, read_profile(sample_profile)))
    (finding,) = result.findings
    assert finding.kind == "colour-managed" and "twice" not in finding.message and finding.remedy in str(result)


def test_a_ruined_chart_is_found_in_a_profile_that_has_no_record_of_it(sample_profile):
    rgb = np.vstack([np.ones(3), training_rgb()[:300]])
    patches = Patches.from_arrays(rgb, managed(rgb, read_profile(sample_profile)))
    result = lattreg_cli.evaluate(build_unchecked(patches, ProfileSettings(grid=9)).profile)
    assert result.findings[0].kind == "colour-managed" and result.verdict == "Poor"


@pytest.mark.parametrize("noise, kinds", [(0.15, ["drift"]), (2.0, [])])
def test_drift_is_named_only_beyond_the_profiles_stated_error(noise, kinds):
    rgb, test = np.vstack([np.ones(3), training_rgb()[:200]]), verification_rgb()[:100]
    profile = lattreg_cli.make_profile(rgb, SimulatedPrinter(noise=noise).measure(rgb), grid=9)
    result = lattreg_cli.evaluate(profile, test, PRINTER.measure(test**1.1))
    assert [finding["kind"] for finding in result.as_data()["findings"] if finding["source"] == "test"] == kinds
