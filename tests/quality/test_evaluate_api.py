import json
from pathlib import Path

import numpy as np
import pytest

import lattreg_cli
from lattreg_cli.icc.container import read_profile
from lattreg_cli.measurements import read_measurements
from lattreg_cli.model.storage import MODEL_TAG
from lattreg_cli.quality import assessment
from lattreg_cli.transform.spaces import with_tags


@pytest.fixture
def few(lattreg, samples):
    Path("few.csv").write_text("\n".join((samples / "verification.csv").read_text().splitlines()[:13]))
    return "few.csv"


def test_paths_arrays_and_the_command_agree(lattreg, sample_profile, few):
    result, test = lattreg_cli.evaluate(str(sample_profile), few), read_measurements([Path(few)])
    command = json.loads(lattreg("evaluate", few, "-p", sample_profile, "--json").stdout)
    assert json.loads(json.dumps(result.as_data())) == command
    assert (result.forward.mean, result.print.p95) == (command["forward"]["mean"], command["print"]["p95"])
    assert result.verdict == "Excellent" and len(repr(result)) < 100
    for readings in ([[Path(few)]], [test], [test.rgb, test.lab], [((255 * test.rgb).tolist(), test.lab)]):
        again = lattreg_cli.evaluate(read_profile(sample_profile), *readings)
        assert again.forward.mean == pytest.approx(result.forward.mean)


def test_an_exceeded_limit_raises_with_the_figures(sample_profile, few):
    with pytest.raises(lattreg_cli.CheckFailed, match="over the limit") as failed:
        lattreg_cli.evaluate(sample_profile, few, max_mean=0.01, report="r.html")
    assert failed.value.result.verdict == "Failed" and failed.value.result.report.is_file()


@pytest.mark.parametrize(
    "readings, options, words",
    [
        (["missing.csv"], {}, "missing.csv"),
        ([[]], {}, "empty"),
        ([np.zeros((5, 3))], {}, "two"),
        ([np.zeros((5, 3)), np.zeros((4, 3))], {}, "shape"),
        ([], {"target": "verify.csv"}, "needs readings"),
        ([], {"max_mean": "1"}, "max_mean"),
        ([], {"max_p95": float("nan")}, "max_p95"),
        ([], {"shop": 3}, "shop"),
        (["few.csv"], {"report": "few.csv", "force": True}, ".html"),
        (["few.csv"], {"report": 7}, "path"),
        (["few.csv"], {"compare": "few.csv"}, "few.csv"),
    ],
)
def test_bad_input_is_an_input_error(sample_profile, few, readings, options, words):
    with pytest.raises(lattreg_cli.InputError, match=words):
        lattreg_cli.evaluate(sample_profile, *readings, **options)


def test_the_stored_model_gives_the_figures_of_a_new_fit(sample_profile, monkeypatch):
    profile = read_profile(sample_profile)
    del profile.tags[MODEL_TAG]
    fitted = lattreg_cli.evaluate(with_tags(profile, {}))
    monkeypatch.setattr(assessment, "fit_printer_model", None)
    assert lattreg_cli.evaluate(sample_profile).forward.mean == pytest.approx(fitted.forward.mean, abs=0.005)
