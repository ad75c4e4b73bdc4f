"""Making a chart to print and measure."""

import os
from contextlib import nullcontext
from dataclasses import dataclass, field
from numbers import Integral
from pathlib import Path

from lattreg_cli.api.arguments import PathLike, ProfileLike, as_paths, one_of, printer_profile, public
from lattreg_cli.arrays import Array
from lattreg_cli.charts.chart import Chart
from lattreg_cli.charts.choices import COUNTS, INSTRUMENTS, ChoiceError, page_size
from lattreg_cli.charts.pages import plain_pages
from lattreg_cli.charts.patch_set import profiling_chart
from lattreg_cli.charts.printtarg import find_printtarg, strip_pages
from lattreg_cli.charts.targets import verification_chart
from lattreg_cli.charts.writing import ChartFiles, Destination
from lattreg_cli.errors import InputError
from lattreg_cli.measurements.patches import MAX_PATCHES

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
    verify: ProfileLike | bool | None = None,
    force: bool = False,
) -> MadeChart:
    """Choose a chart's patches and, if `output` is given, write its pages and lists.

    `output` is the files' name without a suffix, or a folder such as "charts/", in which they get the default name.
    `verify` is the profile to test, or True for the only one in the current folder.
    """
    kind = "verify" if verify else "profiling"
    count, size = _patch_count(patches, kind), page_size(str(paper))
    instrument = None if instrument is None else one_of("instrument", instrument, INSTRUMENTS)
    profiles = [printer_profile(None if verify is True else verify)] if verify else []
    sources = [Path(profile.name) for profile in profiles if Path(profile.name).is_file()]

    destination = None
    if output is not None:
        name, is_default = _name(output, _DEFAULT_NAMES[kind])
        destination = Destination(name, bool(instrument), sources, is_default, force)
        destination.check()
        if instrument:
            find_printtarg()

    chart: Chart = verification_chart(profiles[0], count) if verify else profiling_chart(count)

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


def _patch_count(patches: object, kind: str) -> int:
    usual, fewest = COUNTS[kind]
    if patches is None:
        return usual
    if not isinstance(patches, Integral) or not fewest <= int(patches) <= MAX_PATCHES:
        hint = "; with --base, a chart can have as few as 20" if kind == "profiling" else ""
        raise ChoiceError(f"the number of patches is {patches!r}, and must be from {fewest} to {MAX_PATCHES}{hint}")
    return int(patches)


def _name(output: PathLike, default: str) -> tuple[Path, bool]:
    """The files' path without a suffix, and whether lattreg chose it."""
    path = as_paths([output])[0]
    if os.fspath(output) == "-":
        raise InputError("a chart is several files and cannot go to standard output; give a name in place of -")
    if path.name in ("", "..") or os.fspath(output).endswith(("/", os.sep)):
        return path / default, True
    return path.with_suffix("") if path.suffix.lower() in _SUFFIXES else path, False
