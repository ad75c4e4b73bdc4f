"""Faults are put into a sound profile's encoded tables, and must be found there."""

from dataclasses import replace

import numpy as np
import pytest

from benchmarks.cases import build_unchecked
from lattreg_cli.icc.container import assemble_profile, parse_profile
from lattreg_cli.icc.lut import decode_lut16
from lattreg_cli.icc.tags import creation_time
from lattreg_cli.measurements import read_measurements
from lattreg_cli.profiling.table_checks import check_tables
from tests.profiling.printers import GLOSSY, blocked, built_for, pooling, vivid


def with_curves(tag, change):
    built = built_for(GLOSSY.lab)
    table = decode_lut16(built.profile.tags[tag], "test")
    tags = built.profile.tags | {tag: replace(table, output_curves=change(table.output_curves)).encode()}
    return replace(built, profile=parse_profile(assemble_profile(tags, 2, creation_time()), "test"))


@pytest.mark.parametrize("printer", [GLOSSY.lab, vivid, blocked, pooling])
def test_sound_tables_raise_no_alarm(printer):
    assert check_tables(built_for(printer)) == []


@pytest.mark.parametrize("name", ["hp_cp1025_392.ti3", "canon_selphy_cp730_104.ti3"])
def test_noisy_real_printers_raise_no_alarm(real_data, name):
    assert check_tables(build_unchecked(read_measurements([real_data / "measurements" / name]))) == []


@pytest.mark.parametrize("tag, intent", [("B2A0", "perceptual"), ("B2A1", "relative"), ("B2A2", "saturation")])
def test_ink_in_white_is_fatal_in_any_intent(tag, intent):
    (finding,) = check_tables(with_curves(tag, lambda rgb: 0.99 * rgb))
    assert (finding.kind, finding.severity) == ("tables", "fatal")
    assert f"the {intent} intent, white would be printed with ink" in finding.seen


@pytest.mark.parametrize(
    "change, severity, words",
    [
        (lambda rgb: rgb - 0.2 * np.exp(-(((rgb - 0.5) / 0.05) ** 2)), "fatal", "turn darker again"),
        (lambda rgb: rgb - 0.1 * np.exp(-(((rgb - 0.5) / 0.04) ** 2)), "warning", "turn darker again"),
        (lambda rgb: np.where(rgb < 0.5, 0.8 * rgb, rgb), "fatal", "a gray ramp would jump"),
        (lambda rgb: np.where(rgb < 0.5, [1, 0.6, 1] * rgb, rgb), "fatal", "a gradient would jump"),
        (lambda rgb: np.interp(rgb, [0, 0.3, 0.7, 1], [0, 0.5, 0.5, 1]), "fatal", "would print alike"),
    ],
)
def test_a_fault_is_named_and_graded(change, severity, words):
    findings = check_tables(with_curves("B2A0", change))
    assert [finding.severity for finding in findings if words in finding.seen] == [severity]
