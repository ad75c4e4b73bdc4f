"""What a file says about how it was measured: the ISO 13655 condition, and the scale and light of its Lab."""

import re
from collections.abc import Iterable, Sequence
from urllib.parse import unquote

from lattreg_cli.colour import D50
from lattreg_cli.errors import InputError
from lattreg_cli.measurements.columns import OTHER_SCALES, role_of
from lattreg_cli.measurements.light import Light
from lattreg_cli.measurements.table import Statement, Table, printable, to_number

_GAP = r"""[\s"'=:,;_/()\[\]-]{0,12}"""
_START, _END = r"(?<![a-z0-9])", r"(?![a-z0-9])"
_LIGHT = r"(d ?\d\d|[abce]|fl? ?\d\d?|tl ?8\d|cwf|u3\d|led-?\w+|custom)"
# Free text, which may name another file (chart_M2.txt) and so does not give the condition.
_FREE_TEXT = re.compile(r'[\s"]*(descriptor|file_descriptor|originator|created|manufacturer|material)')

# Each wording, and the digit of the condition that it means, where the wording does not hold it. The surest is first.
_CONDITION_WORDINGS = [
    (rf"(?:condition|filter|mode|measurement_source){_GAP}m([0-3]){_END}", None),
    (rf"filter{_GAP}(?:filter_)?(?:uv(?:cut|excluded)?){_END}|uv[ _-]?(?:cut|excluded)", "2"),
    (rf"filter{_GAP}(?:filter_)?pol", "3"),
    # These instruments have a white LED and no UV. They are one design, sold under three names.
    (r"(?:instrument|device|spectro).*(?:color ?munki|i1 ?studio|color ?checker studio)", "2"),
    (rf"filter{_GAP}(?:filter_)?(?:no|none|nofilter){_END}", "0"),
    (rf"{_START}m([0-3]){_END}", None),
    # Konica Minolta's instruments name the lamp alone.
    (rf"measurement_source{_GAP}a{_GAP}$", "0"),
    (rf"measurement_source{_GAP}d50{_GAP}$", "1"),
]
# Every one of these wordings counts, wherever it stands.
_ILLUMINANTS = [
    rf"(?:illuminant|illumination|{_START}illum?\.?|light ?source|^light|lichtart)"
    rf"(?:[ _]?name)?{_GAP}(?:cie )?{_LIGHT}{_END}",
    rf"{_START}(d\d\d|a|c|fl?\d\d?|tl8\d|cwf) ?/ ?(?:2|10)(?![./]?\d)",
    rf"{_START}(d(?:50|55|65|75))[ _,-]*(?:2|10)(?![.,/-]?\d)",
    rf"^(?:cie|lab|xyz)?[ _-]?[labxyz]\*?(?: ?[(\[]|[ _](?=d\d\d)){_LIGHT}{_END}",
]
_OBSERVERS = [
    rf"(?:obs(?:erver)?|beobachter)(?:[ _]?angle)?{_GAP}(?:cie ?)?(1931|1964|10|2)(?!\d)",
    rf"{_START}(?:d\d\d ?[/,_]? ?|(?:a|c|fl?\d\d?)/)(10|2)(?![.,/-]?\d)",
]
# A light with an unfamiliar name.
_NAMED_LIGHT = r"""^[\s"]*(?:illuminant|illumination_name)[\s"=:,;]+(?!unknown|none|m[0-3])([a-z][\w .-]{0,20}\w)"""
# These may be about the instrument's lamp or geometry, so they count only where nothing surer is said.
_BARE_ILLUMINANT = rf"(?<!filter=){_START}(d(?:50|55|65|75)|tl84|cwf|f(?:2|7|11)$){_END}"
_BARE_OBSERVER = rf"{_START}(?<!\d[.,])(10|2) ?(?:°|º|˚|\ufffd|-?deg)(?! ?c\b)"
# HunterLab also makes instruments, and those give CIELAB too.
_OTHER_SCALE = re.compile(
    rf"(?:scale|space|system|model|units?|values|coordinates|{_START}lab){_GAP}(hunter|oklab|din99)"
    rf"|(hunter){_GAP}(?:(?<!hunter)lab{_END}|l{_GAP}(?<!l)a{_GAP}b{_END}|scale|coordinates|values)|(oklab)"
)
_ABOUT_THE_INSTRUMENT = re.compile(r'[\s"#]*(instrument|device|manufacturer|originator|software|spectro)')
# In a column of many values, D65 is a patch's place: strip D, patch 65.
_NAME_OR_NUMBER = re.compile(r"(?i)(?:[\w.]+[ _:-])?[a-z]{0,3}[ /:-]?[\d.,]*")
_MOST_SETTINGS = 4  # different values in a column that states a setting


def _wordings(statements: Iterable[Statement]) -> list[tuple[str, int | None]]:
    """Each statement in lower case, but for the name of a stored light, which may be any file's."""
    texts = ((statement.text[:500].lower(), statement.line) for statement in statements)
    return [(text, line) for text, line in texts if not text.startswith("adapted_from")]


def declared_condition(statements: Iterable[Statement]) -> str | None:
    wordings = [wording for wording in _wordings(statements) if not _FREE_TEXT.match(wording[0])]
    for pattern, digit in _CONDITION_WORDINGS:
        found = {digit or match[1] for text, _ in wordings for match in re.finditer(pattern, text)}
        if found:
            return f"M{found.pop()}" if len(found) == 1 else None
    return None


def stored_light(statements: Sequence[Statement]) -> Light:
    """The viewing light of Lab that lattreg worked out from spectra and embedded in a profile."""

    def value(keyword: str) -> str:
        matches = (re.match(rf'{keyword}\s+"([^"]+)"', statement.text) for statement in statements)
        return next((match[1] for match in matches if match), "")

    uv = to_number(value("UV_SHARE"))
    return Light(printable(unquote(value("ADAPTED_FROM"))) or "D50", uv=uv if 0 <= uv <= 1 else None)


def all_statements(table: Table, readings: Sequence[int]) -> list[Statement]:
    """All that may speak of the colours in the columns `readings`: titles, headings, and any other column's cells."""
    statements = table.statements + [Statement(table.fields[column], table.header_line) for column in readings]
    for column, heading in enumerate(table.fields):
        role = role_of(heading)
        if role not in (None, "light", "condition", "name", "id"):
            continue
        first_lines = dict(zip(reversed(table.cells(column)), reversed(table.lines), strict=True))
        is_setting = role == "light" or (role not in ("name", "id") and len(first_lines) <= _MOST_SETTINGS)
        if is_setting:
            statements += [Statement(f"{heading} {cell}".strip(), line) for cell, line in first_lines.items()]
        else:
            statements += [
                Statement(cell, line) for cell, line in first_lines.items() if not _NAME_OR_NUMBER.fullmatch(cell)
            ]
    return statements


def check_cielab_d50(statements: Sequence[Statement], is_lab: bool, file: str) -> None:
    """Refuse Lab or XYZ for another scale, illuminant or observer: without spectra, no conversion is exact."""
    wordings = [entry for entry in _wordings(statements) if not re.match(r'[\s"]*(instrument_)?filter', entry[0])]
    for text, line in wordings if is_lab else ():
        if (scale := _OTHER_SCALE.search(text)) and not _ABOUT_THE_INSTRUMENT.match(text):
            raise other_scale_error(scale[0], file, line)
    other = (
        _first_other(wordings, [_ILLUMINANTS, [_NAMED_LIGHT], [_BARE_ILLUMINANT]], ("d50",), "illuminant {}")
        or _first_other(wordings, [_OBSERVERS, [_BARE_OBSERVER]], ("2", "1931"), "the 10° observer")
        or _other_white(wordings)
    )
    if other:
        raise InputError(
            f"says that its Lab or XYZ is for {other[0]}, and a profile needs D50 and the 2° observer; export the "
            "readings again as spectra or as Lab for D50/2°, or correct that line if it is wrong",
            file,
            other[1],
        )


def other_scale_error(wording: str, file: str, line: int | None) -> InputError:
    name = next(name for word, name in OTHER_SCALES.items() if word in wording)
    problem = f"says that its colours are {name}, which is not the CIELAB that a profile needs"
    return InputError(f"{problem}; export the readings again as spectra, or as CIE L*a*b* for D50/2°", file, line)


def _first_other(
    wordings: list[tuple[str, int | None]], tiers: list[list[str]], usual: tuple[str, ...], name: str
) -> tuple[str, int | None] | None:
    """The first unusual value, and its line, from the surest tier of patterns that finds anything."""
    for patterns in tiers:
        found = [
            (match[1].replace(" ", ""), line)
            for pattern in map(re.compile, patterns)
            for text, line in wordings
            for match in pattern.finditer(text)
        ]
        if found:
            others = ((value, line) for value, line in found if not value.startswith(usual))
            return next(((name.format(value.upper()), line) for value, line in others), None)
    return None


def _other_white(wordings: list[tuple[str, int | None]]) -> tuple[str, int | None] | None:
    """Argyll's spec2cie records another illuminant by its white point alone."""
    for text, line in wordings:
        if white := re.match(r'illuminant_white_point_xyz\s+"?' + r"\s+".join([r"(\d+\.\d+)"] * 3), text):
            x, y, z = map(float, white.groups())
            if abs(x - D50[0] * y) + abs(z - D50[2] * y) > 0.005 * y:
                return f"a light with the white point {x:g}, {y:g}, {z:g}", line
    return None
