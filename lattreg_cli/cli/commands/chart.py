"""`lattreg chart`: the patches to print and measure."""

import shlex
from collections.abc import Sequence
from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click
from click.core import ParameterSource

import lattreg_cli
from lattreg_cli.charts.choices import COUNTS, INSTRUMENTS, PAGE_SIZES, page_size
from lattreg_cli.cli.options import PATH, config_option, force_option, json_option, profile_option
from lattreg_cli.cli.output import say, show_result
from lattreg_cli.errors import ChoiceError

if TYPE_CHECKING:
    from lattreg_cli.api.chart import MadeChart
    from lattreg_cli.charts.writing import ChartFiles


def _page_size_name(text: str) -> str:
    try:
        return page_size(text).name
    except ChoiceError as error:
        raise click.BadParameter(str(error)) from error


@click.command("chart")
@click.option(
    "-n",
    "--patches",
    type=int,
    metavar="N",
    help=f"How many patches.  [default: {COUNTS['profiling'].usual}; {COUNTS['base'].usual} with --base; "
    f"{COUNTS['refine'].usual} with --refine; {COUNTS['verify'].usual} with --verify]  "
    f"For a wedge, its steps.  [default: {COUNTS['wedge'].usual}]",
)
@click.option("--pages", type=int, metavar="N", help="Fill this many pages, in place of a number of patches.")
@click.option(
    "-o", "--output", metavar="NAME", help="What to call the files.  [default: chart, refine, verify or wedge]"
)
@click.option(
    "--paper",
    type=_page_size_name,
    metavar="SIZE",
    default="A4",
    show_default=True,
    help=f"Page size: {', '.join(size.name for size in PAGE_SIZES)}, or WIDTHxHEIGHT in mm.",
)
@click.option(
    "--instrument",
    type=click.Choice(list(INSTRUMENTS), case_sensitive=False),
    help="Lay the pages out for this strip reader, and write NAME.ti2 for chartread. Needs ArgyllCMS.",
)
@click.option(
    "--base",
    type=PATH,
    multiple=True,
    metavar="PROFILE",
    help="Make a small chart for `profile --base`, from a profile that is close. Repeat it, or name a folder.",
)
@click.option("--refine", type=PATH, metavar="PROFILE", help="Make a second chart that complements this profile's.")
@click.option("--focus", metavar="gray|IMAGE", help="Aim the chart at black-and-white work or at a picture's colours.")
@click.option("--wedge", is_flag=True, help="Make a wedge of gray steps, to profile a black-and-white mode from.")
@click.option("--verify", is_flag=True, help="Make a test of a profile: known colours, converted through it.")
@profile_option
@force_option
@config_option
@json_option
def command(output: str | None, verify: bool, profile_path: Path | None, as_json: bool, **options: Any) -> None:
    """Make a chart to print and measure.

    Writes TIFF pages with NAME.csv to fill in, NAME.txt for i1Profiler and NAME.ti1 for ArgyllCMS.

    \b
      lattreg chart --pages 1 --instrument i1pro -o glossy
      lattreg chart --base makers.icc -n 60 -o matte
      lattreg chart --refine glossy.icc --focus gray -n 40
      lattreg chart --wedge -n 21
      lattreg chart --verify -p glossy.icc -o check
    """
    if not verify and click.get_current_context().get_parameter_source("profile_path") is ParameterSource.COMMANDLINE:
        raise click.UsageError("-p is for a verification chart; add --verify, or use --base or --refine instead")
    try:
        chart = lattreg_cli.make_chart(output=output or ".", verify=verify and (profile_path or True), **options)
    except ChoiceError as error:
        raise click.UsageError(str(error)) from error

    assert chart.files  # an output was named
    steps = _next_steps(chart, chart.files, options["base"])
    data = {"patches": chart.patches, "paper": chart.paper, "verify": verify, "kind": chart.kind}
    data |= {"instrument": chart.instrument, **asdict(chart.files), "next": steps}
    show_result(as_json, data, _listing(chart, chart.files))
    for remark in chart.remarks:
        say(remark)
    if chart.files.backups:
        say(f"A different chart had this name. Its lists were kept as {', '.join(map(str, chart.files.backups))}.")
    measure = "Print it and let it dry" if chart.instrument else "Print it, let it dry and measure it"
    say("\n  ".join([f"{measure}. Then:", *map(shlex.join, steps)]))


def _listing(chart: "MadeChart", files: "ChartFiles") -> str:
    uses = dict.fromkeys(files.pages, f"{chart.paper} page, to print at 100% with colour management off")
    if files.ti2:
        uses[files.ti2] = "the pages' layout, for ArgyllCMS's chartread"
    uses |= {
        files.csv: f"the {chart.patches} patches, with L, a and b to fill in",
        files.txt: "the same for i1Profiler",
        files.ti1: "the same for ArgyllCMS",
    }
    width = max(len(str(path)) for path in uses)
    return "\n".join(f"{click.format_filename(path):<{width}}  {use}" for path, use in uses.items())


def _next_steps(chart: "MadeChart", files: "ChartFiles", bases: Sequence[Path]) -> list[list[str]]:
    """The commands that follow the printing, each as its words."""
    name = str(files.csv.with_suffix(""))
    readings = f"{name}.ti3" if files.ti2 else "READINGS"
    if chart.kind == "verify":
        last = ["evaluate", readings, "--target", str(files.csv), "-p", *chart.profiles]
    elif chart.kind == "refine":
        first = Path(chart.profiles[0])
        last = ["profile", str(first), readings, "-o", str(first.with_stem(f"{first.stem}-refined"))]
    else:
        last = ["profile", readings, *(word for base in bases for word in ("--base", str(base)))]
    steps = [["chartread", name]] if files.ti2 else []
    return [*steps, ["lattreg", *last]]
