"""How a message names a part of the chart, so that the user can find it."""

from collections import Counter
from collections.abc import Sequence

from lattreg_cli.measurements.patches import Patches

_MOST_LISTED = 6
_MOST_IN_A_STRIP = 40  # scattered IDs are listed in full up to this many


def listing(patches: Patches, indices: Sequence[int]) -> str:
    names = [patches.label(index) for index in indices[:_MOST_LISTED]]
    return ", ".join(names) + (", ..." if len(indices) > _MOST_LISTED else "")


def in_file(patches: Patches, index: int, text: str) -> str:
    """The text, led by the name of the file that this patch came from."""
    file = patches.origin(index).file
    return f"{file}: {text}" if file else text


def run_name(patches: Patches, run: Sequence[int]) -> str:
    """As "rows 211-231", "patches 55-81 (C1 to C27)", "patches 55-81 (strip 3)", or a list of scattered IDs."""
    origins = [patches.origin(index) for index in run]
    names = [patches.ids[index] for index in run]
    listed = f"{names[0]} to {names[-1]}"
    if all(name.isdecimal() for name in names):
        if len(names) > 1 and all(int(name) == int(names[0]) + step for step, name in enumerate(names)):
            listed = f"{names[0]}-{names[-1]}"
        else:
            listed = ", ".join(names[:_MOST_IN_A_STRIP]) + (", ..." if len(names) > _MOST_IN_A_STRIP else "")
    details = []
    if origins[0].name and origins[0].name != origins[0].id:
        details.append(f"{origins[0].name} to {origins[-1].name}")
    strips = {origin.location and origin.location[:2] for origin in origins}
    pages = {strip and strip[0] for strip in strips}
    if len(pages) == 1 and (page := pages.pop()):
        sizes = Counter(location.page for location in patches.locations if location)
        own_page = _page_in_file(patches, run[0], page)
        if len(sizes) > 1 and sizes[page] == len(run):
            details.append(f"page {own_page}")
        # A name such as C1 says where the strip is better than its number within the file does.
        elif (origins[0].name or names[0]).isdecimal() and len(strips) == 1 and (strip := strips.pop()):
            details.append(f"strip {strip[1]}" + (f" of page {own_page}" if own_page > 1 else ""))
    return f"{'patches' if origins[0].id else 'rows'} {listed}" + (f" ({', '.join(details)})" if details else "")


def _page_in_file(patches: Patches, index: int, page: int) -> int:
    """The pages of pooled files are numbered on from one another, which this undoes."""
    earlier = patches.origins[: [origin.file for origin in patches.origins].index(patches.origin(index).file)]
    return page - max((origin.location.page for origin in earlier if origin.location), default=0)
