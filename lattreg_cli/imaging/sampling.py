"""A few of a picture's pixels, which stand for all its colours."""

import math
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from lattreg_cli.arrays import Array
from lattreg_cli.errors import InputError
from lattreg_cli.icc.container import Profile
from lattreg_cli.imaging.convert import source_of
from lattreg_cli.imaging.image_files import open_image
from lattreg_cli.imaging.page import UNSPECIFIED, Page
from lattreg_cli.parallel import in_order
from lattreg_cli.transform.pixels import Pixels, colour_values, rescale

SAMPLED_PIXELS = 2**16  # leaves a standard error of at most 0.2% in a share


@dataclass(frozen=True)
class PictureSample:
    colours: Array  # (n, channels), in the units of `cms.convert`
    opacity: Array  # (n,)
    source: Profile
    notes: tuple[str, ...]


def sample_picture(path: Path, override: Profile | None) -> PictureSample:
    """Pixels from all over the first page, which is read block by block."""
    with open_image(path) as pages:
        page = next((page for page in pages if not page.is_preview), pages[0])
        try:
            source, assumed = source_of(page, override)
        except InputError as error:
            raise InputError(error.message, path) from error
        pixels = _sampled(page)
    if not np.isfinite(pixels).all():
        raise InputError("has pixels that are not numbers; repair them in the program that made it", path)
    alphas = [page.colours + index for index, kind in enumerate(page.extras) if kind != UNSPECIFIED]
    opacity = rescale(pixels[:, alphas[0]], float) if alphas else np.ones(len(pixels))
    if not (seen := opacity > 0).any():
        raise InputError("is wholly transparent; give a picture with something to print", path)
    colours = colour_values(pixels[seen, : page.colours], page.space)
    if page.premultiplied:
        colours = colours / opacity[seen, None]
    if page.space == "GRAY" and source.colour_space == "RGB ":
        colours = np.repeat(colours, 3, axis=1)
    several = sum(not each.is_preview for each in pages) > 1
    notes = (*page.notes, assumed, "has several pages, and only the first is judged" if several else None)
    return PictureSample(colours, opacity[seen], source, tuple(f"{path}: {note}" for note in notes if note))


def _sampled(page: Page) -> Pixels:
    """Chosen at random, since a regular stride could fall in step with a pattern."""
    random, share = np.random.default_rng(0), min(1, SAMPLED_PIXELS / (page.height * page.width))
    chosen = []
    for block in in_order(page.blocks(), page.block_bytes):
        pixels = block.reshape(-1, page.channels)
        chosen.append(pixels[random.choice(len(pixels), math.ceil(share * len(pixels)), replace=False)])
    return np.concatenate(chosen)
