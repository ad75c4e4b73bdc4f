"""A summary, laid out for the terminal."""

from dataclasses import astuple

from lattreg_cli.quality.differences import ErrorStats
from lattreg_cli.quality.summary import Scored, Summary, contest_lines, trait_rows, worst_patches
from lattreg_cli.quality.wording import finding_label

_WORST_SHOWN = 5
_COLUMNS = ("mean", "median", "95%", "max")


def as_text(summary: Summary) -> str:
    first, *others = summary.profiles
    lines = [f"{first.evaluation.profile.name}: {summary.basis}"]
    for heading, findings in summary.findings_by_heading.items():
        lines += ["", heading]
        for finding in findings:
            said = [*finding.seen.splitlines(), f"{finding.cause} {finding.remedy}".strip()]
            lines += [f"  {finding_label(finding)}", *(f"    {line}" for line in said)]
    verdict = summary.verdict(summary.failures)
    lines += ["", f"Verdict: {verdict.grade}. {verdict.sentence}", "", *_error_table(summary.profiles)]
    if summary.evaluation.is_measured:
        lines.append("The print error is measured.")
    else:
        lines.append("The print error is an estimate; `chart --verify`, then `evaluate --target`, measures it.")
    lines += summary.assessment.remarks
    for other in others:
        lines += ["", f"Against {other.evaluation.profile.name}", *(f"  {line}" for line in contest_lines(other))]
    lines += ["", *(f"{name:<14}{' '.join(text.split())}" for name, text in summary.details.items())]
    for scored in summary.profiles:
        lines += ["", scored.evaluation.profile.name] if others else []
        lines += [f"{'  ' if others else ''}{name:<14}{text}" for name, text in trait_rows(scored).items()]
    worst = worst_patches(summary.evaluation)[:_WORST_SHOWN]
    width = max(len("worst patches"), *(len(patch["label"]) for patch in worst))
    lines += ["", f"{'worst patches':<{width}}    R   G   B  forward   print"]
    for patch in worst:
        rgb = "".join(f"{value:4.0f}" for value in patch["rgb"])
        lines.append(f"{patch['label']:<{width}} {rgb} {patch['forward']:8.2f}{patch['print']:8.2f}")
    return "\n".join(lines)


def _error_table(profiles: list[Scored]) -> list[str]:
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
