"""The errors that users are meant to see."""

from collections.abc import Sequence
from os import PathLike
from typing import Any


class InputError(Exception):
    """Bad input. The message gives the cause and the remedy; the file and line, where known, go before it."""

    def __init__(self, message: str, file: str | PathLike[str] | None = None, line: int | None = None) -> None:
        place = [str(file)] if file is not None else []
        if line is not None:
            place.append(f"line {line}")
        super().__init__(f"{', '.join(place)}: {message}" if place else message)
        self.message, self.file, self.line = message, file, line


class ChoiceError(InputError):
    """A choice that cannot be met whatever the files hold. The command line reports it as bad usage."""


class CheckFailed(InputError):
    """The work was done, but its result failed a check and was not written. `result` holds it, with the reasons."""

    def __init__(self, failures: Sequence[str], result: Any) -> None:
        super().__init__("\n".join(failures))
        self.failures, self.result = list(failures), result
