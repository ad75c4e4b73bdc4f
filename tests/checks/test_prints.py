"""Mistakes in printing and measuring, put into the simulated printer's charts, and the findings that they draw."""

import json

import numpy as np
import pytest

from lattreg_cli.charts.patch_set import profiling_chart
from lattreg_cli.checks import examine, examine_test
from lattreg_cli.checks.misreads import Screening
from lattreg_cli.checks.pipeline import screen_readings
from lattreg_cli.colour import delta_e76, to_relative
from lattreg_cli.cube import quasi_random_rgb
from lattreg_cli.errors import InputError
from lattreg_cli.icc.container import read_profile
from lattreg_cli.measurements import read_measurements
from lattreg_cli.measurements.pooling import pool
from lattreg_cli.model.base import Base
from sample_data import mistakes
from sample_data.generate import write_readings
from sample_data.mistakes import as_measured
from sample_data.printer import SimulatedPrinter

PRINTER = SimulatedPrinter().lab
RGB = profiling_chart(360).codes / 255
ROW = np.arange(360)
DOWN = ROW / 359
CORNERS = np.indices((2, 2, 2)).reshape(3, -1).T


def small_chart(count):
    return np.random.default_rng(0).permutation(np.vstack([CORNERS, quasi_random_rgb(count - 8)]))


SMALL = small_chart(120)


@pytest.fixture(scope="module")
def profile(sample_profile):
    return read_profile(sample_profile)


@pytest.fixture(scope="module")
def base(profile):
    return Base.of(profile)


def outcomes(findings):
    return [(finding.kind, finding.severity) for finding in findings]


def only_finding(lab, rgb=RGB, bases=(), **layout):
    examination = examine(as_measured(rgb, lab, **layout), bases)
    (finding,) = examination.findings
    return finding, error(examination)


def error(examination):
    rgb = quasi_random_rgb(300)
    return delta_e76(examination.model.relative(rgb), to_relative(PRINTER(rgb), PRINTER(np.ones(3)))).mean()


@pytest.mark.parametrize(("count", "noise"), [(20, 0.2), (60, 1)])
def test_a_sound_small_chart_keeps_every_reading(count, noise, base):
    rgb = small_chart(count)
    for bases in ([], [base]):
        assert examine(as_measured(rgb, PRINTER(rgb), noise), bases).findings == ()


@pytest.mark.parametrize(("space", "intent"), [("Adobe RGB", "perceptual"), ("Display P3", "absolute")])
def test_a_managed_chart_is_fatal_and_names_the_space(profile, space, intent):
    finding, _ = only_finding(PRINTER(mistakes.managed_rgb(SMALL, profile, space, intent)), SMALL)
    assert outcomes([finding]) == [("colour-managed", "fatal")] and space in finding.seen


def test_a_poor_profile_gives_a_warning_that_a_base_makes_sure(profile, base):
    lab = mistakes.more_dot_gain(PRINTER, mistakes.managed_rgb(RGB, profile), 0.05, (1, -0.5, 0.7))
    assert outcomes(examine(as_measured(RGB, lab)).findings)[0] == ("colour-managed", "warning")
    assert outcomes(examine(as_measured(RGB, lab), [base]).findings) == [("colour-managed", "fatal")]


@pytest.mark.parametrize("page", [None, 180])
def test_one_managed_page_is_named_and_left_out(profile, page):
    lab = np.where(ROW[:, None] >= 180, PRINTER(mistakes.managed_rgb(RGB, profile)), PRINTER(RGB))
    finding, model_error = only_finding(lab, page=page)
    assert outcomes([finding]) == [("colour-managed", "fatal")] and model_error < 0.6
    assert len(set(finding.indices) ^ set(range(180, 360))) <= 2 and ("page 2" in finding.seen) == bool(page)


def test_accepting_colour_management_never_leaves_out_most_of_the_chart(profile):
    lab = np.where(ROW[:, None] >= 270, PRINTER(mistakes.managed_rgb(RGB, profile)), PRINTER(RGB))
    examination = examine(as_measured(RGB, lab), accept=["colour-managed"])
    assert outcomes(examination.findings) == [("colour-managed", "fatal")]
    assert len(examination.screening.patches) == pytest.approx(270, abs=3)


@pytest.mark.parametrize(
    ("ink", "name", "loss", "severity"),
    [(0, "cyan", 0.27, "warning"), (1, "magenta", 1, "fatal"), (2, "yellow", 0.6, "fatal")],
)
def test_a_weak_ink_is_named(ink, name, loss, severity):
    finding, _ = only_finding(mistakes.less_ink(PRINTER, SMALL, ink, loss), SMALL)
    assert outcomes([finding]) == [("weak-ink", severity)] and f"The {name} ink" in finding.cause


def test_a_base_shows_a_weaker_ink_but_drift_and_another_paper_pass(base):
    rgb = small_chart(40)
    finding, _ = only_finding(mistakes.less_ink(PRINTER, rgb, 2, 0.18), rgb, [base])
    assert "Yellow prints at about 82%" in finding.seen
    matte = SimulatedPrinter(paper=(96, 0, 2), black=(18, 1, 1), dot_gain=(0.18, 0.14, 0.15, 0.1)).lab
    for lab in (mistakes.less_ink(PRINTER, rgb, 1, 0.07), matte(rgb)):
        assert examine(as_measured(rgb, lab), [base]).findings == ()


def test_too_much_ink_points_to_the_media_setting():
    finding, _ = only_finding(mistakes.over_inked(PRINTER, RGB, 0.7))
    assert outcomes([finding]) == [("over-inked", "warning")] and "media setting" in finding.remedy


@pytest.mark.parametrize(("page", "gap"), [(None, 0.15), (180, 0.6)])
def test_a_lifted_strip_is_named_and_corrected(page, gap):
    finding, model_error = only_finding(mistakes.lifted(PRINTER, RGB, gap * (ROW // 20 == 12)), page=page)
    assert outcomes([finding]) == [("uneven", "corrected")] and model_error < 0.3
    assert len(set(finding.indices) ^ set(range(240, 260))) <= (0 if page else 2)
    assert ("strip 4 of page 2" in finding.seen) == bool(page)


@pytest.mark.parametrize("loss", [0.1 * DOWN, 0.1 * (DOWN > 0.3)], ids=["fading", "clogged"])
def test_a_clogging_nozzle_is_corrected_to_the_start_of_the_print(loss):
    finding, model_error = only_finding(mistakes.less_ink(PRINTER, RGB, 1, loss))
    assert outcomes([finding]) == [("uneven", "corrected")] and "magenta" in finding.cause and model_error < 0.5


def test_a_wet_page_needs_other_pages_or_a_base_to_outvote_it(base):
    half, third = (mistakes.wet(PRINTER, RGB, 3 * (ROW >= start)) for start in (180, 240))
    assert outcomes(screen_readings(as_measured(RGB, half, page=180))[1]) == [("uneven", "fatal")]
    for finding, model_error in (only_finding(third, page=120), only_finding(half, bases=[base], page=180)):
        assert finding.severity == "corrected" and "darker and redder" in finding.seen and model_error < 0.35


def test_pooled_files_that_disagree_follow_the_last_and_lose_no_reading():
    old = as_measured(RGB, mistakes.more_dot_gain(PRINTER, RGB, 0.03, (0.5, -1, 0.3)), file="old.csv")
    examination = examine(pool([old, as_measured(small_chart(60), PRINTER(small_chart(60)), file="new.csv")]))
    (finding,) = examination.findings
    assert outcomes([finding]) == [("drift", "warning")] and "follows new.csv" in finding.seen
    assert "--base" in finding.remedy and len(examination.screening.patches) == 420 and error(examination) < 0.4


def test_sound_pooled_files_draw_no_finding():
    parts = [as_measured(rgb, PRINTER(rgb), seed=len(rgb), file=str(len(rgb))) for rgb in (RGB, small_chart(60))]
    assert screen_readings(pool(parts))[1] == []


@pytest.mark.parametrize(
    "source",
    [np.roll(ROW, 180), np.roll(ROW, 140), np.r_[280:360, 140:280, :140], np.r_[:140, 280:360, 140:280]],
    ids=["equal", "short last page", "first and last", "last two"],
)
def test_exchanged_pages_are_put_back(source):
    screening = Screening.of(screen_readings(as_measured(RGB, PRINTER(RGB)[source], noise=0))[0])
    (finding,) = (repair.as_finding() for repair in screening.repairs)
    assert "exchanged" in finding.seen and "pages" in finding.cause
    np.testing.assert_array_equal(screening.patches.lab, PRINTER(RGB))


@pytest.mark.parametrize("count", [20, 60])
def test_misreads_are_caught_on_a_small_chart(count, base):
    rgb = small_chart(count)
    lab, smudged = PRINTER(rgb), int(np.abs(rgb - 0.5).max(axis=1).argmin())
    finding, _ = only_finding(lab + np.outer(np.arange(count) == smudged, [-8, 6, 6]), rgb, [base])
    assert finding.indices == (smudged,)
    finding, _ = only_finding(np.vstack([lab[19::-1], lab[20:]]), rgb, [base])
    assert "patches 1-20 were read backwards" in finding.seen


def test_a_jumbled_strip_is_always_refused(base):
    rgb = small_chart(20)
    for seed in range(20):
        with pytest.raises(InputError, match="do not belong"):
            examine(as_measured(rgb, np.random.default_rng(seed).permutation(PRINTER(rgb))), [base])


def test_a_base_for_the_same_paper_vouches_for_the_only_white(base):
    rgb = small_chart(20)
    lab = PRINTER(rgb) + np.outer(rgb.min(axis=1) < 1, [0, 0, -6])
    assert examine(as_measured(rgb, lab), [base]).findings == ()


def test_noisy_readings_are_a_poor_fit():
    assert ("poor-fit", "warning") in outcomes(examine(as_measured(RGB, PRINTER(RGB), noise=3)).findings)


def test_a_test_print_is_diagnosed_against_its_profile(profile, base):
    rgb, row = small_chart(100), np.arange(100)
    prints = {
        (): PRINTER(rgb),
        ("colour-managed",): PRINTER(mistakes.managed_rgb(rgb, profile)),
        ("weak-ink",): mistakes.less_ink(PRINTER, rgb, 1, 0.25),
        ("uneven",): mistakes.lifted(PRINTER, rgb, 0.2 * (row // 20 == 2)),
        ("over-inked",): mistakes.over_inked(PRINTER, rgb, 0.6),
        ("drift",): mistakes.more_dot_gain(PRINTER, rgb, 0.03),
    }
    for kinds, lab in prints.items():
        assert tuple(finding.kind for finding in examine_test(as_measured(rgb, lab), base, 0.3).findings) == kinds


def test_a_ruined_print_gives_no_profile_unless_it_is_accepted(lattreg, tmp_path, profile):
    write_readings(tmp_path / "chart.csv", SMALL, PRINTER(mistakes.managed_rgb(SMALL, profile)))
    result = json.loads(lattreg("profile", "chart.csv", "--json", "--grid", 9, code=3).stdout)
    assert [finding["kind"] for finding in result["findings"]] == ["colour-managed"]
    assert not (tmp_path / "chart.icc").exists()
    lattreg("profile", "chart.csv", "--accept", "colour-managed", "--grid", 9)
    assert (tmp_path / "chart.icc").exists()


def test_two_real_printers_cannot_be_pooled(real_data):
    names = ("canon_pro1000_rand500_M2.txt", "epson_p800_glossy_680_M2.txt")
    patches = read_measurements([real_data / "measurements" / name for name in names])
    assert outcomes(screen_readings(patches.take(range(0, len(patches), 4)))[1]) == [("drift", "fatal")]


@pytest.mark.parametrize("pair", ["dnp_qw410_other_media", "unlike_canvas_to_photo_paper"])
def test_real_small_charts_keep_their_corners(real_data, pair):
    patches = read_measurements([real_data / "pairs" / pair / "train.csv"])
    for count in (20, 60):
        assert Screening.of(screen_readings(patches.take(range(count)))[0]).outliers == ()
