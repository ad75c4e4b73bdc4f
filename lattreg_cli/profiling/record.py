"""What a profile remembers of its making, beside its settings and its model."""

import json
from contextlib import suppress
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any, get_args

from lattreg_cli.errors import InputError
from lattreg_cli.findings import Finding, Severity
from lattreg_cli.icc.container import Profile, read_profile
from lattreg_cli.icc.tags import decode_text, encode_text
from lattreg_cli.outputs import Mark, Output
from lattreg_cli.profiling.settings import SETTINGS_TAG

RECORD_TAG = "ltrc"
PROFILE_KIND = "profile"


@dataclass(frozen=True)
class Record:
    findings: tuple[Finding, ...] = ()  # without their indices, since the profile holds only the readings that it used
    remarks: tuple[str, ...] = ()  # on the base profile, and on whether more patches would pay
    origin: str = ""  # for the overwrite rule
    unevenness_unchecked: str = ""  # a sentence that says why, if the print's evenness could not be checked

    def encode(self) -> bytes:
        findings = [asdict(finding) | {"indices": ()} for finding in self.findings]
        return encode_text(json.dumps(asdict(self) | {"findings": findings}))


def embedded_record(profile: Profile) -> Record:
    """An empty record, for a profile that has none."""
    if RECORD_TAG not in profile.tags:
        return Record()
    try:
        stored = json.loads(decode_text(profile.tags[RECORD_TAG]))
        names = ("kind", "severity", "seen", "cause", "remedy")
        findings = tuple(
            Finding(accepted=bool(each["accepted"]), **{name: _text(each[name]) for name in names})
            for each in stored["findings"]
        )
        if any(finding.severity not in get_args(Severity) for finding in findings):
            raise ValueError("unknown severity")
        unchecked = _text(stored.get("unevenness_unchecked", ""))
        return Record(findings, tuple(map(_text, stored["remarks"])), _text(stored["origin"]), unchecked)
    except (ValueError, TypeError, KeyError, RecursionError) as error:
        raise InputError("has a damaged record of its making; copy or build the profile again", profile.name) from error


def _text(stored: Any) -> Any:
    if not isinstance(stored, str):
        raise TypeError("expected text")
    return stored


def write_profile(output: Output, data: bytes, readings_tag: bytes) -> Path | None:
    """Returns the backup that was made if this replaces a profile of other readings, which may be their only copy."""
    with output.writing() as scratch:
        scratch.write_bytes(data)
        return output.back_up() if _holds_other_readings(output.path, readings_tag) else None


def _holds_other_readings(path: Path, readings_tag: bytes) -> bool:
    with suppress(InputError, OSError):
        return read_profile(path).tags.get("targ", readings_tag) != readings_tag
    return False


def profile_mark(path: Path) -> Mark | None:
    profile = read_profile(path)
    is_ours = profile.is_printer and SETTINGS_TAG in profile.tags
    return Mark(PROFILE_KIND, embedded_record(profile).origin) if is_ours else None
