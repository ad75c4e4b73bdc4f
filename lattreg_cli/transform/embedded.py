"""The compact copy of a printer profile that goes into each print."""

from dataclasses import replace
from functools import partial

import numpy as np

from lattreg_cli.colour import delta_e76
from lattreg_cli.icc.container import Profile
from lattreg_cli.icc.lut import IDENTITY_CURVES, Lut16, decode_lab, encode_lab
from lattreg_cli.transform.cms import from_lab, to_lab
from lattreg_cli.transform.disk_cache import digest, remembered
from lattreg_cli.transform.pixels import GAMUT_TOLERANCE
from lattreg_cli.transform.spaces import with_tags

_FORWARD, _INVERSE = ("A2B0", "A2B1", "A2B2"), ("B2A0", "B2A1", "B2A2")
_SMALL_TAGS = ("desc", "cprt", "wtpt", "bkpt", "chad", "kTRC")
_DEFINING_TAGS = ("A2B0", "A2B1", "kTRC", "wtpt", "rXYZ", "rTRC")
_SMALL_ENOUGH = 320_000  # bytes; a profile within this keeps all its tables
_MOST_FORWARD_BYTES = 700_000  # Pillow refuses a PNG whose profile is over 1 MiB
_FORWARD_GRID, _INVERSE_GRID = 33, 17


def embedded_profile(printer: Profile) -> bytes:
    """What a colour engine needs to show the print: no measurements, and only a coarse table from Lab to RGB."""
    if not printer.is_printer:  # a working space, which is small already
        return printer.data
    return bytes(remembered(partial(_compact, printer), b"embedded", printer.data))


def same_printer(first: Profile, second: Profile) -> bool:
    """Whether the two give printer RGB the same meaning, as a profile and its compact copy do."""
    return all(first.tags.get(name) == second.tags.get(name) for name in _DEFINING_TAGS)


def printer_digest(printer: Profile) -> str:
    """The same for profiles that are `same_printer`."""
    return digest(*(printer.tags.get(name, b"") for name in _DEFINING_TAGS))[:16]


def _compact(printer: Profile) -> bytes:
    tags = {name: tag for name, tag in printer.tags.items() if name in (*_SMALL_TAGS, *_FORWARD, *_INVERSE, "gamt")}
    if printer.is_rgb_printer and sum(map(len, set(tags.values()))) > _SMALL_ENOUGH:
        forward_bytes = sum(map(len, {tags.get(name, b"") for name in _FORWARD}))
        if forward_bytes > _MOST_FORWARD_BYTES or printer.connection_space != "Lab ":
            tags |= dict.fromkeys(_FORWARD, _table(encode_lab(to_lab(_lattice(_FORWARD_GRID), printer))))
        # An image is only ever read through the forward tables, but a profile is not valid without these.
        lab = decode_lab(_lattice(_INVERSE_GRID))
        rgb = from_lab(lab, printer)
        is_outside = delta_e76(to_lab(rgb, printer), lab) > GAMUT_TOLERANCE
        tags |= dict.fromkeys(_INVERSE, _table(rgb)) | {"gamt": _table(is_outside[..., None])}
        printer = replace(printer, connection_space="Lab ")
    elif tags == printer.tags:
        return printer.data
    return with_tags(replace(printer, tags={}), tags).data


def _lattice(grid: int) -> np.ndarray:
    return np.moveaxis(np.indices((grid,) * 3), 0, -1) / (grid - 1)


def _table(nodes: np.ndarray) -> bytes:
    return Lut16(IDENTITY_CURVES, nodes, IDENTITY_CURVES[:, : nodes.shape[-1]]).encode()
