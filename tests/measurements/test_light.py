"""The viewing light, the brighteners' glow, and what a profile keeps of both. The papers here are simulated."""

from dataclasses import replace
from datetime import datetime

import numpy as np
import pytest

from lattreg_cli.colour import D50, delta_e76, lab_to_xyz
from lattreg_cli.cube import quasi_random_rgb
from lattreg_cli.errors import InputError
from lattreg_cli.icc.container import assemble_profile, parse_profile
from lattreg_cli.measurements import embedded_measurements, in_light_of, measurement_tags, read_measurements, relight
from lattreg_cli.measurements.cgats import format_cgats
from lattreg_cli.measurements.embedding import SPECTRA_TAG
from lattreg_cli.measurements.lamps import choose_lamp
from lattreg_cli.measurements.light import Light
from lattreg_cli.measurements.spectra import colour_science, spectra_to_lab

BANDS = np.arange(380, 731, 10)
RGB = np.vstack([[1, 1, 1], np.rint(255 * quasi_random_rgb(59)) / 255])
INK = 10 ** (-1.2 * (1 - RGB) @ np.exp(-(((BANDS[:, None] - [630, 540, 430]) / 55.0) ** 2)).T)
SHARES = {"M2": 0, "M0": 0.7, "M1": 1, None: 0.7}


def reflectance(uv, brightener=0.2):
    paper = np.interp(BANDS, [400, 440, 490], [0.8, 0.87, 0.9])
    glow = uv * brightener * np.exp(-np.abs(BANDS - 432) / 28)
    return (paper * INK + glow * INK * INK[:, 5:6] ** 0.2 * INK[:, 24:25] ** 0.2).round(4)


def lab(uv, light="D50"):
    return Light(light).lab(BANDS, reflectance(uv))


@pytest.fixture
def chart(tmp_path):
    def write(*conditions, brightener=0.2, rows=slice(None), source=None, as_lab=False, name=None):
        lines = [",".join(["Condition", *"RGB", *(("L*", "a*", "b*") if as_lab else map(str, BANDS))])]
        for condition in conditions:
            spectra = reflectance(SHARES[condition], brightener)[rows if source is None else source]
            values = np.hstack([RGB[rows] * 255, spectra_to_lab(BANDS, spectra) if as_lab else spectra])
            lines += [",".join([condition or "", *map(str, row)]) for row in values]
        path = tmp_path / (name or f"{conditions}.csv")
        path.write_text("\n".join([*lines, ""]))
        return path

    return write


@pytest.fixture
def stored(tmp_path):
    def write(patches, **other_tags):
        path = tmp_path / "stored.icc"
        tags = {name: tag for name, tag in (measurement_tags(patches) | other_tags).items() if tag}
        path.write_bytes(assemble_profile(tags, 2, datetime(2020, 1, 1)))
        return path

    return write


def assert_near(patches, expected, within=0.03):
    assert delta_e76(patches.lab, expected).max() < within


@pytest.mark.parametrize(
    ("typed", "xy"),
    [("2856K", (0.44757, 0.40745)), ("6504 k", (0.31272, 0.32903)), ("5,003K", (0.34567, 0.35851))],
    ids=["A", "D65", "D50"],
)
def test_colour_temperatures_have_the_whites_of_cie_15(typed, xy):
    white = choose_lamp(typed).weights().sum(axis=0)
    assert white[:2] / white.sum() == pytest.approx(xy, abs=3e-4)


@pytest.mark.parametrize("name", ["D50", "D65", "A", "2700K", "F2", "F11", "LED-B1", "LED-B3", "LED-B5", "LED-RGB1"])
def test_only_led_lamps_lack_uv(name):
    assert choose_lamp(name).has_uv == (not name.startswith("LED"))


def lamp_rows(name="FL11"):
    spectrum = colour_science().SDS_ILLUMINANTS[name]
    return [(f"{band:g}", f"{power:.3f}") for band, power in zip(spectrum.wavelengths, spectrum.values, strict=True)]


LAMP_FILES = {
    "sp": lambda rows: format_cgats([f"SPEC_{nm}" for nm, _ in rows], [[power for _, power in rows]], {}, "SPECT"),
    "bare": lambda rows: "\n".join(map(",".join, rows)),
    "titled": lambda rows: "Lamp 2\nCCT,4000\n1000,lux\nnm,power\n" + "\n".join(map(",".join, rows)),
    "decimal commas": lambda rows: "nm;W\r\n" + "\r\n".join(map(";".join, rows)).replace(".", ","),
    "spaces, descending": lambda rows: "\n".join(map("  ".join, rows[::-1])),
    "named rows": lambda rows: "\n".join(f"Spectral Data {nm}[nm],{power}" for nm, power in rows),
    "numbered rows": lambda rows: "\n".join(f"{n},{nm},{power}" for n, (nm, power) in enumerate(rows)),
    "power first, and a note": lambda rows: "\n".join(f"{power},{nm},as read" for nm, power in rows),
    "across": lambda rows: "\n".join("\t".join(["Lamp", *line]) for line in zip(*rows, strict=True)),
}


@pytest.mark.parametrize("layout", LAMP_FILES)
def test_a_lamps_file_gives_what_its_name_does(tmp_path, chart, layout):
    (tmp_path / "lamp").write_text(LAMP_FILES[layout](lamp_rows()))
    assert_near(read_measurements([chart("M2")], illuminant=tmp_path / "lamp"), lab(0, "FL11"), 0.001)


def test_a_narrow_line_between_two_bands_is_not_missed(tmp_path):
    (tmp_path / "lamp").write_text("\n".join(f"{nm},{1 + 50 * (nm == 547)}" for nm in range(380, 781)))
    power = choose_lamp(tmp_path / "lamp").power()
    assert (power / power[0] - 1).sum() * 5 == pytest.approx(50)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", "holds no spectrum"),
        ("\n".join(f"{nm},1" for nm in range(500, 700, 10)), "must span"),
        ("\n".join(f"{nm},0" for nm in BANDS), "white light"),
        ("\n".join(f"{nm},{int(nm == 590)}" for nm in BANDS), "white light"),
        ("\n".join(f"{nm},{'?' if nm == 400 else 1}" for nm in BANDS), "line 3: has '.' where"),
        ("\n".join(f"{nm},1,{nm}" for nm in BANDS), "2 different spectra"),
        ("\n".join(f"{nm},1" for nm in [*BANDS, 400]), "400 nm twice"),
    ],
    ids=lambda value: value[-12:],
)
def test_unusable_lamp_files_say_why(tmp_path, text, message):
    (tmp_path / "lamp").write_text(text)
    with pytest.raises(InputError, match=message):
        choose_lamp(tmp_path / "lamp")


@pytest.mark.parametrize("uv", [0, 0.3, 0.7, 1])
@pytest.mark.parametrize("conditions", [("M0", "M2"), ("M1", "M2"), ("M0", "M1", "M2")])
def test_two_conditions_give_any_share(chart, conditions, uv):
    assert_near(read_measurements([chart(*conditions)], uv=uv), lab(uv))
    assert_near(read_measurements([chart(*conditions, as_lab=True)], uv=uv), lab(uv))
    apart = [chart(name, rows=slice(None, None, -1 if name == "M0" else 1)) for name in conditions]
    assert_near(read_measurements(apart, uv=uv), lab(uv))


@pytest.mark.parametrize("conditions", [["M0"], ["M1"], [None], ["M0", "M1"]])
def test_without_m2_most_of_the_glow_is_estimated(chart, conditions):
    patches = read_measurements([chart(*conditions)], uv=0)
    assert delta_e76(patches.lab, lab(0)).mean() < delta_e76(lab(0.7), lab(0)).mean() / 4
    assert "estimated from" in patches.notes[-1]


def test_a_paper_without_a_brightener_is_left_alone(chart):
    assert_near(read_measurements([chart("M0", brightener=0)], uv=0), lab(0))


def test_the_estimate_survives_a_misread_white_and_a_page_without_one(chart):
    clean, source = read_measurements([chart("M0")], uv=0), np.r_[9:-1:-1, 10:60]
    assert_near(read_measurements([chart("M0", source=source)], uv=0).reordered(source), clean.lab)
    pages = [chart("M0", rows=slice(30), name="one"), chart("M0", rows=slice(30, None), name="two")]
    assert_near(read_measurements(pages, uv=0), clean.lab)
    with pytest.raises(InputError, match="no patch of bare paper"):
        read_measurements(pages[1:], uv=0)
    assert_near(in_light_of(read_measurements(pages[1:]), clean), clean.lab[30:])


def test_a_light_with_no_uv_implies_no_glow(chart):
    patches = read_measurements([chart("M1", "M2")], illuminant="LED-B3")
    assert_near(patches, lab(0, "LED-B3"))
    assert patches.lighting == "M2 readings, for LED-B3 light with no UV"
    assert_near(read_measurements([chart("M1", "M2")], illuminant="LED-B3", uv=1), lab(1, "LED-B3"))
    assert_near(read_measurements([chart("M1", "M2")], illuminant="A"), lab(1, "A"))


def test_what_cannot_be_known_is_refused(chart):
    for as_lab in (False, True):
        assert_near(read_measurements([chart("M2", as_lab=as_lab)], uv=0), lab(0))
        with pytest.raises(InputError, match=r"only M2 readings.*cannot be worked out"):
            read_measurements([chart("M2", as_lab=as_lab)], uv=0.5)
    with pytest.raises(InputError, match="has no spectra"):
        read_measurements([chart("M0", as_lab=True)], uv=0)
    with pytest.raises(InputError, match="no other file has this one's patches"):
        read_measurements([chart("M0"), chart("M2", rows=slice(40))], uv=0.5)
    with pytest.raises(InputError, match="more than brighteners explain"):
        read_measurements([chart("M0"), chart("M2", source=np.r_[9:-1:-1, 10:60])], uv=0.5)
    for options in ({"uv": 1.5}, {"uv": float("nan")}, {"uv": "0"}, {"illuminant": "300K"}, {"condition": "M7"}):
        with pytest.raises(InputError, match=r"give a|use one of"):
            read_measurements([chart("M0")], **options)


def test_a_profile_gives_any_light_or_condition_later(chart, stored):
    path = stored(read_measurements([chart("M0", "M2")], condition="M0"))
    assert_near(read_measurements([path]), lab(0.7))
    assert_near(read_measurements([path], condition="M2"), lab(0))
    assert_near(read_measurements([path], illuminant="3000K", uv=0.4), lab(0.4, "3000K"))


def test_patches_in_memory_take_the_same_options(chart):
    patches = read_measurements([chart("M0", "M2")])
    assert_near(relight(patches, condition="m0"), lab(0.7))
    assert_near(relight(patches, illuminant="A", uv=1), lab(1, "A"))
    with pytest.raises(InputError, match="no M1 readings"):
        relight(patches, condition="M1")


def test_a_chosen_share_outlasts_a_change_of_light_and_an_implied_one_does_not(chart, stored):
    def later(illuminant, /, **first):
        return read_measurements([stored(read_measurements([chart("M1", "M2")], **first))], illuminant=illuminant)

    assert_near(later("A", uv=0), lab(0, "A"))
    assert_near(later("LED-B3", uv=0.5), lab(0, "LED-B3"))
    assert_near(later("D50", illuminant="LED-B3"), lab(1))


def test_a_correction_outlasts_a_change_of_light(chart, stored):
    patches, shift = read_measurements([chart("M0")]), np.outer(1 - RGB[:, 1], [-1, 3, 0])
    path = stored(patches.corrected(patches.lab + shift).take(range(50)))
    plain = read_measurements([chart("M0")], illuminant="LED-B3")
    assert_near(read_measurements([path], illuminant="LED-B3"), (plain.lab + shift)[:50])


def test_a_profile_keeps_a_measured_light_whose_file_is_gone(tmp_path, chart, stored):
    lamp = tmp_path / "Łódź D65-10 M1 (booth).csv"
    lamp.write_text(LAMP_FILES["bare"](lamp_rows("LED-B3")))
    first = read_measurements([chart("M0")], illuminant=str(lamp))
    profile = parse_profile(stored(first).read_bytes())
    lamp.unlink()
    again = embedded_measurements(profile)
    assert again.lighting == f"M0 readings, for the light in {lamp.name} with no UV"
    assert measurement_tags(again) == profile.tags
    test = in_light_of(read_measurements([chart("M2")]), again)
    assert_near(test, lab(0, "LED-B3"))
    assert test.lit_like(again) and not read_measurements([chart("M0")]).lit_like(again)
    chad = np.frombuffer(profile.tags["chad"][8:], ">i4").reshape(3, 3) / 65536
    assert chad @ lab_to_xyz(np.array([100.0, 0, 0]), first.light.weights().sum(axis=0)) == pytest.approx(D50, abs=1e-4)


def test_new_readings_are_pooled_in_the_profiles_light(chart, stored):
    path = stored(read_measurements([chart("M0", "M2", rows=slice(30))], illuminant="A"))
    patches = read_measurements([path, chart("M0", rows=slice(30, None))])
    assert_near(patches, lab(0.7, "A"))
    assert patches.spectra.reflectance["M0"].shape == (60, 36)


def test_a_profile_without_spectra_keeps_its_light_and_refuses_another(chart, stored):
    path = stored(
        replace(read_measurements([chart("M0")]), lab=lab(0.7, "LED-B3"), light=Light("LED-B3"), spectra=None)
    )
    assert_near(read_measurements([path], illuminant="led-b3"), lab(0.7, "LED-B3"))
    with pytest.raises(InputError, match="has no spectra"):
        read_measurements([path], illuminant="D50")


def test_damaged_spectra_are_named(chart, stored):
    patches = read_measurements([chart("M0")])
    for tag in (measurement_tags(patches)[SPECTRA_TAG][:-99], measurement_tags(patches.take(range(9)))[SPECTRA_TAG]):
        with pytest.raises(InputError, match="damaged spectra"):
            read_measurements([stored(patches, **{SPECTRA_TAG: tag})])


@pytest.mark.parametrize(
    ("keywords", "condition"),
    [
        ({"MEASUREMENT_SOURCE": "A"}, "M0"),
        ({"MEASUREMENT_SOURCE": "D50"}, "M1"),
        ({"MEASUREMENT_SOURCE": "UVCUT"}, "M2"),
        ({"MEASUREMENT_SOURCE": "Illumination=D50 ObserverAngle=2"}, None),
        ({"MEASUREMENT_SOURCE": "D50", "INSTRUMENT_FILTER": "POLARIZED"}, "M3"),
        ({"TARGET_INSTRUMENT": "X-Rite ColorMunki"}, "M2"),
        ({"INSTRUMENTATION": "i1Studio", "MEASUREMENT_SOURCE": "Filter=No"}, "M2"),
        ({"INSTRUMENTATION": "Calibrite ColorChecker Studio"}, "M2"),
        ({"TARGET_INSTRUMENT": "X-Rite i1 Pro 2", "DESCRIPTOR": "instrument check against a ColorMunki"}, None),
    ],
)
def test_an_instrument_states_its_condition_in_its_own_way(tmp_path, keywords, condition):
    rows = np.hstack([255 * RGB, reflectance(0)]).astype(str)
    (tmp_path / "a.txt").write_text(format_cgats([*"RGB", *(f"nm{band}" for band in BANDS)], rows, keywords))
    assert read_measurements([tmp_path / "a.txt"]).condition == condition


@pytest.mark.parametrize(("heading", "condition"), [("Test mode", "M0"), ("Messbedingung", "M0"), ("Printer", None)])
def test_a_column_of_conditions_may_have_any_heading(chart, heading, condition):
    path = chart("M0")
    path.write_text(path.read_text().replace("Condition", heading))
    assert read_measurements([path]).condition == condition


def led_power(step, peak=590):
    bands = np.arange(380, 781, step)
    return bands, np.exp(-(((bands - 450) / 12) ** 2)) + np.exp(-(((bands - peak) / 70) ** 2))


def sekonic_rows(*listings):
    return "".join(f"Spectral Data {nm}[nm],{power}\n" for each in listings for nm, power in zip(*each, strict=True))


def tm27(quantity):
    entries = "".join(f'<SpectralData wavelength="{nm}">{power}</SpectralData>' for nm, power in np.c_[led_power(1)])
    body = f"<SpectralDistribution><SpectralQuantity>{quantity}</SpectralQuantity>{entries}</SpectralDistribution>"
    return f'<?xml version="1.0"?><IESTM2714 xmlns="iestm2714">{body}</IESTM2714>'


@pytest.mark.parametrize(
    "text",
    [
        sekonic_rows(led_power(5), led_power(1)),
        sekonic_rows(led_power(1), led_power(5)),
        "\n".join(",".join(map(str, row)) for row in np.hstack([led_power(5), led_power(1)])),
        tm27("relative"),
    ],
    ids=["5 nm then 1 nm", "1 nm then 5 nm", "both along a row", "TM-27"],
)
def test_a_lamp_as_meters_write_it(tmp_path, text):
    (tmp_path / "plain").write_text(sekonic_rows(led_power(1)))
    (tmp_path / "lamp").write_text(text)
    assert choose_lamp(tmp_path / "lamp").measured == choose_lamp(tmp_path / "plain").measured


@pytest.mark.parametrize(
    ("text", "message"),
    [(sekonic_rows(led_power(5), led_power(1, 560)), "2 different spectra"), (tm27("reflectance"), "not a lamp's")],
    ids=["two lamps", "a surface"],
)
def test_two_lamps_or_a_surface_are_refused(tmp_path, text, message):
    (tmp_path / "lamp").write_text(text)
    with pytest.raises(InputError, match=message):
        choose_lamp(tmp_path / "lamp")
