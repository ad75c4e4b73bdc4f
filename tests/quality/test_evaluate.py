import csv
import json
import shutil
from pathlib import Path

import numpy as np
import pytest
from scipy.spatial import ConvexHull

from benchmarks.cases import build_unchecked
from lattreg_cli.colour import delta_e76, to_relative
from lattreg_cli.icc.container import read_profile
from lattreg_cli.measurements import Patches, read_measurements, read_targets, to_cgats
from lattreg_cli.profiling.settings import SETTINGS_TAG
from lattreg_cli.quality import gamut
from lattreg_cli.quality.differences import Differences, ErrorStats
from lattreg_cli.quality.evaluation import chosen_rgb, predicted
from lattreg_cli.quality.gates import Gates
from lattreg_cli.quality.traits import neutral_ramp
from lattreg_cli.transform.cms import from_lab
from lattreg_cli.transform.spaces import built_in, with_tags
from sample_data.generate import training_rgb, verification_rgb, write_readings
from sample_data.measure import measure_chart
from sample_data.printer import SimulatedPrinter

PRINTER = SimulatedPrinter()
DRIFTED = SimulatedPrinter(dot_gain=(0.17, 0.07, 0.11, 0.07))


@pytest.fixture
def evaluate(lattreg, sample_profile, samples):
    """Runs `evaluate --json` in a folder that holds sample.icc and test.csv."""
    shutil.copy(sample_profile, "sample.icc")
    shutil.copy(samples / "verification.csv", "test.csv")
    return lambda *arguments, code=0: json.loads(lattreg("evaluate", *arguments, "--json", code=code).stdout)


@pytest.fixture(scope="module")
def drifted_profile(tmp_path_factory):
    """True to itself, but not to the sample printer. Its measurements say that they are M2."""
    rgb = training_rgb()[:200]
    patches = Patches(rgb, DRIFTED.measure(rgb), tuple(map(str, range(1, 201))), condition="M2")
    path = tmp_path_factory.mktemp("drifted") / "drifted.icc"
    path.write_bytes(build_unchecked(patches).profile.data)
    return path


def true_print_error(profile_path, printer=PRINTER):
    asked = printer.measure(verification_rgb(), 1)
    printed = printer.lab(chosen_rgb(asked, read_profile(profile_path)))
    return delta_e76(printed, printer.lab(verification_rgb())).mean()


def test_statistics():
    assert ErrorStats.of(np.arange(101.0)) == ErrorStats(50, 50, 95, 100)
    # Pairs 1 and 17 of Sharma, Wu & Dalal's CIEDE2000 test data.
    pairs = Differences(np.array([[50, 2.6772, -79.7751], [50, 2.5, 0]]), np.array([[50, 0, -82.7485], [73, 25, -18]]))
    assert pairs.de2000 == pytest.approx([2.0425, 27.1492], abs=1e-4)


def test_a_test_file_gives_the_true_errors(evaluate):
    result, test, profile = (
        evaluate("test.csv"),
        read_measurements([Path("test.csv")]),
        read_profile(Path("sample.icc")),
    )
    errors = delta_e76(predicted(test.rgb, profile), test.lab)
    assert (result["basis"], result["patches"], result["print"]["estimated"]) == ("test", 300, True)
    assert result["forward"]["mean"] == pytest.approx(errors.mean())
    assert result["forward"]["de2000"]["mean"] < result["forward"]["mean"]
    assert result["print"]["mean"] == pytest.approx(true_print_error(Path("sample.icc")), rel=0.05)
    assert result["white"]["lab"] == pytest.approx(PRINTER.paper, abs=0.3) and result["white"]["ink"] < 0.1
    assert result["black"]["lab"] == pytest.approx(PRINTER.black, abs=0.3)
    assert min(result["shadow_separation"].values()) > 0.5 and 0 < result["smoothness"] < 1.5


def test_cross_validation_predicts_the_error_on_new_patches(evaluate, samples):
    crossed, tested = evaluate(), evaluate("test.csv")
    assert (crossed["basis"], crossed["patches"]) == ("cross-validation", 700)
    for direction in ("forward", "print"):
        assert crossed[direction]["mean"] == pytest.approx(tested[direction]["mean"], rel=0.2)
    training = read_measurements([samples / "measurements.csv"])
    fit = delta_e76(predicted(training.rgb, read_profile(Path("sample.icc"))), training.lab)
    assert crossed["forward"]["mean"] > 1.05 * fit.mean()

    given_the_training_file = evaluate(samples / "measurements.csv")
    assert given_the_training_file["basis"] == "cross-validation"
    assert given_the_training_file["forward"] == crossed["forward"]


def test_training_patches_are_left_out_of_a_test(evaluate, samples):
    training = (samples / "measurements.csv").read_text().splitlines()[1:151]
    Path("mixed.csv").write_text(Path("test.csv").read_text() + "\n".join(training))
    result = evaluate("mixed.csv")
    assert result["patches"] == 300 and "150 of the 450" in result["notes"][-1]


def test_a_reprint_of_the_training_chart_shows_drift(evaluate):
    write_readings(Path("again.csv"), training_rgb()[:200], DRIFTED.measure(training_rgb()[:200]))
    result = evaluate("again.csv")
    assert result["basis"] == "repeat" and result["forward"]["mean"] > 1


def test_another_makers_profile(evaluate, lattreg, samples):
    ours = read_profile(Path("sample.icc"))
    del ours.tags[SETTINGS_TAG]
    Path("sample.icc").write_bytes(with_tags(ours, {}).data)
    assert "give a test file" in lattreg("evaluate", code=1).stderr
    result = evaluate(samples / "measurements.csv", "--max-mean", 5, code=3)
    assert result["basis"] == "training" and "not accuracy" in result["notes"][-1]


def test_a_profile_is_not_its_own_judge(evaluate, drifted_profile, lattreg, samples):
    result = evaluate("test.csv", "--compare", drifted_profile, "--compare", "sample.icc")
    other, itself = result["compare"]
    assert other["print"]["mean"] == pytest.approx(true_print_error(drifted_profile), rel=0.05)
    assert other["wilcoxon"]["print"]["better"] == "sample.icc" and other["wilcoxon"]["print"]["p_lower"] < 1e-6
    assert itself["wilcoxon"]["print"]["better"] is None

    profile = read_profile(drifted_profile)
    grays = to_relative(PRINTER.lab(from_lab(neutral_ramp(profile, 64), profile)), np.array(PRINTER.paper))
    assert other["gray_balance"]["mean"] == pytest.approx(np.hypot(*grays[:, 1:].T).mean(), abs=0.25)

    turned = evaluate("test.csv", "-p", drifted_profile, "--compare", "sample.icc")
    assert (turned["print"], turned["compare"][0]["print"]) == (other["print"], result["print"])
    assert turned["compare"][0]["wilcoxon"]["print"]["better"] == "sample.icc"
    assert "sample.icc has the lower error" in lattreg("evaluate", "test.csv", "--compare", drifted_profile).stdout
    unfair = lattreg("evaluate", samples / "measurements.csv", "--compare", drifted_profile, code=1)
    assert "would favour" in unfair.stderr


def test_a_few_patches_are_scored_but_cannot_judge_between_profiles(evaluate, lattreg):
    Path("few.csv").write_text("\n".join(Path("test.csv").read_text().splitlines()[:9]))
    result = evaluate("few.csv")
    assert result["patches"] == 8 and result["print"]["mean"] < 1 and result["gray_balance"] is None
    assert "own table" in result["notes"][-1]
    assert "cannot judge" in lattreg("evaluate", "few.csv", "--compare", "sample.icc", code=1).stderr


def test_a_slip_is_undone_but_a_stray_reading_counts(evaluate):
    rgb = verification_rgb()
    lab = PRINTER.measure(rgb)
    lab[40:60] = lab[40:60][::-1].copy()
    lab[99] += [0, 9, 0]
    write_readings(Path("misread.csv"), rgb, lab)
    result = evaluate("misread.csv")
    assert result["patches"] == 300 and len(result["misreads"]) == 2
    assert result["worst"][0]["id"] == "100" and result["forward"]["max"] == pytest.approx(9, abs=0.6)
    assert result["worst"][1]["forward"] < 1


def test_readings_under_another_condition_must_be_asked_for(evaluate, lattreg, drifted_profile):
    test = read_measurements([Path("test.csv")]).take(range(10))
    Path("m0.txt").write_text(to_cgats(Patches(test.rgb, test.lab, test.ids, condition="M0")))
    assert "built from M2" in lattreg("evaluate", "m0.txt", "-p", drifted_profile, code=1).stderr
    assert evaluate("m0.txt", "-p", drifted_profile, "--condition", "M0")["patches"] == 10


def test_gates_hold_for_both_directions():
    stats = {"forward": ErrorStats(1, 1, 2, 3), "print": ErrorStats(1.5, 1, 2, 3)}
    assert not Gates().failures(stats) and not Gates(1.5, 2, 3).failures(stats)
    assert [len(gates.failures(stats)) for gates in (Gates(1.2), Gates(max_p95=0), Gates(max_error=2.9))] == [1, 2, 2]


def test_gates_set_the_exit_code(evaluate, lattreg):
    Path("few.csv").write_text("\n".join(Path("test.csv").read_text().splitlines()[:9]))
    for flag in ("--max-mean", "--max-p95", "--max-error"):
        assert evaluate("few.csv", flag, 5)["gates"]["passed"]
        assert flag in evaluate("few.csv", flag, 0.01, code=3)["gates"]["failures"][0]
        lattreg("evaluate", "few.csv", flag, "nan", code=2)
    Path("lattreg.yaml").write_text("max-mean: 0.01")
    assert "Failed" in lattreg("evaluate", "few.csv", code=3).stderr


@pytest.fixture
def verification(evaluate, lattreg):
    """The rows of a verification chart, printed after the printer has drifted, and its true error."""
    lattreg("chart", "--verify", "-n", 80)
    measure_chart(Path("verify.csv"), Path("read.csv"), DRIFTED)
    error = delta_e76(read_measurements([Path("read.csv")]).lab, read_targets(Path("verify.csv")).lab)
    return list(csv.DictReader(Path("read.csv").read_text().splitlines())), error


@pytest.mark.parametrize("columns", ["ID Location R G B L a b", "R G B L a b", "ID L a b"])
def test_the_measured_print_error_whatever_the_order_and_columns(evaluate, verification, columns):
    rows, error = verification
    lines = [",".join(row[name] for name in columns.split()) for row in rows[::-1]]
    Path("readings.csv").write_text("\n".join([columns.replace(" ", ","), *lines]))
    result = evaluate("readings.csv", "--target", "verify.csv")
    assert (result["basis"], result["patches"], result["print"]["estimated"]) == ("verification", 80, False)
    assert result["print"]["mean"] == pytest.approx(error.mean()) and error.mean() > 1
    assert result["worst"][0]["id"] == str(error.argmax() + 1)
    assert result["gray_balance"]["measured"] and result["gray_balance"]["mean"] > 1


def test_a_verification_must_be_of_this_chart_and_this_profile(lattreg, verification, drifted_profile):
    assert "is measured" in lattreg("evaluate", "read.csv", "--target", "read.csv").stdout
    Path("part.csv").write_text("\n".join(Path("read.csv").read_text().splitlines()[:21]))
    for arguments, words in [
        (["part.csv", "--target", "verify.csv"], "only 20 of the 80"),
        (["test.csv", "--target", "verify.csv"], "is not a reading of"),
        (["read.csv", "--target", "verify.csv", "-p", drifted_profile], "was not made with"),
        (["read.csv", "--target", "test.csv"], "no Target_L"),
        (["verify.csv", "--target", "verify.csv"], "without readings"),
        (["verify.csv", "--target", "read.csv"], "verify.csv: is a chart without readings"),
        (["missing.csv", "--target", "verify.csv"], "missing.csv"),
    ]:
        assert words in lattreg("evaluate", *arguments, code=1).stderr


@pytest.mark.parametrize("option", ["--target verify.csv", "--illuminant A", "--condition M0", "--rgb-scale 100"])
def test_an_option_for_a_test_file_is_not_ignored_without_one(lattreg, option):
    assert f"{option.split()[0]} needs a TEST_FILE" in lattreg("evaluate", *option.split(), code=2).stderr


def test_old_readings_in_the_target_file_play_no_part(evaluate, verification):
    rows, error = verification
    measure_chart(Path("verify.csv"), Path("old.csv"), SimulatedPrinter(dot_gain=(0.3, 0.3, 0.3, 0.3)))
    Path("new.csv").write_text("\n".join(["ID,L,a,b", *("{ID},{L},{a},{b}".format(**row) for row in rows), ""]))
    for target in ("old.csv", "read.csv"):
        assert evaluate("new.csv", "--target", target)["print"]["mean"] == pytest.approx(error.mean())


def test_a_profile_is_not_verified_by_readings_that_it_was_rebuilt_with(evaluate, lattreg):
    hint = lattreg("chart", "--verify", "-n", 80, "-o", "my check").stderr
    assert "lattreg evaluate READINGS --target 'my check.csv' -p sample.icc" in hint
    measure_chart(Path("my check.csv"), Path("read.csv"), PRINTER)
    lattreg("profile", "sample.icc", "read.csv", "-o", "both.icc")
    assert "was built from" in lattreg("evaluate", "read.csv", "--target", "read.csv", "-p", "both.icc", code=1).stderr


def test_gamut_volume_and_slices():
    srgb = built_in("sRGB")
    assert gamut.gamut_volume(srgb) == pytest.approx(832_000, rel=0.02)  # iccgamut's figure for sRGB
    faces = gamut.surface(srgb, "relative")
    outline = gamut.gamut_slice(faces, 50)
    rgb = from_lab(np.column_stack([np.full(len(outline), 50), outline]), srgb)
    assert np.minimum(rgb, 1 - rgb).min(axis=1).max() < 0.01
    a, b = outline.T
    area = np.sum(a * np.roll(b, -1) - b * np.roll(a, -1)) / 2
    assert 0.9 < area / ConvexHull(outline).volume <= 1
    assert len(gamut.gamut_slice(faces, 101)) == 0


def test_i1profilers_profile_on_a_real_printer(lattreg, real_data):
    profile = real_data / "profiles" / "v2_lut16_i1profiler_pro1000_o957.icm"
    test = real_data / "measurements" / "canon_pro1000_rand500_M2.txt"
    result = json.loads(lattreg("evaluate", test, "-p", profile, "--json").stdout)
    assert result["forward"]["mean"] == pytest.approx(0.582, abs=0.01)  # by LittleCMS 2.14
    assert result["print"]["mean"] == pytest.approx(0.634, abs=0.03)  # by a spline through 1,457 readings
