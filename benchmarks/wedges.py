"""Black-and-white profiles of real wedges, read back through LittleCMS and ArgyllCMS.

python -m benchmarks.wedges DATA_FOLDER [--time]

Each profile's smoothing comes from its own readings. The limits for a misread and the weight of bare paper are round
numbers, which were set with these wedges in view.
"""

import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from pathlib import Path

import numpy as np

import lattreg_cli
from benchmarks.tables import print_table
from lattreg_cli.arrays import Array, Indices
from lattreg_cli.colour import delta_e76
from lattreg_cli.icc.container import Profile
from lattreg_cli.measurements import Patches, read_measurements
from lattreg_cli.monochrome.examination import examine_wedge
from lattreg_cli.monochrome.wedge import levels_of
from lattreg_cli.transform.cms import from_lab, to_lab

INKJETS = ("wedges/epson*.txt", "wedges/canon*.txt", "refuse/grey_only*.txt")
PHOTOGRAVURE = "wedges/photogravure_80x10.cgats"
STEPS = 21
SLIPS = (3, 5, 10, 20)  # L*
TRIALS = 20  # for each size of slip


def one_reading_of_each(wedge: Patches, steps: Array) -> Iterator[Indices]:
    """The first reading of each step, then the second, and so on."""
    readings = [np.flatnonzero(levels_of(wedge) == step) for step in steps]
    for repeat in range(min(map(len, readings))):
        yield np.array([rows[repeat] for rows in readings])


def even_steps(wedge: Patches, count: int) -> Array:
    steps = np.unique(levels_of(wedge))
    return steps[np.rint(np.linspace(0, len(steps) - 1, count)).astype(int)]


def inkjet_errors(wedge: Patches) -> Array:
    """For each profile of 21 readings: the mean print error in L*, and the mean proof error in ΔE76.

    Both are over the steps that it did not see. The mean readings of the whole wedge stand in for the printer.
    """
    levels, chosen = levels_of(wedge), even_steps(wedge, STEPS)
    steps = np.unique(levels)
    means = np.array([wedge.lab[levels == step].mean(axis=0) for step in steps])
    asked, unseen = means[~np.isin(steps, chosen)], ~np.isin(levels, chosen)
    errors = []
    for rows in one_reading_of_each(wedge, chosen):
        profile = lattreg_cli.make_profile(wedge.take(rows)).icc
        printed = np.interp(from_lab(asked, profile, "absolute")[:, 0], steps, means[:, 0])
        proofed = to_lab(wedge.rgb[unseen], profile, "absolute")
        errors.append([np.abs(printed - asked[:, 0]).mean(), delta_e76(proofed, wedge.lab[unseen]).mean()])
    return np.array(errors)


def noisy_errors(wedge: Patches) -> Array:
    """For each profile of one reading a step: its mean L* error on the other readings, that of linear interpolation,
    and the least step of each one's 8-bit ramp."""
    levels = levels_of(wedge)
    steps, ramp = np.unique(levels), np.linspace(0, 1, 256)
    errors = []
    for rows in one_reading_of_each(wedge, steps):
        others = np.setdiff1d(np.arange(len(wedge)), rows)
        profile = lattreg_cli.make_profile(wedge.take(rows)).icc
        ours = to_lab(np.outer(ramp, [1, 1, 1]), profile, "absolute")[:, 0]
        linear = np.interp(ramp, steps, wedge.lab[rows, 0])
        misses = [np.abs(np.interp(levels[others], ramp, curve) - wedge.lab[others, 0]) for curve in (ours, linear)]
        errors.append([*np.mean(misses, axis=1), np.diff(ours).min(), np.diff(linear).min()])
    return np.array(errors)


def misreads_found(wedge: Patches) -> list[str]:
    """Readings wrongly named in sound 21-step wedges; then, for each slip, how often it alone is named."""
    random = np.random.default_rng(0)
    samples = [wedge.take(rows) for rows in one_reading_of_each(wedge, even_steps(wedge, STEPS))]
    cells = [f"{sum(len(examine_wedge(sample).misreads) for sample in samples)} of {STEPS * len(samples)}"]
    for slip in SLIPS:
        named = 0
        for trial in range(TRIALS):
            sample, index = samples[trial % len(samples)], int(random.integers(1, STEPS - 1))
            lab = sample.lab.copy()
            lab[index, 0] += slip if lab[index, 0] < 50 else -slip
            named += [misread.indices[0] for misread in examine_wedge(sample.corrected(lab)).misreads] == [index]
        cells.append(f"{named} of {TRIALS}")
    return cells


def engine_gaps(profile: Profile, path: Path) -> tuple[float, float]:
    """How far ArgyllCMS is from LittleCMS in any intent: in ΔE76 for the proof, and in levels for the print."""
    channels = 1 if profile.colour_space == "GRAY" else 3
    levels = np.outer(np.linspace(0, 1, 52), np.ones(channels))
    lab = np.linspace([0, 20, -20], [100, 0, 0], 51)
    proof_gap = print_gap = 0.0
    for intent in ("perceptual", "relative", "saturation", "absolute"):
        theirs = _icclu(path, "f", intent, levels)
        proof_gap = max(proof_gap, delta_e76(theirs, to_lab(levels, profile, intent)).max())
        theirs = _icclu(path, "b", intent, lab)
        print_gap = max(print_gap, 255 * np.abs(theirs - from_lab(lab, profile, intent)).max())
    return proof_gap, print_gap


def _icclu(path: Path, direction: str, intent: str, values: Array) -> Array:
    rows = "".join(" ".join(f"{value:.6f}" for value in row) + "\n" for row in values)
    command = ["icclu", "-v0", f"-f{direction}", f"-i{intent[0]}", "-pl", str(path)]
    answer = subprocess.run(command, input=rows, capture_output=True, text=True, check=True).stdout
    return np.array(answer.split(), float).reshape(len(values), -1)


def build_seconds(readings: Path, output: Path) -> float:
    """The best of five whole runs of the command."""
    times = []
    for _ in range(5):
        start = time.perf_counter()
        command = [sys.executable, "-m", "lattreg_cli", "profile", readings, "-o", output, "--force"]
        subprocess.run(command, capture_output=True, check=True)
        times.append(time.perf_counter() - start)
    return min(times)


def main(data: Path, is_timed: bool) -> None:
    inkjets = {path.name: read_measurements([path]) for pattern in INKJETS for path in sorted(data.glob(pattern))}
    gravure = read_measurements([data / PHOTOGRAVURE])

    rows: list[list[object]] = []
    for name, wedge in inkjets.items():
        errors = inkjet_errors(wedge)
        rows.append([name, len(errors), *errors.mean(axis=0), *errors.max(axis=0)])
    header = ["wedge", "profiles", "print, L*", "proof, ΔE76", "worst profile's print", "worst profile's proof"]
    print_table("Black-and-white profiles from 21 readings, on the other steps", header, rows)

    errors = noisy_errors(gravure)
    rows = [
        [name, errors[:, column].mean(), errors[:, column].max(), errors[:, 2 + column].min()]
        for column, name in enumerate(("lattreg", "linear interpolation"))
    ]
    header = ["curve", "mean error, L*", "worst of ten", "least step of the ramp"]
    print_table("A photogravure from one reading of each step, on the other nine", header, rows)

    rows = [[name, *misreads_found(wedge)] for name, wedge in (inkjets | {Path(PHOTOGRAVURE).name: gravure}).items()]
    header = ["wedge", "sound readings named", *(f"slips of {slip} L* named" for slip in SLIPS)]
    print_table("Misread steps in wedges of 21 readings", header, rows)

    readings = [path for path in sorted((data / "wedges").iterdir()) if path.suffix != ".icm"]
    with tempfile.TemporaryDirectory() as folder:
        rows, output = [], Path(folder, "wedge.icc")
        for path in readings:
            gaps = [
                engine_gaps(lattreg_cli.make_profile(path, gray=gray, output=output, force=True).icc, output)
                for gray in (False, True)
            ]
            rows.append([path.name, *gaps[0], *gaps[1]])
        header = ["wedge", "RGB: proof, ΔE76", "print, levels", "GRAY: proof, ΔE76", "print, levels"]
        print_table("Black-and-white profiles: the most that ArgyllCMS and LittleCMS differ", header, rows)
        if is_timed:
            rows = [[path.name, build_seconds(path, output)] for path in readings]
            print_table("Time to build a black-and-white profile", ["wedge", "seconds"], rows)


if __name__ == "__main__":
    main(Path(sys.argv[1]), "--time" in sys.argv)
