"""Findings and colours, as the terminal and the reports write them."""

import re
from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import replace
from itertools import takewhile
from pathlib import PurePath

from lattreg_cli.findings import Finding

_MOST_LINES = 10  # of one finding
_SEVERITIES = {"corrected": "Corrected", "warning": "Warning"}
_COMMAND_LINE = re.compile(r"(?<![\w-])(--[a-z]|-[op]\b)|`|\blattreg (chart|profile|evaluate|compare|apply)\b")
_ASIDE = re.compile(r" ?\([^()]*\)")
_SENTENCE_GAP = re.compile(r"(?<=\.) +")
_CLAUSE_GAP = re.compile(r"(?=; |, or )")


def gather_findings(findings: Sequence[Finding]) -> list[Finding]:
    """The gravest first. Those that differ only in what was seen become one, with a line for each."""
    lines: dict[Finding, list[str]] = defaultdict(list)
    for finding in findings:
        lines[replace(finding, seen="", indices=())].append(finding.seen)
    gathered = []
    for finding, seen in lines.items():
        if len(seen) > _MOST_LINES:
            seen = [*seen[: _MOST_LINES - 1], f"There are {len(seen) - _MOST_LINES + 1} more like these."]
        gathered.append(replace(finding, seen="\n".join(seen)))
    return sorted(gathered, key=lambda finding: (finding.severity == "corrected", finding.severity == "warning"))


def finding_label(finding: Finding) -> str:
    """Such as "Warning: weak-ink". The kind is spelled as `--accept` takes it."""
    label = f"{_SEVERITIES.get(finding.severity, 'Serious')}: {finding.kind}"
    return f"{label}, accepted" if finding.accepted else label


def without_repeats(failures: Sequence[str], findings: Sequence[Finding]) -> list[str]:
    """The reasons for a failure, for a reader who has just been shown the findings that they quote."""
    shortened = []
    for failure in failures:
        for finding in findings:
            failure = failure.replace(f": {finding.seen}", ": see above.") if finding.seen else failure
        shortened.append(failure)
    return shortened


def without_options(text: str) -> str:
    """A message as a customer should read it: without the asides, clauses and sentences about the command line."""
    text = _ASIDE.sub(lambda aside: "" if _COMMAND_LINE.search(aside[0]) else aside[0], text)
    lines = []
    for line in text.splitlines():
        sentences = map(_before_first_option, _SENTENCE_GAP.split(line))
        lines.append(" ".join(filter(None, sentences)))
    return "\n".join(filter(None, lines))


def _before_first_option(sentence: str) -> str:
    clauses = _CLAUSE_GAP.split(sentence)
    kept = "".join(takewhile(lambda clause: not _COMMAND_LINE.search(clause), clauses))
    return f"{kept}." if kept and kept != sentence and sentence.endswith(".") else kept


def customer_names(paths: Sequence[str]) -> list[str]:
    """File names without their folders, numbered by their place where two are the same."""
    names = [PurePath(path).name for path in paths]
    return [f"{name} ({place})" if names.count(name) > 1 else name for place, name in enumerate(names, 1)]


def format_lab(lab: Iterable[float]) -> str:
    return ", ".join(f"{value:z.1f}" for value in lab)
