import json
import shutil
from pathlib import Path

import numpy as np
import pytest

import lattreg_cli
from lattreg_cli import CheckFailed, InputError, make_profile
from lattreg_cli.colour import delta_e76
from lattreg_cli.icc.container import read_profile
from lattreg_cli.model import printer as fitting
from lattreg_cli.model.storage import stored_model
from lattreg_cli.profiling.settings import embedded_settings
from lattreg_cli.transform.spaces import built_in, described
from sample_data.printer import SimulatedPrinter
from tests.model.test_bases import MATTE, PROBES, chart

QUICK = ("--grid", 9)


def write_readings(name, count, printer=MATTE, seed=0):
    rgb = np.rint(255 * chart(count))
    Path(name).parent.mkdir(exist_ok=True)
    np.savetxt(name, np.c_[rgb, printer.measure(rgb / 255, seed)], "%.2f", ",", header="R,G,B,L,a,b", comments="")
    return name


@pytest.fixture(scope="module")
def made(sample_profile):
    return make_profile(chart(30), MATTE.measure(chart(30)), base=sample_profile, grid=9)


def test_the_four_lines(lattreg, samples):
    profile = lattreg_cli.make_profile(str(samples / "measurements.csv"), grid=17)
    profile.save("glossy.icc")
    assert lattreg_cli.evaluate("glossy.icc", str(samples / "verification.csv")).forward.mean < 0.35
    lattreg_cli.convert_image(str(samples / "image.tif"), profile, output="print.tif")
    assert Path("print.tif").exists() and read_profile(Path("glossy.icc")).description == "glossy"
    assert max(len(repr(each)) for each in (profile, profile.icc, profile.model)) < 300


@pytest.mark.parametrize(
    "arguments, options, words",
    [
        (["absent.csv"], {}, "absent.csv"),
        ([], {}, "no readings"),
        ([chart(10), MATTE.lab(chart(10))], {}, "too few patches"),
        ([chart(30), MATTE.lab(chart(30))], {}, "20 with --base"),
        ([chart(60)], {}, "two .* arrays"),
        ([5], {}, "two .* arrays"),
        (["any.csv"], {"method": "magic"}, "use one of model, paper"),
        (["any.csv"], {"accept": "anything"}, "colour-managed"),
        (["any.csv"], {"base": "."}, "holds no RGB printer profile"),
        (["any.csv"], {"base": built_in("sRGB")}, "not an RGB printer profile"),
    ],
)
def test_bad_arguments_raise_input_error(lattreg, arguments, options, words):
    with pytest.raises(InputError, match=words):
        make_profile(*arguments, **options)


def test_a_base_does_not_excuse_a_chart_of_light_colours_only(sample_profile):
    rgb = 0.6 + 0.4 * chart(40)
    with pytest.raises(InputError, match="no patch near black"):
        make_profile(rgb, MATTE.measure(rgb), base=sample_profile)


def test_a_failed_limit_raises_and_writes_nothing(lattreg):
    with pytest.raises(CheckFailed, match="max-mean") as failed:
        make_profile((chart(60), MATTE.measure(chart(60))), output="out.icc", max_mean=0.01, grid=9)
    assert failed.value.result.print.mean > 0.01 and not Path("out.icc").exists()


def test_a_stored_model_predicts_as_the_fitted_one_did(made, monkeypatch):
    monkeypatch.delattr(fitting, "fit_printer_model")
    restored = stored_model(made.icc)
    assert delta_e76(restored.predict(PROBES), made.model.predict(PROBES)).max() < 0.01
    assert restored.variance(PROBES[:50]) == pytest.approx(made.model.variance(PROBES[:50]), rel=1e-3)
    assert restored.held_out == pytest.approx(made.model.held_out, abs=1e-4)


def test_a_profile_stands_alone(lattreg, sample_profile):
    shutil.copy(sample_profile, "makers.icc")
    first = lattreg("profile", write_readings("matte.csv", 20), "--base", "makers.icc", *QUICK).stdout
    assert "The base makers.icc helped" in first and "The paper moves colours" in first and "More patches" in first
    Path("makers.icc").unlink()
    stated = json.loads(lattreg("evaluate", "-p", "matte.icc", "--json").stdout)["print"]["mean"]
    again = json.loads(lattreg("profile", "matte.icc", "-o", "0.icc", "--json").stdout)
    assert again["cross_validated"]["print"]["mean"] == pytest.approx(stated, rel=0.05) and again["base"]["helped"]


def test_a_base_in_a_folder_is_an_input(lattreg, made):
    Path("papers").mkdir()
    made.save("papers/matte.icc")
    refused = lattreg("profile", write_readings("a.csv", 20), "--base", "papers", "-o", "papers/matte.icc", code=1)
    assert "also an input" in refused.stderr


def test_a_default_name_is_kept_for_its_own_readings(lattreg):
    lattreg("profile", write_readings("glossy/chart.csv", 60, SimulatedPrinter()), *QUICK)
    glossy = Path("chart.icc").read_bytes()
    assert "another source" in lattreg("profile", write_readings("matte/chart.csv", 60), *QUICK, code=1).stderr
    assert Path("chart.icc").read_bytes() == glossy
    lattreg("profile", "glossy/chart.csv", *QUICK)
    Path("chart.icc").chmod(0o444)
    assert "read-only" in lattreg("profile", "glossy/chart.csv", code=1).stderr
    lattreg("profile", "matte/chart.csv", "--force", *QUICK)
    assert stored_model(read_profile(Path("chart.icc"))).black[0] > 15


def test_a_rebuild_keeps_what_was_stored(lattreg):
    Path("space.icc").write_bytes(described(built_in("Display P3"), "Studio space").data)
    told = (
        "--icc-version",
        4,
        "--copyright",
        "© Łódź",
        "--source-gamut",
        "space.icc",
        "--printer",
        "P",
        "--media",
        "M",
    )
    lattreg("profile", write_readings("old.csv", 60), *told, "--notes", "Matte, 1440 dpi", *QUICK)
    Path("space.icc").unlink()
    lattreg("profile", "old.icc", "-o", "new.icc")
    old, new = (read_profile(Path(name)) for name in ("old.icc", "new.icc"))
    assert embedded_settings(new) == embedded_settings(old) and embedded_settings(new).source_gamut == "Studio space"
    assert (new.version, new.tags["cprt"], embedded_settings(new).notes) == (4, old.tags["cprt"], "Matte, 1440 dpi")
    lattreg("profile", "old.icc", "-o", "new.icc", "--icc-version", 2)
    assert read_profile(Path("new.icc")).version == 2


def test_a_fault_stops_the_build_unless_it_is_accepted(lattreg):
    rgb = np.rint(255 * chart(120))
    lab = MATTE.measure(np.maximum(rgb / 255, [0.9, 0, 0]))
    np.savetxt("no cyan.csv", np.c_[rgb, lab], "%.2f", ",", header="R,G,B,L,a,b", comments="")
    refused = lattreg("profile", "no cyan.csv", "--json", *QUICK, code=3)
    kinds = {finding["kind"] for finding in json.loads(refused.stdout)["findings"]}
    assert "weak-ink" in kinds and "--accept weak-ink" in refused.stderr and not Path("no cyan.icc").exists()
    Path("lattreg.yaml").write_text("accept: over-inked, weak-ink")
    accepted = json.loads(lattreg("profile", "no cyan.csv", "--json", "--strict", *QUICK).stdout)
    assert all(finding["accepted"] for finding in accepted["findings"]) and Path("no cyan.icc").exists()
