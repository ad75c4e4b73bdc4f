"""How well slips and single misreads are put right on real charts, and how long the search for them takes.

python -m benchmarks.misreads slips [--copies 10]    # puts slips into each real chart, in its own order
python -m benchmarks.misreads speed                  # on simulated charts of up to 20,000 patches
"""

import argparse
import time

import numpy as np

from benchmarks.real_charts import RealChart, real_charts
from benchmarks.tables import print_table
from lattreg_cli.checks.misreads import Screening
from lattreg_cli.checks.pipeline import screen_readings
from lattreg_cli.checks.state import ScreeningState
from lattreg_cli.colour import delta_e76
from lattreg_cli.measurements import Patches
from sample_data.mistakes import as_measured
from sample_data.printer import SimulatedPrinter

SMUDGE, SMUDGES = 12.0, 5  # ΔE76, and how many there are in one copy
STILL_WRONG = 4.0  # ΔE76


def with_slips(patches: Patches, random: np.random.Generator) -> Patches:
    """One to three strips, of 10 to 40 rows, reversed, shifted or exchanged with another."""
    count, length = len(patches), int(random.integers(10, 41))
    strips = iter(random.permutation(np.arange(count // length * length).reshape(-1, length)))
    source = np.arange(count)
    for kind in random.integers(4, size=min(random.integers(1, 4), count // length // 2)):
        strip = next(strips)
        if kind == 0:
            other = next(strips)
            source[strip], source[other] = other, strip
        else:
            source[strip] = (strip[::-1], strip + 1, strip - 1)[kind - 1] % count
    return patches.reordered(source)


def slips(chart: RealChart, copies: int) -> list[object]:
    """A copy is restored if at most one reading is still wrong, and at most two more are left out as outliers."""
    patches, random = chart.patches, np.random.default_rng(0)
    own_outliers = len(Screening.of(ScreeningState.in_order(patches)).outliers)
    restored = caught = 0
    for _ in range(copies):
        screening = Screening.of(ScreeningState.in_order(with_slips(patches, random)))
        errors = delta_e76(screening.patches.lab, patches.lab[list(screening.kept)])
        restored += (errors > STILL_WRONG).sum() <= 1 and len(screening.outliers) <= own_outliers + 2
        rows, directions = random.choice(len(patches), SMUDGES, replace=False), random.normal(size=(SMUDGES, 3))
        lab = patches.lab.copy()
        lab[rows] += SMUDGE * directions / np.linalg.norm(directions, axis=1, keepdims=True)
        caught += len(set(rows) - set(Screening.of(ScreeningState.in_order(patches.corrected(lab))).kept))
    return [chart.name, len(patches), own_outliers, f"{restored} of {copies}", f"{caught / (SMUDGES * copies):.0%}"]


def speed(count: int) -> list[object]:
    random = np.random.default_rng(0)
    rgb = random.integers(0, 256, (count, 3)) / 255
    patches, seconds = as_measured(rgb, SimulatedPrinter().lab(rgb)), []
    for chart in (patches, with_slips(patches, random)):
        start = time.process_time()
        screen_readings(chart)
        seconds.append(time.process_time() - start)
    return [count, *seconds]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("what", choices=["slips", "speed"])
    parser.add_argument("--copies", type=int, default=10)
    arguments = parser.parse_args()
    if arguments.what == "slips":
        header = ["Chart", "Patches", "Left out when sound", "Copies restored", "Readings 12 ΔE out that are caught"]
        print_table("Slips put into real charts", header, [slips(chart, arguments.copies) for chart in real_charts()])
    else:
        speed(200)  # loads the libraries
        header = ["Simulated patches", "Processor seconds, sound", "With slips"]
        print_table("Time to screen the readings", header, [speed(count) for count in (1_000, 2_000, 20_000)])


if __name__ == "__main__":
    main()
