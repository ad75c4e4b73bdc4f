"""Pages for a strip reader. ArgyllCMS's printtarg lays them out, and lattreg adds its legend beside the strips."""

import re
import shutil
import subprocess
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path

import numpy as np
import tifffile
from PIL import Image, ImageChops

from lattreg_cli.charts.chart import Chart
from lattreg_cli.charts.choices import Instrument, PageSize
from lattreg_cli.charts.layout import LEAST_MARGIN
from lattreg_cli.charts.lists import as_ti1
from lattreg_cli.charts.pages import DPI, Pages, legend, pixels
from lattreg_cli.errors import InputError
from lattreg_cli.measurements.cgats import read_cgats

LEGEND_WIDTH = 16.0  # mm. It runs up the left side, since an instrument needs bare paper above and below each strip.
_SEED = 1  # a fixed shuffle, so that making the chart again gives the .ti2 of the pages that were printed
_INSTALL = (
    "install ArgyllCMS with `sudo apt install argyll` on Debian or Ubuntu, with `brew install argyll-cms` on macOS, "
    "or from https://www.argyllcms.com on Windows, and put its bin folder on the PATH"
)


def find_printtarg() -> str:
    if not (program := shutil.which("printtarg")):
        raise InputError(f"pages for a strip reader are laid out by printtarg, which was not found; {_INSTALL}")
    return str(Path(program).absolute())


def strip_page_capacity(size: PageSize, instrument: Instrument) -> int:
    """How many patches printtarg puts on one page."""
    with tempfile.TemporaryDirectory(prefix="lattreg-") as scratch:
        one_patch = Chart(np.zeros((1, 3), dtype=np.int64), "")
        printed = _run_printtarg(one_patch, size, instrument, Path(scratch), "-v")
    if not (capacity := re.search(r"patches per page = (\d+)", printed)):
        raise InputError("this printtarg does not say how many patches fit a page; give --patches in place of --pages")
    return int(capacity[1])


def _run_printtarg(chart: Chart, size: PageSize, instrument: Instrument, folder: Path, *options: str) -> str:
    """Lay the chart out in `folder`, under the name "chart". Returns all that printtarg printed."""
    width = size.width - max(0, LEGEND_WIDTH - instrument.clip_border)
    page = [f"-i{instrument.code}", f"-p{width:g}x{size.height:g}", f"-m{LEAST_MARGIN}"]
    (folder / "chart.ti1").write_text(as_ti1(chart), "ascii")
    command = [find_printtarg(), *page, *options, "chart"]
    run = subprocess.run(command, cwd=folder, capture_output=True, text=True, errors="replace")
    if run.returncode:
        reason = re.search(r"(?:Error -|Diagnostic:) *(.+)", run.stderr)
        problem = f"printtarg cannot lay out the chart on {size.name} pages for the {instrument.title}"
        said = reason[1].strip() if reason else f"exit code {run.returncode}"
        raise InputError(f"{problem} ({said}); try a larger page, fewer patches or a newer ArgyllCMS")
    return run.stdout + run.stderr


@contextmanager
def strip_pages(chart: Chart, size: PageSize, instrument: Instrument, name: str) -> Iterator[Pages]:
    """The pages can be drawn until the block ends."""
    with tempfile.TemporaryDirectory(prefix="lattreg-") as scratch:
        folder = Path(scratch)
        # A black-and-white mode would turn coloured spacers into grays, which may match the patches beside them.
        spacers = ["-b"] if chart.is_gray else []
        _run_printtarg(chart, size, instrument, folder, f"-t{DPI}", f"-R{_SEED}", *spacers)
        ti2 = (folder / "chart.ti2").read_text("latin-1")
        paths = sorted(folder.glob("chart*.tif"), key=lambda path: (len(path.name), path.name))

        def draw(page: int) -> Image.Image:
            strips = Image.fromarray(tifffile.imread(paths[page]))
            blank = (ImageChops.invert(strips).getbbox() or (0,))[0]
            shift = max(0, pixels(LEGEND_WIDTH) - blank)  # measured, so that the legend can never cover a patch
            image = Image.new("RGB", (shift + strips.width, strips.height), "white")
            image.paste(strips, (shift, 0))
            words = legend(chart, name, page, len(paths), (image.height, pixels(LEGEND_WIDTH)))
            image.paste(words.transpose(Image.Transpose.ROTATE_90))
            return image

        yield Pages([partial(draw, page) for page in range(len(paths))], _locations(ti2, len(chart)), ti2)


def _locations(ti2: str, count: int) -> list[str]:
    table = read_cgats(ti2, "printtarg's layout")[0]
    by_id = dict(zip(*(table.cells(table.fields.index(field)) for field in ("SAMPLE_ID", "SAMPLE_LOC")), strict=True))
    return [by_id[str(number)] for number in range(1, count + 1)]
