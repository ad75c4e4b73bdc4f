"""A conversion, or a profile's own tables, in the files that other software and hardware load.

Each file holds `origin`, the digest that the overwrite rule needs, in a place where its readers do not notice it.
"""

import io
import re
import struct
from pathlib import Path

import numpy as np

from lattreg_cli.arrays import Array
from lattreg_cli.errors import InputError
from lattreg_cli.files import MEGABYTE, read_limited
from lattreg_cli.icc.container import Profile, assemble_profile, is_profile, parse_profile
from lattreg_cli.icc.lut import IDENTITY_CURVES, Lut16, decode_lab, decode_lut16
from lattreg_cli.icc.tags import creation_time, decode_text, encode_copyright, encode_description, encode_text
from lattreg_cli.outputs import Mark
from lattreg_cli.spelling import plain_spelling
from lattreg_cli.transform.cms import INTENTS
from lattreg_cli.transform.conversion import Conversion
from lattreg_cli.transform.link import GRIDS, USUAL_GRID, Link, LinkError, build_link, cached_link, link_error

_LINK_VERSION = 2  # which every colour engine reads
_TITLE_LENGTH = 200
_MAX_EXPORT_BYTES = 100 * MEGABYTE
KINDS = {
    "cube": ".cube file",
    "link": "device link",
    "curves": "table of curves",
    "lattice": "lattice table",
    "acv": "curves file",
}
_HEADERS = {"curves": "value,R,G,B", "lattice": "i,j,k,L,a,b,R,G,B"}
_ORIGIN_TAG = "ltro"
# A CSV has no place for a comment. Its origin follows the last number as further decimals, too small to change it.
_ORIGIN_GAP = "0" * 24
_HOW = rf" \((?:{'|'.join(INTENTS)})(?:, BPC)?\)"
_CUBE_START = re.compile(rf'TITLE "(?:.*, lattreg ?(\w*)|.* to .*{_HOW})"\nLUT_[13]D_SIZE \d+\n\d')
_CSV_END = re.compile(rf",-?\d+\.\d{{6}},-?\d+\.\d{{6}}(?:{_ORIGIN_GAP}(\d+))?\n\Z")


def export_mark(path: Path) -> Mark | None:
    """Which kind of export a file is, if it is one, and its origin."""
    data = read_limited(path, _MAX_EXPORT_BYTES, "an export")
    if is_profile(data):
        link = parse_profile(data)
        has_our_title = not any(data[80:84]) and re.search(f" to .*{_HOW}$", link.description, re.DOTALL)
        is_ours = link.device_class == "link" and (_ORIGIN_TAG in link.tags or has_our_title)
        return Mark(KINDS["link"], decode_text(link.tags.get(_ORIGIN_TAG, b""))) if is_ours else None
    start, end = (part.decode("latin-1") for part in (data[: 2 * _TITLE_LENGTH], data[-_TITLE_LENGTH:]))
    if found := _CUBE_START.match(start):
        return Mark(KINDS["cube"], found[1] or "")
    for name, header in _HEADERS.items():
        if start.startswith(header + "\n") and (found := _CSV_END.search(end)):
            return Mark(KINDS[name], f"{int(found[1]):016x}" if found[1] else "")
    return None


def cube_file(conversion: Conversion, grid: int | None = None, origin: str = "") -> tuple[bytes, Link, LinkError]:
    """A .cube with no domain keywords, which suits both Adobe's and Resolve's dialect."""
    link = build_link(_from_rgb(conversion), grid or USUAL_GRID, curves=False)
    title = cube_title(_title(conversion), origin)
    rows = link.nodes.transpose(2, 1, 0, 3).reshape(-1, 3).astype(float)  # red varies fastest
    data = _table(f'TITLE "{title}"\nLUT_3D_SIZE {len(link.nodes)}', rows, "%.6f %.6f %.6f")
    return data, link, link_error(link, conversion)


def cube_title(name: str, origin: str) -> str:
    """The name in characters that every reader takes, and the mark."""
    plain = re.sub(r'[^ -~]|["\\#]', "_", plain_spelling(name))[:_TITLE_LENGTH]
    return f"{plain}, lattreg {origin}".rstrip()


def device_link(conversion: Conversion, grid: int | None = None, origin: str = "") -> tuple[bytes, Link, LinkError]:
    """An ICC device link. Without `grid` it holds the very tables that convert images."""
    _from_rgb(conversion)
    link = build_link(conversion, grid) if grid else cached_link(conversion) or build_link(conversion, GRIDS[-1])
    first, last = (IDENTITY_CURVES if curves is None else curves for curves in (link.input_curves, link.output_curves))
    profiles = (conversion.source, conversion.printer)
    tags = {
        "desc": encode_description(_title(conversion), _LINK_VERSION),
        "cprt": encode_copyright(decode_text(conversion.printer.tags.get("cprt", b"")), _LINK_VERSION),
        "pseq": b"pseq\0\0\0\0" + struct.pack(">I", len(profiles)) + b"".join(map(_sequence_entry, profiles)),
        "A2B0": Lut16(first, link.nodes.astype(float), last).encode(),
        _ORIGIN_TAG: encode_text(origin),
    }
    data = assemble_profile(tags, _LINK_VERSION, creation_time(), "link", "RGB ", "RGB ", INTENTS[conversion.intent])
    return data, link, link_error(link, conversion)


def _from_rgb(conversion: Conversion) -> Conversion:
    if conversion.source.colour_space != "RGB ":
        raise InputError("is not an RGB space; only conversions from RGB can be exported", conversion.source.name)
    return conversion


def _title(conversion: Conversion) -> str:
    intent = "picture" if conversion.gamut_map else conversion.intent
    how = f"{intent}, BPC" if conversion.compensates_black else intent
    return f"{conversion.source.description} to {conversion.printer.description} ({how})"


def _sequence_entry(profile: Profile) -> bytes:
    """ICC.1 10.19: maker, model and attributes as in the header, no technology, then the maker's and model's names."""
    names = (encode_description(name, _LINK_VERSION) for name in ("", profile.description))
    return profile.data[48:64] + bytes(4) + b"".join(names)


def curves_csv(printer: Profile, intent: str, origin: str = "") -> bytes:
    """The gray-balance curves: a lattice value on 0-1, then the printer's R, G and B on 0-1."""
    curves = _inverse_table(printer, intent).output_curves
    first, last = _live_range(curves)
    rows = np.column_stack([np.linspace(0, 1, last - first + 1), curves[first : last + 1]])
    return _csv("curves", rows, "%.6f,%.6f,%.6f,%.6f", origin)


def lattice_csv(printer: Profile, intent: str, origin: str = "") -> bytes:
    """Each node's index, its media-relative Lab, and its three values, on the scale that the curves take."""
    table = _inverse_table(printer, intent)
    grid = len(table.nodes)
    if (np.diff(table.input_curves, axis=0) < 0).any():
        raise InputError("has input curves that fall, so its nodes have no single position in Lab", printer.name)
    axes = decode_lab(np.stack([_node_codes(curve, grid) for curve in table.input_curves.T], axis=1))
    indices = np.indices((grid,) * 3).reshape(3, -1).T
    first, last = _live_range(table.output_curves)
    values = (table.nodes.reshape(-1, 3) * (len(table.output_curves) - 1) - first) / (last - first)
    rows = np.column_stack([indices, axes[indices, range(3)], values])
    return _csv("lattice", rows, "%d,%d,%d,%.4f,%.4f,%.4f,%.6f,%.6f,%.6f", origin)


def _inverse_table(printer: Profile, intent: str) -> Lut16:
    if intent == "absolute":
        raise InputError("the absolute intent has no table of its own; export the relative one")
    table = decode_lut16(printer.tags.get(f"B2A{INTENTS[intent]}", b""), printer.name)
    if printer.connection_space != "Lab " or table.nodes.shape[3:] != (3,):
        raise InputError("has no Lab to RGB table; use a profile made by `lattreg profile`", printer.name)
    return table


def _live_range(curves: Array) -> tuple[int, int]:
    """The first and last entry between which the curves move. Outside them they clip."""
    moving = np.flatnonzero(np.diff(curves, axis=0).any(axis=1))
    return (int(moving[0]), int(moving[-1]) + 1) if len(moving) else (0, len(curves) - 1)


def _node_codes(curve: Array, grid: int) -> Array:
    """The inputs at which an input curve lands on each node."""
    first, last = _live_range(curve[:, None])
    live = slice(first, last + 1)
    return np.interp(np.linspace(0, 1, grid), curve[live], np.linspace(0, 1, len(curve))[live])


def _csv(name: str, rows: Array, row_format: str, origin: str) -> bytes:
    decimals = f"{_ORIGIN_GAP}{int(origin, 16)}" if origin else ""
    return _table(_HEADERS[name], rows, row_format).rstrip() + f"{decimals}\n".encode()


def _table(header: str, rows: Array, row_format: str) -> bytes:
    text = io.BytesIO()
    np.savetxt(text, rows, row_format, header=header, comments="")
    return text.getvalue()
