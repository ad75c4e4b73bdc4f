"""Which images a command line means, and an output name of its own for each."""

import os
import re
import unicodedata
from collections import defaultdict, deque
from collections.abc import Iterable, Sequence
from functools import cache
from pathlib import Path

from lattreg_cli.errors import ChoiceError, InputError
from lattreg_cli.imaging.earlier_outputs import read_mark
from lattreg_cli.imaging.image_files import FORMATS, READ_FORMATS, READ_SUFFIXES
from lattreg_cli.outputs import digest_of_ways, origin_of

# In a folder, these are passed over without a word. Any other file is named as skipped.
_COMPANIONS = {".icc", ".icm", ".xmp", ".yaml", ".ini", ".db"}


def find_images(paths: Iterable[Path], recursive: bool, avoided: Path | None) -> tuple[dict[Path, Path], list[Path]]:
    """Each image once, with the way to it from the folder that was named, and what else the folders hold."""
    images: dict[Path, tuple[Path, Path]] = {}
    others = []
    avoided_identity = avoided and _identity(avoided)
    # Each path comes with the way to its folder, or with None if it was named itself.
    pending: deque[tuple[Path, Path | None]] = deque((path, None) for path in paths)
    while pending:
        path, way = pending.popleft()
        is_named, is_folder = way is None, path.is_dir()
        if is_folder and not is_named and _identity(path) == avoided_identity:
            continue
        if is_folder and (is_named or (recursive and not path.is_symlink())):
            inside = Path() if way is None else way / path.name
            visible = [item for item in path.iterdir() if not item.name.startswith(".")]
            pending.extendleft((item, inside) for item in sorted(visible, reverse=True))
        elif is_named or (path.suffix.lower() in READ_SUFFIXES and not is_folder):
            images.setdefault(_real_place(path), (path, way or Path()))
        elif path.suffix.lower() not in _COMPANIONS:
            others.append(path)
    if not images:
        raise InputError(f"found no {READ_FORMATS} image; name the images or their folder, or add --recursive")
    return dict(images.values()), others


def _real_place(path: Path) -> Path:
    """The path through no link, though the file itself may be one."""
    return Path(os.path.realpath(path.parent), path.name)


class Origins:
    """The origins that a run's images would give their outputs, in any folder.

    The way from an output to its source goes some steps up to a folder that holds both, and then down. So the digests
    are worked out for each such folder and number of steps, not for each output, and the time grows only linearly.
    """

    def __init__(self, images: Iterable[Path]) -> None:
        self._ways_down = defaultdict(list)
        for image in map(_real_place, images):
            for steps, folder in enumerate(image.parents, 1):
                self._ways_down[folder].append("/".join(image.parts[-steps:]))
        self._digests = cache(self._digests_through)

    def holds(self, origin: str, output_folder: Path) -> bool:
        start = Path(os.path.realpath(output_folder))
        return any(origin in self._digests(folder, steps) for steps, folder in enumerate([start, *start.parents]))

    def _digests_through(self, folder: Path, steps_up: int) -> set[str]:
        return {digest_of_ways(["../" * steps_up + way]) for way in self._ways_down[folder]}


def default_outputs(images: Sequence[Path], folder: Path | None, ending: str) -> dict[Path, Path]:
    """For each image, IMAGE + `ending` beside it or in `folder`, or the name that an earlier run gave it.

    A longer name is taken where images would share one, or where it holds another image's output.
    """
    outputs: dict[Path, Path] = {}
    taken: set[str] = set()
    rivals: dict[str, dict[Path, list[Path]]] = defaultdict(dict)  # by the name that they would share
    for image in images:
        place = folder or image.parent
        origin = origin_of([image], place)
        names = [place / (stem + ending) for stem in _stems(image, origin)]
        marks = {name: read_mark(name) for name in names if os.path.lexists(name)}
        taken.update(_identity(name) for name, mark in marks.items() if mark)
        if own := [name for name, mark in marks.items() if mark and mark.origin == origin]:
            outputs[image] = own[0]
        else:
            rivals[_identity(names[0])][image] = names
    for group in sorted(rivals.values(), key=len):  # an image without a rival has first call on its name
        # Rivals all take the same kind of name: the first kind that tells them apart and is free.
        kinds = list(zip(*group.values(), strict=True))
        if folder and len(group) == 1:
            del kinds[1]  # an earlier run's namesake is most likely another folder's, with the same extension
        free = (names for names in kinds if len(set(map(_identity, names)) - taken) == len(group))
        chosen = next(free, kinds[-1])
        outputs.update(zip(group, chosen, strict=True))
        taken.update(map(_identity, chosen))
    return outputs


def _stems(image: Path, origin: str) -> list[str]:
    """Ever more particular: "a", "a.jpg", "smith-a", and one with a digest of the path."""
    with_folder = f"{_real_place(image).parent.name}-{image.stem}".lstrip(".")
    return [image.stem, image.name, with_folder, f"{image.stem}-{origin}"]


def renaming_notes(image: Path, output: Path, ending: str) -> tuple[str, ...]:
    usual = image.stem + ending
    return () if output.name == usual else (f"goes to {output.name}, since {usual} would not tell it from a namesake",)


def _identity(path: Path) -> str:
    """Equal for names that are one file on any usual file system."""
    return unicodedata.normalize("NFC", os.path.realpath(path)).casefold()


def check_suffix(suffix: object) -> str:
    if not isinstance(suffix, str) or re.search(r'[\x00-\x1f/\\:*?"<>|]', suffix):
        raise ChoiceError(f"the suffix {suffix!r} cannot be part of a file's name; give one such as .lab or _8x10")
    return suffix


def split_output(output: str | os.PathLike[str] | None, several: bool) -> tuple[Path | None, Path | None]:
    """The folder, or else the file, that an output names. `several` is whether there is more than one image."""
    if output is None:
        return None, None
    if not isinstance(output, str | os.PathLike) or not (text := os.fspath(output)):
        raise InputError("the output is empty or is not a path; give a file or a folder")
    path = Path(text)
    if text == "-":
        raise InputError("an image cannot go to standard output; give a file or a folder in place of -")
    if path.is_dir() or text.endswith(("/", os.sep)) or not (path.suffix or path.exists()):
        return path, None
    if several and (path.suffix.lower() in FORMATS or path.exists()):
        raise InputError(f"the output {text} is one file, but there are several images; give a folder")
    return (path, None) if several else (None, path)
