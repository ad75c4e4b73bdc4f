"""Findings and colours, as the terminal and the reports write them."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace

from lattreg_cli.arrays import Array
from lattreg_cli.findings import Finding

_MOST_LINES = 10  # of one finding
_SEVERITIES = {"corrected": "Corrected", "warning": "Warning"}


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
    return f"{_SEVERITIES.get(finding.severity, 'Serious')}: {finding.kind}" + (
        ", accepted" if finding.accepted else ""
    )


def format_lab(lab: Array) -> str:
    return ", ".join(f"{value:z.1f}" for value in lab)
