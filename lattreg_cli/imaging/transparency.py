"""Transparent areas as bare paper, for a format that has no alpha."""

import numpy as np

from lattreg_cli.imaging.page import PREMULTIPLIED_ALPHA, STRAIGHT_ALPHA, Page, Pixels
from lattreg_cli.transform.conversion import WHITES
from lattreg_cli.transform.pixels import full_scale, rescale


def has_only_alpha(page: Page) -> bool:
    return page.extras in ((STRAIGHT_ALPHA,), (PREMULTIPLIED_ALPHA,))


def white_of(page: Page) -> Pixels:
    """White in the page's own numbers."""
    scale = full_scale(page.dtype)
    if page.space == "Lab " and page.dtype.kind == "u":
        return np.array([scale, (scale + 1) / 2, (scale + 1) / 2], np.float32)
    return np.array(WHITES[page.space], np.float32) * scale


def over_white(page: Page) -> Page:
    """Before converting: each colour as it looks over white. The alpha stays, to tell where the paper is bare."""
    white = white_of(page)

    def blended(block: Pixels) -> Pixels:
        if block[..., -1].min() == full_scale(page.dtype):
            return block
        alpha = rescale(block[..., -1:], np.float32).clip(0, 1)
        colours = block[..., :-1] if page.premultiplied else block[..., :-1] * alpha
        return np.dstack([as_samples(colours + white * (1 - alpha), page.dtype), block[..., -1]])

    return page.map(blended, extras=(STRAIGHT_ALPHA,))


def without_alpha(page: Page, blank_is_white: bool) -> Page:
    """After converting. The absolute intent gives white some ink, so what was wholly transparent is cleared here."""

    def colours(block: Pixels) -> Pixels:
        result = block[..., :-1].copy()
        if blank_is_white:
            result[block[..., -1] == 0] = full_scale(page.dtype)
        return result

    return page.map(colours, extras=())


def as_samples(values: Pixels, dtype: np.dtype) -> Pixels:
    """Floats that are already on the type's scale, rounded to it."""
    if dtype.kind == "u":
        values = np.rint(values).clip(0, full_scale(dtype))
    return values.astype(dtype)
