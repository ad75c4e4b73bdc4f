"""CGATS.17 text and its dialects: i1Profiler, ProfileMaker, Monaco, HP and Argyll's .ti1 to .ti3."""

import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import chain
from urllib.parse import quote

from lattreg_cli.cube import SAME_RGB
from lattreg_cli.errors import InputError
from lattreg_cli.measurements.delimited import split_cells
from lattreg_cli.measurements.patches import Patches
from lattreg_cli.measurements.table import MAX_ROWS, Statement, Table, check_size, split_lines, to_number

MAX_TABLES = 100
MAX_KEYWORDS = 2_000
_TOKEN = re.compile(r'""[^\s"][^"]*""|"[^"]*"|#.*|[^\s"]+')
_FIRST_WORD = re.compile(r'[\s"]*(\w*)"?[\s,;]*')
_NOT_A_PRINTER = {"DISPLAY": "a display", "INPUT": "a scanner or camera", "EMISINPUT": "a camera"}
_EXPORT_AGAIN = "export or copy the file again"

Line = tuple[int, str]  # its number, and its text
Keywords = dict[str, list[Statement]]  # the lines that begin with each keyword


@dataclass(frozen=True)
class _Format:
    """A field list: the lines from BEGIN_DATA_FORMAT to END_DATA_FORMAT."""

    fields: list[str]
    delimiter: str | None  # None for white space; a file that was saved from a spreadsheet has commas or semicolons
    line: int


@dataclass(frozen=True)
class _Section:
    """One table's lines, before they are split into cells."""

    keywords: Keywords  # those that stand between the table before it and its own data
    format: _Format
    data: list[Line]
    line: int  # of BEGIN_DATA

    @property
    def lists_patches(self) -> bool:
        """After its patches, an Argyll file may hold calibration curves or a chart's spacer colours."""
        return not any(name == "INDEX" or name.endswith("_I") for name in self.format.fields)


def is_cgats(text: str) -> bool:
    return bool(re.search(r"(?i)BEGIN_DATA(?:_FORMAT)?\b|\A\s{0,99}(?:CGATS\.\d|CTI[123])\S*\s+(?:ORIG|DESC)", text))


def read_cgats(text: str, file: str) -> list[Table]:
    """The file's tables of patches. A keyword holds for later tables too, until it is given again."""
    lines = split_lines(text, file)
    dialect = _first_word(lines[0][1])[0]
    sections, closing_keywords = _split_sections(lines, file)

    tables: list[Table] = []
    keywords: Keywords = {}
    for section in sections:
        if section.lists_patches or not tables:
            keywords |= section.keywords
            tables.append(_as_table(section, keywords, dialect, file))
    tables[-1].statements.extend(_closing_statements(lines, closing_keywords, tables[-1]))
    is_calibrated = any(_is_calibration(section, file) for section in sections[1:])
    return [replace(table, is_calibrated=is_calibrated) for table in tables]


def _is_calibration(section: _Section, file: str) -> bool:
    """Whether this is a CAL table whose curves change anything. Each row is an input value and its three outputs."""
    if section.format.fields != ["RGB_I", "RGB_R", "RGB_G", "RGB_B"]:
        return False
    rows = _rows(section.data, 4, section.format.delimiter, file)[0]
    return any(abs(to_number(output) - to_number(row[0])) > SAME_RGB for row in rows for output in row[1:])


def _split_sections(lines: list[Line], file: str) -> tuple[list[_Section], Keywords]:
    """The file's sections, and the keywords that follow the last one."""
    sections: list[_Section] = []
    keywords: Keywords = {}
    keyword_count = 0
    data_format = None
    remaining = iter(lines)
    for number, line in remaining:
        word, rest = _first_word(line)
        if word == "BEGIN_DATA_FORMAT":
            header = _until("END_DATA_FORMAT", chain([(number, rest)], remaining), file, number)
            data_format = _read_format(header, number, file)
        elif word == "BEGIN_DATA":
            if not (data_format and data_format.fields):
                problem = "is not CGATS: its data has no field list (BEGIN_DATA_FORMAT) to say what the columns are"
                raise InputError(f"{problem}; export the readings as CGATS, CxF or CSV with a header", file, number)
            sections.append(_Section(keywords, data_format, _until("END_DATA", remaining, file, number), number))
            keywords = {}
        elif word != "KEYWORD":
            keywords.setdefault(word, []).append(Statement(line, number))
            keyword_count += 1
        if len(sections) > MAX_TABLES or keyword_count > MAX_KEYWORDS:
            limit = f"has over {MAX_TABLES} tables or {MAX_KEYWORDS:,} lines outside them, which is the limit"
            raise InputError(f"{limit}; check that it is the right file", file, number)
    if not sections or "NUMBER_OF_SETS" in keywords:
        raise InputError(f"ends before BEGIN_DATA, so it is cut short; {_EXPORT_AGAIN}", file, lines[-1][0])
    return sections, keywords


def _read_format(header: list[Line], start: int, file: str) -> _Format:
    texts = [text for _, text in header]
    delimiter = next((mark for mark in ";," if any(mark in text.strip(mark) for text in texts)), None)
    fields = [name for text in texts for name in _cells(text, delimiter) if name]
    check_size(0, len(fields), file)
    return _Format(fields, delimiter, header[0][0] if header else start)


def _as_table(section: _Section, keywords: Keywords, dialect: str, file: str) -> Table:
    """`keywords` are the section's own, and those that still hold from earlier ones."""
    _check_device(keywords, file)
    rows, row_lines = _rows(section.data, len(section.format.fields), section.format.delimiter, file)
    _check_count(len(rows), section.keywords, file, row_lines[-1] if rows else section.line)
    return Table(
        file,
        _exact_bands(section.format.fields, keywords),
        section.format.line,
        rows,
        row_lines,
        statements=list(chain.from_iterable(keywords.values())),
        rgb_scale=100 if dialect.startswith("CTI") else _number(keywords, "RGB_SCALE"),
        estimated=dialect in ("CTI1", "CTI2"),
    )


def _closing_statements(lines: list[Line], closing_keywords: Keywords, last: Table) -> list[Statement]:
    """The comments inside the last table and all that follows it, which can only be about that table's readings."""
    comments = [Statement(line, number) for number, line in lines if line.lstrip().startswith("#")]
    candidates = dict.fromkeys(chain(comments, *closing_keywords.values()))
    known = set(last.statements)
    return [each for each in candidates if each not in known and (each.line or 0) > (last.header_line or 0)]


def _first_word(line: str) -> tuple[str, str]:
    match = _FIRST_WORD.match(line)
    assert match  # every part of the pattern is optional
    return match[1].upper(), line[match.end() :]


def _until(end: str, lines: Iterator[Line], file: str, start: int) -> list[Line]:
    """The lines as far as the word `end`, without comments. `start` is the number of the line that opens the block."""
    marker = re.compile(rf'"?\b{end}\b', re.IGNORECASE)
    kept = []
    number = start
    for number, line in lines:
        if line.lstrip().startswith("#"):
            continue
        found = marker.search(line) if "_" in line else None
        text = line[: found.start()] if found else line
        if text.strip():
            kept.append((number, text))
        if found:
            return kept
    raise InputError(f"ends without {end}, so it is cut short; {_EXPORT_AGAIN}", file, number)


def _cells(line: str, delimiter: str | None) -> list[str]:
    if delimiter:  # saved again from a spreadsheet
        return split_cells(line, delimiter)
    if '"' not in line and "#" not in line:
        return line.split()
    return [token.strip('"').strip() for token in _TOKEN.findall(line) if not token.startswith("#")]


def _rows(body: list[Line], width: int, delimiter: str | None, file: str) -> tuple[list[list[str]], list[int]]:
    check_size(min(len(body), MAX_ROWS), width, file)
    split = []
    for _, line in body:
        cells = _cells(line, delimiter)
        if len(cells) != width and "\t" in line:  # only tabs can show an empty cell, or a name with a bare space
            tabbed = split_cells(line, "\t")
            cells = tabbed if len(tabbed) >= width and not any(tabbed[width:]) else cells
        split.append(cells if any(cells[width:]) else cells[:width])
        if len(split[-1]) > width:
            break
    lines = [number for number, _ in body[: len(split)]]

    # Long rows may be folded over several lines, all in the same way. `fold` is the number of lines to a row.
    counts = [len(cells) for cells in split]
    fold = next((n for n in range(1, min(len(counts), width) + 1) if sum(counts[:n]) == width), 1)
    if fold > 1 and counts == counts[:fold] * (len(counts) // fold):
        folded = [[cell for cells in split[at : at + fold] for cell in cells] for at in range(0, len(split), fold)]
        return folded, lines[::fold]
    for count, number in zip(counts, lines, strict=True):
        if count != width:
            problem = f"has {count} values for {width} fields"
            raise InputError(f"{problem}; correct the row, or {_EXPORT_AGAIN}", file, number)
    return split, lines


def _value(keywords: Keywords, name: str) -> str:
    return _first_word(keywords[name][-1].text)[1].partition("#")[0].strip('",; \t') if name in keywords else ""


def _number(keywords: Keywords, name: str) -> float | None:
    value = to_number(_value(keywords, name))
    return value if 0 < value < 1e9 else None


def _check_device(keywords: Keywords, file: str) -> None:
    if device := _NOT_A_PRINTER.get(_value(keywords, "DEVICE_CLASS").upper()):
        problem = f"holds measurements of {device}, not of a printer; give the readings of a printed RGB chart"
        raise InputError(problem, file, keywords["DEVICE_CLASS"][-1].line)


def _check_count(rows: int, keywords: Keywords, file: str, line: int) -> None:
    promised = _number(keywords, "NUMBER_OF_SETS")
    if promised and rows < promised:
        raise InputError(
            f"the data ends after {rows} rows, but NUMBER_OF_SETS on line {keywords['NUMBER_OF_SETS'][-1].line} says "
            f"{promised:.0f}; {_EXPORT_AGAIN} or, if you deleted rows, correct that number",
            file,
            line,
        )


def _exact_bands(fields: list[str], keywords: Keywords) -> list[str]:
    """Argyll rounds the wavelengths in its field names (SPEC_383 for 383.33 nm); its keywords have them exactly."""
    bands = [name for name in fields if re.fullmatch(r"SPEC_\d{3}", name)]
    start, end = _number(keywords, "SPECTRAL_START_NM"), _number(keywords, "SPECTRAL_END_NM")
    if not (start and end and len(bands) > 1):
        return fields
    exact = {name: start + (end - start) * index / (len(bands) - 1) for index, name in enumerate(sorted(bands))}
    if any(abs(int(name[5:]) - wavelength) > 1 for name, wavelength in exact.items()):
        return fields
    return [f"SPEC_{exact[name]:g}" if name in exact else name for name in fields]


def format_cgats(
    fields: Sequence[str], rows: Iterable[Sequence[str]], keywords: Mapping[str, str], identifier: str = "CGATS.17"
) -> str:
    """One table as 7-bit text. Cells are written as given, so pass words through `cgats_string` first."""
    data = ["\t".join(row) for row in rows]
    head = [identifier, ""]
    for name, value in keywords.items():
        if name not in ("ORIGINATOR", "DESCRIPTOR", "CREATED"):  # the standard wants other keywords declared
            head.append(f'KEYWORD\t"{name}"')
        head.append(f"{name}\t{cgats_string(value)}")
    layout = [f"NUMBER_OF_FIELDS\t{len(fields)}", "BEGIN_DATA_FORMAT", "\t".join(fields), "END_DATA_FORMAT"]
    return "\n".join([*head, "", *layout, "", f"NUMBER_OF_SETS\t{len(data)}", "BEGIN_DATA", *data, "END_DATA", ""])


def cgats_string(text: str) -> str:
    """Any text as one quoted value, which no reader can take for anything else."""
    return '"' + re.sub(r'(?i)[^ -~]|"|(?<=END)_(?=DATA)', "?", text) + '"'


def to_cgats(patches: Patches) -> str:
    """The patches as CGATS text that reads back the same: RGB on 0-255, D50 Lab, IDs and locations."""
    origins = [patches.origin(index) for index in range(len(patches))]
    columns = {"SAMPLE_ID": [name if name.isascii() and name.isdigit() else cgats_string(name) for name in patches.ids]}
    if any(origin.name for origin in origins):
        columns["SAMPLE_NAME"] = [cgats_string(origin.name or "-") for origin in origins]
    for names, values in (("RGB_R RGB_G RGB_B", patches.rgb * 255), ("LAB_L LAB_A LAB_B", patches.lab)):
        for name, column in zip(names.split(), values.T, strict=True):
            columns[name] = [f"{value:.10g}" for value in column.round(8)]
    if all(patches.locations):
        for axis, name in enumerate(("PAGE", "STRIP", "POSITION")):
            columns[name] = [str(origin.location[axis]) for origin in origins if origin.location]
    keywords = {"ORIGINATOR": "lattreg", "RGB_SCALE": "255", "ILLUMINATION_NAME": "D50", "OBSERVER_ANGLE": "2"}
    if patches.condition:
        keywords["MEASUREMENT_CONDITION"] = patches.condition
    if not patches.light.is_d50:
        keywords["ADAPTED_FROM"] = quote(patches.illuminant, safe=" ")
    if patches.light.uv is not None:
        keywords["UV_SHARE"] = repr(patches.light.uv)
    return format_cgats(list(columns), zip(*columns.values(), strict=True), keywords)
