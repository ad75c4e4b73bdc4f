"""Telling a file's format from its content, and finding the measurements inside an ICC profile."""

import json
import zlib
from dataclasses import replace
from pathlib import Path

from lattreg_cli.errors import InputError
from lattreg_cli.files import MEGABYTE, read_limited
from lattreg_cli.icc.container import Profile, is_profile, parse_profile
from lattreg_cli.measurements.cgats import is_cgats, read_cgats
from lattreg_cli.measurements.cxf import read_cxf
from lattreg_cli.measurements.delimited import MAX_TITLE_LINES, has_header, read_delimited, title_statements
from lattreg_cli.measurements.embedding import SPECTRA_TAG
from lattreg_cli.measurements.table import Statement, Table, split_lines
from lattreg_cli.measurements.workbooks import sheet_texts
from lattreg_cli.measurements.xml_tree import is_xml

MAX_FILE_BYTES = 100 * MEGABYTE  # also for a compressed tag, once unpacked
_OTHER_FILES = {
    (b"\xd0\xcf\x11\xe0",): "an .xls workbook, or one with a password; save the sheet as .xlsx or CSV",
    (b"\x1f\x8b",): "compressed; unpack it first",
    (b"II*\0", b"MM\0*", b"\xff\xd8\xff", b"\x89PNG", b"%PDF"): "an image or PDF; give the instrument's readings",
}
APPLYCAL_TAG = "AR0T"  # where ArgyllCMS's applycal keeps the description of a profile that it has changed
_ZIP = b"PK\3\4"


def read_tables(path: Path) -> list[Table]:
    data = read_limited(path, MAX_FILE_BYTES, "a measurement file")
    return embedded_tables(parse_profile(data, str(path))) if is_profile(data) else _parse(data, str(path))


def as_text(data: bytes, file: str) -> str:
    """A text file's content, or that of all a workbook's sheets."""
    if data.startswith(_ZIP):
        return "".join(sheet_texts(data, file).values())
    for signatures, kind in _OTHER_FILES.items():
        if data.startswith(signatures):
            raise InputError(f"is {kind}", file)
    # Bytes of other encodings occur only in titles and names, where a replacement mark does no harm.
    return data.decode(json.detect_encoding(data), "replace")


def _parse(data: bytes, file: str) -> list[Table]:
    if data.startswith(_ZIP):
        return _workbook_tables(sheet_texts(data, file), file)
    return _text_tables(as_text(data, file), file)


def _workbook_tables(texts: dict[str, str], file: str) -> list[Table]:
    """The tables of all sheets that have one. What the other sheets say counts for each of them."""
    titles = [title for title, text in texts.items() if is_cgats(text) or has_header(text, file)]
    if not titles:
        return [read_delimited("".join(texts.values()), file)]  # which says what is missing
    remarks = [
        Statement(statement.text)
        for title, text in texts.items()
        if title not in titles
        for statement in title_statements(split_lines(text, file)[:MAX_TITLE_LINES], "\t")
    ]
    return [
        replace(table, statements=[*table.statements, Statement(title), *remarks])
        for title in titles
        for table in _text_tables(texts[title], f"{file} (sheet {title})" if len(titles) > 1 else file)
    ]


def _text_tables(text: str, file: str) -> list[Table]:
    if is_xml(text):
        return read_cxf(text, file)
    return read_cgats(text, file) if is_cgats(text) else [read_delimited(text, file)]


def embedded_tables(profile: Profile) -> list[Table]:
    """From `CxF ` (i1Profiler), `targ` (lattreg, Argyll, Monaco), or `DevD` with `CIED` (ProfileMaker)."""
    if not profile.is_printer:
        classes = {"mntr": "display", "scnr": "scanner or camera", "prtr": f"{profile.colour_space.strip()!r} printer"}
        kind = classes.get(profile.device_class, "colour space or link")
        raise InputError(f"is a {kind} profile, not an RGB printer's; give a printer's measurements", profile.name)
    tags = profile.tags
    if APPLYCAL_TAG in tags:
        problem = "has had calibration curves added by applycal, so the readings inside it are of other RGB values"
        raise InputError(f"{problem}; use the profile from before, or take them out with `applycal -u`", profile.name)
    # The standard also lets targ hold just the name of a published data set.
    if len(tags.get("targ", b"")) > 100 and not tags["targ"][8:].startswith(b"ICCHDAT"):
        return [replace(table, spectra_tag=tags.get(SPECTRA_TAG, b"")) for table in _tag_tables(profile, "targ")]
    if "CxF " in tags:
        return _tag_tables(profile, "CxF ")
    if "CIED" in tags:
        separate = tags.get("DevD", tags["CIED"]) != tags["CIED"]
        chart = [replace(table, estimated=True) for table in _tag_tables(profile, "DevD")] if separate else []
        return chart + _tag_tables(profile, "CIED")
    problem = "is an ICC profile with no measurements embedded (no targ, CxF or CIED tag)"
    raise InputError(f"{problem}; give the chart's measurement file", profile.name)


def _tag_tables(profile: Profile, signature: str) -> list[Table]:
    tag, name = profile.tags[signature], f"{profile.name} ({signature.strip()} tag)"
    if tag[:4] not in (b"ZXML", b"zxml", b"zut8"):
        return _parse(tag[12 if tag[:4] == b"data" else 8 :].rstrip(b"\0"), name)
    unpacker = zlib.decompressobj(zlib.MAX_WBITS | 32)  # with a zlib or a gzip header
    try:
        data = unpacker.decompress(tag[12 if tag[:4] == b"ZXML" else 8 :], MAX_FILE_BYTES + 1)
    except zlib.error:
        data = b""
    if len(data) > MAX_FILE_BYTES:
        raise InputError(f"unpacks to over {MAX_FILE_BYTES // MEGABYTE} MB, the limit; give the measurement file", name)
    if not unpacker.eof:
        raise InputError("is damaged and cannot be unpacked; copy the profile again", name)
    return _parse(data, name)
