"""Making a chart to print and measure."""

import os
from collections.abc import Iterable
from contextlib import nullcontext
from dataclasses import dataclass, field
from numbers import Integral
from pathlib import Path
from typing import Any

from lattreg_cli.api.arguments import PathLike, ProfileLike, as_paths, one_of, printer_profile, printer_profiles, public
from lattreg_cli.arrays import Array
from lattreg_cli.charts.choices import COUNTS, FEWEST_FOCUSED, GRAY, INSTRUMENTS, page_size
from lattreg_cli.charts.pages import plain_pages
from lattreg_cli.charts.patch_set import Knowledge, profiling_chart
from lattreg_cli.charts.printtarg import find_printtarg, strip_pages
from lattreg_cli.charts.targets import verification_chart
from lattreg_cli.charts.writing import ChartFiles, Destination
from lattreg_cli.errors import ChoiceError, InputError
from lattreg_cli.icc.container import Profile
from lattreg_cli.measurements import embedded_measurements
from lattreg_cli.measurements.patches import MAX_PATCHES
from lattreg_cli.model.printer import fit_printer_model
from lattreg_cli.model.storage import stored_model
from lattreg_cli.profiling.coverage import check_coverage
from lattreg_cli.transform.spaces import files_of

_DEFAULT_NAMES = {"profiling": "chart", "base": "chart", "refine": "refine", "verify": "verify"}
_SUFFIXES = (".csv", ".txt", ".ti1", ".ti2", ".tif", ".tiff")


@dataclass(frozen=True)
class MadeChart:
    kind: str  # "profiling", "base", "refine" or "verify"
    patches: int
    paper: str  # the page size's name
    instrument: str | None
    profiles: tuple[str, ...]  # the names of those that it was made from
    rgb: Array = field(repr=False)  # (patches, 3) on 0-1, in the order of their IDs
    targets: Array | None = field(repr=False)  # of a verification chart: the Lab that each patch should print as
    files: ChartFiles | None = field(repr=False)  # None if no output was named


@public
def make_chart(
    patches: int | None = None,
    output: PathLike | None = None,
    *,
    paper: str = "A4",
    instrument: str | None = None,
    base: ProfileLike | Iterable[ProfileLike] | None = None,
    refine: ProfileLike | None = None,
    focus: PathLike | None = None,
    verify: ProfileLike | bool | None = None,
    force: bool = False,
) -> MadeChart:
    """Choose a chart's patches and, if `output` is given, write its pages and lists.

    `output` is the files' name without a suffix, or a folder such as "charts/", in which they get the default name.
    `base` is one or more profiles that are close to the printer. `refine` is a profile whose chart this one is to
    complement. `focus` is "gray" or the path of a picture. `verify` is a profile to test, or True for the only one in
    the current folder.
    """
    kind, given = _kind({"base": base, "refine": refine, "verify": verify})
    aim = _focus(focus, kind)
    count, size = _patch_count(patches, kind, bool(aim)), page_size(str(paper))
    instrument = None if instrument is None else one_of("instrument", instrument, INSTRUMENTS)
    if kind in ("refine", "verify"):
        profiles = [printer_profile(None if given is True else given)]
    else:
        profiles = printer_profiles(given)
    sources = files_of(*profiles)
    sources += [aim] if isinstance(aim, Path) else []

    destination = None
    if output is not None:
        name, is_default = _name(output, _DEFAULT_NAMES[kind])
        destination = Destination(name, bool(instrument), sources, is_default, force)
        destination.check()
        if instrument:
            find_printtarg()

    if kind == "verify":
        chart = verification_chart(profiles[0], count)
    else:
        chart = profiling_chart(count, _knowledge(kind, profiles), aim)

    files = None
    if destination:
        label = destination.name.name
        with (
            strip_pages(chart, size, INSTRUMENTS[instrument], label)
            if instrument
            else nullcontext(plain_pages(chart, size, label))
        ) as pages:
            files = destination.write(chart, pages)
    names = tuple(profile.name for profile in profiles)
    return MadeChart(kind, count, size.name, instrument, names, chart.codes / 255, chart.targets, files)


def _kind(choices: dict[str, Any]) -> tuple[str, Any]:
    """The kind of chart, and the argument that asked for it."""
    chosen = [(kind, given) for kind, given in choices.items() if given not in (None, False, (), [])]
    if len(chosen) > 1:
        raise ChoiceError(f"--{chosen[0][0]} and --{chosen[1][0]} make different charts; give only one of them")
    return chosen[0] if chosen else ("profiling", None)


def _focus(focus: PathLike | None, kind: str) -> str | Path | None:
    if focus is None:
        return None
    if kind == "verify":
        raise ChoiceError("a verification chart tests all colours alike; leave out --focus")
    if isinstance(focus, str) and focus.lower() in (GRAY, "grey"):
        return GRAY
    if not (path := as_paths([focus])[0]).exists():
        raise InputError(f"no such file; --focus takes {GRAY}, or a TIFF, PNG or JPEG picture", path)
    return path


def _patch_count(patches: object, kind: str, is_focused: bool) -> int:
    usual, fewest = COUNTS[kind]
    if patches is None:
        return usual
    hint = ""
    if kind == "profiling":
        hint = f"; with --base or --refine, a chart can have as few as {COUNTS['base'].fewest}"
        fewest = FEWEST_FOCUSED if is_focused else fewest
    if not isinstance(patches, Integral) or not fewest <= int(patches) <= MAX_PATCHES:
        raise ChoiceError(f"the number of patches is {patches!r}, and must be from {fewest} to {MAX_PATCHES}{hint}")
    return int(patches)


def _knowledge(kind: str, profiles: list[Profile]) -> Knowledge:
    if kind != "refine":
        return Knowledge.of_bases(profiles) if profiles else Knowledge.none()
    (profile,) = profiles
    if not (model := stored_model(profile)):
        try:
            readings = embedded_measurements(profile)
            check_coverage(readings)
        except InputError as error:
            problem = f"{error.message.partition(';')[0]}, so it has no chart to complement"
            raise InputError(f"{problem}; use --base in place of --refine", profile.name) from error
        model = fit_printer_model(readings.rgb, readings.lab)
    return Knowledge.of_first_chart(profile, model)


def _name(output: PathLike, default: str) -> tuple[Path, bool]:
    """The files' path without a suffix, and whether lattreg chose it."""
    path = as_paths([output])[0]
    if os.fspath(output) == "-":
        raise InputError("a chart is several files and cannot go to standard output; give a name in place of -")
    if path.name in ("", "..") or os.fspath(output).endswith(("/", os.sep)):
        return path / default, True
    return path.with_suffix("") if path.suffix.lower() in _SUFFIXES else path, False
