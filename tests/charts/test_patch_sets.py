import json
import shlex
from dataclasses import replace
from itertools import product
from pathlib import Path

import numpy as np
import pytest
from PIL import Image
from scipy.spatial import KDTree

import lattreg_cli
from lattreg_cli.charts.chart import LEAST_CONTRAST, likely_lab
from lattreg_cli.charts.patch_set import choose_patches, profiling_chart
from lattreg_cli.charts.placement import place, variance_gradient
from lattreg_cli.colour import delta_e76, to_relative
from lattreg_cli.icc.container import read_profile
from lattreg_cli.measurements import Patches, embedded_measurements
from lattreg_cli.model.printer import fit_printer_model
from lattreg_cli.model.storage import stored_model
from lattreg_cli.model.uncertainty import Uncertainty
from lattreg_cli.profiling.coverage import check_coverage
from lattreg_cli.transform.cms import convert
from lattreg_cli.transform.spaces import built_in, with_tags
from sample_data.measure import measure_chart
from sample_data.printer import SimulatedPrinter

PRINTER = SimulatedPrinter()


def as_read(rgb):
    return Patches(rgb, PRINTER.lab(rgb), tuple(map(str, range(len(rgb)))))


def printed_chroma(rgb):
    return np.hypot(*to_relative(PRINTER.lab(rgb), np.array(PRINTER.paper))[:, 1:].T)


@pytest.fixture(scope="module")
def orange_picture(tmp_path_factory):
    """Its transparent half is blue."""
    pixels = np.tile(np.uint8([200, 120, 60, 255]), (40, 40, 1))
    pixels[20:] = [0, 0, 255, 0]
    Image.fromarray(pixels).save(path := tmp_path_factory.mktemp("picture") / "orange.png")
    return path


@pytest.mark.parametrize("count", [64, 201, 1500])
def test_a_chart_has_its_anchors_and_can_be_profiled(count):
    codes = profiling_chart(count).codes
    listed = list(map(tuple, codes.tolist()))
    assert len(listed) == count == len(set(listed)) + 4
    assert set(product([0, 255], repeat=3)) <= set(listed)
    assert listed.count((0, 0, 0)) == listed.count((255, 255, 255)) == 3
    chroma = np.ptp(codes, axis=1)
    assert len(set(codes[chroma == 0, 0])) >= 8
    assert ((chroma > 0) & (chroma < 30)).sum() >= 4
    check_coverage(as_read(codes / 255))

    lab = likely_lab(codes)
    for step in (1, 20, 29):
        assert delta_e76(lab[step:], lab[:-step]).min() >= LEAST_CONTRAST


def test_the_patches_teach_the_model_more_than_random_ones():
    random, exact = np.random.default_rng(0), SimulatedPrinter(noise=0.05)
    probes = random.random((2000, 3))

    def error(rgb):
        return delta_e76(fit_printer_model(rgb, exact.measure(rgb)).predict(probes), exact.lab(probes)).mean()

    assert error(choose_patches(100) / 255) < error(np.vstack([np.ones(3), random.random((99, 3))]))


def mean_variance(read, probes, uncertainty):
    across = uncertainty.between(read, probes)
    among = uncertainty.between(read, read) + np.diag(uncertainty.noise(read))
    return np.mean(uncertainty.variance(probes) - (across * np.linalg.solve(among, across)).sum(axis=0))


def test_the_gradient_that_places_the_patches():
    rgb, fixed, probes, direction = np.random.default_rng(0).random((4, 40, 3))
    unknown = Uncertainty.before_readings()
    low, high = (mean_variance(np.vstack([rgb + h * direction, fixed]), probes, unknown) for h in (-1e-5, 1e-5))
    gradient = variance_gradient(rgb, fixed, unknown, probes)
    assert np.vdot(gradient, direction) == pytest.approx((high - low) / 2e-5, rel=1e-2)


def test_placed_patches_leave_less_unknown_than_a_grid():
    probes, unknown = np.random.default_rng(0).random((1000, 3)), Uncertainty.before_readings()
    grid = np.array(list(product(np.linspace(0, 1, 4), repeat=3)))
    placed = place(64, np.empty((0, 3)), unknown)
    assert mean_variance(placed, probes, unknown) < 0.8 * mean_variance(grid, probes, unknown)


@pytest.mark.parametrize(
    "kind, count, focus", list(product(["base", "refine"], [20, 23, 61], [None, "gray", "picture"]))
)
def test_a_small_chart_holds_white_black_and_enough_colours(sample_profile, orange_picture, kind, count, focus):
    focus = orange_picture if focus == "picture" else focus
    rgb = lattreg_cli.make_chart(count, focus=focus, **{kind: sample_profile}).rgb
    assert len(rgb) == count and len(np.unique(rgb, axis=0)) >= 19
    assert {(0, 0, 0), (1, 1, 1)} <= set(map(tuple, rgb))
    assert np.ptp(np.flatnonzero(rgb.min(axis=1) == 1)) > 0.7 * count  # two whites, far apart
    check_coverage(as_read(rgb), has_base=True)


@pytest.mark.parametrize("focus", ["gray", "picture"])
def test_a_focused_chart_without_a_profile_still_spans_the_cube(orange_picture, focus):
    check_coverage(as_read(lattreg_cli.make_chart(100, focus=orange_picture if focus == "picture" else focus).rgb))


@pytest.mark.parametrize("kind, level", list(product(["base", "refine"], [0, 255])))
def test_a_picture_of_one_colour_still_gives_a_usable_chart(sample_profile, tmp_path, kind, level):
    Image.new("L", (1, 1), level).save(tmp_path / "dot.png")
    rgb = lattreg_cli.make_chart(20, focus=tmp_path / "dot.png", **{kind: sample_profile}).rgb
    check_coverage(as_read(rgb), has_base=True)


def test_a_chart_with_a_base_holds_its_true_neutrals(sample_profile):
    rgb = lattreg_cli.make_chart(60, base=sample_profile).rgb
    inner = rgb[(rgb.max(axis=1) > 0) & (rgb.min(axis=1) < 1)]
    assert (printed_chroma(inner) < 2).sum() >= 5
    assert np.median(printed_chroma(lattreg_cli.make_chart(40, refine=sample_profile, focus="Grey").rgb)) < 1


def test_a_second_chart_complements_the_first(sample_profile):
    model = stored_model(read_profile(sample_profile))
    second, plain = lattreg_cli.make_chart(64, refine=sample_profile).rgb, lattreg_cli.make_chart(64).rgb
    assert (KDTree(model.rgb).query(second)[0] < 0.002).sum() == 3  # two whites and a black
    probes, unknown = np.random.default_rng(0).random((1000, 3)), model.uncertainty()
    gains = [unknown.variance(probes).mean() - mean_variance(rgb, probes, unknown) for rgb in (second, plain)]
    assert gains[0] > 1.3 * gains[1]


def test_a_picture_draws_the_patches_to_its_visible_colours(sample_profile, orange_picture):
    rgb = lattreg_cli.make_chart(30, refine=sample_profile, focus=orange_picture).rgb
    orange = convert(np.array([[200, 120, 60]]) / 255, built_in("sRGB"), read_profile(sample_profile), bpc=True)
    assert (np.abs(rgb - orange).max(axis=1) < 0.1).sum() == 24


def test_the_printed_next_steps_work(lattreg):
    def chart_and_profile(name, *options):
        step = json.loads(lattreg("chart", *options, "-o", name, "--json").stdout)["next"][-1]
        measure_chart(Path(f"{name}.csv"), Path(f"{name}.csv"))
        lattreg(*[f"{name}.csv" if word == "READINGS" else word for word in step[1:]], "--grid", 9)
        return shlex.join(step)

    chart_and_profile("first", "-n", 100)
    step = chart_and_profile("second", "--refine", "first.icc", "-n", 40)
    assert step == "lattreg profile first.icc READINGS -o first-refined.icc"
    assert len(embedded_measurements(read_profile(Path("first-refined.icc")))) == 140
    assert chart_and_profile("strip", "--base", "first.icc", "-n", 20) == "lattreg profile READINGS --base first.icc"


def test_refine_takes_any_profile_that_holds_its_readings(sample_profile):
    profile = read_profile(sample_profile)
    public = {name: tag for name, tag in profile.tags.items() if not name.startswith("lt")}
    stranger = with_tags(replace(profile, tags={}), public)
    assert lattreg_cli.make_chart(20, refine=stranger).rgb.shape == (20, 3)
    del public["targ"]
    bare = with_tags(replace(profile, tags={}), public)
    with pytest.raises(lattreg_cli.InputError, match="use --base"):
        lattreg_cli.make_chart(20, refine=bare)


@pytest.mark.parametrize(
    "arguments, code, words",
    [
        ("--base P -n 19", 2, "20 to 20000"),
        ("--base P --refine P", 2, "only one"),
        ("--base P --verify", 2, "only one"),
        ("--verify -p P --focus gray", 2, "leave out --focus"),
        ("--focus gray -n 40", 2, "--refine"),
        ("--base P --focus green", 1, "--focus takes gray"),
        ("--base P --focus P", 1, "not a TIFF"),
        ("--base .", 1, "no RGB printer profile"),
    ],
)
def test_refusals(lattreg, sample_profile, arguments, code, words):
    arguments = [sample_profile if word == "P" else word for word in arguments.split()]
    assert words in lattreg("chart", *arguments, code=code).stderr
    assert not list(Path().iterdir())
