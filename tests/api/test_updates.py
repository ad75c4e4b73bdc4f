"""Building on an earlier profile. Every printer here is simulated."""

from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest

from lattreg_cli import InputError, make_profile
from lattreg_cli.api import profile_bases
from lattreg_cli.colour import delta_e76
from lattreg_cli.icc.container import parse_profile
from lattreg_cli.measurements import read_measurements
from lattreg_cli.measurements.light import Light
from lattreg_cli.model.storage import MODEL_TAG, as_base
from lattreg_cli.profiling.base_light import lit_like_readings
from lattreg_cli.profiling.settings import SETTINGS_TAG
from lattreg_cli.transform.spaces import with_tags
from tests.api.simulated_spectra import BANDS, reflectance, write_spectra
from tests.model.test_bases import GLOSSY, MATTE, PROBES, base_of, chart

TOLD = {"icc_version": 4, "copyright": "© Studio", "source_gamut": "AdobeRGB", "media": "Rag", "notes": "1440 dpi"}


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    return tmp_path_factory.mktemp("updates")


@pytest.fixture(scope="module")
def gallery(folder):
    readings = write_spectra(folder / "gallery.csv", 120)
    return make_profile(readings, output=folder, illuminant="F11", grid=9, accept="poor-fit", **TOLD).path


@pytest.fixture(scope="module")
def glossy(folder):
    return make_profile(chart(60), GLOSSY.measure(chart(60)), output=folder / "glossy.icc", grid=9)


def loaded(base, readings):
    return profile_bases.OfferedBases(base).load(readings)


def test_an_update_keeps_the_light_and_the_settings_of_its_base(gallery, folder):
    update = make_profile(write_spectra(folder / "strip.csv", 20, seed=1), base=gallery, copyright="© Other")
    truth = Light("FL11").lab(BANDS, reflectance(PROBES, "M2"))
    assert update.readings.illuminant == "FL11" and delta_e76(update.model.predict(PROBES), truth).mean() < 0.5
    settings = update.settings
    assert (update.icc.version, settings.grid, settings.media, settings.notes) == (4, 9, "Rag", "1440 dpi")
    assert settings.source_gamut.startswith("Adobe") and settings.copyright == "© Other" and not settings.accept
    assert update.remarks[0].startswith("Taken from the base gallery.icc: the light, the ICC version, the grid")


def test_readings_that_cannot_take_the_light_of_the_base_are_refused(gallery, folder):
    with pytest.raises(InputError, match=r"no spectra.*FL11.*--illuminant D50"):
        make_profile(write_spectra(folder / "lab.csv", 20, as_lab=True), base=gallery)


def test_another_paper_takes_the_settings_but_not_the_notes(gallery):
    update = make_profile(chart(20), GLOSSY.measure(chart(20)), base=gallery, illuminant="D50")
    assert update.readings.illuminant == "D50" and update.settings.copyright == "© Studio"
    assert (update.settings.media, update.settings.notes, update.settings.first_of_line) == ("", "", "")


@pytest.mark.parametrize("old, new, old_as_lab, new_as_lab", [("M0", "M2", False, True), ("M2", "M0", True, False)])
def test_a_base_is_converted_to_the_condition_of_the_readings(tmp_path, old, new, old_as_lab, new_as_lab):
    base = base_of(lambda rgb: Light().lab(BANDS, reflectance(rgb, old)))
    own = read_measurements([write_spectra(tmp_path / "old.csv", 120, old, old_as_lab)])
    readings = read_measurements([write_spectra(tmp_path / "new.csv", 20, new, new_as_lab)])
    converted, truth = lit_like_readings(base, own, readings), Light().lab(BANDS, reflectance(PROBES, new))
    assert delta_e76(base.predict(PROBES), truth).mean() > 1.5 and not converted.other_light
    assert delta_e76(converted.predict(PROBES), truth).mean() < 0.8
    assert delta_e76(converted.paper, readings.lab[readings.is_white][0]) < 1


def test_without_spectra_the_condition_is_named_as_the_cause(tmp_path):
    base = make_profile(write_spectra(tmp_path / "old.csv", 60, "M0", as_lab=True), grid=9)
    update = make_profile(write_spectra(tmp_path / "new.csv", 20, "M2", as_lab=True), base=base)
    said = " ".join(update.remarks)
    assert "another measurement condition or light (M0 readings" in said and "moves colours" not in said


def test_a_line_of_updates_keeps_its_first_profile_and_does_not_grow(glossy):
    base, sizes = glossy.path, []
    for month in (1, 2, 3):
        lab = GLOSSY.measure(1 - (1 - chart(24)) * [1, 0.97**month, 1], seed=month)
        update = make_profile(chart(24), lab, base=base, output=base.with_name(f"{month}.icc"))
        base, sizes = update.path, [*sizes, update.path.stat().st_size]
    first = loaded(base, update.readings).used[0].first
    assert first.name == "glossy.icc" and delta_e76(first.predict(PROBES), glossy.model.predict(PROBES)).max() < 0.02
    assert sizes[2] < sizes[0] + 450_000  # one more table at most
    assert as_base(make_profile(base).icc).first.table == pytest.approx(first.table, abs=1e-3)


def test_a_base_made_from_the_same_readings_does_not_shrink_the_stated_error(glossy):
    without_model = replace(
        glossy.icc, tags={k: v for k, v in glossy.icc.tags.items() if k not in (MODEL_TAG, SETTINGS_TAG)}
    )
    for base in (glossy, with_tags(without_model, {})):
        again = make_profile(chart(60), GLOSSY.measure(chart(60)), base=base, grid=9)
        assert again.forward.mean > 0.9 * glossy.forward.mean


def test_nor_does_a_base_made_from_another_print_of_the_same_strip(sample_profile):
    def printed(rgb, seed):
        return MATTE.measure(rgb + 0.06 * np.sin(2 * np.pi * rgb), seed)

    first = make_profile(chart(20), printed(chart(20), 0), base=sample_profile, grid=9)
    second = make_profile(chart(20), printed(chart(20), 1), base=first)
    assert second.forward.mean > 0.8 * first.forward.mean


def test_a_folder_holds_only_its_nearest_profiles_and_names_the_damaged(glossy, gallery, tmp_path, monkeypatch):
    monkeypatch.setattr(profile_bases, "MOST_MIXED", 1)
    data = glossy.path.read_bytes()
    cut_model = with_tags(parse_profile(data), {MODEL_TAG: glossy.icc.tags[MODEL_TAG][:500]}).data
    files = {"a": cut_model, "b": data, "c": Path(gallery).read_bytes(), "d": data[:9000], "e": b"", "._b": b"\0\5"}
    for name, content in files.items():
        (tmp_path / f"{name}.icc").write_bytes(content)
    made = make_profile(chart(20), GLOSSY.measure(chart(20), seed=1), base=tmp_path, grid=9)
    weights = {Path(each["profile"]).stem: each["weight"] for each in made.as_data()["base"]["profiles"]}
    assert weights == pytest.approx({"b": 1, "c": 0}, abs=0.1)
    assert sorted(remark.split()[2] for remark in made.remarks if "was skipped" in remark) == [
        "a.icc",
        "d.icc",
        "e.icc",
    ]
    with pytest.raises(InputError, match=r"a\.icc: has a damaged printer model"):
        make_profile(chart(20), GLOSSY.measure(chart(20)), base=tmp_path / "a.icc")
