"""A sign that something went wrong with a print, its readings or the profile made from them."""

from dataclasses import dataclass
from typing import Literal, get_args

Kind = Literal["colour-managed", "weak-ink", "uneven", "over-inked", "drift", "misread", "poor-fit", "tables"]
KINDS: tuple[Kind, ...] = get_args(Kind)

# "corrected": the effect was taken out. "warning": the profile is built all the same. "fatal": it is not written.
Severity = Literal["corrected", "warning", "fatal"]


@dataclass(frozen=True)
class Finding:
    """`seen`, `cause` and `remedy` are whole sentences."""

    kind: Kind
    severity: Severity
    seen: str
    cause: str
    remedy: str
    indices: tuple[int, ...] = ()  # the patches concerned, from 0, among those that were read
    accepted: bool = False  # the user chose to build in spite of this kind

    @property
    def message(self) -> str:
        return " ".join(filter(None, (self.seen, self.cause, self.remedy)))

    def as_data(self) -> dict[str, object]:
        names = ("kind", "severity", "accepted", "message", "seen", "cause", "remedy")
        return {name: getattr(self, name) for name in names}
