"""Converting many files at once, so that one bad file costs only itself."""

import threading
from collections import defaultdict
from collections.abc import Callable, Generator, Sequence
from concurrent.futures import CancelledError, ThreadPoolExecutor
from contextlib import suppress
from dataclasses import dataclass, field, replace
from functools import cache
from pathlib import Path
from typing import Literal

from lattreg_cli.errors import InputError
from lattreg_cli.icc.container import is_gray_printer, is_rgb_printer, parse_profile
from lattreg_cli.imaging.convert import ApplySettings, PageConverter, source_of
from lattreg_cli.imaging.image_files import READ_FORMATS, image_output, open_image, output_format, write_image
from lattreg_cli.imaging.marks import CHART, PRINT, PROOF, is_proof, mark_of, properties_of
from lattreg_cli.imaging.naming import default_outputs, find_images, renaming_notes
from lattreg_cli.imaging.page import Page, Pixels
from lattreg_cli.outputs import Output, origin_of
from lattreg_cli.parallel import CORES
from lattreg_cli.transform.channels import Tally
from lattreg_cli.transform.embedded import same_printer
from lattreg_cli.transform.spaces import files_of

MAX_FILES_AT_ONCE = 8


@dataclass(frozen=True)
class Job:
    """One input: first what is planned for it, then how that went."""

    input: Path
    status: Literal["planned", "converted", "skipped", "failed"] = "planned"
    output: Path | None = None
    message: str | None = None  # why it was skipped or failed
    pixels: int = 0
    source: str | None = None  # the description of the profile it was converted from
    notes: tuple[str, ...] = ()
    out_of_gamut: float | None = None  # share of the pixels, with a gamut warning
    target: Output | None = field(default=None, repr=False)

    def failed(self, cause: InputError | OSError) -> "Job":
        if isinstance(cause, OSError):
            cause = InputError(cause.strerror or str(cause), cause.filename or self.output)
        message = cause.message if cause.file in (None, self.input) else str(cause)
        return replace(self, status="failed", output=None, message=message, notes=())


def plan(
    paths: Sequence[Path], settings: ApplySettings, *, folder: Path | None = None, file: Path | None = None,
    suffix: str = ".tif", recursive: bool = False, update: bool = False, force: bool = False,
) -> list[Job]:  # fmt: skip
    """Reads every header and settles every output name, before anything is written. `file` is for one image."""
    images, others = find_images(paths, recursive, folder)
    if file is not None and output_format(file) and len(images) > 1:
        raise InputError(f"is one file, for {len(images)} images; give a folder", file)
    origins = cache(lambda place: {origin_of([image], place) for image in images})
    jobs = {image: _inspect(image, settings, origins) for image in images}
    kind = PROOF if settings.proof else PRINT
    profiles, ending = files_of(*filter(None, [settings.printer, settings.source])), f".{kind}{suffix}"
    sources = [image for image in images if jobs[image].status != "skipped"]
    protected, groups = {_file_id(image) for image in sources} - {None}, defaultdict(list)
    for image in sources:
        groups[folder and folder / images[image]].append(image)
    for place, group in groups.items():
        for image, path in (dict.fromkeys(group, file) if file else default_outputs(group, place, ending)).items():
            if jobs[image].status == "planned":
                target = image_output(path, kind, image, profiles, is_default=not file, force=force)
                notes = jobs[image].notes + (() if file else renaming_notes(image, path, ending))
                job = replace(jobs[image], output=path, target=target, notes=notes)
                jobs[image] = _checked(job, target, _file_id(path) in protected, settings.recipe if update else None)
    why = {True: "is a folder within a folder; name it, or add --recursive", False: f"is not a {READ_FORMATS} image"}
    return [*jobs.values(), *(Job(path, "skipped", message=why[path.is_dir()]) for path in others)]


def _inspect(path: Path, settings: ApplySettings, origins: Callable[[Path], set[str]]) -> Job:
    """`origins` gives the marks that this run's images would leave in a folder."""
    try:
        with open_image(path) as pages:
            mark, made = mark_of(pages[0]), {_is_converted(page, settings) for page in pages}
            if mark and mark.kind == CHART:
                raise InputError("is a chart page, and converting would ruin it; print it with colour management off")
            if len(made) > 1 and not settings.source:
                raise InputError("some of its pages are already converted for a printer and some not; split it")
    except InputError as error:
        return Job(path).failed(error)
    is_output = mark is not None and mark.kind in (PRINT, PROOF)
    if mark and is_output and mark.origin in origins(path.parent):
        return Job(path, "skipped", message=f"is the {mark.kind} of another of these images")
    if any(made) and not settings.source:
        what = "a proof" if is_proof(pages[0]) else "already converted for a printer"
        return Job(path, "skipped", message=f"is {what}; give --source to convert it all the same")
    notes = ("was converted before; its original would give a better print",) * is_output
    return Job(path, pixels=sum(page.height * page.width for page in pages), notes=notes)


def _is_converted(page: Page, settings: ApplySettings) -> bool:
    """Whether the page is a proof, or holds this printer's RGB, or is an output whose printer is not recorded."""
    if is_rgb_printer(page.profile or b"") or is_gray_printer(page.profile or b""):
        with suppress(InputError):
            own = parse_profile(page.profile or b"")
            return same_printer(own, settings.printer) or same_printer(own, parse_profile(settings.output_profile))
    return is_proof(page) or (not page.profile and "Recipe" in properties_of(page))


def _file_id(path: Path) -> tuple[int, int] | None:
    with suppress(OSError):
        return path.stat().st_dev, path.stat().st_ino
    return None


def _checked(job: Job, target: Output, is_input: bool, recipe: str | None) -> Job:
    """The job, unless its output may not be written, or is up to date under that recipe."""
    try:
        if is_input:
            raise InputError(f"its output, {target.path}, is also an input; choose another place with -o")
        if target.path.parent.is_dir() or not target.is_default:
            target.check()
    except (InputError, OSError) as error:
        return job.failed(error)
    with suppress(InputError, OSError):
        if recipe and all(target.path.stat().st_mtime >= p.stat().st_mtime for p in (job.input, *target.other_inputs)):
            with open_image(target.path) as pages:
                if (mark_of(pages[0]), properties_of(pages[0]).get("Recipe")) == (target.mark, recipe):
                    return replace(job, status="skipped", message=f"{target.path} is up to date", notes=())
    return job


def run(
    jobs: Sequence[Job], settings: ApplySettings, advance: Callable[[int], None] = lambda pixels: None
) -> Generator[Job, None, None]:
    """Each job's outcome, in order. Closing the generator abandons unfinished files and leaves no trace of them."""
    converter, stopped, lock = PageConverter(settings), threading.Event(), threading.Lock()

    def watch(block: Pixels) -> Pixels:
        if stopped.is_set():
            raise CancelledError
        with lock:
            advance(block.shape[0] * block.shape[1])
        return block

    def attempt(job: Job) -> Job:
        try:
            return _convert(job, job.target, converter, watch) if job.target and job.status == "planned" else job
        except (InputError, OSError) as error:
            return job.failed(error)

    # These threads only hand out blocks and write them; the shared pool does the work.
    drivers = ThreadPoolExecutor(min(CORES, MAX_FILES_AT_ONCE))
    try:
        yield from drivers.map(attempt, jobs)
    finally:
        stopped.set()
        drivers.shutdown(cancel_futures=True)


def _convert(job: Job, target: Output, converter: PageConverter, watch: Callable[[Pixels], Pixels]) -> Job:
    notes, converted, names, tallies = list(job.notes), [], [], []
    depth = 8 if output_format(target.path) == "JPEG" else None
    with open_image(job.input) as pages:
        for number, page in enumerate(pages, 1):
            source, assumption = source_of(page, converter.settings.source)
            notes += [f"page {number}: " * (len(pages) > 1) + note for note in (assumption, *page.notes) if note]
            names.append(source.description)
            tallies.append(Tally(page.height * page.width))
            converted.append(converter(page, source, tallies[-1], depth).map(watch))
        target.path.parent.mkdir(parents=True, exist_ok=True)
        write_image(target, converted)
    if depth and not converter.settings.depth and pages[0].dtype.itemsize > 1:
        notes.append("is cut to 8 bits, which is all that a JPEG holds")
    if above := sum(sum(tally.above_white) for tally in tallies):
        notes.append(f"{above / job.pixels:.1%} of its pixels exceed 1.0, which is white, and clip")
    share = sum(sum(tally.out_of_gamut) for tally in tallies) / job.pixels if tallies[0].out_of_gamut else None
    return replace(
        job, status="converted", source=", ".join(dict.fromkeys(names)), notes=tuple(notes), out_of_gamut=share
    )
