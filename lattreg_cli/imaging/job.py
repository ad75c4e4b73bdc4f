"""One image of a batch."""

from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Literal

from lattreg_cli.errors import InputError
from lattreg_cli.outputs import Output


@dataclass(frozen=True)
class Job:
    """One input: first what is planned for it, then how that went."""

    input: Path
    status: Literal["planned", "converted", "skipped", "failed"] = "planned"
    output: Path | None = None
    message: str | None = None  # why it was skipped or failed
    pixels: int = 0  # of the input
    source: str | None = None  # the description of the profile it was converted from
    notes: tuple[str, ...] = ()
    out_of_gamut: float | None = None  # share of the pixels, with a gamut warning
    unmatched: float | None = None  # share of the first page that cannot be printed as the simulated printer would
    output_size: tuple[int, int] | None = None  # the width and height of the output's first page, in pixels
    ppi: float | None = None  # the input's pixels to an inch of the print, with a size
    target: Output | None = field(default=None, repr=False)

    def failed(self, cause: InputError | OSError) -> "Job":
        if isinstance(cause, OSError):
            cause = InputError(cause.strerror or str(cause), cause.filename or self.output)
        message = cause.message if cause.file in (None, self.input) else str(cause)
        return replace(self, status="failed", output=None, message=message, notes=())

    def with_note(self, note: str) -> "Job":
        return replace(self, notes=(*self.notes, note))

    def skipped(self, reason: str) -> "Job":
        return replace(self, status="skipped", message=reason, notes=())
