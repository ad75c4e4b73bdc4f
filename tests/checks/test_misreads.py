"""Coverage checks, and misreads put into the simulated printer's charts."""

import json
from dataclasses import replace
from itertools import product

import numpy as np
import pytest
from hypothesis import Phase, given, settings, strategies as st

from lattreg_cli.charts.patch_set import profiling_chart
from lattreg_cli.checks import examine
from lattreg_cli.checks.misreads import Screening
from lattreg_cli.checks.neighbours import Neighbours
from lattreg_cli.checks.outliers import leeway, outlier_limit
from lattreg_cli.checks.pipeline import screen_readings
from lattreg_cli.colour import delta_e76
from lattreg_cli.errors import InputError
from lattreg_cli.icc.container import read_profile
from lattreg_cli.measurements import Location, Patches, read_measurements, to_cgats
from lattreg_cli.measurements.patches import Origin
from lattreg_cli.profiling.coverage import check_coverage
from lattreg_cli.quality.evaluation import predicted
from sample_data.generate import write_readings
from sample_data.printer import SimulatedPrinter


def grid(steps):
    return np.array(list(product(np.linspace(0, 1, steps), repeat=3)))


def measured(rgb, noise=0.3, seed=0):
    lab = SimulatedPrinter().lab(rgb) + np.random.default_rng(seed).normal(0, noise, rgb.shape)
    return Patches(rgb, lab, tuple(str(row + 1) for row in range(len(rgb))))


ORDERED = grid(8)
SHUFFLED = np.random.default_rng(0).permutation(ORDERED)


def slip(source, kind, start, length, other=None):
    """Changes `source`, which says whose reading each row holds."""
    strip = np.arange(start, start + length)
    if kind == "swapped":
        source[strip], source[strip + other - start] = strip + other - start, strip
    else:
        source[strip] = {"reversed": strip[::-1], "next": strip + 1, "previous": strip - 1}[kind]
    return source


def screened(patches):
    return Screening.of(screen_readings(patches)[0])


def screen_with(patches, source):
    screening = screened(replace(patches, lab=patches.lab[source]))
    return screening, delta_e76(screening.patches.lab, patches.lab[list(screening.kept)])


@pytest.mark.parametrize(
    ("rgb", "message"),
    [
        (grid(3), "too few patches: 27"),
        (np.tile(grid(3), (10, 1)), "too few patches: 27"),
        (np.linspace(0, 1, 256)[:, None] * np.ones(3), "gray patches only"),
        (grid(8)[:-1], "no paper white"),
        (grid(8)[grid(8)[:, 0] > 0.5], "misses much of the RGB cube: .*black, blue, green, cyan"),
        (grid(8)[np.ptp(grid(8), axis=1) < 0.5], "misses much of the RGB cube"),
        (grid(8)[np.abs(grid(8) - 0.5).max(axis=1) == 0.5], "misses much of the RGB cube: .*RGB 128, 128, 128"),
    ],
    ids=["few", "repeats", "grays", "no white", "half", "pastels", "hollow"],
)
def test_a_poor_chart_is_told_what_to_print(rgb, message):
    with pytest.raises(InputError, match=f"{message}.*lattreg chart"):
        check_coverage(measured(rgb))


@pytest.mark.parametrize("noise", [0, 1.5])
@pytest.mark.parametrize(
    "rgb",
    [
        grid(4),
        grid(6),
        SHUFFLED,
        np.vstack([grid(2), np.random.default_rng(1).random((150, 3))]),
        np.tile(grid(5), (3, 1)),
    ],
    ids=["64", "216", "512", "random", "thrice"],
)
def test_a_clean_chart_is_left_alone(rgb, noise):
    patches = measured(rgb, noise)
    check_coverage(patches)
    screening = screened(patches)
    assert (screening.repairs, screening.outliers) == ((), ())
    np.testing.assert_array_equal(screening.patches.lab, patches.lab)


def test_grays_printed_with_black_ink_alone_are_no_outliers():
    rgb = np.vstack([SHUFFLED, np.linspace(0, 1, 24)[:, None] * np.ones(3)])
    patches = measured(rgb)
    patches.lab[:] += np.outer((np.ptp(rgb, axis=1) == 0) * (1 - rgb[:, 0]), [4, 3, -4])
    assert screened(patches).outliers == ()


def test_a_prediction_owes_nothing_to_its_own_reading_or_an_untrusted_one():
    patches, trusted = measured(np.vstack([SHUFFLED, SHUFFLED[:9]])), np.arange(521) != 40
    predictor, changed = Neighbours(patches.rgb, trusted), patches.lab.copy()
    changed[[3, 40]] += 50
    np.testing.assert_allclose(predictor.errors(changed)[3] - 50, predictor.errors(patches.lab)[3])


@pytest.mark.parametrize("rgb", [SHUFFLED, ORDERED], ids=["shuffled", "ordered"])
@pytest.mark.parametrize(
    ("kind", "words", "lost"),
    [
        ("reversed", "patches 101-121 were read backwards", ()),
        ("swapped", "patches 101-121 and patches 301-321 were exchanged", ()),
        ("next", "patches 101-121 were shifted", ("101",)),
        ("previous", "patches 101-121 were shifted", ("121",)),
    ],
)
def test_a_slip_is_undone_exactly_and_named(rgb, kind, words, lost):
    screening, errors = screen_with(measured(rgb), slip(np.arange(512), kind, 100, 21, other=300))
    (repair,) = screening.repairs
    assert words in repair.message
    assert (repair.lost, screening.outliers, errors.max()) == (lost, (), 0)


def test_a_shift_that_wraps_round_loses_nothing():
    source = np.arange(512)
    source[50:70] = np.roll(source[50:70], 1)
    screening, errors = screen_with(measured(SHUFFLED), source)
    assert (len(screening.patches), errors.max()) == (512, 0)


@settings(max_examples=4, phases=[Phase.generate])
@given(
    length=st.integers(10, 40),
    strips=st.permutations(range(1, 12)),
    kinds=st.lists(st.sampled_from(["reversed", "swapped", "next", "previous"]), min_size=2, max_size=4),
    noise=st.sampled_from([0.3, 1.5]),
)
def test_several_slips_on_one_chart(length, strips, kinds, noise):
    source = np.arange(512)
    for kind, strip, other in zip(kinds, strips, strips[::-1], strict=False):
        slip(source, kind, strip * length, length, other * length)
    screening, errors = screen_with(measured(SHUFFLED, noise), source)
    assert len(screening.patches) >= 512 - len(kinds) - 2
    assert (errors > 5).sum() <= 1


@pytest.mark.parametrize("across", [False, True])
def test_strips_are_found_by_location_where_rows_are_in_another_order(tmp_path, across):
    places = np.random.default_rng(2).permutation(512)
    locations = [Location(1, place // 16 + 1, place % 16 + 1) for place in places]
    patches = replace(measured(ORDERED), origins=tuple(Origin("", 0, location=place) for place in locations))
    line = np.argsort(places)[slice(4, None, 16) if across else slice(64, 80)]
    lab = patches.lab.copy()
    lab[line] = lab[line[::-1]]
    (tmp_path / "chart").write_text(to_cgats(replace(patches, lab=lab)))
    screening = screened(read_measurements([tmp_path / "chart"]))
    (repair,) = screening.repairs
    assert repair.ids == tuple(str(row + 1) for row in line)
    assert ("strip 5" in repair.message) != across
    np.testing.assert_allclose(screening.patches.lab, patches.lab, atol=1e-6)


def test_smudges_are_left_out_even_within_a_reversed_strip():
    patches = measured(SHUFFLED)
    patches.lab[10::50] += [-9, 4, 7]
    screening, errors = screen_with(patches, slip(np.arange(512), "reversed", 100, 21))
    assert [outlier.indices[0] for outlier in screening.outliers] == list(range(10, 512, 50))
    assert (len(screening.repairs), errors.max()) == (1, 0)


def test_a_strip_read_in_place_of_another_is_left_out_not_repaired():
    source = np.arange(512)
    source[100:120] += 20
    screening, errors = screen_with(measured(SHUFFLED), source)
    assert (screening.repairs, len(screening.outliers), errors.max()) == ((), 20, 0)


def test_a_strip_that_strayed_onto_the_next_is_left_out_as_one_run():
    patches = measured(SHUFFLED)
    strip = np.arange(100, 120)
    patches.lab[strip] += np.linspace(0.1, 0.4, 20)[:, None] * (patches.lab[strip + 20] - patches.lab[strip])
    (finding,) = examine(patches, accept=["colour-managed", "uneven"]).findings
    assert (finding.kind, finding.severity) == ("misread", "corrected")
    assert len(set(finding.indices) ^ set(strip)) <= 2


def test_a_stained_white_is_known_by_the_other_whites():
    patches = measured(np.vstack([np.ones((3, 3)), grid(5)]))
    patches.lab[1] += [-4, 0, 3]
    assert [outlier.ids for outlier in screened(patches).outliers] == [("2",)]


def test_more_is_forgiven_where_a_printer_is_noisy_or_bends_sharply():
    inside, face, edge, corner = leeway(np.array([[0.3, 0.5, 0.6], [0.3, 0.5, 1], [0.3, 0, 1], [0, 0, 1]]))
    assert inside < face < edge < corner
    assert outlier_limit(0.15) < 4 < 9 < outlier_limit(2.0)


@pytest.mark.parametrize(("case", "count"), [("sim_epson_p800", 250), ("sim_dnp_ds620", 400)])
def test_a_clean_print_of_our_chart_on_a_makers_profile_is_left_alone(real_data, case, count):
    rgb = profiling_chart(count).codes / 255
    lab = predicted(rgb, read_profile(real_data / "cases" / case / "printer.icc"))
    for seed in range(3):
        noisy = lab + np.random.default_rng(seed).normal(0, 0.3, lab.shape)
        assert screened(replace(measured(rgb), lab=noisy)).outliers == ()


def test_a_strip_is_named_by_its_page_in_its_own_file(tmp_path):
    origins = tuple(Origin("", 0, location=Location(1, row // 16 + 1, row % 16 + 1)) for row in range(512))
    for seed, source in enumerate([np.arange(512), slip(np.arange(512), "reversed", 64, 16)]):
        patches = measured(SHUFFLED, seed=seed)
        (tmp_path / str(seed)).write_text(to_cgats(replace(patches, lab=patches.lab[source], origins=origins)))
    (repair,) = screened(read_measurements([tmp_path / "0", tmp_path / "1"])).repairs
    assert "patches 65-80 (strip 5) were read backwards" in repair.message


ROWS = np.arange(512)


JUMBLED = np.random.default_rng(3).permutation(512)
FOREIGN = {
    "jumbled": (SHUFFLED, JUMBLED),
    "half jumbled": (ORDERED, np.concatenate([ROWS[:256], JUMBLED[JUMBLED >= 256]])),
    "last first": (ORDERED, ROWS[::-1]),
    "out of step": (SHUFFLED, np.roll(ROWS, 1)),
    "out of step on a grid": (ORDERED, np.roll(ROWS, 1)),
    "red for blue": (ORDERED, ROWS.reshape(8, 8, 8).T.ravel()),
    "every strip backwards": (ORDERED, ROWS.reshape(-1, 8)[:, ::-1].ravel()),
}


@pytest.mark.parametrize(("rgb", "source"), FOREIGN.values(), ids=FOREIGN)
def test_readings_of_another_chart_are_refused(rgb, source):
    with pytest.raises(InputError, match="do not belong to this chart"):
        examine(measured(rgb).reordered(source))


def test_the_command_names_misreads_and_strict_fails_on_them(lattreg, tmp_path):
    patches = measured(np.random.default_rng(0).permutation(grid(6)))
    lab = patches.lab[slip(np.arange(216), "reversed", 20, 12)]
    lab[99] += [-10, 8, 8]
    write_readings(tmp_path / "chart.csv", patches.rgb, lab)
    run = lattreg("profile", "chart.csv", "--json", "--strict", "--grid", 9, code=3)
    result = json.loads(run.stdout)
    assert "rows 21-32 were read backwards" in run.stderr
    assert "row 100 is" in run.stderr
    assert (result["repairs"][0]["rows"], result["outliers"][0]["rows"]) == (list(range(21, 33)), [100])

    write_readings(tmp_path / "wrong.csv", patches.rgb, lab[::-1])
    assert "do not belong" in lattreg("profile", "wrong.csv", code=1).stderr
    assert not (tmp_path / "wrong.icc").exists()
