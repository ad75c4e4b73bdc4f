"""All of a chart's files, written together under the overwrite rule."""

import re
import struct
from collections.abc import Sequence
from contextlib import ExitStack, suppress
from dataclasses import dataclass
from pathlib import Path

import tifffile

from lattreg_cli.charts import lists
from lattreg_cli.charts.chart import Chart
from lattreg_cli.charts.pages import Pages, save_page
from lattreg_cli.errors import InputError
from lattreg_cli.files import MEGABYTE, read_limited
from lattreg_cli.outputs import Mark, Output

_PAGE, _LIST = "chart page", "blank chart list"
_LIST_SUFFIXES = ("csv", "txt", "ti1", "ti2")
_LARGEST_LIST = 5 * MEGABYTE


@dataclass(frozen=True)
class ChartFiles:
    pages: list[Path]
    csv: Path
    txt: Path
    ti1: Path
    ti2: Path | None  # for a strip reader only
    backups: list[Path]  # the lists of a different chart that had this name, since it may be printed already


@dataclass(frozen=True)
class Destination:
    """NAME-page1.tif and so on, NAME.csv, NAME.txt, NAME.ti1 and, for a strip reader, NAME.ti2."""

    name: Path
    has_ti2: bool
    sources: Sequence[Path]
    is_default: bool
    force: bool

    def check(self) -> None:
        """Refuses what can be refused before the number of pages is known."""
        for output in (*self._lists().values(), *self._earlier()):
            output.check()

    def write(self, chart: Chart, pages: Pages) -> ChartFiles:
        """An earlier chart of this name is replaced whole. If any file may not be replaced, nothing is written."""
        count, outputs = len(pages.drawings), self._lists()
        sheets = [self._output(f"-page{number:0{len(str(count))}}.tif") for number in range(1, count + 1)]
        earlier, origin = self._earlier(), outputs["csv"].mark.origin
        for output in (*outputs.values(), *sheets, *earlier):
            output.check()
        texts = {
            "csv": lists.as_csv(chart, pages.locations),
            "txt": lists.as_i1profiler(chart, origin),
            "ti1": lists.as_ti1(chart, origin),
            "ti2": lists.signed_ti2(pages.ti2 or "", origin),
        }
        with ExitStack() as pending:
            for suffix, output in outputs.items():
                pending.enter_context(output.writing()).write_bytes(texts[suffix].encode("latin-1"))
            for draw, output in zip(pages.drawings, sheets, strict=True):
                save_page(draw(), pending.enter_context(output.writing()), origin)
            backups = self._back_up_lists() if self._holds_another_chart(texts) else []
        # A page or a layout that is left from the earlier chart would be taken for part of this one.
        for path in {old.path for old in earlier} - {new.path for new in (*outputs.values(), *sheets)}:
            path.unlink()
        paths = {suffix: output.path for suffix, output in outputs.items()}
        page_paths = [sheet.path for sheet in sheets]
        return ChartFiles(page_paths, paths["csv"], paths["txt"], paths["ti1"], paths.get("ti2"), backups)

    def _holds_another_chart(self, texts: dict[str, str]) -> bool:
        """Whether lists of this name differ from the new `texts` in their patches or in where those lie."""
        for suffix in _LIST_SUFFIXES:
            earlier = _text_of(self._output(f".{suffix}").path)
            if earlier and _patch_rows(earlier) != _patch_rows(texts[suffix]):
                return True
        return False

    def _back_up_lists(self) -> list[Path]:
        outputs = [self._output(f".{suffix}") for suffix in _LIST_SUFFIXES]
        replaced = {output.path for output in (*self._lists().values(), *self._earlier())}
        return [output.back_up() for output in outputs if output.path in replaced and _text_of(output.path)]

    def _output(self, ending: str) -> Output:
        kind, read_mark = (_PAGE, _page_mark) if ending.endswith(".tif") else (_LIST, _list_mark)
        path = Path(f"{self.name}{ending}")
        return Output(path, kind, read_mark, self.sources, is_default=self.is_default, force=self.force)

    def _lists(self) -> dict[str, Output]:
        suffixes = [suffix for suffix in _LIST_SUFFIXES if self.has_ti2 or suffix != "ti2"]
        return {suffix: self._output(f".{suffix}") for suffix in suffixes}

    def _earlier(self) -> list[Output]:
        """The pages and the .ti2 that lattreg made under this name."""
        pattern = re.compile(rf"{re.escape(self.name.name)}(-page\d+\.tif|\.ti2)")
        paths = sorted(self.name.parent.iterdir()) if self.name.parent.is_dir() else []
        found = [self._output(match[1]) for path in paths if (match := pattern.fullmatch(path.name))]
        return [output for output in found if output.path.is_file() and output.read_mark(output.path)]


def _patch_rows(text: str) -> list[str]:
    """A list's rows, without its heading, in which printtarg puts the date."""
    return [line for line in text.splitlines() if line[:1].isdigit()]


def _page_mark(path: Path) -> Mark | None:
    with suppress(OSError, ValueError, LookupError, struct.error), tifffile.TiffFile(path) as tiff:
        if (page := tiff.pages.first).software == lists.ORIGINATOR:
            return Mark(_PAGE, page.description.removeprefix(lists.ORIGINATOR).strip())
    return None


def _list_mark(path: Path) -> Mark | None:
    text = _text_of(path)
    if lists.is_unfilled_csv(text):  # a CSV has no place for its origin, so the lists beside it tell that
        beside = (lists.origin_in_cgats(_text_of(path.with_suffix(suffix))) for suffix in (".ti1", ".txt"))
        return Mark(_LIST, next(filter(None, beside), ""))
    origin = lists.origin_in_cgats(text)
    return None if origin is None else Mark(_LIST, origin)


def _text_of(path: Path) -> str:
    """It is empty for a file that cannot be one of a chart's lists."""
    with suppress(InputError, OSError):
        if path.is_file():
            return read_limited(path, _LARGEST_LIST, "a chart's list").decode("latin-1").replace("\r\n", "\n")
    return ""
