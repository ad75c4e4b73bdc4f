"""One gamut map for several pictures, so that a colour prints alike in all of them."""

from collections.abc import Sequence
from pathlib import Path

from lattreg_cli import tuning
from lattreg_cli.gamut_mapping.neighbourhoods import Neighbourhoods, joined
from lattreg_cli.icc.container import Profile
from lattreg_cli.imaging.convert import source_of
from lattreg_cli.imaging.image_files import open_image
from lattreg_cli.imaging.neighbours import neighbourhoods_of

_LEAST_NEIGHBOURHOODS = 300  # of each picture, while the total stays within the next
_MOST_NEIGHBOURHOODS = 30_000


def neighbourhoods_per_picture(pictures: int) -> int:
    wanted = max(tuning.PICTURE_NEIGHBOURHOODS // pictures, _LEAST_NEIGHBOURHOODS)
    return max(min(wanted, _MOST_NEIGHBOURHOODS // pictures), 1)


def read_neighbourhoods(path: Path, override: Profile | None, count: int) -> tuple[Neighbourhoods, Sequence[Profile]]:
    """That many from each page of a file, but for previews, and the pages' profiles."""
    with open_image(path) as all_pages:
        pages = [page for page in all_pages if not page.is_preview] or all_pages
        sources = [source_of(page, override)[0] for page in pages]
        parts = [neighbourhoods_of(page, source, count) for page, source in zip(pages, sources, strict=True)]
    return joined(parts), sources
