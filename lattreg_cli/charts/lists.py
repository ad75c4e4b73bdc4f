"""A chart's patch list, for a spreadsheet, for i1Profiler and for ArgyllCMS."""

import re
from collections.abc import Sequence
from itertools import product

import numpy as np

from lattreg_cli.charts.chart import Chart, Codes, likely_lab
from lattreg_cli.colour import D50, lab_to_xyz
from lattreg_cli.measurements.cgats import format_cgats
from lattreg_cli.measurements.columns import TARGET

ORIGINATOR = "lattreg chart"
_CSV_HEADER = "ID,Location,R,G,B,L,a,b"
_UNFILLED_ROW = re.compile(r"\d+,[A-Z]+\d+(,\d+){3},,,(,-?[\d.]+){0,3}")
_RGB_FIELDS, _XYZ_FIELDS = ["RGB_R", "RGB_G", "RGB_B"], ["XYZ_X", "XYZ_Y", "XYZ_Z"]
_UNFILLED_FIELDS = {  # by the file's first line
    "CGATS.17": ["SAMPLE_ID", *_RGB_FIELDS],
    "CTI1": ["SAMPLE_ID", *_RGB_FIELDS, *_XYZ_FIELDS],
    "CTI2": ["SAMPLE_ID", "SAMPLE_LOC", *_RGB_FIELDS, *_XYZ_FIELDS],
}


def signature(origin: str) -> str:
    """How a chart's file says that lattreg made it, and from what. `origin` is that of the output's mark."""
    return f"{ORIGINATOR} {origin}".strip()


def as_csv(chart: Chart, locations: Sequence[str]) -> str:
    lines = [_CSV_HEADER if chart.targets is None else ",".join([_CSV_HEADER, *TARGET])]
    for index, codes in enumerate(chart.codes):
        target = [] if chart.targets is None else [f"{value:z.3f}" for value in chart.targets[index]]
        lines.append(",".join([str(index + 1), locations[index], *map(str, codes), "", "", "", *target]))
    return "\n".join(lines) + "\n"


def as_i1profiler(chart: Chart, origin: str) -> str:
    """Without locations, since i1Profiler lays out its own pages."""
    rows = ([str(number), *(f"{code:.2f}" for code in codes)] for number, codes in enumerate(chart.codes, 1))
    return format_cgats(["SAMPLE_ID", *_RGB_FIELDS], rows, {"ORIGINATOR": signature(origin), "DESCRIPTOR": chart.title})


def as_ti1(chart: Chart, origin: str = "") -> str:
    """The patches, then the two tables that printtarg takes its spacer colours and strip codes from."""
    white = " ".join(f"{value:g}" for value in 100 * D50)
    corners = np.array(list(product([255, 0], repeat=3)))[:, ::-1]
    head = {"DESCRIPTOR": "Argyll Calibration Target chart information 1", "ORIGINATOR": signature(origin)}
    tables = [
        _ti1_table(chart.codes, "SAMPLE_ID", 1, head | {"APPROX_WHITE_POINT": white, "COLOR_REP": "iRGB"}),
        _ti1_table(corners, "INDEX", 0, head | {"DENSITY_EXTREME_VALUES": "8"}),
        _ti1_table(np.vstack([corners, [128] * 3]), "INDEX", 0, head | {"DEVICE_COMBINATION_VALUES": "9"}),
    ]
    return "".join(tables)


def _ti1_table(codes: Codes, counter: str, first: int, keywords: dict[str, str]) -> str:
    """The XYZ are rough guesses, by which chartread tells one strip from another."""
    values = 100 * np.hstack([codes / 255, lab_to_xyz(likely_lab(codes))])
    rows = ([str(number), *(f"{value:.5f}" for value in row)] for number, row in enumerate(values, first))
    return format_cgats([counter, *_RGB_FIELDS, *_XYZ_FIELDS], rows, keywords, "CTI1   ")


def signed_ti2(ti2: str, origin: str) -> str:
    return re.sub(r'(?m)^(ORIGINATOR\s+"[^"]*)', rf"\1 for {signature(origin)}", ti2, count=1)


def is_unfilled_csv(text: str) -> bool:
    """Whether the text is what `as_csv` wrote, with no readings or notes added."""
    header, *rows = text.splitlines() or [""]
    return header in (_CSV_HEADER, ",".join([_CSV_HEADER, *TARGET])) and all(map(_UNFILLED_ROW.fullmatch, rows))


def origin_in_cgats(text: str) -> str | None:
    """The origin in the signature of a .txt, .ti1 or .ti2. It is None for another's file, or one with readings."""
    signed = re.search(rf'(?m)^ORIGINATOR\s+"(?:[^"]* for )?{ORIGINATOR} ?(\w*)"', text)
    fields = re.search(r"(?m)^BEGIN_DATA_FORMAT\n(.*)\nEND_DATA_FORMAT", text)
    is_unfilled = fields and fields[1].split() == _UNFILLED_FIELDS.get(text.partition("\n")[0].strip())
    return signed[1] if signed and is_unfilled else None
