import base64
import re
from html.parser import HTMLParser
from pathlib import Path

import imagecodecs
import numpy as np
import pytest

from lattreg_cli.icc.container import read_profile
from lattreg_cli.quality.report.plots import histogram, round_ticks
from lattreg_cli.transform.spaces import described
from sample_data.generate import training_rgb, verification_rgb, write_readings
from sample_data.printer import SimulatedPrinter

MARKUP = "<script>alert('&')</script>{{ 7 * 7 }} Hahnemühle"


class Page(HTMLParser):
    def __init__(self, path):
        super().__init__()
        self.elements, self.words = [], []
        self.source = Path(path).read_text("utf-8")
        self.feed(self.source)
        self.text = " ".join(" ".join(self.words).split())

    def handle_starttag(self, tag, attributes):
        self.elements.append((tag, dict(attributes)))

    def handle_data(self, data):
        self.words.append(data)

    def all(self, tag, style=None):
        return [found for name, found in self.elements if name == tag and style in (None, found.get("class"))]


def test_a_report_is_whole_offline_and_keeps_names_as_text(lattreg, sample_profile):
    Path("private").mkdir()
    Path("private/p&q.icc").write_bytes(described(read_profile(sample_profile), MARKUP).data)
    rgb = verification_rgb()[:100]
    rows = (f"<b>{n},{r},{g},{b}," for n, (r, g, b) in enumerate(np.rint(255 * rgb)))
    lines = (row + ",".join(map(str, lab)) for row, lab in zip(rows, SimulatedPrinter().measure(rgb), strict=True))
    Path("test.csv").write_text("\n".join(["ID,R,G,B,L,a,b", *lines]))
    lattreg("evaluate", "test.csv", "-p", "private/p&q.icc", "--compare", sample_profile, "--report", "r.html")

    page = Page("r.html")
    assert MARKUP in page.text and "patch <b>7" in page.text and not page.all("script")
    assert "p&q.icc" in page.text and "private" not in page.text
    assert not re.search(r"https?:|href=|url\(|@import|\bnan\b", re.sub(r"base64,[^\"]*", "", page.source))
    parts = ["Excellent", "Colour error", "Comparison", "The chart", "Gray balance", "Gamut ", "Proofed gradients"]
    assert sorted(parts, key=page.text.index) == parts
    assert len(page.all("rect")) == 100
    styles = ("gamut colour-0 dash-0", "gamut colour-1 dash-0", "srgb", "adobe")
    assert [len(page.all("polyline", style)) for style in styles] == [4] * 4  # three slices and the key
    pictures = [imagecodecs.png_decode(base64.b64decode(image["src"].split(",")[1])) for image in page.all("img")]
    assert len(pictures) == 10 and len({picture.tobytes() for picture in pictures}) == 5


def test_a_build_report_marks_misreads_and_a_failed_gate_keeps_the_old_profile(lattreg):
    rgb = np.vstack([np.ones(3), training_rgb()[:299]])
    lab = SimulatedPrinter().measure(rgb)
    lab[40:60] = lab[40:60][::-1].copy()
    lab[130] += [0, 0, 12]
    write_readings(Path("chart.csv"), rgb, lab)
    Path("old.icc").write_bytes(b"the old profile")
    lattreg("profile", "chart.csv", "-o", "old.icc", "--report", "r.html", "--max-mean", 0.01, code=3)

    page = Page("r.html")
    assert Path("old.icc").read_bytes() == b"the old profile"
    assert page.all("section", "verdict Failed") and "rows 41-60" in page.text
    assert len(page.all("circle", "mark slipped")) == 20
    (cross,), cell = page.all("path", "mark stray"), page.all("rect")[130]
    assert cross["d"].startswith(f"M{int(cell['x']) + 2} {int(cell['y']) + 2}")


def test_a_profile_of_another_printer_is_called_poor(lattreg, sample_profile):
    other = SimulatedPrinter(black=(22, 1, 2), dot_gain=(0.24, 0, 0.2, 0))
    write_readings(Path("other.csv"), verification_rgb()[:10], other.measure(verification_rgb()[:10]))
    lattreg("evaluate", "other.csv", "-p", sample_profile, "--report", "r.html")
    assert Page("r.html").all("section", "verdict Poor")


def test_a_report_is_never_written_over_readings(lattreg, sample_profile):
    Path("test.csv").write_text("readings")
    lattreg("evaluate", "-p", sample_profile, "--report", "test.csv", code=2)
    assert Path("test.csv").read_text() == "readings"


@pytest.mark.parametrize("top, ticks", [(2, [0, 0.5, 1, 1.5, 2]), (87, [0, 20, 40, 60, 80, 100]), (5, range(6))])
def test_ticks_are_round(top, ticks):
    assert round_ticks(top) == pytest.approx(list(ticks))


def test_the_histogram_counts_every_patch():
    plot = histogram(np.array([0.0] + [0.5] * 98 + [70]))
    assert dict(plot.lines)["bars"][:, 1].sum() / 2 == 100 and plot.x.ticks[-1] == 2
