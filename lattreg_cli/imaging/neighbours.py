"""Small groups of neighbouring pixels from all over a page, which show its colours and its local contrasts."""

import numpy as np

from lattreg_cli import tuning
from lattreg_cli.arrays import Array, Indices
from lattreg_cli.gamut_mapping.neighbourhoods import Neighbourhoods
from lattreg_cli.icc.container import Profile
from lattreg_cli.imaging.page import UNSPECIFIED, Page, regions
from lattreg_cli.parallel import in_order
from lattreg_cli.transform.cms import to_lab, within_range
from lattreg_cli.transform.pixels import Pixels, colour_values, rescale


def neighbourhoods_of(page: Page, source: Profile, count: int) -> Neighbourhoods:
    """Each is weighted by its opacity, and those that are wholly transparent are left out."""
    colours, opacity = neighbouring_colours(page, source, count)
    return Neighbourhoods(to_lab(colours, source)[:, opacity > 0], opacity[opacity > 0])


def neighbouring_colours(page: Page, source: Profile, count: int) -> tuple[Array, Array]:
    """(pixels, count, channels) source colours, and each group's opacity. The page is read block by block."""
    pixels = _pixels_at(page, _places(page.height, page.width, count))
    pixels = np.nan_to_num(pixels, nan=0, posinf=1, neginf=0)  # the conversion itself refuses these
    alphas = [page.colours + index for index, kind in enumerate(page.extras) if kind != UNSPECIFIED]
    opacity = rescale(pixels[..., alphas[0]], float).clip(0, 1) if alphas else np.ones(pixels.shape[:2])
    colours = colour_values(pixels[..., : page.colours], page.space)
    if page.premultiplied:
        colours /= np.maximum(opacity, 1e-6)[..., None]
    if page.space != "Lab ":
        colours = within_range(colours, source)
    if page.space == "GRAY" and source.colour_space == "RGB ":
        colours = np.repeat(colours, 3, axis=-1)

    # The colour under a transparent pixel is never printed, so its most opaque neighbour stands in for it.
    most_opaque = colours[opacity.argmax(axis=0), np.arange(count)]
    return np.where(opacity[..., None] > 0, colours, most_opaque), opacity.mean(axis=0)


def _places(height: int, width: int, count: int) -> Indices:
    """(pixels, count, 2) rows and columns. A neighbourhood covers the same share of any picture."""
    # Steps of irrational length cover the page evenly, and cannot fall in step with a pattern.
    centres = np.outer(np.arange(count) + 0.5, [0.7548776662, 0.5698402910]) % 1 * [height, width]
    spread = max(1.0, tuning.NEIGHBOURHOOD_SPREAD * np.sqrt(height * width))
    offsets = np.random.default_rng(0).normal(0, spread, (tuning.NEIGHBOURS, count, 2))
    return (centres + offsets).clip(0, [height - 1, width - 1]).astype(np.intp)


def _pixels_at(page: Page, places: Indices) -> Pixels:
    rows, columns = places.reshape(-1, 2).T
    by_row = np.argsort(rows)
    sorted_rows = rows[by_row]
    found = np.empty((len(rows), page.channels), page.dtype)
    areas = regions(page.height, page.width, page.block_shape)
    for (down, across), block in zip(areas, in_order(page.blocks(), page.block_bytes), strict=True):
        first, last = np.searchsorted(sorted_rows, [down.start, down.stop])
        here = by_row[first:last]
        here = here[(columns[here] >= across.start) & (columns[here] < across.stop)]
        found[here] = block[rows[here] - down.start, columns[here] - across.start]
    return found.reshape(*places.shape[:2], -1)
