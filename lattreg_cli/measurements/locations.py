"""Where each patch lies on the chart, from names such as B7 or from page, row and column numbers."""

import re
from collections import Counter
from collections.abc import Sequence

from lattreg_cli.measurements.patches import Location

# ProfileMaker follows Z with 2A, Argyll with AA, and i1Profiler with the ASCII that comes next.
# A page may come first, as in 2-B7.
_LETTERS_FIRST = re.compile(
    r"(?:(?P<page>\d{1,3})[-:/. ])?(?P<letters>\d?[A-Za-z]{1,3}|[A-~])[-: ]?(?P<number>\d{1,5})"
)
_NUMBER_FIRST = re.compile(r"(?P<page>)(?P<number>\d{1,5})[-: ]?(?P<letters>[A-Za-z]{1,3})")


def from_names(names: Sequence[str]) -> list[Location] | None:
    """Letters name the strip, and the number counts along it."""
    matches = [match for name in names if (match := _LETTERS_FIRST.fullmatch(name) or _NUMBER_FIRST.fullmatch(name))]
    if len(matches) < len(names):
        return None
    letters, numbers = [match["letters"] for match in matches], [int(match["number"]) for match in matches]
    in_order = sorted(set(letters), key=lambda text: (len(text), text))
    strip_of = {text: strip for strip, text in enumerate(in_order, 1)}
    pages = [int(match["page"] or 1) for match in matches]
    return _on_pages(pages, [strip_of[text] for text in letters], numbers)


def from_grid(pages: Sequence[str], strips: Sequence[str], positions: Sequence[str]) -> list[Location] | None:
    columns = [[page or "1" for page in pages], strips, positions]
    if all(re.fullmatch(r"[0-9]{1,5}", cell) for column in columns for cell in column):
        return _on_pages(*([int(cell) for cell in column] for column in columns))
    return from_names([f"{page}-{strip}{position}" for page, strip, position in zip(*columns, strict=True)])


def _counted_from_one(numbers: list[int]) -> list[int]:
    return [number + 1 for number in numbers] if min(numbers) == 0 else numbers


def _on_pages(pages: list[int], strips: list[int], positions: list[int]) -> list[Location] | None:
    """Counted from 1. A place that comes again is on a further page. One long strip is a numbering, not a layout."""
    if len(set(strips)) < 2 or len(set(positions)) < 2:
        return None
    pages, strips, positions = map(_counted_from_one, (pages, strips, positions))
    seen: Counter[tuple[int, int, int]] = Counter()
    last_page, locations = max(pages), []
    for place in zip(pages, strips, positions, strict=True):
        locations.append(Location(place[0] + last_page * seen[place], *place[1:]))
        seen[place] += 1
    return locations
