"""`compare`, on prints of the simulated printer."""

import json
import re
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest

import lattreg_cli
from lattreg_cli.colour import delta_e76, lab_to_xyz
from lattreg_cli.cube import quasi_random_rgb
from lattreg_cli.icc.container import read_profile
from lattreg_cli.transform.cms import to_lab
from lattreg_cli.transform.spaces import built_in
from sample_data.mistakes import as_measured, less_ink, managed_rgb, more_dot_gain
from sample_data.printer import SimulatedPrinter

PRINT = SimulatedPrinter().lab
STRIP = np.rint(255 * np.vstack([np.ones(3), np.zeros(3), quasi_random_rgb(18)])) / 255


def save(name, lab, rgb=STRIP, title="", seed=None, has_rgb=True):
    lab = lab + np.random.default_rng(sum(name.encode()) if seed is None else seed).normal(0, 0.15, lab.shape)
    header = "ID,R,G,B,L,a,b" if has_rgb else "ID,L,a,b"
    columns = [np.arange(1, len(lab) + 1), *([255 * rgb] if has_rgb else []), lab.round(2)]
    np.savetxt(name, np.column_stack(columns), "%g", ",", header=f"{title}\n{header}", comments="")
    return lab.round(2)


def rows_of(lattreg, *arguments, code=0):
    return json.loads(lattreg("compare", *arguments, "--json", code=code).stdout)["rows"]


def test_a_year_of_strips(lattreg):
    truths = {
        "jan.csv": PRINT(STRIP),
        "feb.csv": PRINT(STRIP),
        "mar.csv": more_dot_gain(PRINT, STRIP, 0.04),
        "apr.csv": less_ink(PRINT, STRIP, 1, 0.15),
        "may.csv": SimulatedPrinter(paper=(92.0, 0.5, 3.0)).lab(STRIP),
    }
    read = [save(name, lab, title=f"Date,2026-0{k}-15") for k, (name, lab) in enumerate(truths.items(), 1)]
    rows = rows_of(lattreg, *truths)
    assert [(row["name"], row["date"], row["cause"], row["advice"]) for row in rows] == [
        ("feb.csv", "2026-02-15", "none", "keep"),
        ("mar.csv", "2026-03-15", "tone", "update"),
        ("apr.csv", "2026-04-15", "magenta", "service"),
        ("may.csv", "2026-05-15", "paper", "update"),
    ]
    for row, previous, lab in zip(rows, read, read[1:], strict=False):
        errors = delta_e76(read[0], lab)
        assert [row["mean"], row["p95"], row["max"]] == pytest.approx(
            [errors.mean(), *np.percentile(errors, [95, 100])]
        )
        assert row["from_previous"] == pytest.approx(delta_e76(previous, lab).mean())
        assert row["paper_white"] == pytest.approx(lab[0]) and row["method"] == "patches"
        assert row["dmax"] == pytest.approx(-np.log10(lab_to_xyz(lab[1])[1]), abs=0.001)
    assert rows[2]["inks"] == pytest.approx({"cyan": 1, "magenta": 0.85, "yellow": 1}, abs=0.03)
    assert rows[3]["inks"] == pytest.approx({"cyan": 1, "magenta": 1, "yellow": 1}, abs=0.03)


def test_the_gate_is_on_the_last_row_alone_and_the_report_is_still_written(lattreg):
    save("a.csv", PRINT(STRIP))
    save("b.csv", PRINT(STRIP))
    Path("private").mkdir()
    save("private/<b>.csv", less_ink(PRINT, STRIP, 0, 0.2))
    lattreg("compare", "a.csv", "private/<b>.csv", "b.csv", "--max-mean", 1)
    run = lattreg("compare", "a.csv", "b.csv", "private/<b>.csv", "--max-mean", 1, "--report", "r.html", code=3)
    assert "(--max-mean)" in run.stderr and "cyan ink" in run.stdout
    page = Path("r.html").read_text("utf-8").partition("<body>")[2]
    assert "Over time" in page and "Where the colours differ" in page and "over the limit of 1." in page
    assert "&lt;b&gt;.csv" in page and "private" not in page and not re.search("--[a-z]", page)


def test_other_patches_and_profiles_are_compared_through_a_model(lattreg, sample_profile):
    chart = np.rint(255 * np.random.default_rng(0).random((150, 3))) / 255
    save("chart.csv", PRINT(chart), chart)
    save("weak.csv", less_ink(PRINT, STRIP, 2, 0.2))
    truth = delta_e76(PRINT(STRIP), less_ink(PRINT, STRIP, 2, 0.2)).mean()
    for reference, method in (("chart.csv", "model"), (sample_profile, "profile")):
        (row,) = lattreg_cli.compare(reference, "weak.csv").rows
        assert (row.method, row.advice) == (method, "service") and "model" in row.notes[0]
        assert row.mean == pytest.approx(truth, abs=0.5) and row.inks["yellow"] == pytest.approx(0.8, abs=0.03)
    same, readings = lattreg_cli.compare(sample_profile, sample_profile, "chart.csv").rows
    assert (same.method, same.max, same.advice, readings.advice) == ("profiles", 0, "keep", "keep")
    assert lattreg_cli.compare("chart.csv", sample_profile).rows[0].mean == pytest.approx(readings.mean)


def test_patches_pair_up_in_any_order_and_may_borrow_their_rgb(lattreg):
    rgb = np.vstack([STRIP, STRIP[:2]])
    save("a.csv", PRINT(rgb), rgb, seed=0)
    header, *lines = Path("a.csv").read_text().split()
    Path("reversed.csv").write_text("\n".join([header, *lines[::-1], ""]))
    save("bare.csv", PRINT(rgb), seed=0, has_rgb=False)
    assert [row["max"] for row in rows_of(lattreg, "a.csv", "reversed.csv", "bare.csv")] == [0, 0]
    assert rows_of(lattreg, "bare.csv", "a.csv", "--chart", "a.csv")[0]["max"] == 0


def test_a_misread_is_named_and_is_no_reason_for_a_new_profile(lattreg):
    save("a.csv", PRINT(STRIP))
    save("b.csv", PRINT(STRIP) + 12 * np.eye(20, 3, -7) * [1, 0, 0])
    (row,) = rows_of(lattreg, "a.csv", "b.csv")
    assert row["advice"] == "keep" and "patch 8 " in row["notes"][0]


def test_another_condition_is_named_as_such(lattreg):
    save("m2.csv", PRINT(STRIP), title="Condition M2")
    save("m1.csv", SimulatedPrinter(paper=(95.3, 2.0, -8.0)).lab(STRIP), title="Condition M1")
    (row,) = rows_of(lattreg, "m2.csv", "m1.csv")
    assert (row["cause"], row["advice"]) == ("condition", "keep") and "M1 readings" in row["explanation"]


def test_a_colour_managed_print_is_not_taken_for_drift(sample_profile):
    managed = PRINT(managed_rgb(STRIP, read_profile(sample_profile)))
    (row,) = lattreg_cli.compare(sample_profile, as_measured(STRIP, managed)).rows
    assert (row.cause, row.advice) == ("colour-managed", "service")


def test_another_printer_is_not_blamed_on_an_ink():
    rgb = quasi_random_rgb(120)
    (row,) = lattreg_cli.compare(
        as_measured(rgb, PRINT(rgb)), as_measured(rgb, to_lab(rgb**1.3, built_in("ProPhoto RGB")) * 0.8)
    ).rows
    assert (row.cause, row.advice) == ("other", "update") and "another printer" in row.explanation


def test_gray_wedges_name_no_ink():
    grays = np.linspace([1.0] * 3, [0.0] * 3, 21)
    first = as_measured(grays, PRINT(grays))
    steady, darker = lattreg_cli.compare(first, first, replace(first, lab=PRINT(grays**1.2))).rows
    assert (steady.advice, darker.advice, darker.inks) == ("keep", "update", None)


def test_a_wedge_of_other_steps_is_compared_through_a_model(lattreg):
    grays = np.linspace([1.0] * 3, [0.0] * 3, 52)
    save("rgb.csv", PRINT(grays), grays)
    table = np.column_stack([np.linspace(0, 100, 21), PRINT(np.linspace([1.0] * 3, [0.0] * 3, 21))])
    np.savetxt("steps.csv", table, "%.4f", ",", header="GRAY,L,a,b", comments="")
    assert rows_of(lattreg, "rgb.csv", "steps.csv")[0]["mean"] < 0.4


def test_refusals(lattreg):
    save("a.csv", PRINT(STRIP))
    save("backwards.csv", PRINT(STRIP)[::-1])
    save("few.csv", PRINT(STRIP[:4]), STRIP[:4])
    save("others.csv", PRINT(STRIP[4:8]), STRIP[4:8])
    assert "not backwards" in lattreg("compare", "a.csv", "backwards.csv", code=1).stderr
    assert "has other patches" in lattreg("compare", "few.csv", "others.csv", code=1).stderr
    assert "none.csv" in lattreg("compare", "a.csv", "none.csv", code=1).stderr
    for arguments in (["a.csv"], ["a.csv", []], ["a.csv", 3]):
        with pytest.raises(lattreg_cli.InputError):
            lattreg_cli.compare(*arguments)


def test_evaluate_points_to_compare_for_months_but_pools_pages(lattreg, sample_profile):
    rgb = np.rint(255 * np.random.default_rng(1).random((60, 3))) / 255
    save("jan.csv", PRINT(rgb), rgb)
    save("feb.csv", more_dot_gain(PRINT, rgb, 0.04), rgb)
    months = lattreg_cli.evaluate(sample_profile, "jan.csv", "feb.csv")
    assert "lattreg compare" in months.notes[-1] and "uneven" not in str(months)
    save("page1.csv", PRINT(rgb[:30]), rgb[:30])
    save("page2.csv", PRINT(rgb[30:]), rgb[30:])
    pages = lattreg_cli.evaluate(sample_profile, "page1.csv", "page2.csv")
    assert pages.as_data()["patches"] == 60 and "compare" not in "".join(pages.notes)
