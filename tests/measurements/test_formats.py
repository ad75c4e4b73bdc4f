"""CGATS, CxF, spectra and the measurements inside profiles, whole and damaged."""

import contextlib
import subprocess
import sys
import zlib
from dataclasses import replace
from datetime import datetime

import numpy as np
import pytest
from hypothesis import given, settings, strategies as st

from lattreg_cli.colour import delta_e76
from lattreg_cli.errors import InputError
from lattreg_cli.icc.container import assemble_profile
from lattreg_cli.measurements import Location, formats, read_measurements, spectra, to_cgats
from lattreg_cli.measurements.light import Light

BANDS = np.arange(380, 731, 10)
CODES = np.array([[255, 255, 255], [255, 0, 0], [0, 102, 255], [51, 51, 51]])


def reflectance(bands, codes=CODES):
    """Three simulated dyes on paper."""
    absorption = np.exp(-(((np.asarray(bands)[:, None] - [630, 540, 440]) / 50.0) ** 2))
    return 0.88 * 10 ** (-1.5 * (1 - codes / 255) @ absorption.T)


LAB = spectra.spectra_to_lab(BANDS, reflectance(BANDS))


def cgats(fields, values, head="CGATS.17", separator="\t"):
    rows = [separator.join([str(n), *(f"{value:.6g}" for value in row)]) for n, row in enumerate(values, 1)]
    names = separator.join(["SAMPLE_ID", *fields.split()])
    layout = ["BEGIN_DATA_FORMAT", names, "END_DATA_FORMAT", f"NUMBER_OF_SETS {len(rows)}", "BEGIN_DATA"]
    return "\n".join([head, *layout, *rows, "END_DATA", ""])


def lab_cgats(head="CGATS.17", scale=255, lab=LAB, **options):
    return cgats("RGB_R RGB_G RGB_B LAB_L LAB_A LAB_B", np.hstack([CODES / 255 * scale, lab]), head, **options)


def spectral_cgats(bands=BANDS, name="SPECTRAL_NM{:.0f}", scale=1, head="CGATS.17"):
    fields = "RGB_R RGB_G RGB_B " + " ".join(map(name.format, bands))
    return cgats(fields, np.hstack([CODES, reflectance(bands) * scale]), head)


def cxf(conditions=("M0", "M2")):
    """As i1Profiler writes it. Each condition is a tenth darker than the last, and the targets are in reverse."""

    def item(kind, number, values):
        place = zip(("Page", "Row", "Column", "SampleID"), (1, number // 2, number % 2, -1), strict=True)
        tags = "".join(f'<cc:Tag Name="{name}" Value="{value}"/>' for name, value in place)
        return (
            f'<cc:Object ObjectType="{kind}" Name="{kind}{number + 1}">{values}'
            f'<cc:TagCollection Name="Location">{tags}</cc:TagCollection></cc:Object>\n'
        )

    objects = specs = ""
    for count, name in enumerate(conditions):
        specs += f'<cc:ColorSpecification Id="{name}"><cc:MeasurementSpec>'
        specs += '<cc:WavelengthRange StartWL="380" Increment="10"/></cc:MeasurementSpec></cc:ColorSpecification>'
        for number, row in enumerate(reflectance(BANDS) * (1 - count / 10)):
            spectrum = f'<cc:ReflectanceSpectrum ColorSpecification="{name}">{" ".join(map("{:.6f}".format, row))}'
            values = f"<cc:ColorValues>{spectrum}</cc:ReflectanceSpectrum></cc:ColorValues>"
            objects += item(f"{name}_Measurement", number, values)
    for number, (r, g, b) in reversed(list(enumerate(CODES))):
        rgb = f"<cc:ColorRGB><cc:R>{r}</cc:R><cc:G>{g}</cc:G><cc:B>{b}</cc:B></cc:ColorRGB>"
        objects += item("Target", number, f"<cc:DeviceColorValues>{rgb}</cc:DeviceColorValues>")
    return (
        '<?xml version="1.0" encoding="UTF-8"?>\n<cc:CxF xmlns:cc="http://colorexchangeformat.com/CxF3-core">'
        f"<cc:Resources><cc:ObjectCollection>\n{objects}</cc:ObjectCollection>"
        f"<cc:ColorSpecificationCollection>{specs}</cc:ColorSpecificationCollection></cc:Resources></cc:CxF>\n"
    )


def profile(device_class="prtr", **texts):
    tags = {name: b"text\0\0\0\0" + text.encode() + b"\0" for name, text in texts.items() if name != "CxF"}
    if "CxF" in texts:
        tags["CxF "] = b"ZXML\0\0\0\0\0\0\0\1" + zlib.compress(texts["CxF"].encode())
    return assemble_profile(tags or {"desc": b"desc"}, 2, datetime(2020, 1, 1), device_class)


@pytest.fixture(scope="module")
def read(tmp_path_factory):
    path = tmp_path_factory.mktemp("formats") / "chart"

    def read_data(data, **options):
        path.write_bytes(data.encode() if isinstance(data, str) else data)
        return read_measurements([path], **options)

    return read_data


CALIBRATION = 'CAL\nDEVICE_CLASS "DISPLAY"\nBEGIN_DATA_FORMAT\nRGB_I RGB_R RGB_G RGB_B\nEND_DATA_FORMAT\n'
CALIBRATION += "NUMBER_OF_SETS 2\nBEGIN_DATA\n0 0 0 0\n1 1 1 1\nEND_DATA\n"
PAIRED = np.dstack([np.broadcast_to(BANDS, (4, 36)), reflectance(BANDS) * 100]).reshape(4, -1)
THIRDS = np.linspace(380, 730, 106)
SAME_READINGS = {
    "i1Profiler": spectral_cgats(head='CGATS.17\nMEASUREMENT_SOURCE\t"MeasurementCondition=M2\tFilter=UVcut"'),
    "ProfileMaker": spectral_cgats(name="nm{}", head='LGOROWLENGTH 27\nCREATED "1/2/2005"  # Time: 10:33'),
    "Monaco": lab_cgats("Date: 1/2/2005 Time: 10:33").replace("SAMPLE_ID", "Sample_Name").replace("LAB_A", "Lab_a"),
    "HP, 20 nm": spectral_cgats(np.arange(400, 701, 20), "SPECTRAL_{}"),
    "3.33 nm": spectral_cgats(THIRDS, "SPEC_{:.0f}", 100, 'CTI3\nSPECTRAL_START_NM "380"\nSPECTRAL_END_NM "730"'),
    "360-780 nm": spectral_cgats(np.arange(360, 781, 10), "R_{}", 100),
    "ti3 with curves": lab_cgats('CTI3\nDEVICE_CLASS "OUTPUT"', 100, separator=" ") + CALIBRATION,
    "a lamp's table": lab_cgats() + cgats("XYZ_X XYZ_Y XYZ_Z", [[96, 100, 82]]).replace("\n1\t", "\nlamp\t"),
    "paired fields": cgats("RGB_R RGB_G RGB_B" + " SPECTRAL_NM SPECTRAL_PCT" * 36, np.hstack([CODES, PAIRED])),
    "decimal commas": lab_cgats("ECI2002").replace(".", ",").replace("\n", "\r\r\n"),
    "folded rows": lab_cgats(separator="\n"),
    "from a spreadsheet": lab_cgats(separator=";").replace("_FORMAT\n", "_FORMAT;;;;;;\n"),
    "spectra beside D65 Lab": spectral_cgats(head='CGATS.17\nILLUMINATION_NAME "D65"'),
    "a lamp beside D50 Lab": lab_cgats('CGATS.17\nMEASUREMENT_SOURCE "D65"\nWEIGHTING_FUNCTION "ILLUMINANT, D50"'),
    "CxF": cxf(["M2"]) + "\0\0",
    "targ": profile(targ=lab_cgats()),
    "DevD and CIED": profile(DevD=cgats("RGB_R RGB_G RGB_B", CODES), CIED=cgats("LAB_L LAB_A LAB_B", LAB)),
    "CxF tag": profile(CxF=cxf(["M1"])),
}


@pytest.mark.parametrize("name", SAME_READINGS)
def test_every_dialect_gives_the_same_patches(read, name):
    patches = read(SAME_READINGS[name])
    np.testing.assert_allclose(patches.rgb, CODES / 255, atol=1e-6)
    assert delta_e76(patches.lab, LAB).mean() < (0.1 if "20 nm" in name else 0.01)


def test_spectra_may_dip_below_zero_only_where_the_eye_is_nearly_blind(read):
    def dipped(band):
        values = reflectance(BANDS)
        values[3, BANDS == band] = -0.2
        return cgats("RGB_R RGB_G RGB_B " + " ".join(f"nm{nm}" for nm in BANDS), np.hstack([CODES, values]))

    for band in (380, 390, 730):
        assert delta_e76(read(dipped(band)).lab, LAB).max() < 0.2
    with pytest.raises(InputError, match=r"line 10: nm550 is -0\.2, which is impossible"):
        read(dipped(550))


def test_stored_weights_are_those_of_colour_science():
    np.testing.assert_allclose(spectra.stored_d50_weights(), Light("D50").weights(), atol=1e-10)
    np.testing.assert_allclose(spectra.stored_d50_weights().sum(axis=0), [0.9642, 1, 0.8251], atol=1e-4)  # CIE 15


@pytest.mark.parametrize(("typed", "name"), [("d50", "D50"), ("d65", "D65"), ("A", "A"), ("F11", "FL11")])
def test_spectra_agree_with_colour_science_under_any_light(read, typed, name):
    colour = spectra.colour_science()
    shape = colour.SpectralShape(380, 780, 5)
    observer = colour.MSDS_CMFS["CIE 1931 2 Degree Standard Observer"].copy().align(shape)
    light = colour.SDS_ILLUMINANTS[name].copy().align(shape)
    samples = np.vstack([reflectance(shape.wavelengths.clip(max=730)), np.ones(81)])
    *xyz, white = colour.msds_to_XYZ(samples, observer, light, method="Integration", shape=shape) / 100
    d50 = colour.CCS_ILLUMINANTS["CIE 1931 2 Degree Standard Observer"]["D50"]
    adapted = colour.adaptation.chromatic_adaptation_VonKries(xyz, white, colour.xy_to_XYZ(d50), "Bradford")
    patches = read(spectral_cgats(), illuminant=typed)
    assert delta_e76(patches.lab, colour.XYZ_to_Lab(adapted, d50)).max() < 0.05
    assert patches.illuminant == name


def test_d50_spectra_are_read_without_importing_colour_science(tmp_path):
    (tmp_path / "chart").write_text(spectral_cgats())
    script = "import sys, lattreg_cli.measurements as m; m.read_measurements(['chart']); print('colour' in sys.modules)"
    run = subprocess.run([sys.executable, "-c", script], cwd=tmp_path, capture_output=True, text=True)
    assert (run.stdout.strip(), run.stderr) == ("False", "")


@pytest.mark.parametrize(
    ("held", "asked", "used"),
    [("M0 M2 M1", None, "M1"), ("M0 M2", None, "M2"), ("M3 M0", None, "M0"), ("M1 M0", "M0", "M0")],
)
def test_choice_of_condition(read, held, asked, used):
    patches = read(cxf(held.split()), condition=asked)
    expected = spectra.spectra_to_lab(BANDS, reflectance(BANDS) * (1 - held.split().index(used) / 10))
    np.testing.assert_allclose(patches.lab, expected, atol=0.01)
    assert patches.condition == used
    assert f"Measurement condition: {used}" in patches.notes[-1]
    assert patches.locations[2] == Location(1, 2, 1)


def test_tables_of_one_cgats_file_may_hold_a_condition_each(read):
    text = lab_cgats('CGATS.17\nFILTER "no"', lab=LAB - 1) + lab_cgats('FILTER "UV"')
    np.testing.assert_allclose(read(text).lab, LAB, atol=1e-3)
    np.testing.assert_allclose(read(text, condition="M0").lab, LAB - 1, atol=1e-3)


@given(st.lists(st.text(max_size=8) | st.just("END_DATA"), min_size=4, max_size=4))
def test_embedded_text_reads_back_whatever_the_ids(read, ids):
    patches = replace(read(cxf()), ids=tuple(ids), light=Light("FL11"))
    again = read(to_cgats(patches).encode("ascii"))
    np.testing.assert_allclose(np.hstack([again.rgb, again.lab]), np.hstack([patches.rgb, patches.lab]), atol=1e-7)
    assert (again.locations, again.condition, again.illuminant) == (patches.locations, "M2", "FL11")


D65_CXF = """<CxF><Resources><ObjectCollection><Object Name="red">
<ColorValues><ColorCIELab ColorSpecification="s"><L>50</L><A>60</A><B>40</B></ColorCIELab></ColorValues>
<DeviceColorValues><ColorRGB><R>255</R><G>0</G><B>0</B></ColorRGB></DeviceColorValues></Object></ObjectCollection>
<ColorSpecification Id="s"><TristimulusSpec><Illuminant>D65</Illuminant></TristimulusSpec></ColorSpecification>
</Resources></CxF>"""
ENTITIES = '<?xml version="1.0"?>\n<!DOCTYPE CxF [<!ENTITY a "aaaa"><!ENTITY b "&a;&a;">]><CxF>&b;</CxF>'
REFUSED = [
    (lab_cgats()[:-20], "line 10: ends without END_DATA"),
    (lab_cgats()[:40], "line 3: ends without END_DATA_FORMAT"),
    (lab_cgats().replace("SETS 4", "SETS 5"), "line 10: the data ends after 4 rows"),
    (lab_cgats().replace("\t102\t", "\t\t"), "line 9: RGB_G is empty"),
    (lab_cgats().replace("\t102\t", " "), "line 9: has 6 values for 7 fields"),
    (spectral_cgats().replace("\t0.88\n", "\t88\n"), "line 7: SPECTRAL_NM730 is 88, which is impossible"),
    (spectral_cgats(np.arange(400, 701, 50)), "7 spectral bands"),
    (lab_cgats('CGATS.17\nILLUMINATION_NAME "D65"'), "line 2: .*illuminant D65"),
    (lab_cgats('CGATS.17\nWEIGHTING_FUNCTION "OBSERVER,\t10 degree"'), "10° observer"),
    (lab_cgats('CGATS.17\nMEASUREMENT_SOURCE "Illumination=D50\tObserverAngle=10"'), "10° observer"),
    (lab_cgats('CTI3\nILLUMINANT_WHITE_POINT_XYZ "0.95047 1.00000 1.08883"'), "white point"),
    (lab_cgats().replace("BEGIN_DATA\n", "BEGIN_DATA\n# D65/2\n"), "line 7: .*illuminant D65"),
    (lab_cgats() + 'COLOR_SCALE "Hunter Lab"\n', "line 12: .*Hunter Lab"),
    (D65_CXF, "line 4: .*illuminant D65"),
    (lab_cgats('CTI3\nDEVICE_CLASS "DISPLAY"'), "a display"),
    (lab_cgats('CTI3\nDEVICE_CLASS "INPUT"'), "a scanner"),
    (lab_cgats("CTI1"), "chart without readings"),
    (lab_cgats().replace("RGB_R\tRGB_G\tRGB_B", "CMY_C\tCMY_M\tCMY_Y"), "CMY data"),
    (cgats("LAB_L LAB_A LAB_B", LAB), "no RGB values"),
    (cxf([]), "chart without readings"),
    (cxf()[:2000], r"line \d+: is damaged or cut short"),
    (cxf().replace("<cc:G>102", "<cc:G>"), "line 12: RGB_G is empty"),
    (cxf().replace(">0.792000 ", ">", 1), "line 7: this patch has more or fewer values"),
    (ENTITIES, "line 2: .*never expanded"),
    ("<a>" * 100, "nested over 50"),
    ("<html></html>", "not CxF"),
    (profile(), "no measurements embedded"),
    (profile("mntr", targ=lab_cgats()), "display profile"),
]


@pytest.mark.parametrize(("data", "message"), REFUSED, ids=[message for _, message in REFUSED])
def test_refusals_say_what_and_where(read, data, message):
    with pytest.raises(InputError, match=message):
        read(data)


@pytest.mark.parametrize(
    ("data", "options", "message"),
    [
        (cxf(), {"condition": "M1"}, "no M1 readings.*M0 and M2"),
        (lab_cgats(), {"illuminant": "D65"}, "has no spectra"),
        (spectral_cgats(), {"illuminant": "D56"}, "unknown illuminant"),
    ],
    ids=["condition", "no spectra", "illuminant"],
)
def test_options_that_a_file_cannot_meet(read, data, options, message):
    with pytest.raises(InputError, match=message):
        read(data, **options)


def test_a_compressed_tag_is_not_unpacked_past_the_limit(read, monkeypatch):
    monkeypatch.setattr(formats, "MAX_FILE_BYTES", 1_000_000)
    with pytest.raises(InputError, match="unpacks to over 1 MB"):
        read(profile(CxF=" " * 2_000_000))


JUNK = st.binary(max_size=6) | st.sampled_from([b'"', b"\n", b"\t", b"#", b"<", b"-", b"e999", b"\0", b"BEGIN_DATA\n"])


@settings(max_examples=400)
@given(
    st.sampled_from(sorted(SAME_READINGS)),
    st.lists(st.tuples(st.integers(0, 9999), st.sampled_from([0, 1, 2, 9, 60, 9999]), JUNK), min_size=1, max_size=3),
)
def test_damage_gives_a_message_or_sound_patches(read, name, injuries):
    data = SAME_READINGS[name]
    data = bytearray(data.encode() if isinstance(data, str) else data)
    for place, length, junk in injuries:
        start = place % (len(data) + 1)
        data[start : start + length] = junk
    with contextlib.suppress(InputError):
        patches = read(bytes(data))
        assert np.isfinite(patches.lab).all()
        assert 0 <= patches.rgb.min() <= patches.rgb.max() <= 1
