"""Converting many files at once, so that one bad file costs only itself."""

import threading
from collections.abc import Callable, Generator, Sequence
from concurrent.futures import CancelledError, ThreadPoolExecutor
from dataclasses import replace

from lattreg_cli.errors import InputError
from lattreg_cli.imaging.convert import ApplySettings, PageConverter, source_of
from lattreg_cli.imaging.image_files import open_image, output_format, write_image
from lattreg_cli.imaging.job import Job
from lattreg_cli.imaging.marks import with_properties
from lattreg_cli.imaging.page import Page, Pixels
from lattreg_cli.imaging.print_size import LEAST_SHARP_PPI
from lattreg_cli.imaging.rendering import unmatched_share
from lattreg_cli.imaging.seal import fingerprint
from lattreg_cli.outputs import Output
from lattreg_cli.parallel import CORES
from lattreg_cli.transform.channels import Tally

MAX_FILES_AT_ONCE = 8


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
    settings, is_jpeg = converter.settings, output_format(target.path) == "JPEG"
    notes, converted, source_names, tallies = list(job.notes), [], [], []
    source_checksum = fingerprint(job.input)  # taken first, so that a change from here on shows in the next update
    with open_image(job.input) as all_pages:
        pages = settings.printed_pages(all_pages)
        for number, page in enumerate(pages, 1):
            is_print = settings.proofs_as_it_is(page)
            source, assumption = (settings.printer, None) if is_print else source_of(page, settings.source)
            source_names.append(source.description)
            converters = converter.prepare(page, source)
            if number == 1 and converters.conversion.simulated:
                job = replace(job, unmatched=unmatched_share(page, converters.conversion))
            page = settings.sized(page.map(watch))
            tallies.append(Tally(page.height * page.width))
            converted.append(converter(page, converters, tallies[-1], is_jpeg))
            place = f"page {number}: " if len(pages) > 1 else ""
            notes += [place + note for note in (assumption, *converted[-1].notes) if note]
        target.path.parent.mkdir(parents=True, exist_ok=True)
        write_image(target, [with_properties(converted[0], Source=source_checksum), *converted[1:]])
    if is_jpeg and not settings.depth and pages[0].dtype.itemsize > 1:
        notes.append("is cut to 8 bits, which is all that a JPEG holds")
    job = replace(
        job,
        status="converted",
        source=", ".join(dict.fromkeys(source_names)),
        notes=tuple(notes),
        output_size=(converted[0].width, converted[0].height),
    )
    return _with_resolution(_with_tallies(job, tallies), pages, settings)


def _with_tallies(job: Job, tallies: list[Tally]) -> Job:
    pixels = sum(tally.pixels for tally in tallies)
    if above_white := sum(sum(tally.above_white) for tally in tallies):
        job = job.with_note(f"{above_white / pixels:.1%} of its pixels exceed 1.0, which is white, and clip")
    if tallies[0].out_of_gamut:
        job = replace(job, out_of_gamut=sum(sum(tally.out_of_gamut) for tally in tallies) / pixels)
    return job


def _with_resolution(job: Job, pages: list[Page], settings: ApplySettings) -> Job:
    if settings.size is None:
        return job
    ppi = round(min(map(settings.size.source_ppi, pages)), 1)
    if ppi < LEAST_SHARP_PPI:
        job = job.with_note(f"has only {int(ppi)} pixels an inch at this size, and under {LEAST_SHARP_PPI} looks soft")
    return replace(job, ppi=ppi)
