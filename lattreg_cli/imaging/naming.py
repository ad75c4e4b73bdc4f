"""Which images a command line means, and an output name of its own for each."""

import os
import unicodedata
from collections import defaultdict, deque
from collections.abc import Iterable, Sequence
from pathlib import Path

from lattreg_cli.errors import InputError
from lattreg_cli.imaging.image_files import FORMATS, READ_FORMATS, READ_SUFFIXES, read_mark
from lattreg_cli.outputs import origin_of

# In a folder, these are passed over without a word. Any other file is named as skipped.
_COMPANIONS = {".icc", ".icm", ".xmp", ".yaml", ".ini", ".db"}


def find_images(paths: Iterable[Path], recursive: bool, avoided: Path | None) -> tuple[dict[Path, Path], list[Path]]:
    """Each image once, with the way to it from the folder that was named, and what else the folders hold."""
    images: dict[Path, tuple[Path, Path]] = {}
    others = []
    pending: deque[tuple[Path, Path | None]] = deque((path, None) for path in paths)
    while pending:
        path, way = pending.popleft()  # a path that was named has no way
        is_entered = recursive and not path.is_symlink() and not (avoided and _identity(path) == _identity(avoided))
        if path.is_dir() and (way is None or is_entered):
            inside = Path() if way is None else way / path.name
            pending.extendleft((item, inside) for item in sorted(path.iterdir(), reverse=True) if item.name[0] != ".")
        elif way is None or (path.suffix.lower() in READ_SUFFIXES and not path.is_dir()):
            images.setdefault(Path(os.path.realpath(path.parent), path.name), (path, way or Path()))
        elif path.suffix.lower() not in _COMPANIONS and not (avoided and _identity(path) == _identity(avoided)):
            others.append(path)
    if not images:
        raise InputError(f"found no {READ_FORMATS} image; name the images or their folder, or add --recursive")
    return dict(images.values()), others


def default_outputs(images: Sequence[Path], folder: Path | None, ending: str) -> dict[Path, Path]:
    """For each image, IMAGE + `ending` beside it or in `folder`, or the name that an earlier run gave it.

    A longer name is taken where images would share one, or where it holds another image's output.
    """
    outputs: dict[Path, Path] = {}
    taken: set[str] = set()
    rivals = defaultdict(list)
    for image in images:
        place = folder or image.parent
        origin = origin_of([image], place)
        by_folder = f"{Path(os.path.realpath(image.parent)).name}-{image.stem}".lstrip(".")
        stems = (image.stem, image.name, by_folder, f"{image.stem}-{origin}")
        names = [place / (stem + ending) for stem in stems]
        held = {name: found.origin for name in names if (found := read_mark(name))}
        taken.update(map(_identity, held))
        if own := [name for name in held if held[name] == origin]:
            outputs[image] = own[0]
        else:
            rivals[_identity(names[0])].append((image, names))
    for group in sorted(rivals.values(), key=len):  # an image without a rival has first call on its name
        choices = list(zip(*(names for _, names in group), strict=True))
        if folder and len(group) == 1:
            del choices[1]  # an earlier run's namesake is most likely another folder's, with the same suffix
        for choice in choices:
            if len(set(map(_identity, choice)) - taken) == len(group):
                break
        outputs |= {image: name for (image, _), name in zip(group, choice, strict=True)}
        taken.update(map(_identity, choice))
    return outputs


def renaming_notes(image: Path, output: Path, ending: str) -> tuple[str, ...]:
    usual = image.stem + ending
    return () if output.name == usual else (f"goes to {output.name}, since {usual} would not tell it from a namesake",)


def _identity(path: Path) -> str:
    """Equal for names that are one file on any usual file system."""
    return unicodedata.normalize("NFC", os.path.realpath(path)).casefold()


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
