"""Restoring an image file, with its depth, profile, tags and alpha as they were."""

import shutil
from dataclasses import dataclass
from functools import partial
from pathlib import Path

import numpy as np

from lattreg_cli.errors import InputError
from lattreg_cli.files import atomic_output, check_output
from lattreg_cli.imaging.files import FORMATS, open_image, output_format, write_image
from lattreg_cli.imaging.ifd import numbers_of
from lattreg_cli.imaging.naming import check_replaceable, default_outputs, renaming_notes, signed
from lattreg_cli.imaging.page import UNSPECIFIED, Page, full_scale
from lattreg_cli.restoration.blur import Blur
from lattreg_cli.restoration.choice import Choice, Filter, apply_filter, choose_filter
from lattreg_cli.restoration.spectrum import Pixels

MAX_MEGAPIXELS = 250  # a file is held in memory whole
MAX_SIDE = 65_535
_ORIENTATION, _QUARTER_TURNS = 274, (5, 6, 7, 8)  # TIFF 6.0, section 8


@dataclass(frozen=True)
class Restored:
    output: Path
    choices: list[Choice]  # one a page
    notes: list[str]


def restore_file(
    path: Path,
    output: Path | None = None,
    blur: Blur | None = None,
    sigma: float | None = None,
    *,
    folder: Path | None = None,
) -> Restored:
    """Writes `output`, or else a lossless file in `folder` or beside the input. Motions are as displayed."""
    ending = ".restored" + (path.suffix if FORMATS.get(path.suffix.lower()) in ("TIFF", "PNG") else ".tif")
    notes: list[str] = []
    check = None
    if output is None:
        output = default_outputs([path], folder, ending)[path]
        check = partial(check_replaceable, output, path)
        check()
        notes += renaming_notes(path, output, ending)
    kind = output_format(output)
    with open_image(path) as pages:
        if folder:
            folder.mkdir(parents=True, exist_ok=True)
        check_output(output, [path])
        longest = max(max(page.height, page.width) for page in pages)
        if longest > MAX_SIDE or sum(page.height * page.width for page in pages) > MAX_MEGAPIXELS * 10**6:
            limits = f"{MAX_MEGAPIXELS} megapixels and {MAX_SIDE:,} pixels a side"
            raise InputError(f"is too large to restore: the limits are {limits}; split it first", path)
        # A preview would go on showing the old pixels, and its blur and noise are on another scale.
        pictures = pages[:1] + [page for page in pages[1:] if not page.is_preview]
        notes += ["its reduced-size previews are left out"] * (len(pictures) < len(pages))
        try:
            results = [_restore_page(page, blur, sigma) for page in pictures]
        except InputError as error:
            raise InputError(error.message, path) from error
        restored, choices = [page for page, _ in results], [choice for _, choice in results]
        if output.name.endswith(ending):
            restored[0] = signed(restored[0], path, output)
        elif kind == FORMATS.get(path.suffix.lower()) and not any(choice.filter for choice in choices):
            with atomic_output(output, [path]) as scratch:
                shutil.copyfile(path, scratch)  # encoding a JPEG again would change it
            return Restored(output, choices, [])
        write_image(output, restored, [path], check)
        return Restored(output, choices, notes + [note for page in pages for note in page.notes])


def _restore_page(page: Page, blur: Blur | None, sigma: float | None) -> tuple[Page, Choice]:
    if blur and any(turn in _QUARTER_TURNS for turn in numbers_of(page.tags, _ORIENTATION)):
        blur = blur.transposed()
    pixels = page.read()
    colors = pixels[..., : page.colors]
    choice = choose_filter(colors, blur, sigma)
    if choice.filter:
        alphas = [pixels[..., page.colors + k] for k, extra in enumerate(page.extras) if extra != UNSPECIFIED]
        if alphas and alphas[0].min() < full_scale(page.dtype):
            _filter_visible(colors, alphas[0], page.premultiplied, choice.filter)
        else:
            colors[:] = apply_filter(colors, choice.filter)
    return page.with_pixels(pixels), choice


def _filter_visible(colors: Pixels, alpha: Pixels, premultiplied: bool, chosen: Filter) -> None:
    """Filter in place. Hidden pixels lend their nearest visible colour, so that a cut-out gets no halo."""
    from scipy import ndimage

    hidden = alpha <= 0
    if hidden.all():
        return
    cover = (np.where(hidden, 1, alpha).astype(np.float32) / full_scale(alpha.dtype))[..., None]
    straight = colors / cover if premultiplied else colors
    if hidden.any():
        straight = straight[tuple(ndimage.distance_transform_edt(hidden, return_distances=False, return_indices=True))]
    filtered = apply_filter(straight, chosen)
    if premultiplied:
        filtered = filtered * cover
        if colors.dtype.kind != "f":
            filtered = filtered.round().clip(0, alpha[..., None])
    np.copyto(colors, filtered, casting="unsafe", where=~hidden[..., None])
