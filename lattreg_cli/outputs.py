"""The one rule for what an output may replace, and writing so that a failure loses nothing.

An output replaces only an empty file, or lattreg's own earlier output of the same kind. Under a default name, that
earlier output must also have been made from the same source paths. Anything else, and anything read-only, unreadable or
edited, needs `force`. Nothing ever replaces an input. Where the earlier output holds work that cannot be made
again, such as other readings, it is first copied to NAME.bak.
"""

import filecmp
import hashlib
import itertools
import os
import shutil
import stat
import unicodedata
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

from lattreg_cli.errors import InputError

_OWNER = stat.S_IRUSR | stat.S_IWUSR


class Mark(NamedTuple):
    """How a file that lattreg wrote says so."""

    kind: str  # as messages name it, such as "profile" or "print"
    origin: str = ""  # from `origin_of`
    edited: bool = False  # whether it is known to have been changed since


def origin_of(sources: Sequence[Path], folder: Path) -> str:
    """A digest of the way from an output's folder to its sources. It survives a move of both, and tells no name."""
    ways = []
    for source in sources:
        way = str(Path(os.path.realpath(source.parent), source.name))
        with suppress(ValueError):  # on another Windows drive
            way = os.path.relpath(way, os.path.realpath(folder))
        ways.append(Path(way).as_posix())
    return digest_of_ways(ways) if ways else ""


def digest_of_ways(ways: Sequence[str]) -> str:
    encoded = sorted(os.fsencode(unicodedata.normalize("NFC", way)) for way in ways)
    return hashlib.sha256(b"\0".join(encoded)).hexdigest()[:16]


@dataclass(frozen=True)
class Output:
    """A file to be written. Call `check` before long work, and store `mark` in what is written."""

    path: Path
    kind: str
    read_mark: Callable[[Path], Mark | None]  # of an existing file: None, or an InputError, if it is not lattreg's
    sources: Sequence[Path] = ()  # what it is made from
    other_inputs: Sequence[Path] = ()  # anything else that the run reads
    is_default: bool = False  # whether lattreg chose the name
    force: bool = False
    private: bool = False  # whether it must be no more readable to others than its sources are

    @property
    def mark(self) -> Mark:
        return Mark(self.kind, origin_of(self.sources, self.path.parent))

    def check(self) -> None:
        path = self.path
        if str(path) == "-":
            raise InputError(f"a {self.kind} cannot go to standard output; give a file name in place of -")
        if path.exists() and not path.is_file():
            raise InputError("is a folder or a device, not a file; give a file name for the output", path)
        if not path.parent.is_dir():
            raise InputError(f"cannot be written, since there is no folder {path.parent}; create it first", path)
        if self._is_input(path):
            raise InputError("is also an input and would be overwritten; choose another output name", path)
        if path.exists() and not self.force and (problem := self._objection()):
            raise InputError(f"{problem}; choose another output name, or add --force to replace it", path)

    def _objection(self) -> str | None:
        status = self.path.stat()
        # The permission bits say what the owner meant, even to a superuser, whom `access` lets do anything.
        if not (status.st_mode & 0o444 and os.access(self.path, os.R_OK)):
            return "exists and cannot be read"
        if not (status.st_mode & 0o222 and os.access(self.path, os.W_OK)):
            return "is read-only"
        if status.st_size == 0:
            return None
        found = None
        with suppress(InputError, OSError):
            found = self.read_mark(self.path)
        if found is None or found.kind != self.kind:
            return f"exists and is not a {self.kind} that lattreg made"
        if found.edited:
            return f"has been edited since lattreg made this {self.kind}"
        if self.is_default and found != self.mark:
            return f"is a {self.kind} made from {'another' if found.origin else 'an unknown'} source"
        return None

    @contextmanager
    def writing(self) -> Iterator[Path]:
        """Yield a scratch path, which replaces the output only if the block ends well."""
        self.check()
        target = self.path.resolve()  # write through a symbolic link instead of replacing it
        scratch = target.with_name(f".lattreg-{os.urandom(6).hex()}.part")
        try:
            scratch.touch(exist_ok=False)
            self._set_permissions(scratch, target)
            yield scratch
            self.check()  # another run may have taken the name meanwhile
            if os.name == "nt" and target.exists():
                target.chmod(_OWNER)  # Windows does not replace a read-only file
            scratch.replace(target)
        except OSError as error:
            if error.filename is None or Path(error.filename) == scratch:
                raise InputError(f"cannot be written: {error.strerror or error}", self.path) from error
            raise
        finally:
            scratch.unlink(missing_ok=True)

    def write(self, data: bytes) -> None:
        with self.writing() as scratch:
            scratch.write_bytes(data)

    def back_up(self) -> Path:
        """Copy the existing file to NAME.bak. An earlier backup moves to the first free NAME.1.bak, NAME.2.bak, ..."""
        backup = self.path.with_name(f"{self.path.name}.bak")
        if backup.is_file() and not backup.samefile(self.path) and filecmp.cmp(self.path, backup, shallow=False):
            return backup
        if os.path.lexists(backup):
            numbered = (backup.with_suffix(f".{number}.bak") for number in itertools.count(1))
            free = next(path for path in numbered if not os.path.lexists(path))
            if backup.is_dir() or self._is_input(backup):
                backup = free
            else:
                backup.rename(free)
        copy = Output(backup, "backup", lambda path: None, [self.path], private=True)
        with copy.writing() as scratch:
            shutil.copyfile(self.path, scratch)
        return backup

    def _is_input(self, path: Path) -> bool:
        return any(_same_file(path, source) for source in (*self.sources, *self.other_inputs))

    def _set_permissions(self, scratch: Path, target: Path) -> None:
        mode = stat.S_IMODE((target if target.exists() else scratch).stat().st_mode)
        for source in self.sources if self.private else ():
            mode &= _access_to(source, scratch)
        with suppress(PermissionError):  # a memory card or a network share may have no permissions to set
            scratch.chmod(mode | _OWNER)


def _access_to(source: Path, output: Path) -> int:
    """The permissions that the output's group, and everyone else, have for the source.

    Those who may not enter one of the source's folders have none, unless that folder shuts them out of the output too.
    """

    def permissions(path: Path) -> tuple[int, int]:
        status = path.stat()
        group, others = (status.st_mode >> 3) & 0o7, status.st_mode & 0o7
        return group if status.st_gid == output.stat().st_gid else others, others

    group, others = permissions(source)
    for folder in set(source.resolve().parents) - set(output.parents):
        group_may_enter, others_may_enter = (bits & stat.S_IXOTH for bits in permissions(folder))
        group = group if group_may_enter else 0
        others = others if others_may_enter else 0
    return group << 3 | others


def _same_file(first: Path, second: Path) -> bool:
    return first.samefile(second) if first.exists() and second.exists() else first.resolve() == second.resolve()
