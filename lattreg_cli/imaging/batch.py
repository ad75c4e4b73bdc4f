"""Converting many files at once, so that one bad file costs only itself."""

import threading
from collections.abc import Callable, Generator, Iterable, Sequence
from concurrent.futures import CancelledError, ThreadPoolExecutor
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Literal

from lattreg_cli.errors import InputError
from lattreg_cli.imaging.convert import ApplySettings, PageConverter, Tally, is_print, is_proof, source_of
from lattreg_cli.imaging.image_files import image_output, open_image, output_format, write_image
from lattreg_cli.imaging.marks import PRINT, PROOF
from lattreg_cli.imaging.naming import default_outputs, find_images, renaming_notes
from lattreg_cli.parallel import CORES
from lattreg_cli.transform.pixels import Pixels

MAX_FILES_AT_ONCE = 8


@dataclass(frozen=True)
class Job:
    """One input: first what is planned for it, then how that went."""

    input: Path
    status: Literal["planned", "converted", "skipped", "failed"] = "planned"
    output: Path | None = None
    message: str | None = None  # why it was skipped or failed
    pixels: int = 0
    named_by_user: bool = False  # the output, which may then replace any picture
    source: str | None = None  # the description of the profile it was converted from
    notes: tuple[str, ...] = ()
    out_of_gamut: float | None = None  # share of the pixels, with a gamut warning


def plan(
    paths: Sequence[Path], settings: ApplySettings, *, folder: Path | None = None, file: Path | None = None
) -> list[Job]:
    """Reads every header and settles every output name, before anything is written. `file` is for one image."""
    images, others = find_images(paths)
    if file is not None:
        output_format(file)
        if len(images) > 1:
            raise InputError(f"is one file, for {len(images)} images; give a folder", file)
    jobs = [_inspect(image, settings) for image in images]
    sources = [job.input for job in jobs if job.status != "skipped"]
    outputs = dict.fromkeys(sources, file) if file else default_outputs(sources, folder, _ending(settings))
    protected = _file_ids(sources)
    for index, job in enumerate(jobs):
        if job.status == "planned":
            output = outputs[job.input]
            try:
                if _file_ids([output]) & protected:
                    raise InputError(f"its output, {output}, is also an input; choose another place with -o", job.input)
            except InputError as error:
                jobs[index] = _failed(job, error)
            else:
                notes = () if file else renaming_notes(job.input, output, _ending(settings))
                jobs[index] = replace(job, output=output, named_by_user=bool(file), notes=notes)
    return jobs + [Job(path, "skipped", message=_why_not_an_image(path)) for path in others]


def _ending(settings: ApplySettings) -> str:
    return ".proof.tif" if settings.proof else ".print.tif"


def _why_not_an_image(path: Path) -> str:
    return "is a folder within a folder; name it to convert it" if path.is_dir() else "is not a TIFF, PNG or JPEG"


def _inspect(path: Path, settings: ApplySettings) -> Job:
    try:
        with open_image(path) as pages:
            job = Job(path, pixels=sum(page.height * page.width for page in pages))
    except InputError as error:
        return _failed(Job(path), error)
    made = [is_print(page) or is_proof(page) for page in pages]
    if settings.source is not None or not any(made):
        return job
    if not all(made):
        return _failed(job, "some of its pages are already converted for a printer and some not; split it")
    what = "a proof" if is_proof(pages[0]) else "already converted for a printer"
    return Job(path, "skipped", message=f"is {what}; give --source to convert it all the same")


def _file_ids(paths: Iterable[Path]) -> set[tuple[int, int]]:
    ids = set()
    for path in paths:
        try:
            status = path.stat()
        except OSError:
            continue
        ids.add((status.st_dev, status.st_ino))
    return ids


def _failed(job: Job, cause: InputError | str) -> Job:
    if isinstance(cause, InputError):
        cause = cause.message if cause.file == job.input else str(cause)
    return replace(job, status="failed", output=None, message=cause, notes=())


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
            return _convert(job, job.output, settings, converter, watch) if job.output else job
        except InputError as error:
            return _failed(job, error)
        except OSError as error:
            return _failed(job, f"{error.filename or job.output}: {error.strerror or error}")

    # These threads only hand out blocks and write them; the shared pool does the work.
    drivers = ThreadPoolExecutor(min(CORES, MAX_FILES_AT_ONCE))
    try:
        yield from drivers.map(attempt, jobs)
    finally:
        stopped.set()
        drivers.shutdown(cancel_futures=True)


def _convert(
    job: Job, output: Path, settings: ApplySettings, converter: PageConverter, watch: Callable[[Pixels], Pixels]
) -> Job:
    tally, notes, converted, names = Tally(), list(job.notes), [], []
    depth = 8 if output_format(output) == "JPEG" else None
    with open_image(job.input) as pages:
        for number, page in enumerate(pages, 1):
            source, assumption = source_of(page, settings.source)
            place = f"page {number}: " if len(pages) > 1 else ""
            notes += [place + note for note in (assumption, *page.notes) if note]
            names.append(source.description)
            converted.append(converter(page, source, tally, depth).map(watch))
        kind = PROOF if settings.proof else PRINT
        write_image(image_output(output, kind, job.input, is_default=not job.named_by_user, force=False), converted)
    if depth and not settings.depth and pages[0].dtype.itemsize > 1:
        notes.append("is cut to 8 bits, which is all that a JPEG holds")
    if tally.out_of_range:
        notes.append(f"{sum(tally.out_of_range) / job.pixels:.1%} of its pixels exceed 1.0, which is white, and clip")
    share = sum(tally.out_of_gamut) / job.pixels if tally.out_of_gamut else None
    source_names = ", ".join(dict.fromkeys(names))
    return replace(job, status="converted", source=source_names, notes=tuple(notes), out_of_gamut=share)
