"""Removing noise or a known blur from an image file or an array."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np

from lattreg_cli.api.arguments import PathLike, as_paths, is_path, public
from lattreg_cli.errors import InputError
from lattreg_cli.imaging.earlier_outputs import image_output
from lattreg_cli.imaging.image_files import (
    FORMATS,
    open_image,
    output_format,
    write_image,
    write_unchanged,
)
from lattreg_cli.imaging.marks import RESTORED
from lattreg_cli.imaging.naming import default_outputs, renaming_notes, split_output
from lattreg_cli.restoration.blur import Blur
from lattreg_cli.restoration.choice import FilterChoice, check_sigma
from lattreg_cli.restoration.pictures import check_sizes, restore_colours, restore_page
from lattreg_cli.transform.pixels import Pixels

ARRAY_TYPES = ("uint8", "uint16", "float32", "float64")


@dataclass(frozen=True, eq=False)
class Restored:
    """What `restore_image` did. A file gives `output`, and an array gives `pixels`."""

    choices: tuple[FilterChoice, ...]  # one for each page
    output: Path | None = None
    pixels: Pixels | None = None
    notes: tuple[str, ...] = ()

    @property
    def changed(self) -> bool:
        return any(choice.filter for choice in self.choices)

    def __repr__(self) -> str:
        return f"<Restored {self.output or 'array'}: {self.choices[0]}>"


@public
def restore_image(
    image: PathLike | Pixels,
    output: PathLike | None = None,
    *,
    blur: str | None = None,
    sigma: float | None = None,
    force: bool = False,
) -> Restored:
    """Removes noise, or a blur such as "motion:15" or "gaussian:1.5". An image that shows neither is left as it is.

    A file is written to `output`, which is a file or a folder, or else beside the original. An array is not altered,
    and the result holds a restored copy. It is (height, width) or (height, width, channels), and the last of two or
    four channels is alpha. `sigma` is the noise's standard deviation in the image's own levels, if it is known.
    """
    known_blur = None if blur is None else Blur.parse(str(blur))
    check_sigma(sigma)
    sigma = None if sigma is None else float(sigma)
    if is_path(image):
        return _restore_file(as_paths(image)[0], output, known_blur, sigma, force)
    if output is not None:
        raise InputError("an array is not written to a file; leave output out, and take the result's pixels")
    return _restore_array(image, known_blur, sigma)


def _restore_array(image: object, blur: Blur | None, sigma: float | None) -> Restored:
    if not (isinstance(image, np.ndarray) and image.dtype.name in ARRAY_TYPES):
        raise InputError(f"the image must be a path, or a NumPy array of {', '.join(ARRAY_TYPES)}")
    if image.ndim not in (2, 3) or np.atleast_3d(image).shape[2] not in (1, 2, 3, 4) or not image.size:
        raise InputError(f"the image has shape {image.shape}; give (height, width), with up to 4 channels last")
    try:
        check_sizes([image.shape[:2]])
        pixels = np.atleast_3d(image.astype(image.dtype.name))
        colours, alpha = (pixels, None) if pixels.shape[2] % 2 else (pixels[..., :-1], pixels[..., -1])
        choice = restore_colours(colours, blur, sigma, alpha)
    except InputError as error:
        raise InputError(f"the image {error.message}") from error
    return Restored((choice,), pixels=pixels.reshape(image.shape))


def _restore_file(path: Path, where: PathLike | None, blur: Blur | None, sigma: float | None, force: bool) -> Restored:
    folder, file = split_output(where, several=False)
    ending = ".restored" + (path.suffix if FORMATS.get(path.suffix.lower()) in ("TIFF", "PNG") else ".tif")
    target = file or default_outputs([path], folder, ending)[path]
    notes = () if file else renaming_notes(path, target, ending)
    output = image_output(target, RESTORED, path, is_default=file is None, force=force)
    with open_image(path) as pages:
        if folder:
            folder.mkdir(parents=True, exist_ok=True)
        output.check()
        output_format(target)
        # A preview would go on showing the old pixels, and its blur and noise are on another scale.
        pictures = pages[:1] + [page for page in pages[1:] if not page.is_preview]
        if len(pictures) < len(pages):
            notes += ("its reduced-size previews are left out",)
        try:
            check_sizes([(page.height, page.width) for page in pictures])
            restored, choices = zip(*(restore_page(page, blur, sigma) for page in pictures), strict=True)
        except InputError as error:
            raise InputError(error.message, path) from error
        result = Restored(choices, target, notes=(*notes, *(note for page in pages for note in page.notes)))
        write = write_image if result.changed else write_unchanged
        write(output, restored)
        return result
