"""How well misreads are put right, and how long reading and screening take.

python -m benchmarks.misreads slips CHART...    # puts slips into each clean measurement file
python -m benchmarks.misreads speed             # on simulated charts
"""

import sys
import tempfile
import time
from pathlib import Path

import numpy as np

sys.path.insert(0, str(Path(__file__).resolve().parent.parent))

from lattreg_cli.checks.pipeline import screen_readings
from lattreg_cli.colour import delta_e76
from lattreg_cli.errors import InputError
from lattreg_cli.measurements import Patches, read_measurements
from sample_data.generate import write_readings
from sample_data.printer import SimulatedPrinter

TRIALS = 40
SMUDGE = 12.0  # ΔE76


def with_slips(patches: Patches, rng: np.random.Generator) -> Patches:
    """One to three strips, of 10 to 40 rows, reversed, shifted or exchanged with another."""
    count, length = len(patches), int(rng.integers(10, 41))
    strips = iter(rng.permutation(np.arange(count // length * length).reshape(-1, length)))
    source = np.arange(count)
    for kind in rng.integers(4, size=min(rng.integers(1, 4), count // length // 2)):
        strip = next(strips)
        if kind == 0:
            other = next(strips)
            source[strip], source[other] = other, strip
        else:
            source[strip] = (strip[::-1], strip + 1, strip - 1)[kind - 1] % count
    return patches.reordered(source)


def slips(path: Path) -> None:
    patches, rng = read_measurements([path]), np.random.default_rng(0)
    own_outliers = len(screen_readings(patches).outliers)
    restored = refused = caught = 0
    for _ in range(TRIALS):
        try:
            screening = screen_readings(with_slips(patches, rng))
            errors = delta_e76(screening.patches.lab, patches.lab[list(screening.kept)])
            restored += (errors > 4).sum() <= 1 and len(screening.outliers) <= own_outliers + 2
        except InputError:
            refused += 1
        rows, directions = rng.choice(len(patches), 5, replace=False), rng.normal(size=(5, 3))
        lab = patches.lab.copy()
        lab[rows] += SMUDGE * directions / np.linalg.norm(directions, axis=1, keepdims=True)
        caught += len(set(rows) - set(screen_readings(patches.corrected(lab)).kept))
    print(
        f"{path}: {len(patches)} patches, {own_outliers} left out when clean; {restored} of {TRIALS} charts restored, "
        f"{refused} refused; {caught / (5 * TRIALS):.0%} of smudges caught"
    )


def speed() -> None:
    rng = np.random.default_rng(0)
    for count in (1_000, 1_000, 2_000, 10_000, 20_000):  # the first run also warms up
        rgb = rng.integers(0, 256, (count, 3)) / 255
        with tempfile.TemporaryDirectory() as folder:
            write_readings(Path(folder, "chart.csv"), rgb, SimulatedPrinter().measure(rgb, 0))
            start = time.perf_counter()
            patches = read_measurements([Path(folder, "chart.csv")])
        seconds = [time.perf_counter() - start]
        for chart in (patches, with_slips(patches, rng)):
            start = time.perf_counter()
            screen_readings(chart)
            seconds.append(time.perf_counter() - start)
        print("{} patches: read {:.2f} s, screen {:.2f} s, screen with slips {:.2f} s".format(count, *seconds))


if __name__ == "__main__":
    if sys.argv[1:] == ["speed"]:
        speed()
    elif sys.argv[1:2] == ["slips"]:
        for name in sys.argv[2:]:
            slips(Path(name))
    else:
        sys.exit(__doc__)
