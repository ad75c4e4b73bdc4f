"""The checks on other people's charts, sound and faulty."""

import numpy as np
import pytest

from lattreg_cli.checks import examine
from lattreg_cli.checks.misreads import Screening
from lattreg_cli.checks.pipeline import screen_readings
from lattreg_cli.checks.working_spaces import likeness
from lattreg_cli.colour import delta_e76, to_relative
from lattreg_cli.errors import InputError
from lattreg_cli.measurements import read_measurements


@pytest.mark.parametrize(
    ("name", "kind", "severity", "words"),
    [
        ("weak_yellow", "weak-ink", "fatal", "yellow ink"),
        ("clog_magenta25", "weak-ink", "warning", "magenta ink"),
        ("wrong_media", "over-inked", "warning", "media setting"),
    ],
)
def test_a_faulty_print_is_named(real_data, name, kind, severity, words):
    finding = examine(read_measurements([real_data / f"faults/prints/{name}.csv"])).findings[0]
    assert (finding.kind, finding.severity) == (kind, severity) and words in finding.message


def test_two_straddled_strips_cost_only_their_own_readings(real_data):
    state, findings = screen_readings(read_measurements([real_data / "faults/prints/straddled_strips.csv"]))
    screening = Screening.of(state)
    left_out = {outlier.rows[0] for outlier in screening.outliers}
    assert findings == [] and {*range(98, 113), *range(124, 129)} <= left_out and len(left_out) < 35


def test_the_readings_of_another_chart_are_refused(real_data):
    with pytest.raises(InputError, match="do not belong"):
        screen_readings(read_measurements([real_data / "misread/wrong_chart.csv"]))


def test_small_parts_of_sound_charts_keep_their_white_and_are_like_no_working_space(real_data):
    random = np.random.default_rng(0)
    for path in sorted(real_data.glob("charts/*.csv")):
        chart = read_measurements([path])
        white, black = chart.is_white.argmax(), chart.is_black.argmax()
        for count in (20, 40):
            part = chart.take([white, black, *random.choice(np.flatnonzero(~chart.is_white), count - 2, replace=False)])
            paper = part.lab[0]
            assert not likeness(part.rgb, part.lab, paper, to_relative(part.lab[1], paper)[0]).is_likely, path.name
            kept = Screening.of(screen_readings(part)[0]).patches
            assert delta_e76(kept.lab[0], paper) == 0, path.name
