"""A conversion, or a profile's own tables, as a file for other software."""

from collections.abc import Iterable
from dataclasses import asdict, dataclass
from numbers import Integral
from pathlib import Path
from typing import Literal, get_args

from lattreg_cli.api.arguments import ImageIntent, PathLike, ProfileLike, as_paths, one_of, printer_profile, public
from lattreg_cli.errors import ChoiceError, InputError
from lattreg_cli.gamut_mapping.neighbourhoods import joined
from lattreg_cli.icc.container import Profile
from lattreg_cli.imaging.rendering import Rendering
from lattreg_cli.imaging.series import neighbourhoods_per_picture, read_neighbourhoods
from lattreg_cli.outputs import Output
from lattreg_cli.transform.cms import is_monochrome
from lattreg_cli.transform.conversion import Conversion
from lattreg_cli.transform.export import KINDS, cube_file, curves_csv, device_link, export_mark, lattice_csv
from lattreg_cli.transform.link import GRIDS, LinkError
from lattreg_cli.transform.spaces import SourceLike, files_of, source_profile

ExportFormat = Literal["cube", "link", "curves", "lattice", "acv"]

_ENDINGS: dict[ExportFormat, str] = {
    "cube": ".cube",
    "link": ".link.icc",
    "curves": ".curves.csv",
    "lattice": ".lattice.csv",
    "acv": ".acv",
}
_FORMATS_OF_SUFFIX: dict[str, list[ExportFormat]] = {
    ".cube": ["cube"],
    ".acv": ["acv"],
    ".icc": ["link"],
    ".icm": ["link"],
    ".csv": ["curves", "lattice"],
}
_TABLES = {"curves": curves_csv, "lattice": lattice_csv}
_CONVERSIONS = {"cube": cube_file, "link": device_link}


@dataclass(frozen=True)
class Exported:
    """What was written. A table has `rows`, a conversion the next four fields, and a correction curve the last two."""

    output: Path
    format: ExportFormat
    profile: str
    intent: ImageIntent
    rows: int | None = None
    source: str | None = None
    bpc: bool | None = None
    grid: int | None = None
    error: LinkError | None = None
    target: str | None = None
    lightness_error: float | None = None  # the most that a tone misses the target by, in L*

    def as_data(self) -> dict[str, object]:
        return {name: value for name, value in asdict(self).items() if value is not None}

    def __str__(self) -> str:
        if self.target:
            return f"{self.output}: a correction curve to {self.target}, true to within {self.lightness_error:.2f} L*"
        if self.error is None:
            return f"{self.output}: {self.rows:,} rows"
        return (
            f"{self.output}: from {self.source}, {self.intent}, {self.grid} nodes a side; it prints within"
            f" {self.error.mean:.2f} ΔE76 of the exact conversion on average,"
            f" and {self.error.p99:.2f} for 99% of colours"
        )


@public
def export(
    profile: ProfileLike | None = None,
    output: PathLike | None = None,
    *,
    format: ExportFormat | None = None,
    source: SourceLike | None = None,
    intent: ImageIntent = "relative",
    bpc: bool = True,
    grid: int | None = None,
    image: PathLike | Iterable[PathLike] | None = None,
    target: PathLike | None = None,
    force: bool = False,
) -> Exported:
    """Write the conversion from `source` as a "cube" or a "link", or the profile's "curves" or "lattice" as CSV.

    Without `format`, the output's ending decides. Without `output`, the file is named after the profile.

    With an `image`, or a series of them, the conversion is the picture intent's, from the image's own space.

    For a black-and-white profile, "acv" and "cube" hold the curve that makes L* linear, or that makes it follow the
    steps in the file `target`. With a `source`, `grid` or `image`, its "cube" is the conversion.
    """
    path = None if output is None else as_paths([output])[0]
    format, intent = _format(format, path), one_of("intent", intent, get_args(ImageIntent))
    images = as_paths(image)
    intent = _with_images(intent, images)
    is_conversion = bool(source or grid or images)
    if format in _TABLES and is_conversion:
        options = "--source, --grid and --image"
        raise ChoiceError(f"{options} do not apply to --format {format}, which is the profile's own table")
    if grid is not None and not (isinstance(grid, Integral) and 2 <= grid <= GRIDS[-1]):
        raise InputError(f"grid is {grid!r}; use 2 to {GRIDS[-1]} nodes a side")
    printer, space = printer_profile(profile), source_profile(source or "sRGB")
    aim = None if target is None else as_paths([target])[0]
    is_correction = _is_correction(format, printer, has_target=aim is not None, is_conversion=is_conversion)
    sources = files_of(printer)
    if path is None and not sources:
        raise InputError("the profile is not a file that the export could be named after; give an output")
    file = Output(
        path or Path(sources[0].stem + _ENDINGS[format]),
        KINDS[format],
        export_mark,
        sources,
        other_inputs=[*files_of(space), *as_paths(aim), *images],
        is_default=path is None,
        force=force,
    )
    if is_correction:
        from lattreg_cli.api.correction_export import write_correction  # loads scipy

        miss = write_correction(file, printer, aim, as_acv=format == "acv")
        return Exported(file.path, format, printer.name, intent, target=str(aim or "linear L*"), lightness_error=miss)

    file.check()
    if format in _TABLES:
        data = _TABLES[format](printer, intent, file.mark.origin)
        file.write(data)
        return Exported(file.path, format, printer.name, intent, rows=data.count(b"\n") - 1)

    if images:
        conversion = _fitted_conversion(images, space if source else None, printer)
    else:
        conversion = Conversion(space, printer, intent, bpc)
    data, link, error = _CONVERSIONS[format](conversion, grid, file.mark.origin)
    file.write(data)
    return Exported(
        file.path,
        format,
        printer.name,
        intent,
        source=conversion.source.description,
        bpc=conversion.compensates_black,
        grid=len(link.nodes),
        error=error,
    )


def _is_correction(format: ExportFormat, printer: Profile, has_target: bool, is_conversion: bool) -> bool:
    """Whether the export is a black-and-white mode's correction curve."""
    if format == "acv" or has_target:
        if is_conversion or format not in ("acv", "cube"):
            raise ChoiceError("a correction curve is an .acv or a .cube, and takes no --source, --grid or --image")
        return True
    if not is_monochrome(printer):
        return False
    if format in _TABLES:
        raise InputError("is a black-and-white profile, which is one curve; export it with --format acv", printer.name)
    return format == "cube" and not is_conversion


def _with_images(intent: ImageIntent, images: list[Path]) -> ImageIntent:
    """An image asks for the picture intent, in place of the default one."""
    if intent == "picture" and not images:
        raise ChoiceError("the picture intent needs a picture to fit to; add --image PHOTO")
    if images and intent not in ("relative", "picture"):
        raise ChoiceError(f"--image is for the picture intent, and not for {intent}; give --intent picture")
    return "picture" if images else intent


def _fitted_conversion(images: list[Path], override: Profile | None, printer: Profile) -> Conversion:
    parts = []
    sources: list[Profile] = []
    for image in images:
        try:
            seen, own = read_neighbourhoods(image, override, neighbourhoods_per_picture(len(images)))
        except InputError as error:
            raise InputError(error.message, error.file or image) from error
        if any(each.colour_space != "RGB " for each in own):
            raise InputError("is not in an RGB space; only conversions from RGB can be exported", image)
        parts.append(seen)
        sources += own
    if len(names := sorted({each.description for each in sources})) > 1:
        raise InputError(f"the images are in different spaces ({', '.join(names)}); save them in one, or export each")
    rendering = Rendering(printer, "picture")
    return rendering.conversion(sources[0], rendering.fit(joined(parts)))


def _format(asked: ExportFormat | None, output: Path | None) -> ExportFormat:
    asked = None if asked is None else one_of("format", asked, _ENDINGS)
    if output is None:
        return asked or "cube"
    fitting = _FORMATS_OF_SUFFIX.get(output.suffix.lower(), list(_ENDINGS))
    if asked is None and len(fitting) > 1:
        raise ChoiceError(f"say what {output} should hold with --format {'|'.join(fitting)}")
    if asked is not None and asked not in fitting:
        raise ChoiceError(f"--format {asked} does not fit the name {output}")
    return asked or fitting[0]
