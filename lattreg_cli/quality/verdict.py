"""A grade for a profile, in plain words. The figures give it, and what was found in the print can only lower it."""

from collections.abc import Sequence
from dataclasses import dataclass
from math import inf
from typing import NamedTuple

from lattreg_cli.quality.assessment import Assessment
from lattreg_cli.quality.evaluation import Evaluation
from lattreg_cli.quality.traits import VISIBLE_INK, Traits


class Grade(NamedTuple):
    name: str
    most_mean: float  # ΔE76 in either direction; about 2 is just visible
    most_p95: float
    sentence: str


GRADES = EXCELLENT, GOOD, FAIR, POOR = (
    Grade(
        "Excellent", 1.0, 2.3, "Colours that this printer can reach print so accurately that errors are hard to see."
    ),
    Grade("Good", 2.0, 4.5, "Most colours that this printer can reach print accurately; a few are slightly off."),
    Grade("Fair", 3.5, 8.0, "Printed colours are close, but differences show side by side."),
    Grade("Poor", inf, inf, "Printed colours are visibly off."),
)
# The best grade that a finding of the build allows, by its severity and by whether it was accepted.
_CAPS = {
    ("corrected", False): GOOD,
    ("corrected", True): GOOD,
    ("warning", False): FAIR,
    ("warning", True): GOOD,
    ("fatal", False): POOR,
    ("fatal", True): FAIR,
}
VISIBLE_CAST = 2.0  # mean chroma of the grays
VISIBLE_ERROR = 8.0  # ΔE76 that shows even without the original beside it


@dataclass(frozen=True)
class Verdict:
    grade: str
    sentence: str
    cautions: Sequence[str] = ()


def give_verdict(assessment: Assessment, traits: Traits, failures: Sequence[str]) -> Verdict:
    if failures:
        return Verdict("Failed", "This profile did not pass its checks.", failures)
    evaluation, cap = assessment.evaluation, _best_allowed(assessment)
    if evaluation.basis == "training" and cap is not POOR:
        return Verdict("Untested", "These readings cannot show how accurate the profile is.")
    grade = _by_figures(evaluation)
    sentences = [grade.sentence]
    is_explained = any(each.severity != "corrected" for each in (*assessment.findings, *assessment.test_findings))
    if GRADES.index(cap) > GRADES.index(grade):
        grade, sentences = cap, ["The findings above lower the grade, which the figures alone would put higher."]
    elif grade in (FAIR, POOR) and is_explained:
        sentences.append("The findings above give the likely cause.")
    elif grade is POOR:
        sentences.append("Check the printer, then measure a new chart.")
    if evaluation.mean_limit is not None:
        sentences.append(f"The mean error is unlikely to exceed {evaluation.mean_limit:.2f} ΔE76.")
    if assessment.unevenness_unchecked:
        sentences += [assessment.unevenness_unchecked, "The grade holds only if the chart printed evenly."]
    return Verdict(grade.name, " ".join(sentences), _cautions(evaluation, traits))


def _best_allowed(assessment: Assessment) -> Grade:
    caps = [_CAPS.get((finding.severity, finding.accepted), POOR) for finding in assessment.findings]
    if assessment.test_findings:
        caps.append(GOOD)  # no lower, since the figures already show most of what these did
    return max(caps, key=GRADES.index, default=EXCELLENT)


def _by_figures(evaluation: Evaluation) -> Grade:
    """A cross-validated mean is only an estimate, so there the grade goes by its upper limit."""
    both = evaluation.stats.values()
    mean = evaluation.mean_limit or max(stats.mean for stats in both)
    p95 = max(stats.p95 for stats in both)
    return next((grade for grade in GRADES if mean <= grade.most_mean and p95 <= grade.most_p95), POOR)


def _cautions(evaluation: Evaluation, traits: Traits) -> list[str]:
    errors, cautions = evaluation.print.de76, []
    # Cross-validation's worst cases are the gamut's corners, left out; the finished profile has them.
    if evaluation.basis != "cross-validation" and (far := int((errors > VISIBLE_ERROR).sum())):
        cautions.append(f"{far} of the {len(errors)} patches missed by more than {VISIBLE_ERROR:g} ΔE")
    if traits.gray and traits.gray.chroma.mean() > VISIBLE_CAST:
        cautions.append("grays have a visible colour cast")
    if traits.shadow_steps and min(traits.shadow_steps.values()) <= 0:
        cautions.append("some of the darkest tones merge")
    if traits.ink_on_white >= VISIBLE_INK:
        cautions.append("the profile puts a little ink on white")
    return cautions
