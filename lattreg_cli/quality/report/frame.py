"""What every report shares: the frame of its page, and the mark by which a later run may replace it."""

import os
import re
from collections.abc import Iterable
from importlib.metadata import version
from pathlib import Path

import jinja2

from lattreg_cli.errors import InputError
from lattreg_cli.icc.tags import creation_time
from lattreg_cli.outputs import Mark, Output
from lattreg_cli.quality.wording import without_options

_KIND = "report"
# The mark is the way that templates/page.html begins and ends.
_OPENING = re.compile(rb"\s*<!DOCTYPE html>\s*<html lang=\"en\">\s*<head>\s*<meta charset=\"utf-8\">\s*<meta http-")
_ENDING = re.compile(rb"<p>Made by lattreg [\w.+!-]+</p>\s*</footer>\s*</body>\s*</html>\s*\Z")
_MARK_BYTES = 256


def report_output(path: str | os.PathLike[str], inputs: Iterable[Path] = (), force: bool = False) -> Output:
    """Where a report will go, already checked. `inputs` are all the other files that the run reads or writes."""
    output = Output(Path(path), _KIND, _read_mark, other_inputs=tuple(inputs), force=force)
    if output.path.suffix.lower() not in (".html", ".htm"):
        raise InputError("does not end in .html; give the report a name such as report.html", output.path)
    output.check()
    return output


def _read_mark(path: Path) -> Mark | None:
    with path.open("rb") as file:
        opening = file.read(_MARK_BYTES)
        file.seek(max(0, path.stat().st_size - _MARK_BYTES))
        return Mark(_KIND) if _OPENING.match(opening) and _ENDING.search(file.read()) else None


def write_page(
    output: Output, template: str, *, package: str | None = None, files: Iterable[str] = (), **values: object
) -> None:
    """Fill in a template that extends page.html, from this package's `templates` folder or from that of `package`.

    A report is for a customer, who need not see how the shop files its work. So wherever the page names one of
    `files` or of the output's inputs, it leaves out the folders.
    """
    named = {*files, *map(str, output.other_inputs)}
    paths = sorted(filter(os.path.isfile, named), key=len, reverse=True)

    def without_folders(value: object) -> object:
        if type(value) is str:  # and not markup that a macro made
            for path in paths:
                value = value.replace(path, Path(path).name)
        return value

    environment = jinja2.Environment(
        loader=jinja2.ChoiceLoader([jinja2.PackageLoader(name) for name in (package, __package__) if name]),
        autoescape=True,
        finalize=without_folders,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters["without_options"] = without_options
    page = environment.get_template(template).render(values, date=creation_time().date(), version=version("lattreg"))
    output.write(page.encode("utf-8", "replace"))
