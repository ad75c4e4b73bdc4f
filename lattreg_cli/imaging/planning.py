"""What a batch will do with each file. Every header is read, and every name settled, before anything is written."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path

from lattreg_cli.errors import InputError
from lattreg_cli.imaging.convert import ApplySettings, printer_of
from lattreg_cli.imaging.earlier_outputs import image_output, read_mark
from lattreg_cli.imaging.image_files import READ_FORMATS, open_image
from lattreg_cli.imaging.job import Job
from lattreg_cli.imaging.marks import CHART, PRINT, PROOF, is_proof, mark_of, properties_of
from lattreg_cli.imaging.naming import Origins, default_outputs, find_images, renaming_notes
from lattreg_cli.imaging.page import Page
from lattreg_cli.imaging.seal import Seal, fingerprint
from lattreg_cli.outputs import Mark, Output
from lattreg_cli.parallel import in_order
from lattreg_cli.transform.embedded import printer_digest


@dataclass(frozen=True)
class Destination:
    """Where outputs go: to `file`, for one image, or else into `folder` or beside their images."""

    folder: Path | None = None
    file: Path | None = None
    ending: str = f".{PRINT}.tif"  # follows the image's name


def plan(
    paths: Sequence[Path],
    settings: ApplySettings,
    destination: Destination,
    *,
    recursive: bool = False,
    update: bool = False,
    force: bool = False,
) -> list[Job]:
    images, others = find_images(paths, recursive, destination.folder)
    if destination.file and len(images) > 1:
        raise InputError(f"is one file, for {len(images)} images; give a folder", destination.file)
    origins = Origins(images)
    jobs = {image: _inspect(image, settings, origins) for image in images}
    originals = {image: way for image, way in images.items() if jobs[image].status != "skipped"}
    protected, profiles = {_file_id(image) for image in originals} - {None}, settings.files
    for image, path in _output_paths(originals, destination):
        job = jobs[image]
        if job.status != "planned":
            continue
        if _file_id(path) in protected:
            jobs[image] = job.failed(InputError(f"its output, {path}, is also an input; choose another place with -o"))
            continue
        target = image_output(path, settings.kind, image, profiles, is_default=not destination.file, force=force)
        renamed = () if destination.file else renaming_notes(image, path, destination.ending)
        jobs[image] = replace(job, output=path, target=target, notes=job.notes + renamed)
    checked = in_order(partial(_check_output, job, settings, update) for job in jobs.values())
    return [*checked, *map(_passed_over, others)]


def _output_paths(images: dict[Path, Path], destination: Destination) -> Iterator[tuple[Path, Path]]:
    """Each image with its output. `images` gives the way to each from the folder that was named."""
    if destination.file:
        yield from ((image, destination.file) for image in images)
        return
    by_folder = defaultdict(list)
    for image, way in images.items():
        by_folder[destination.folder / way if destination.folder else None].append(image)
    for folder, group in by_folder.items():
        yield from default_outputs(group, folder, destination.ending).items()


def _passed_over(path: Path) -> Job:
    if path.is_dir():
        return Job(path).skipped("is a folder within a folder; name it, or add --recursive")
    return Job(path).skipped(f"is not a {READ_FORMATS} image")


def _file_id(path: Path) -> tuple[int, int] | None:
    with suppress(OSError):
        status = path.stat()
        return status.st_dev, status.st_ino
    return None


def _inspect(path: Path, settings: ApplySettings, origins: Origins) -> Job:
    """Whether the image is one to convert."""
    job, mark = Job(path), None
    try:
        with open_image(path) as pages:
            mark = mark_of(pages[0])
            job = _inspect_pages(job, pages, mark, settings)
    except InputError as error:
        job, mark = job.failed(error), mark or read_mark(path)  # an output that was cut short still has its mark
    if mark and mark.kind in (PRINT, PROOF) and origins.holds(mark.origin, path.parent):
        return Job(path).skipped(f"is the {mark.kind} of another of these images")
    return job


def _inspect_pages(job: Job, pages: list[Page], mark: Mark | None, settings: ApplySettings) -> Job:
    if mark and mark.kind == CHART:
        raise InputError("is a chart page, and converting would ruin it; print it with colour management off")
    job = replace(job, pixels=sum(page.height * page.width for page in settings.printed_pages(pages)))
    if all(map(settings.proofs_as_it_is, pages)):
        return job
    converted = [_is_converted(page, settings) for page in pages]
    if any(converted) and not settings.source:
        if not all(converted):
            raise InputError("some of its pages are already converted for a printer and some not; split it")
        what = "a proof" if is_proof(pages[0]) else "already converted for a printer"
        return Job(job.input).skipped(f"is {what}; give --source to convert it all the same")
    if mark and mark.kind in (PRINT, PROOF):
        job = job.with_note("was converted before; its original would give a better print")
    return job


def _is_converted(page: Page, settings: ApplySettings) -> bool:
    """Whether the page is a proof, or holds this printer's RGB, or is an output that is tagged with no profile."""
    if printer := printer_of(page):
        return settings.is_for(printer)
    properties = properties_of(page)
    is_in_this_space = properties.get("Kind") == PRINT and properties.get("Printer") == printer_digest(settings.printer)
    return is_proof(page) or is_in_this_space or (not page.profile and "Recipe" in properties)


def _check_output(job: Job, settings: ApplySettings, update: bool) -> Job:
    """The job, unless its output may not be written or is up to date."""
    if job.target is None:
        return job
    target, earlier = job.target, _first_page(job.target.path)
    try:
        if update and earlier and _is_up_to_date(job.input, target, earlier, settings):
            return job.skipped(f"{target.path} is up to date")
        if target.path.parent.is_dir() or not target.is_default:
            target.check()
        return _replacing(job, target, earlier, settings) if earlier else job
    except (InputError, OSError) as error:
        return job.failed(error)


def _first_page(path: Path) -> Page | None:
    """For its metadata alone, since the file is closed again."""
    with suppress(InputError), open_image(path) as pages:
        return pages[0]
    return None


def _is_up_to_date(source: Path, target: Output, earlier: Page, settings: ApplySettings) -> bool:
    """Whether the output was made from these very bytes with these settings, and is still as it was written."""
    properties = properties_of(earlier)
    if mark_of(earlier) != target.mark or properties.get("Recipe") != settings.recipe:
        return False
    seal = Seal.parse(properties.get("Seal", ""))
    return seal is not None and properties.get("Source") == fingerprint(source) and seal.fits(target.path)


def _replacing(job: Job, target: Output, earlier: Page, settings: ApplySettings) -> Job:
    """The job, with a note if the output that it replaces was for another profile."""
    properties, mark = properties_of(earlier), mark_of(earlier)
    if mark is None or mark.kind != target.kind:
        return job
    is_unsealed = "Seal" not in properties and mark == target.mark
    if is_unsealed and not target.force and _looks_edited(job.input, target, earlier):
        problem = f"has another size than its source, so it may have been edited since lattreg made this {target.kind}"
        raise InputError(f"{problem}; choose another output name, or add --force to replace it", target.path)

    printer = printer_of(earlier)
    if "Printer" in properties:
        is_for_another = properties["Printer"] != printer_digest(settings.printer)
    else:
        is_for_another = printer is not None and not settings.is_for(printer)
    if is_for_another:
        name = f" ({printer.description})" if printer else ""
        job = job.with_note(f"replaces {target.path}, which was made for another profile{name}")
    return job


def _looks_edited(source: Path, target: Output, earlier: Page) -> bool:
    """For an output of version 0.2.0 or before, which has no seal, but always had its source's size."""
    page = _first_page(source)
    is_same_size = page is None or (page.width, page.height) == (earlier.width, earlier.height)
    return not is_same_size and target.path.stat().st_mtime >= source.stat().st_mtime
