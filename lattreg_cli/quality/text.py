"""A summary, laid out for the terminal."""

from collections.abc import Iterator
from dataclasses import astuple

from lattreg_cli.quality.differences import ErrorStats
from lattreg_cli.quality.summary import ProfileScores, Summary, contest_lines, trait_rows, worst_patches
from lattreg_cli.quality.wording import finding_label

_WORST_SHOWN = 5
_COLUMNS = ("mean", "median", "95%", "max")


def as_text(summary: Summary) -> str:
    verdict = summary.verdict(summary.failures)
    paragraphs = [
        [f"{summary.evaluation.profile.name}: {summary.basis}"],
        *_findings(summary),
        [f"Verdict: {verdict.grade}. {verdict.sentence}"],
        [*_error_table(summary.profiles), _how_print_error_is_known(summary), *summary.assessment.remarks],
        *map(_contest, summary.profiles[1:]),
        *_traits(summary),
        _worst_table(summary),
    ]
    return "\n\n".join("\n".join(lines) for lines in paragraphs)


def _findings(summary: Summary) -> Iterator[list[str]]:
    for heading, findings in summary.findings_by_heading.items():
        lines = [heading]
        for finding in findings:
            said = [*finding.seen.splitlines(), f"{finding.cause} {finding.remedy}".strip()]
            lines += [f"  {finding_label(finding)}", *(f"    {line}" for line in said)]
        yield lines


def _how_print_error_is_known(summary: Summary) -> str:
    if summary.evaluation.is_measured:
        return "The print error is measured."
    return "The print error is an estimate; `chart --verify`, then `evaluate --target`, measures it."


def _contest(other: ProfileScores) -> list[str]:
    return [f"Against {other.evaluation.profile.name}", *(f"  {line}" for line in contest_lines(other))]


def _traits(summary: Summary) -> Iterator[list[str]]:
    details = _labelled(summary.details)
    if len(summary.profiles) == 1:
        yield details + _labelled(trait_rows(summary.profiles[0]))
        return
    yield details
    for scores in summary.profiles:
        yield [scores.evaluation.profile.name, *(f"  {line}" for line in _labelled(trait_rows(scores)))]


def _labelled(rows: dict[str, str]) -> list[str]:
    return [f"{name:<14}{' '.join(text.split())}" for name, text in rows.items()]


def _worst_table(summary: Summary) -> list[str]:
    worst = worst_patches(summary.evaluation)[:_WORST_SHOWN]
    width = max(len("worst patches"), *(len(patch["label"]) for patch in worst))
    lines = [f"{'worst patches':<{width}}    R   G   B  forward   print"]
    for patch in worst:
        rgb = "".join(f"{value:4.0f}" for value in patch["rgb"])
        lines.append(f"{patch['label']:<{width}} {rgb} {patch['forward']:8.2f}{patch['print']:8.2f}")
    return lines


def _error_table(profiles: list[ProfileScores]) -> list[str]:
    rows = []
    for direction in ("forward", "print"):
        for scored in profiles:
            differences = getattr(scored.evaluation, direction)
            name = f"{direction:<8}{scored.evaluation.profile.name if len(profiles) > 1 else ''}"
            groups = (astuple(ErrorStats.of(errors)) for errors in (differences.de76, differences.de2000))
            rows.append((name, "    ".join("".join(f"{value:7.2f}" for value in group) for group in groups)))
    heading = "".join(f"{name:>7}" for name in _COLUMNS)
    table = [("", f"{'   ΔE76':<32}   ΔE2000"), ("", f"{heading}    {heading}"), *rows]
    width = max(len(name) for name, _ in table)
    return [f"{name:<{width}}{cells}" for name, cells in table]
