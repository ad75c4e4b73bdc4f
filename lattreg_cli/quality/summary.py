"""An assessment as figures and words: what the terminal, the JSON and the report all say."""

from collections.abc import Sequence
from dataclasses import asdict, dataclass, replace
from typing import Any

import numpy as np

from lattreg_cli.arrays import Array
from lattreg_cli.findings import Finding
from lattreg_cli.profiling.settings import ProfileSettings, embedded_settings
from lattreg_cli.quality.assessment import Assessment
from lattreg_cli.quality.differences import Differences, ErrorStats
from lattreg_cli.quality.evaluation import Contest, Evaluation, compare
from lattreg_cli.quality.gates import Gates
from lattreg_cli.quality.traits import VISIBLE_INK, Traits, find_traits
from lattreg_cli.quality.verdict import Verdict, give_verdict
from lattreg_cli.quality.wording import format_lab, gather_findings

WORST_COUNT = 10
_BASIS_IN_WORDS = {
    "cross-validation": "cross-validated on the {} patches that it was built from",
    "test": "tested on {} independent patches",
    "repeat": "checked on {} new readings of the training patches, which shows drift and not accuracy on other colours",
    "training": "set against its own {} training patches, which shows how closely it fits them and NOT its accuracy",
    "verification": "verified on {} patches printed through the profile",
}


@dataclass(frozen=True)
class ProfileScores:
    """One profile's part of a summary."""

    evaluation: Evaluation
    traits: Traits
    contests: dict[str, Contest] | None = None  # against the first profile

    @property
    def source(self) -> str:
        """Traits are "estimated" from a test print, but only "predicted" by a model of the profile's own chart."""
        return "predicted" if self.evaluation.basis in ("cross-validation", "training") else "estimated"

    @property
    def gray_source(self) -> str:
        return "measured" if self.traits.gray and self.traits.gray.is_measured else self.source


@dataclass(frozen=True)
class Summary:
    assessment: Assessment
    profiles: list[ProfileScores]  # the evaluated one first
    gates: Gates
    settings: ProfileSettings  # those of the evaluated profile, or the defaults for another maker's

    @classmethod
    def of(cls, assessment: Assessment, gates: Gates, shop: str | None = None) -> "Summary":
        first = assessment.evaluation
        others = [ProfileScores(other, find_traits(other), compare(first, other)) for other in assessment.others]
        settings = embedded_settings(first.profile) or ProfileSettings()
        settings = settings if shop is None else replace(settings, shop=shop)
        return cls(assessment, [ProfileScores(first, find_traits(first)), *others], gates, settings)

    @property
    def evaluation(self) -> Evaluation:
        return self.assessment.evaluation

    @property
    def basis(self) -> str:
        return _BASIS_IN_WORDS[self.evaluation.basis].format(len(self.evaluation.patches))

    @property
    def failures(self) -> list[str]:
        if self.gates and self.evaluation.basis == "training":
            return ["the limits cannot be checked on the patches that the profile was built from"]
        return self.gates.failures(self.evaluation.stats)

    @property
    def notes(self) -> list[str]:
        """How the readings were taken, and what was left out of the figures."""
        stated = () if self.evaluation.basis == "cross-validation" else self.evaluation.patches.notes
        return [*stated, *self.evaluation.notes]

    @property
    def findings(self) -> tuple[Finding, ...]:
        return (*self.assessment.test_findings, *self.assessment.findings)

    @property
    def findings_by_heading(self) -> dict[str, list[Finding]]:
        test = "verification print" if self.evaluation.is_measured else "test print"
        groups = {
            f"Found in the {test}": self.assessment.test_findings,
            "Found when the profile was built": self.assessment.findings,
        }
        return {heading: gather_findings(findings) for heading, findings in groups.items() if findings}

    @property
    def details(self) -> dict[str, str]:
        """What the profile is for, as far as that is known."""
        training, tested = self.assessment.training, self.evaluation.patches.lighting
        rows = {
            "printer": self.settings.printer,
            "media": self.settings.media,
            "notes": self.settings.notes,
            "measurement": training.lighting if training else "",
            "test readings": "" if self.evaluation.basis == "cross-validation" else tested,
        }
        return {name: text for name, text in rows.items() if text}

    def verdict(self, failures: Sequence[str]) -> Verdict:
        """`failures` are all the reasons that the run failed, those of the gates among them."""
        return give_verdict(self.assessment, self.profiles[0].traits, failures)

    def as_data(self) -> dict[str, Any]:
        first, *others = (_profile_data(scored) for scored in self.profiles)
        return first | {
            "basis": self.evaluation.basis,
            "patches": len(self.evaluation.patches),
            "condition": self.evaluation.patches.condition,
            "illuminant": self.evaluation.patches.illuminant,
            "worst": worst_patches(self.evaluation),
            "misreads": [each.seen for each in self.assessment.test_findings if each.kind == "misread"],
            "verdict": self.verdict(self.failures).grade,
            "mean_limit": self.evaluation.mean_limit,
            "unevenness_unchecked": self.assessment.unevenness_unchecked or None,
            "findings": [
                *(finding.as_data() | {"source": "test"} for finding in self.assessment.test_findings),
                *(finding.as_data() | {"source": "build"} for finding in self.assessment.findings),
            ],
            "remarks": list(self.assessment.remarks),
            "gates": asdict(self.gates) | {"passed": not self.failures, "failures": self.failures},
            "compare": others,
            "notes": self.notes,
        }


def worst_patches(evaluation: Evaluation) -> list[dict[str, Any]]:
    """By the larger of their two errors."""
    patches, forward, printed = evaluation.patches, evaluation.forward.de76, evaluation.print.de76
    ranked = printed if evaluation.is_measured else np.maximum(forward, printed)
    return [
        {
            "id": patches.ids[index],
            "label": patches.label(index),
            "rgb": np.round(255 * patches.rgb[index], 2).tolist(),
            "measured": patches.lab[index].round(2).tolist(),
            "forward": float(forward[index]),
            "print": float(printed[index]),
        }
        for index in np.argsort(-ranked, kind="stable")[:WORST_COUNT]
    ]


def _profile_data(scored: ProfileScores) -> dict[str, Any]:
    evaluation, traits, gray = scored.evaluation, scored.traits, scored.traits.gray
    data = {
        "profile": evaluation.profile.name,
        "description": evaluation.profile.description,
        "forward": _error_data(evaluation.forward),
        "print": _error_data(evaluation.print) | {"estimated": not evaluation.is_measured},
        "gray_balance": gray and {"mean": gray.chroma.mean(), "max": gray.chroma.max(), "measured": gray.is_measured},
        "shadow_separation": traits.shadow_steps,
        "smoothness": traits.roughness,
        "white": {**_end_data(traits.white, traits.measured_white), "ink": traits.ink_on_white},
        "black": _end_data(traits.black, traits.measured_black),
        "dmax": traits.dmax,
        "gamut_volume": round(traits.gamut_volume or 0),
    }
    if scored.contests:
        data["wilcoxon"] = {direction: asdict(contest) for direction, contest in scored.contests.items()}
    return data


def _end_data(lab: Array, measured: Array | None) -> dict[str, Any]:
    return {"lab": lab.tolist(), "measured": None if measured is None else measured.tolist()}


def _error_data(differences: Differences) -> dict[str, Any]:
    return asdict(differences.stats) | {"de2000": asdict(ErrorStats.of(differences.de2000))}


def trait_rows(scored: ProfileScores) -> dict[str, str]:
    """Each trait's name, and its figures in words. Those that the readings cannot show are left out."""
    traits, source, rows = scored.traits, scored.source, {}
    if gray := traits.gray:
        rows["gray balance"] = (
            f"chroma {gray.chroma.mean():.2f} mean, {gray.chroma.max():.2f} max ({scored.gray_source})"
        )
    if steps := traits.shadow_steps:
        rows["shadows"] = (
            f"least L* step {steps['perceptual']:z.2f} perceptual, {steps['relative']:z.2f} relative ({source})"
        )
    if traits.roughness is not None:
        rows["smoothness"] = f"99% of gradient steps bend by under {traits.roughness:.2f} ΔE ({source})"
    for name, lab, read in (
        ("white", traits.white, traits.measured_white),
        ("black", traits.black, traits.measured_black),
    ):
        rows[name] = f"Lab {format_lab(lab)}" + ("" if read is None else f"; measured {format_lab(read)}")
    if traits.ink_on_white >= VISIBLE_INK:
        rows["white"] += f"; gets ink (RGB {255 - traits.ink_on_white:.0f})"
    rows["Dmax"] = "unknown" if traits.dmax is None else f"{traits.dmax:.2f}"
    if traits.gamut_volume is not None:
        rows["gamut volume"] = f"{round(traits.gamut_volume, -3):,.0f} cubic Lab units"
    return rows


def contest_lines(scored: ProfileScores) -> list[str]:
    lines = []
    for direction, contest in (scored.contests or {}).items():
        p = min(contest.p_lower, contest.p_higher)
        outcome = f"{contest.better} has the lower error" if contest.better else "no significant difference"
        lines.append(f"{direction}: {outcome} (one-sided Wilcoxon, {'p < 0.001' if p < 0.001 else f'p = {p:.3f}'})")
    return lines
