"""What version 0.2.0 stored still opens. The files were made by commit 4dac9bc, from simulated spectra.

update.icc is a 20-patch update of a 60-patch profile called first.icc. lattreg.yaml gave the settings of both.
"""

import json
import shutil
from pathlib import Path

import numpy as np
import pytest

from lattreg_cli import InputError, make_profile, open_profile
from lattreg_cli.colour import delta_e76
from lattreg_cli.icc.container import read_profile
from lattreg_cli.icc.tags import decode_text, encode_text
from lattreg_cli.measurements.light import Light
from lattreg_cli.model.storage import MODEL_TAG, as_base
from lattreg_cli.packing import BINARY_TYPE, pack, unpack
from lattreg_cli.profiling.record import embedded_record
from lattreg_cli.transform.cms import from_lab, to_lab
from lattreg_cli.transform.spaces import with_tags
from sample_data.measure import measure_chart
from tests.api.simulated_spectra import BANDS, reflectance, write_spectra

FOLDER = Path(__file__).with_name("0.2.0")
UPDATE = FOLDER / "update.icc"
PROBES = np.random.default_rng(0).random((200, 3))


@pytest.fixture
def released(lattreg):
    shutil.copytree(FOLDER, ".", dirs_exist_ok=True)
    return lattreg


def test_the_profile_opens_whole():
    profile = open_profile(UPDATE)
    settings, readings, model = profile.settings, profile.readings, profile.model
    assert (settings.media, settings.bases, settings.accept) == (
        "Simulated rag",
        ("first.icc",),
        ("over-inked", "poor-fit"),
    )
    assert readings.lighting == "M0 readings, for FL11 light" and readings.spectra.reflectance["M0"].shape == (20, 31)
    assert embedded_record(profile.icc).remarks[0] == "The base first.icc helped."
    assert model.paper == pytest.approx([96.439, 1.524, -4.946], abs=1e-3) and model.base_weights[0] > 0.9
    assert delta_e76(model.predict(PROBES), to_lab(PROBES, profile.icc, "absolute")).max() < 0.02
    assert 0 < model.variance(PROBES).mean() < 0.1
    assert as_base(profile.icc).first.table == pytest.approx(model.base.table)


@pytest.mark.parametrize("path", [UPDATE, FOLDER.with_name("0.1.0") / "profile.icc"], ids=["0.2.0", "0.1.0"])
def test_the_lattice_and_the_curves_are_those_that_littlecms_reads(path):
    profile = open_profile(path)
    lab = to_lab(PROBES, profile.icc)
    rgb = profile.gray_balance.to_device(profile.lattice.predict(lab))
    assert rgb == pytest.approx(from_lab(lab, profile.icc), abs=0.003)


def test_it_is_a_base_that_hands_on_its_light_and_its_line(tmp_path):
    made = make_profile(write_spectra(tmp_path / "new.csv", 24, "M0", seed=2), base=UPDATE)
    truth = Light("FL11").lab(BANDS, reflectance(PROBES, "M0"))
    assert delta_e76(made.model.predict(PROBES), truth).mean() < 0.5
    assert (made.settings.notes, made.settings.first_of_line, made.icc.version) == ("1440 dpi", "first.icc", 4)


def test_a_rebuild_with_the_settings_file_keeps_its_base(released):
    again = json.loads(released("profile", "update.icc", "-o", "again.icc", "--json").stdout)
    assert again["base"]["helped"] and again["illuminant"] == "FL11"
    assert open_profile("again.icc").settings.source_gamut == open_profile("update.icc").settings.source_gamut


def test_the_chart_still_tests_a_profile(released, sample_profile):
    Path("lattreg.yaml").unlink()
    measure_chart(Path("chart.csv"), Path("readings.csv"))
    assert (
        json.loads(released("evaluate", "readings.csv", "-p", sample_profile, "--json").stdout)["forward"]["mean"] < 0.5
    )


def test_the_print_is_still_known_as_a_print(released):
    assert "already" in released("apply", "picture.print.tif", "-o", "twice.tif", code=None).output
    assert not Path("twice.tif").exists()
    released("apply", "picture.tif")  # it may replace its own print, and no other file


def _with_model(profile, **changes):
    arrays = unpack(profile.tags[MODEL_TAG].removeprefix(BINARY_TYPE))
    return BINARY_TYPE + pack(arrays | {name: change(arrays[name]) for name, change in changes.items()})


def _with_json(profile, tag, **changes):
    return encode_text(json.dumps(json.loads(decode_text(profile.tags[tag])) | changes))


DAMAGE = {
    **{
        f"short {tag}": (tag, lambda p, tag=tag: p.tags[tag][: len(p.tags[tag]) * 2 // 3])
        for tag in ("ltmd", "ltsp", "ltrg", "ltrc", "ltsg")
    },
    **{f"empty {tag}": (tag, lambda p, tag=tag: p.tags[tag][:8]) for tag in ("ltmd", "ltsp", "ltrg", "ltrc", "ltsg")},
    "fewer patches": ("ltmd", lambda p: _with_model(p, patches=lambda each: each[:10])),
    "no patches": ("ltmd", lambda p: _with_model(p, patches=lambda each: each[:0])),
    "huge sizes": ("ltmd", lambda p: _with_model(p, parameter_departure=lambda each: each + 1000)),
    "a number for a name": ("ltrg", lambda p: _with_json(p, "ltrg", source_gamut=7)),
    "a list for a remark": ("ltrc", lambda p: _with_json(p, "ltrc", remarks=[[]])),
}


@pytest.mark.parametrize("tag, damaged", DAMAGE.values(), ids=DAMAGE)
def test_a_damaged_private_tag_gets_a_message(lattreg, tag, damaged):
    profile = read_profile(UPDATE)
    Path("bad.icc").write_bytes(with_tags(profile, {tag: damaged(profile)}).data)
    command = ("profile", "bad.icc") if tag == "ltsg" else ("evaluate", "-p", "bad.icc")
    said = lattreg(*command, code=1).stderr
    assert "bad.icc" in said and "copy or build the profile again" in said


def test_another_makers_profile_has_no_model_to_open():
    profile = read_profile(UPDATE)
    profile.tags.pop("ltrg")
    with pytest.raises(InputError, match="not made by lattreg"):
        open_profile(profile)
