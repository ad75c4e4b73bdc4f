"""The part of `export` that writes a black-and-white mode's correction curve."""

from dataclasses import replace
from pathlib import Path

from lattreg_cli.errors import InputError
from lattreg_cli.icc.container import Profile
from lattreg_cli.measurements import read_measurements
from lattreg_cli.monochrome.correction import Correction, acv_file, cube_file
from lattreg_cli.monochrome.curve import ToneCurve
from lattreg_cli.outputs import Output
from lattreg_cli.transform.cms import sends_grays_unchanged
from lattreg_cli.transform.export import cube_title


def write_correction(file: Output, printer: Profile, target: Path | None, as_acv: bool) -> float:
    """Returns the most that any level would miss its target by, in L*."""
    if not sends_grays_unchanged(printer):
        problem = "is a colour profile, and a correction curve is for a black-and-white mode"
        raise InputError(f"{problem}; profile that mode from `lattreg chart --wedge`", printer.name)
    curve = ToneCurve.of_profile(printer)
    correction = Correction.to_target(curve, read_measurements([target])) if target else Correction.linear(curve)
    if as_acv:
        data, sent = acv_file(correction)
        # An .acv has no room for a mark. One that differs may hold the user's own edits, and so needs `force`.
        mark = file.mark
        file = replace(file, read_mark=lambda path: mark if _holds(path, data) else None)
    else:
        name = f"{printer.description} to {target.name if target else 'linear L*'}"
        data, sent = cube_file(correction, cube_title(name, file.mark.origin)), correction.levels
    file.write(data)
    return float(correction.errors(sent).max())


def _holds(path: Path, data: bytes) -> bool:
    return path.stat().st_size == len(data) and path.read_bytes() == data
