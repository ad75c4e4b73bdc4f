"""Whether the file that an output would replace is lattreg's own, and is still as it was written."""

from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

from lattreg_cli.errors import InputError
from lattreg_cli.files import MEGABYTE
from lattreg_cli.imaging import xmp
from lattreg_cli.imaging.image_files import DamagedImage, open_image
from lattreg_cli.imaging.marks import mark_of, properties_of
from lattreg_cli.imaging.seal import Seal
from lattreg_cli.outputs import Mark, Output

_ENDING_BYTES = 32  # a JPEG or PNG that has lost no more than this may still decode
_HEAD_BYTES = 2 * MEGABYTE  # how far into a damaged file its mark is looked for


def image_output(
    path: Path, kind: str, source: Path | None, other_inputs: Sequence[Path] = (), *, is_default: bool, force: bool
) -> Output:
    """An image file under the overwrite rule. It will be no more readable to others than its source is."""
    sources = [source] if source else []
    return Output(path, kind, _CheckedMarks(), sources, other_inputs, is_default, force, private=True)


def read_mark(path: Path) -> Mark | None:
    """What lattreg made this file as. None for any other file, and where there is no file."""
    try:
        with open_image(path) as pages:
            return mark_of(pages[0])
    except DamagedImage:
        found = _properties_if_cut_short(path)
        return Mark(found["Kind"], found.get("Origin", "")) if "Kind" in found else None
    except InputError:
        return None


class _CheckedMarks:
    """`read_mark`, which also tells an output that was edited. That takes reading it all, so it is done only once."""

    def __init__(self) -> None:
        self._marks: dict[tuple[int, ...], Mark | None] = {}

    def __call__(self, path: Path) -> Mark | None:
        status = path.stat()
        version = status.st_ino, status.st_size, status.st_mtime_ns, status.st_ctime_ns
        if version not in self._marks:
            mark = read_mark(path)
            self._marks[version] = mark and mark._replace(edited=_is_edited(path))
        return self._marks[version]


def _is_edited(path: Path) -> bool:
    """Whether it no longer fits its seal, for any cause but being cut short, which leaves no work to lose."""
    try:
        with open_image(path) as pages:
            seal = Seal.parse(properties_of(pages[0]).get("Seal", ""))
            if seal is None or seal.fits(path):  # version 0.2.0 sealed nothing
                return False
            missing = seal.file_bytes - path.stat().st_size
            if 0 < missing <= _ENDING_BYTES and _lacks_ending(path):
                return False
            if missing > 0:  # it was cropped, if it still decodes
                for load in pages[0].blocks():
                    load()
    except DamagedImage:
        return False
    return True


def _lacks_ending(path: Path) -> bool:
    """Whether it is without the last marker of a JPEG or a PNG. A TIFF has none."""
    data = path.read_bytes()
    return not data.endswith((b"\xff\xd9", b"IEND\xaeB`\x82")) and not data.startswith((b"II", b"MM"))


def _properties_if_cut_short(path: Path) -> dict[str, str]:
    """The mark of a damaged output that is shorter than it was written."""
    with suppress(OSError), path.open("rb") as file:
        found = xmp.own_properties(file.read(_HEAD_BYTES))
        seal = Seal.parse(found.get("Seal", ""))
        if seal and path.stat().st_size < seal.file_bytes:
            return found
    return {}
