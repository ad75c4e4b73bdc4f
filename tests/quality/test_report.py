import base64
import json
import re
from html.parser import HTMLParser
from pathlib import Path

import imagecodecs
import numpy as np
import pytest

from lattreg_cli.colour import lab_to_xyz
from lattreg_cli.findings import Finding
from lattreg_cli.icc.container import read_profile
from lattreg_cli.icc.tags import encode_text
from lattreg_cli.profiling.record import RECORD_TAG, Record
from lattreg_cli.profiling.settings import SETTINGS_TAG, ProfileSettings, settings_text
from lattreg_cli.quality.report.plots import histogram, round_ticks
from lattreg_cli.transform.spaces import described, with_tags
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
    parts = ["Excellent", "Colour error", "Comparison", "The chart and", "Gray balance", "Gamut ", "Proofed gradients"]
    assert sorted(parts, key=page.text.index) == parts
    assert len(page.all("rect")) == 3 * 100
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
    lattreg("profile", "chart.csv", "-o", "old.icc", "--report", "r.html", "--max-mean", 0.01, "--force", code=3)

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


def test_a_report_replaces_only_an_earlier_report(lattreg, sample_profile):
    def report(*more, code=0):
        return lattreg("evaluate", "-p", sample_profile, "--report", "notes.html", *more, code=code)

    notes = Path("notes.html")
    report(), report()
    ours = notes.read_text("utf-8")
    for page in ("<html><p>Made by lattreg 0.1.0.</p></html>", ours.replace("</body>", "<p>My notes</p></body>")):
        notes.write_text(page, "utf-8")
        assert "--force" in report(code=1).stderr and notes.read_text("utf-8") == page
    report("--force")
    assert notes.read_text("utf-8") == ours


def test_the_report_tells_the_customer_what_the_profile_is_for(lattreg, sample_profile):
    profile = read_profile(sample_profile)
    settings = ProfileSettings(printer="P900", media=MARKUP, notes="1440 dpi", shop="Łódź Prints")
    Path("p.icc").write_bytes(with_tags(profile, {SETTINGS_TAG: encode_text(settings_text(settings, None))}).data)
    lattreg("evaluate", "--report", "r.html")
    page, density = Page("r.html"), -np.log10(lab_to_xyz(np.array(SimulatedPrinter().black))[1])
    for words in ("printer P900", f"media {MARKUP}", "notes 1440 dpi", "Łódź Prints", "D50", "ColorSync/Profiles"):
        assert words in page.text
    assert float(re.search(r"Dmax (\S+)", page.text)[1]) == pytest.approx(density, abs=0.03)

    lattreg("evaluate", "--report", "r.html", "--shop", "Rag & Bone")
    assert "Rag & Bone" in Page("r.html").text and "Łódź" not in Page("r.html").text


@pytest.mark.parametrize(
    "severity, accepted, grade",
    [("corrected", False, "Good"), ("warning", False, "Fair"), ("fatal", True, "Fair"), ("fatal", False, "Poor")],
)
def test_the_findings_of_a_build_come_first_and_cap_the_verdict(lattreg, sample_profile, severity, accepted, grade):
    finding = Finding("weak-ink", severity, "Black is green.", "Magenta is weak.", "Clean the head.", (), accepted)
    record = Record((finding,), ("More patches would not pay.",))
    Path("p.icc").write_bytes(with_tags(read_profile(sample_profile), {RECORD_TAG: record.encode()}).data)
    result = json.loads(lattreg("evaluate", "--report", "r.html", "--json").stdout)
    assert result["forward"]["mean"] < 0.5 and result["verdict"] == grade
    assert result["findings"] == [finding.as_data() | {"source": "build"}]
    parts = [
        finding.seen,
        finding.cause,
        finding.remedy,
        grade + " The findings",
        "Size of the errors",
        *record.remarks,
    ]
    text = Page("r.html").text
    assert sorted(parts, key=text.index) == parts and "Excellent" not in text.partition("Printer profile report")[2]


def test_the_map_shows_where_the_errors_are_and_which_way(lattreg, sample_profile):
    rgb = verification_rgb()[:100]
    lab = SimulatedPrinter().measure(rgb)
    lab[60:, 0] -= 3
    write_readings(Path("test.csv"), rgb, lab)
    lattreg("evaluate", "test.csv", "-p", sample_profile, "--report", "r.html")
    greens = np.reshape([int(cell["fill"][3:5], 16) for cell in Page("r.html").all("rect")], (3, 100))
    for darkness in greens[1:]:
        assert darkness[60:].max() < darkness[:60].min()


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
