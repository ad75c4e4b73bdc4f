"""Restoring a whole picture, with its alpha, depth, profile and tags as they were."""

from collections.abc import Sequence

import numpy as np
from scipy import ndimage

from lattreg_cli.errors import InputError
from lattreg_cli.imaging.ifd import Tag, numbers_of
from lattreg_cli.imaging.page import UNSPECIFIED, Page
from lattreg_cli.restoration.blur import Blur
from lattreg_cli.restoration.choice import FilterChoice, apply_filter, choose_filter
from lattreg_cli.restoration.spectrum import Shape
from lattreg_cli.transform.pixels import Pixels, full_scale

MAX_MEGAPIXELS = 250  # a file is held in memory whole
MAX_SIDE = 65_535
MIN_OPACITY = 0.5  # a pixel with less than this share of the picture's greatest opacity is not measured
_QUARTER_TURNS = (5, 6, 7, 8)  # orientations; TIFF 6.0, section 8


def check_sizes(shapes: Sequence[Shape]) -> None:
    """Refuses pictures of these heights and widths if they are too much to hold together."""
    longest_side = max(max(shape) for shape in shapes)
    pixels = sum(height * width for height, width in shapes)
    if longest_side > MAX_SIDE or pixels > MAX_MEGAPIXELS * 10**6:
        limits = f"{MAX_MEGAPIXELS} megapixels and {MAX_SIDE:,} pixels a side"
        raise InputError(f"is too large to restore: the limits are {limits}; split it first")


def restore_page(page: Page, blur: Blur | None, sigma: float | None) -> tuple[Page, FilterChoice]:
    """A motion's direction is as the page is displayed."""
    if blur and any(turn in _QUARTER_TURNS for turn in numbers_of(page.tags, Tag.ORIENTATION)):
        blur = blur.transposed()
    pixels = page.read()
    alphas = (pixels[..., page.colours + k] for k, extra in enumerate(page.extras) if extra != UNSPECIFIED)
    choice = restore_colours(pixels[..., : page.colours], blur, sigma, next(alphas, None), page.premultiplied)
    return page.with_pixels(pixels), choice


def restore_colours(
    colours: Pixels, blur: Blur | None, sigma: float | None, alpha: Pixels | None = None, premultiplied: bool = False
) -> FilterChoice:
    """Filters in place. What lies under transparent pixels is not measured, not changed and not spread."""
    if alpha is None or alpha.min() >= full_scale(alpha.dtype):
        choice = choose_filter(colours, blur, sigma)
        if choice.filter:
            colours[:] = apply_filter(colours, choice.filter)
        return choice
    hidden = ~(alpha > 0)
    cover = (np.where(hidden, 1, alpha).astype(np.float32) / full_scale(alpha.dtype))[..., None]
    straight = colours / cover if premultiplied else colours
    if hidden.any() and not hidden.all():  # each takes its nearest visible colour, so that a cut-out gets no halo
        straight = straight[tuple(ndimage.distance_transform_edt(hidden, return_distances=False, return_indices=True))]
    choice = choose_filter(straight, blur, sigma, visible=alpha > MIN_OPACITY * alpha.max())
    if choice.filter:
        filtered = apply_filter(straight, choice.filter)
        if premultiplied:
            filtered = filtered * cover
            if colours.dtype.kind != "f":
                filtered = filtered.round().clip(0, alpha[..., None])
        np.copyto(colours, filtered, casting="unsafe", where=~hidden[..., None])
    return choice
