"""What `compare` says of simulated monthly strips of 20 patches, and of real prints that were read again.

Each printer's strip is the one from `chart --base`. It is compared with its first print, and with the profile.
"""

import argparse
from collections.abc import Iterator
from pathlib import Path

import numpy as np

import lattreg_cli
from benchmarks.cases import Case, add_folders, read_cases
from benchmarks.tables import print_table
from lattreg_cli.arrays import Array
from lattreg_cli.measurements import Patches
from sample_data.mistakes import as_measured, less_ink, more_dot_gain

NOISE = 0.2  # of a reading, in each of L*, a* and b*
WOBBLE = 0.003  # the standard deviation of a steady printer's dot gain, from one print to the next
STEADY_MONTHS, FAILING_MONTHS = 20, 4
MONTHLY_LOSS = 0.04


def strip_rows(case: Case) -> Iterator[tuple[str, list[object]]]:
    """For each kind of reference, its name and the printer's row."""
    profile = lattreg_cli.make_profile(case.train, grid=9, accept=["tables"])
    rgb = lattreg_cli.make_chart(20, base=profile).rgb
    random = np.random.default_rng(0)

    def printed(ink: int = 0, loss: float = 0) -> Patches:
        gain = random.normal(0, WOBBLE)

        def this_month(rgb: Array) -> Array:
            return more_dot_gain(case.printer, rgb, gain)

        return as_measured(rgb, less_ink(this_month, rgb, ink, loss), NOISE, int(random.integers(1 << 30)))

    steady = [printed() for _ in range(STEADY_MONTHS)]
    strengths = (1 - MONTHLY_LOSS) ** np.arange(1, FAILING_MONTHS + 1)
    failing = {ink: [printed(ink, 1 - strength) for strength in strengths] for ink in range(3)}
    for name, reference in (("first strip", printed()), ("profile", profile)):
        rows = lattreg_cli.compare(reference, *steady, *(strip for strips in failing.values() for strip in strips)).rows
        truth = np.ones((len(rows), 3))
        service_months = []
        for ink in failing:
            months = slice(STEADY_MONTHS + ink * FAILING_MONTHS, STEADY_MONTHS + (ink + 1) * FAILING_MONTHS)
            truth[months, ink] = strengths
            flagged = [month for month, row in enumerate(rows[months], 1) if row.advice == "service"]
            service_months.append(str(flagged[0]) if FAILING_MONTHS in flagged else "never")
        misses = 100 * np.abs([list(row.inks.values()) for row in rows] - truth)
        kept = sum(row.advice == "keep" for row in rows[:STEADY_MONTHS])
        yield name, [case.printer_name, misses.mean(), misses.max(), kept, ", ".join(service_months)]


def series_rows(series: list[list[Path]]) -> Iterator[list[object]]:
    for reference, *others in series:
        for row in lattreg_cli.compare(reference, *others).rows:
            yield [Path(row.name).name, reference.name, row.mean, row.p95, row.cause, row.advice]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    add_folders(parser)
    about = "a reference, and other readings of its chart; repeatable"
    parser.add_argument("--series", type=Path, nargs="+", action="append", metavar="FILE", help=about)
    arguments = parser.parse_args()
    tables: dict[str, list[list[object]]] = {}
    for case in read_cases(arguments.folders):
        for reference, row in strip_rows(case):
            tables.setdefault(reference, []).append(row)
    header = ["printer", "ink error, mean points", "largest", f"keep in {STEADY_MONTHS} steady months"]
    header.append("first month of service (C, M, Y)")
    for reference, rows in tables.items():
        print_table(f"compare: simulated 20-patch strips against the {reference}", header, rows)
    if arguments.series:
        header = ["file", "reference", "mean ΔE76", "95%", "cause", "advice"]
        print_table("compare: real charts read or printed again", header, series_rows(arguments.series))


if __name__ == "__main__":
    main()
