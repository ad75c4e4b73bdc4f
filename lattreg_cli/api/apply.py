"""Converting images, and arrays of pixels, to a printer's RGB."""

import os
from collections.abc import Callable, Iterable, Mapping
from contextlib import closing, suppress
from dataclasses import dataclass, field, replace
from functools import partial
from pathlib import Path
from typing import Any, Literal, get_args, overload

import numpy as np

from lattreg_cli.api.arguments import (
    ImageIntent,
    PathLike,
    ProfileLike,
    as_paths,
    is_path,
    one_of,
    printer_profile,
    public,
)
from lattreg_cli.charts.choices import page_size
from lattreg_cli.errors import ChoiceError, InputError
from lattreg_cli.gamut_mapping.neighbourhoods import joined
from lattreg_cli.icc.container import Profile, read_profile
from lattreg_cli.imaging.batch import run
from lattreg_cli.imaging.convert import ApplySettings, PageConverter
from lattreg_cli.imaging.earlier_outputs import image_output
from lattreg_cli.imaging.image_files import FORMATS, output_format, write_image
from lattreg_cli.imaging.job import Job
from lattreg_cli.imaging.naming import check_suffix, split_output
from lattreg_cli.imaging.page import COLOURS, JPEG_QUALITY, Page, Pixels, blocks_of, unstreamed_page
from lattreg_cli.imaging.planning import Destination, plan
from lattreg_cli.imaging.print_size import USUAL_DPI, PrintSize
from lattreg_cli.imaging.series import neighbourhoods_per_picture, read_neighbourhoods
from lattreg_cli.transform.channels import Tally
from lattreg_cli.transform.conversion import check_source
from lattreg_cli.transform.spaces import SourceLike, built_in, source_profile

ImageFormat = Literal["tif", "tiff", "png", "jpg", "jpeg"]
Depth = Literal[8, 16]
Arguments = Mapping[str, Any]  # of one call of a public function, by name

DPI_RANGE = range(36, 2881)
_OUTCOMES = ("converted", "skipped", "failed")


@dataclass(frozen=True)
class Batch:
    """How each file went, in `files`. A file that failed raises nothing: its `message` says why."""

    files: list[Job]
    settings: ApplySettings = field(repr=False)

    @property
    def counts(self) -> dict[str, int]:
        return {status: sum(job.status == status for job in self.files) for status in _OUTCOMES}

    def __repr__(self) -> str:
        return f"Batch({', '.join(f'{count} {status}' for status, count in self.counts.items())})"


@public
def convert_images(
    images: PathLike | Iterable[PathLike],
    profile: ProfileLike | None = None,
    *,
    output: PathLike | None = None,
    format: ImageFormat | None = None,
    recursive: bool = False,
    together: bool = False,
    update: bool = False,
    force: bool = False,
    source: SourceLike | None = None,
    intent: ImageIntent = "relative",
    bpc: bool = True,
    depth: Depth | None = None,
    proof: bool = False,
    gamut_warning: bool = False,
    paper_colour: bool = False,
    simulate: ProfileLike | None = None,
    quality: int = JPEG_QUALITY,
    embed: bool = True,
    size: str | None = None,
    dpi: int = USUAL_DPI,
    fill: bool = False,
    suffix: str | None = None,
    keep_location: bool = False,
    on_file: Callable[[Job], None] | None = None,
    on_progress: Callable[[int, int], None] | None = None,
) -> Batch:
    """Convert image files, and folders of them, as `lattreg apply` does. The options are named as the command's are.

    `profile` may also be "sRGB" or "AdobeRGB", for a lab that takes no printer profile.

    `on_file` is given each file's outcome in turn. `on_progress` is given the pixels done so far, and their total.
    """
    arguments = dict(locals())
    return _convert_files(as_paths(images), arguments)


@overload
def convert_image(
    image: PathLike,
    profile: ProfileLike | None = ...,
    output: PathLike | None = ...,
    *,
    format: ImageFormat | None = ...,
    update: bool = ...,
    force: bool = ...,
    source: SourceLike | None = ...,
    intent: ImageIntent = ...,
    bpc: bool = ...,
    depth: Depth | None = ...,
    proof: bool = ...,
    gamut_warning: bool = ...,
    paper_colour: bool = ...,
    simulate: ProfileLike | None = ...,
    quality: int = ...,
    embed: bool = ...,
    size: str | None = ...,
    dpi: int = ...,
    fill: bool = ...,
    suffix: str | None = ...,
    keep_location: bool = ...,
) -> Job: ...


@overload
def convert_image(
    image: Pixels,
    profile: ProfileLike | None = ...,
    output: PathLike | None = ...,
    *,
    force: bool = ...,
    source: SourceLike | None = ...,
    intent: ImageIntent = ...,
    bpc: bool = ...,
    depth: Depth | None = ...,
    proof: bool = ...,
    gamut_warning: bool = ...,
    paper_colour: bool = ...,
    simulate: ProfileLike | None = ...,
    quality: int = ...,
    embed: bool = ...,
    size: str | None = ...,
    dpi: int = ...,
    fill: bool = ...,
) -> Pixels: ...


@public
def convert_image(
    image: PathLike | Pixels,
    profile: ProfileLike | None = None,
    output: PathLike | None = None,
    *,
    format: ImageFormat | None = None,
    update: bool = False,
    force: bool = False,
    source: SourceLike | None = None,
    intent: ImageIntent = "relative",
    bpc: bool = True,
    depth: Depth | None = None,
    proof: bool = False,
    gamut_warning: bool = False,
    paper_colour: bool = False,
    simulate: ProfileLike | None = None,
    quality: int = JPEG_QUALITY,
    embed: bool = True,
    size: str | None = None,
    dpi: int = USUAL_DPI,
    fill: bool = False,
    suffix: str | None = None,
    keep_location: bool = False,
) -> Job | Pixels:
    """Convert one image to the printer's RGB. A path gives a `Job`, whose `output` is the file that was written.

    An array gives an array, and is written only if there is an `output`. It is (rows, columns, channels), a gray
    (rows, columns), or a list of colours (n, 3). It holds uint8, uint16, or floats with white at 1, and is taken as
    sRGB unless `source` says otherwise. A channel beyond the colours is alpha.

    The options are named as those of `lattreg apply` are.
    """
    arguments = dict(locals())
    if isinstance(image, np.ndarray):
        return _convert_array(image, _settings(arguments), as_paths(output), force)
    if not is_path(image):
        raise InputError(f"expected a path or a numpy array, but was given a {type(image).__name__}")
    if Path(image).is_dir():
        raise InputError("is a folder; convert its images with convert_images", image)
    (job,) = _convert_files([Path(image)], arguments).files
    if job.output is None:
        raise InputError(job.message or "", job.input)
    return job


def _settings(given: Arguments) -> ApplySettings:
    """Checks the options that files and arrays share. All that changes an output's content belongs in the result."""
    if given["quality"] not in range(1, 101):
        raise InputError(f"quality is {given['quality']!r}; give a whole number from 1 to 100")
    printer = _printer_or_space(given["profile"])
    source = None if given["source"] is None else source_profile(given["source"])
    if source:
        check_source(source)
    simulate = None if given["simulate"] is None else _other_printer(given["simulate"])
    shows_paper = given["paper_colour"] and simulate is None
    return ApplySettings(
        printer=printer,
        source=source,
        intent=one_of("intent", given["intent"], get_args(ImageIntent)),
        bpc=bool(given["bpc"]),
        depth=None if given["depth"] is None else one_of("depth", given["depth"], get_args(Depth)),
        proof=bool(given["proof"] or given["gamut_warning"] or shows_paper),
        gamut_warning=bool(given["gamut_warning"]),
        paper_colour=bool(given["paper_colour"]),
        simulate=simulate,
        quality=int(given["quality"]),
        embed=bool(given["embed"]),
        size=_print_size(given["size"], given["dpi"], given["fill"]),
        keep_location=bool(given["keep_location"]),
    )


def _printer_or_space(given: ProfileLike | None) -> Profile:
    """A lab that takes no printer profile wants a working space, which is given by its name."""
    if isinstance(given, str | os.PathLike) and not Path(given).is_file():
        with suppress(InputError):
            return source_profile(given)
    return printer_profile(given)


def _other_printer(given: ProfileLike) -> Profile:
    """The printer to match, which may be a CMYK press."""
    profile = read_profile(Path(given)) if isinstance(given, str | os.PathLike) else given
    if isinstance(profile, Profile) and profile.device_class == "prtr" and profile.colour_space == "CMYK":
        return profile
    if isinstance(profile, Profile) and not profile.is_printer:
        raise InputError("is not a printer's profile; simulate an RGB printer or a CMYK press", profile.name)
    return printer_profile(profile)


def _print_size(size: str | None, dpi: int, fill: bool) -> PrintSize | None:
    if dpi not in DPI_RANGE:
        raise ChoiceError(f"dpi is {dpi!r}; give a whole number from {DPI_RANGE[0]} to {DPI_RANGE[-1]}")
    if size is None:
        if fill or dpi != USUAL_DPI:
            raise ChoiceError("--dpi and --fill are for a print of a given size; add one, such as --size 8x10in")
        return None
    paper = page_size(str(size))
    return PrintSize(paper.width, paper.height, int(dpi), bool(fill))


def _convert_files(paths: list[Path], given: Arguments) -> Batch:
    settings = _settings(given)
    folder, file = split_output(given["output"], several=len(paths) != 1 or paths[0].is_dir())
    extension = "." + one_of("format", given["format"] or "tif", get_args(ImageFormat))
    written_format = output_format(file) if file else FORMATS[extension]
    if written_format == "JPEG":
        _check_jpeg_depth(settings)
    suffix = f".{settings.kind}" if given["suffix"] is None else check_suffix(given["suffix"])
    destination = Destination(folder, file, suffix + extension)
    recursive = given.get("recursive", False)
    if given.get("together"):
        settings = _with_series_map(settings, plan(paths, settings, destination, recursive=recursive, force=True))
    jobs = plan(paths, settings, destination, recursive=recursive, update=given["update"], force=given["force"])
    on_file, on_progress = given.get("on_file"), given.get("on_progress")
    done, total = 0, sum(job.pixels for job in jobs if job.status == "planned")

    def advance(pixels: int) -> None:
        nonlocal done
        done += pixels
        if on_progress:
            on_progress(done, total)

    batch = Batch([], settings)
    with closing(run(jobs, settings, advance)) as outcomes:
        for job in outcomes:
            if on_file:
                on_file(job)
            batch.files.append(job)
    return batch


def _with_series_map(settings: ApplySettings, jobs: list[Job]) -> ApplySettings:
    """Fits to all the images, even those whose prints are up to date."""
    if settings.intent != "picture":
        raise ChoiceError("--together is for the picture intent; add --intent picture")
    images = [job.input for job in jobs if job.status == "planned"]
    parts = []
    for image in images:
        with suppress(InputError, OSError):  # converting it will fail too, and say why
            parts.append(read_neighbourhoods(image, settings.source, neighbourhoods_per_picture(len(images)))[0])
    return replace(settings, series_map=settings.rendering.fit(joined(parts))) if parts else settings


def _convert_array(image: Pixels, settings: ApplySettings, outputs: list[Path], force: bool) -> Pixels:
    source = settings.source or built_in("sRGB")
    is_list = image.shape[1:] == (3,)
    if is_list and settings.size:
        raise InputError("a list of colours has no size to print at; leave the size out")
    page = _array_page(image[:, None] if is_list else image, source, image.shape)
    targets = [
        image_output(path, settings.kind, None, settings.files, is_default=False, force=force) for path in outputs
    ]
    for target in targets:
        target.check()
    is_jpeg = any(output_format(path) == "JPEG" for path in outputs)
    if is_jpeg:
        _check_jpeg_depth(settings)
    converter = PageConverter(settings)
    converters = converter.prepare(page, source)
    page = settings.sized(page)
    page = converter(page, converters, Tally(page.height * page.width), is_jpeg)
    result = page.read()
    for target in targets:
        write_image(target, [page.with_pixels(result)])
    return result[:, 0] if is_list else result


def _array_page(image: Pixels, source: Profile, given_shape: tuple[int, ...]) -> Page:
    pixels = np.atleast_3d(image)
    space = "GRAY" if pixels.shape[-1] < 3 and source.colour_space == "RGB " else source.colour_space
    if image.ndim not in (2, 3) or not image.size or pixels.shape[-1] - COLOURS[space] not in (0, 1):
        raise InputError(f"an array of shape {given_shape} is not an image in {source.description}; see its channels")
    if image.dtype.name not in ("uint8", "uint16", "float16", "float32", "float64"):
        raise InputError(f"an array of {image.dtype} has no agreed white; give uint8, uint16, or floats on 0-1")
    pixels = pixels.astype(pixels.dtype.newbyteorder("="), copy=False)
    return unstreamed_page(pixels.shape, pixels.dtype, space, partial(blocks_of, lambda: pixels, pixels.shape))


def _check_jpeg_depth(settings: ApplySettings) -> None:
    if settings.depth == 16:
        raise InputError("a JPEG cannot hold 16-bit pixels; leave out the depth, or write a .tif")
