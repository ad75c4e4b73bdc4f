"""What the checks do with real charts, sound and spoiled, from the readings to the fitted model.

python -m benchmarks.mistakes [--seeds 2] [--set NAME=VALUE...] [--verbose]

An error is the model's mean ΔE76 over the whole real chart, media-relative. A finding is raised if it is a warning or
fatal. A mistake is silent if it adds over 1 ΔE to the error and nothing is raised. `--set` changes a number in
lattreg_cli.checks.thresholds for the run, to see whether it earns its place.
"""

import argparse
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from unittest.mock import patch

import numpy as np

from benchmarks.real_charts import MISTAKES, Trial, cached_fit, real_charts, trials
from benchmarks.tables import print_table
from lattreg_cli.checks import examine, pipeline, thresholds
from lattreg_cli.colour import delta_e76
from lattreg_cli.errors import InputError
from lattreg_cli.findings import Finding

HARMLESS, SAME_WHITE = 1.0, 1.5  # ΔE76


@dataclass(frozen=True)
class Outcome:
    trial: Trial
    findings: Sequence[Finding]
    error: float = np.nan  # if no profile would be written
    white_off: float = np.nan
    left_out: int = 0

    @classmethod
    def of(cls, trial: Trial) -> "Outcome":
        try:
            examination = examine(trial.patches, trial.bases)
        except InputError as error:
            return cls(trial, [Finding("refused", "fatal", str(error), "", "")])
        if any(finding.severity == "fatal" for finding in examination.findings):
            return cls(trial, examination.findings)
        model, left_out = examination.model, len(trial.patches) - len(examination.screening.patches)
        return cls(
            trial, examination.findings, trial.chart.error(model), delta_e76(model.paper, trial.chart.white), left_out
        )

    @property
    def raised(self) -> set[str]:
        return {finding.kind for finding in self.findings if finding.severity != "corrected"}

    def marks(self, sound_error: float) -> dict[str, bool]:
        if not self.trial.mistake:
            return {
                "Refused": np.isnan(self.error),
                "Alarmed": bool(self.raised),
                "White lost": self.white_off > SAME_WHITE,
                "Changed": any(finding.severity == "corrected" for finding in self.findings),
            }
        right_kinds = MISTAKES[self.trial.mistake]
        return {
            "Named": any(finding.kind in right_kinds for finding in self.findings),
            "Misnamed": bool(self.raised - right_kinds),
            "Silent": self.error > sound_error + HARMLESS and not self.raised,
            "No profile": np.isnan(self.error),
        }


def marked(seeds: Sequence[int], verbose: bool) -> Iterator[tuple[Trial, dict[str, bool]]]:
    charts, sound_error = real_charts(), np.nan
    for trial in (trial for seed in seeds for trial in trials(charts, seed)):
        outcome = Outcome.of(trial)
        if not trial.mistake:  # the last sound part is the one that is then spoiled
            sound_error = outcome.error
        marks = outcome.marks(sound_error)
        wrong = [name for name, mark in marks.items() if mark != (name == "Named") and name != "No profile"]
        if verbose and wrong:
            print(f"{trial.name}: {wrong}, error {outcome.error:.2f} for {sound_error:.2f}", flush=True)
            print("".join(f"    {each.kind}, {each.severity}: {each.seen}\n" for each in outcome.findings[:3]), end="")
        yield trial, marks


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--seeds", type=int, nargs="+", default=[2])
    parser.add_argument("--set", nargs="+", default=[], metavar="NAME=VALUE")
    parser.add_argument("--verbose", action="store_true", help="show each trial that goes wrong")
    arguments = parser.parse_args()
    for name, value in (setting.split("=") for setting in arguments.set):
        setattr(thresholds, name, float(value))

    sound, spoiled = defaultdict(list), defaultdict(list)
    with patch.object(pipeline, "fit_printer_model", cached_fit):
        for trial, marks in marked(arguments.seeds, arguments.verbose):
            size = "whole" if trial.patches is trial.chart.patches else len(trial.patches)
            (spoiled[trial.mistake] if trial.mistake else sound[size]).append(marks)
    for title, heading, groups in (("sound", "Patches", sound), ("spoiled", "Mistake, in 300 patches", spoiled)):
        names = list(next(iter(groups.values()))[0])
        rows = [
            [key, len(group), *(sum(marks[name] for marks in group) for name in names)] for key, group in groups.items()
        ]
        print_table(f"The checks on {title} real charts", [heading, "Trials", *names], rows)


if __name__ == "__main__":
    main()
