"""How few patches a profile needs, with a base profile and without one, beside `colprof -qh` on the whole chart.

Each folder holds train.* and test.* of one printer, and its base: base.icc, or readings named base.* to build one from.
The smaller charts are the first rows of train.*, so those must be spread over the cube and include white.
"""

import argparse
import json
import shutil
import subprocess
import tempfile
from pathlib import Path

import numpy as np

from benchmarks.argyll import ENVIRONMENT, colprof_command
from benchmarks.cases import read_case
from benchmarks.model_trials import printer_of
from benchmarks.priors import tuned
from benchmarks.tables import print_table
from lattreg_cli import make_profile
from lattreg_cli.icc.container import SUFFIXES, read_profile
from lattreg_cli.quality.evaluation import chosen_rgb

# How many patches, and whether with the base. None is the whole chart.
RUNS = [(20, True), (60, True), (None, True), (60, False), (200, False), (None, False)]


def print_error(case, profile):
    return case.errors(chosen_rgb(case.test.lab, profile)).mean()


def base_in(folder):
    files = sorted(folder.glob("base.*")) or [folder / "base.icc"]
    return next((file for file in files if file.suffix in SUFFIXES), None) or make_profile(files)


def colprof_error(case):
    with tempfile.TemporaryDirectory() as scratch:
        path = Path(scratch, "profile.icc")
        subprocess.run(colprof_command(case.train.rgb, case.train.lab, path), env=ENVIRONMENT, check=True)
        return print_error(case, read_profile(path))


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--no-colprof", action="store_true", help="skip colprof, which takes most of the time")
    about = "the file that benchmarks.priors saved: build with the priors that were fitted without each pair's printer"
    parser.add_argument("--left-out", type=Path, metavar="FILE", help=about)
    parser.add_argument("folders", nargs="+", type=Path, metavar="FOLDER")
    given = parser.parse_args()
    has_colprof = shutil.which("colprof") and not given.no_colprof
    priors = json.loads(given.left_out.read_text()) if given.left_out else None
    runs = [run for run in RUNS if run[0]] if priors else RUNS  # the priors matter little to a whole chart
    whose = ", with each printer left out of the priors" if priors else ""
    rows, ratios, honesty = [], [], []
    for folder in given.folders:
        case, base = read_case(folder), base_in(folder)
        with tuned(priors[printer_of(folder.name)] if priors else {}):
            made = [
                make_profile(case.train.take(range(count or len(case.train))), base=base if is_based else None)
                for count, is_based in runs
            ]
        errors = np.array([print_error(case, each.icc) for each in made])
        theirs = colprof_error(case) if has_colprof else np.nan
        rows.append([folder.name, len(case.train), *errors, theirs])
        ratios.append(errors / theirs)
        honesty.append([each.print.mean for each in made] / errors)
    names = [f"{count or 'all'} {'with base' if is_based else 'alone'}" for count, is_based in runs]
    print_table(f"Few patches: mean print error, ΔE76{whose}", ["pair", "patches", *names, "colprof, all"], rows)
    means = {"error / colprof's": ratios} if has_colprof else {}
    means["error, ΔE76"] = [row[2:-1] for row in rows]
    means["stated error / held-out error"] = honesty
    summary = [[name, *np.exp(np.log(each).mean(axis=0))] for name, each in means.items()]
    print_table(f"Few patches: geometric means over the pairs{whose}", ["ratio", *names], summary)


if __name__ == "__main__":
    main()
