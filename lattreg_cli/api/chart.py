"""Making a chart to print and measure."""

import os
from collections.abc import Iterable
from dataclasses import dataclass, field
from math import ceil
from numbers import Integral
from pathlib import Path
from typing import Literal

from lattreg_cli.api.arguments import PathLike, ProfileLike, as_paths, one_of, printer_profile, public
from lattreg_cli.api.profile_bases import OfferedBases
from lattreg_cli.arrays import Array
from lattreg_cli.charts.chart import Chart
from lattreg_cli.charts.choices import (
    COUNTS,
    FEWEST_FOCUSED,
    GRAY,
    INSTRUMENTS,
    ChartKind,
    InstrumentName,
    PageSize,
    page_size,
)
from lattreg_cli.charts.layout import Layout
from lattreg_cli.charts.pages import plain_pages
from lattreg_cli.charts.patch_set import Knowledge, profiling_chart
from lattreg_cli.charts.printtarg import find_printtarg, strip_page_capacity, strip_pages
from lattreg_cli.charts.targets import verification_chart
from lattreg_cli.charts.writing import ChartFiles, Destination
from lattreg_cli.errors import ChoiceError, InputError
from lattreg_cli.icc.container import Profile
from lattreg_cli.measurements import embedded_measurements
from lattreg_cli.measurements.patches import MAX_PATCHES
from lattreg_cli.model.printer import fit_printer_model
from lattreg_cli.model.storage import stored_model
from lattreg_cli.monochrome.charts import verification_wedge, wedge_chart, wedge_steps
from lattreg_cli.profiling.coverage import check_coverage
from lattreg_cli.transform.cms import is_monochrome
from lattreg_cli.transform.spaces import files_of

_DEFAULT_NAMES = {"profiling": "chart", "base": "chart", "refine": "refine", "verify": "verify", "wedge": "wedge"}
_NEARLY_EMPTY = 0.25  # the share of a page
_SUFFIXES = (".csv", ".txt", ".ti1", ".ti2", ".tif", ".tiff")


@dataclass(frozen=True)
class MadeChart:
    """What `make_chart` returns."""

    kind: ChartKind
    patches: int
    paper: str  # the page size's name
    instrument: InstrumentName | None
    profiles: tuple[str, ...]  # the names of those that it was made from
    rgb: Array = field(repr=False)  # (patches, 3) on 0-1, in the order of their IDs
    targets: Array | None = field(repr=False)  # of a verification chart: the Lab that each patch should print as
    files: ChartFiles | None = field(repr=False)  # None if no output was named
    remarks: tuple[str, ...] = ()  # on damaged profiles in a folder of bases, and on a wasted page


@public
def make_chart(
    patches: int | None = None,
    output: PathLike | None = None,
    *,
    pages: int | None = None,
    paper: str = "A4",
    instrument: InstrumentName | None = None,
    base: ProfileLike | Iterable[ProfileLike] | None = None,
    refine: ProfileLike | None = None,
    focus: Literal["gray"] | PathLike | None = None,
    verify: ProfileLike | bool | None = None,
    wedge: bool = False,
    force: bool = False,
) -> MadeChart:
    """Choose a chart's patches and, if `output` is given, write its pages and lists.

    `output` is the files' name without a suffix, or a folder such as "charts/", in which they get the default name.
    `pages` fills that many pages, in place of a number of `patches`.
    `base` is one or more profiles that are close to the printer. `refine` is a profile whose chart this one is to
    complement. `focus` is "gray" or the path of a picture. `verify` is a profile to test, or True for the only one in
    the current folder. `wedge` makes gray steps for a black-and-white mode, and `patches` then counts its steps.
    """
    kind = _kind(base, refine, verify, wedge)
    aim = _focus(focus, kind)
    size = page_size(str(paper))
    instrument = None if instrument is None else one_of("instrument", instrument, INSTRUMENTS)
    if pages is not None and patches is not None and not wedge:
        raise ChoiceError("--patches and --pages both set the chart's size; give only one of them")
    room = None if pages is None else _patches_to_fill(pages, _page_capacity(size, instrument), kind, bool(aim))

    offered = OfferedBases(base)
    if verify:
        profiles = [printer_profile(None if verify is True else verify)]
    elif refine:
        profiles = [printer_profile(refine)]
    else:
        profiles = offered.sample()
    is_gray = wedge or (kind == "verify" and is_monochrome(profiles[0]))
    if is_gray:
        count = wedge_steps(patches, room, is_repeated=wedge)
    elif room:
        count = room
    else:
        count = _patch_count(patches, kind, bool(aim))
    sources = files_of(*profiles)
    if isinstance(aim, Path):
        sources.append(aim)

    destination = None
    if output is not None:
        name, is_default = _name(output, _DEFAULT_NAMES[kind])
        destination = Destination(name, bool(instrument), sources, is_default, force)
        destination.check()
        if instrument:
            find_printtarg()

    if wedge:
        chart = wedge_chart(count, room)
    elif is_gray:
        chart = verification_wedge(profiles[0], count)
    elif kind == "verify":
        chart = verification_chart(profiles[0], count)
    else:
        chart = profiling_chart(count, _knowledge(kind, profiles), aim)

    files = _write(chart, destination, size, instrument) if destination else None
    names = tuple(profile.name for profile in profiles)
    remarks = offered.skipped
    if files and len(files.pages) > 1 and pages is None:
        remarks += _spare_room_remarks(len(chart), _page_capacity(size, instrument))
    return MadeChart(kind, len(chart), size.name, instrument, names, chart.codes / 255, chart.targets, files, remarks)


def _spare_room_remarks(count: int, capacity: int) -> tuple[str, ...]:
    full_pages, on_last_page = divmod(count, capacity)
    if not 0 < on_last_page < _NEARLY_EMPTY * capacity:
        return ()
    choices = f"--pages {full_pages} would save that sheet, and --pages {full_pages + 1} would fill it"
    return (f"The last page has only {on_last_page} of the patches; {choices}.",)


def _write(chart: Chart, destination: Destination, size: PageSize, instrument: InstrumentName | None) -> ChartFiles:
    label = destination.name.name
    if instrument is None:
        return destination.write(chart, plain_pages(chart, size, label))
    with strip_pages(chart, size, INSTRUMENTS[instrument], label) as pages:
        return destination.write(chart, pages)


def _kind(base: object, refine: object, verify: object, wedge: bool) -> ChartKind:
    asked: dict[ChartKind, object] = {"base": base, "refine": refine, "verify": verify, "wedge": wedge}
    chosen = [kind for kind, given in asked.items() if given not in (None, False, (), [])]
    if len(chosen) > 1:
        raise ChoiceError(f"--{chosen[0]} and --{chosen[1]} make different charts; give only one of them")
    return chosen[0] if chosen else "profiling"


def _focus(focus: PathLike | None, kind: ChartKind) -> str | Path | None:
    if focus is None:
        return None
    if kind == "verify":
        raise ChoiceError("a verification chart tests all colours alike; leave out --focus")
    if kind == "wedge":
        raise ChoiceError("a wedge has only grays; leave out --focus")
    if isinstance(focus, str) and focus.lower() in (GRAY, "grey"):
        return GRAY
    if not (path := as_paths([focus])[0]).exists():
        raise InputError(f"no such file; --focus takes {GRAY}, or a TIFF, PNG or JPEG picture", path)
    return path


def _fewest_patches(kind: ChartKind, is_focused: bool) -> int:
    return FEWEST_FOCUSED if is_focused and kind == "profiling" else COUNTS[kind].fewest


def _patch_count(patches: object, kind: ChartKind, is_focused: bool) -> int:
    if patches is None:
        return COUNTS[kind].usual
    fewest = _fewest_patches(kind, is_focused)
    if isinstance(patches, Integral) and fewest <= int(patches) <= MAX_PATCHES:
        return int(patches)
    message = f"the number of patches is {patches!r}, and must be from {fewest} to {MAX_PATCHES}"
    if kind == "profiling":
        message += f"; with --base or --refine, a chart can have as few as {COUNTS['base'].fewest}"
    raise ChoiceError(message)


def _page_capacity(size: PageSize, instrument: InstrumentName | None) -> int:
    return strip_page_capacity(size, INSTRUMENTS[instrument]) if instrument else Layout(size).capacity


def _patches_to_fill(pages: object, capacity: int, kind: ChartKind, is_focused: bool) -> int:
    fewest = _fewest_patches(kind, is_focused)
    fewest_pages, most_pages = ceil(fewest / capacity), MAX_PATCHES // capacity
    if isinstance(pages, Integral) and fewest_pages <= int(pages) <= most_pages:
        return int(pages) * capacity
    raise ChoiceError(
        f"the number of pages is {pages!r}, and must be from {fewest_pages} to {most_pages}: a page of this size "
        f"holds {capacity} patches, and this chart needs from {fewest} to {MAX_PATCHES}"
    )


def _knowledge(kind: ChartKind, profiles: list[Profile]) -> Knowledge:
    for profile in filter(is_monochrome, profiles):
        raise InputError("is a black-and-white profile; for its mode, make a chart with --wedge", profile.name)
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
