"""Built profiles, read by LittleCMS and printed on simulated printers."""

from dataclasses import dataclass

import numpy as np
import pytest
from scipy.interpolate import RegularGridInterpolator
from scipy.spatial import KDTree

from benchmarks.cases import build_unchecked
from lattreg_cli.colour import delta_e76, lift_black, to_relative
from lattreg_cli.icc.container import Profile
from lattreg_cli.icc.lut import decode_lut16, encode_lab
from lattreg_cli.measurements import Patches, read_measurements
from lattreg_cli.profiling.hue_space import to_hue_space
from lattreg_cli.profiling.settings import ProfileSettings
from lattreg_cli.regression import Lattice
from lattreg_cli.transform.cms import convert, from_lab, to_lab
from lattreg_cli.transform.spaces import built_in
from sample_data.generate import training_rgb
from sample_data.printer import SimulatedPrinter
from tests.profiling.printers import GLOSSY, MATTE

SRGB = built_in("sRGB")
RANDOM = np.random.default_rng(3).random((3000, 3))
INTENTS = [("perceptual", False), ("relative", True), ("saturation", False)]


@dataclass
class Press:
    printer: SimulatedPrinter
    profile: Profile

    def on_paper(self, rgb):
        return to_relative(self.printer.lab(rgb), np.array(self.printer.paper))

    def inks(self, srgb, intent, bpc=False):
        return convert(srgb, SRGB, self.profile, intent, bpc).clip(0, 1)

    def prints(self, srgb, intent, bpc=False):
        return self.on_paper(self.inks(srgb, intent, bpc))


def build(measure, source=None, **settings):
    rgb = training_rgb()
    patches = Patches(rgb, measure(rgb), tuple(map(str, range(len(rgb)))))
    return build_unchecked(patches, ProfileSettings(**settings), source_gamut=source).profile


@pytest.fixture(scope="module", params=[(GLOSSY, 2), (MATTE, 4)], ids=["glossy v2", "matte v4"])
def press(request):
    printer, version = request.param
    return Press(printer, build(printer.measure, icc_version=version))


def hues(lab):
    _, a, b = to_hue_space(lab).T
    return a + 1j * b


def test_printable_colours_print_closer_than_they_were_read(press):
    wanted = press.printer.lab(RANDOM)
    errors = delta_e76(press.printer.lab(from_lab(wanted, press.profile, "absolute")), wanted)
    assert errors.mean() < delta_e76(press.printer.measure(RANDOM), wanted).mean() and errors.max() < 2


def test_the_tables_undo_each_other(press):
    lab = to_lab(RANDOM, press.profile)
    assert delta_e76(to_lab(from_lab(lab, press.profile), press.profile), lab).mean() < 0.12


@pytest.mark.parametrize("intent, bpc", INTENTS)
def test_a_gray_ramp_runs_from_full_ink_to_none_and_stays_neutral(press, intent, bpc):
    inks = press.inks(np.linspace([0, 0, 0], [1, 1, 1], 257), intent, bpc)
    assert inks[0].max() < 0.002 and inks[-1].min() >= 65534 / 65535
    printed = press.on_paper(inks)
    assert np.diff(printed[:, 0]).min() > -0.01 and np.diff(printed[::8, 0]).min() > 0.5
    assert np.hypot(*printed[48:, 1:].T).max() < 1


@pytest.mark.parametrize("intent, bpc", INTENTS)
def test_a_sky_keeps_its_hue_and_darkens_smoothly(press, intent, bpc):
    sky = np.linspace([0.6, 0.6, 1], [0, 0, 1], 65)
    printed, wanted = press.prints(sky, intent, bpc), to_lab(sky, SRGB)
    wanted = lift_black(wanted, 0, press.on_paper(np.zeros((1, 3)))[0, 0])
    towards_purple = np.angle(hues(printed) / hues(wanted), deg=True)
    # The perceptual table holds hue in another space than Oklab, whose deep blues lie a little towards cyan.
    assert towards_purple.max() < 5 and towards_purple.min() > (-7 if intent == "perceptual" else -5)
    assert np.linalg.norm(np.diff(printed, 2, axis=0), axis=1).max() < 1


def test_perceptual_leaves_midtones_where_they_are_and_keeps_the_rest_distinct(press):
    core = 0.4 + 0.2 * RANDOM
    assert delta_e76(press.prints(core, "perceptual"), to_lab(core, SRGB)).mean() < 1
    for primary in [*np.eye(3), *(1 - np.eye(3))]:
        ramp = np.linspace([0.5] * 3, primary, 9)
        steps = delta_e76(*(press.prints(part, "perceptual") for part in (ramp[1:], ramp[:-1])))
        assert steps.min() > 0.1 and steps[4:].sum() > 4


def test_perceptual_keeps_most_of_the_chroma_that_relative_gives_bright_greens(press):
    greens = np.array([[0, 1, 0], [0.3, 1, 0.3], [0, 1, 0.5]])
    perceptual, relative = (np.hypot(*press.prints(greens, *how).T[1:]) for how in INTENTS[:2])
    assert (perceptual > 0.8 * relative).all()


def test_saturation_gives_the_most_chroma(press):
    perceptual, relative, saturation = (np.hypot(*press.prints(RANDOM, *how).T[1:]).mean() for how in INTENTS)
    assert saturation > 1.03 * relative > perceptual


def test_a_smaller_source_gamut_is_compressed_less():
    surface = Lattice.unit(3, 2).nodes()[1:-1]
    usual, fitted = (Press(GLOSSY, build(GLOSSY.measure, source, grid=25)) for source in (None, SRGB))
    chromas = [np.hypot(*each.prints(surface, "perceptual").T[1:]).mean() for each in (usual, fitted)]
    assert chromas[1] > chromas[0] + 0.2


def test_gamt_is_right_near_the_surface(press):
    table = decode_lut16(press.profile.tags["gamt"], "test")

    def flagged(lab):
        grid, entries = len(table.nodes), np.linspace(0, 1, len(table.input_curves))
        places = [
            np.interp(codes, entries, curve)
            for codes, curve in zip(encode_lab(lab).T, table.input_curves.T, strict=True)
        ]
        values = RegularGridInterpolator([np.linspace(0, 1, grid)] * 3, table.nodes)(np.column_stack(places))
        return np.interp(values[:, 0], np.linspace(0, 1, len(table.output_curves)), table.output_curves[:, 0]) > 0

    assert flagged(press.on_paper(0.02 + 0.96 * RANDOM)).mean() < 0.01
    wanted = to_lab(RANDOM, SRGB)
    distance = KDTree(press.on_paper(Lattice.unit(3, 64).nodes())).query(wanted, distance_upper_bound=6)[0]
    assert flagged(wanted[(distance > 2.5) & (distance < 6)]).mean() > 0.98


def test_a_gray_ramp_rises_on_a_printer_that_is_darkest_short_of_full_ink():
    def bronzing(rgb):
        return MATTE.lab(rgb) + 7 * np.exp(-rgb.max(axis=1, keepdims=True) / 0.05) * [1, 0, 0]

    profile = build(bronzing, grid=25)
    for intent, bpc in INTENTS:
        lightness = bronzing(Press(MATTE, profile).inks(np.linspace([0, 0, 0], [1, 1, 1], 257), intent, bpc))[:, 0]
        assert (np.maximum.accumulate(lightness) - lightness).max() < 0.15


def test_a_real_printer_is_predicted_better_than_by_i1profiler(real_data):
    folder = real_data / "measurements"
    train, test = (read_measurements([folder / f"canon_pro1000_{name}_M2.txt"]) for name in ("o957", "rand500"))
    profile = build_unchecked(train).profile
    assert delta_e76(to_lab(test.rgb, profile, "absolute"), test.lab).mean() < 0.582  # i1Profiler's, on these patches


def test_perceptual_green_on_real_matte_paper_is_not_washed_out(real_data):
    profile = build_unchecked(read_measurements([real_data / "measurements/epson_p800_matte_2033_M2.txt"])).profile
    perceptual, relative = (to_lab(convert(np.eye(3), SRGB, profile, *how), profile)[1] for how in INTENTS[:2])
    assert np.hypot(*perceptual[1:]) > 0.98 * np.hypot(*relative[1:]) > 60
