"""Whether one profile's errors are lower than another's, by the one-sided Wilcoxon test of Garcia & Gupta."""

from dataclasses import dataclass

from lattreg_cli.arrays import Array
from lattreg_cli.quality.evaluation import Evaluation

SIGNIFICANCE = 0.05


@dataclass(frozen=True)
class Contest:
    """The p-values of "this profile's errors are lower" and of "the other's are", paired by patch."""

    p_lower: float
    p_higher: float
    better: str | None  # the profile's file, where the difference is significant


def compare(this: Evaluation, other: Evaluation) -> dict[str, Contest]:
    """Both must have been scored on the same patches, by the same printer model."""
    contests = {}
    for direction in ("forward", "print"):
        lower, higher = _one_sided(getattr(this, direction).de76 - getattr(other, direction).de76)
        better = this.profile.name if lower < SIGNIFICANCE else other.profile.name if higher < SIGNIFICANCE else None
        contests[direction] = Contest(lower, higher, better)
    return contests


def _one_sided(differences: Array) -> tuple[float, float]:
    from scipy.stats import wilcoxon  # slow to import

    if not differences.any():
        return 1.0, 1.0
    lower, higher = (float(wilcoxon(differences, alternative=side).pvalue) for side in ("less", "greater"))
    return lower, higher
