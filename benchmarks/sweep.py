"""What changing the numbers in lattreg_cli/tuning.py does to profiles. Each change is tried alone.

For example: python -m benchmarks.sweep --set SMOOTHING=0.004,0.016 --set KNEE=0.02 FOLDER...
"""

import argparse
import ast
import time
from unittest import mock

import numpy as np

from benchmarks.cases import add_folders, build_unchecked, read_cases
from benchmarks.profiles import FIGURES, figures
from benchmarks.tables import print_table
from lattreg_cli import tuning


def changes(text):
    name, _, values = text.partition("=")
    if not (name.isupper() and hasattr(tuning, name)):
        raise argparse.ArgumentTypeError(f"lattreg_cli/tuning.py has no {name}")
    try:
        return [(name, value) for value in ast.literal_eval(f"{values},")]
    except (ValueError, SyntaxError):
        raise argparse.ArgumentTypeError(f"write {name}=NUMBER,NUMBER,...") from None


def mean_figures(cases):
    rows = []
    for case in cases:
        start = time.perf_counter()
        profile = build_unchecked(case.train).profile
        seconds = time.perf_counter() - start
        rows.append([*figures(case, profile), seconds])
    return [f"{value:.3f}" for value in np.exp(np.log(rows).mean(axis=0))]


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--set", type=changes, action="extend", required=True, metavar="NAME=VALUE,...")
    add_folders(parser)
    given = parser.parse_args()
    cases = list(read_cases(given.folders))
    rows = [["none", *mean_figures(cases)]]
    for name, value in given.set:
        label = f"{name} = {value} (from {getattr(tuning, name)})"
        with mock.patch.object(tuning, name, value):
            rows.append([label, *mean_figures(cases)])
    print_table("Geometric means over the printers", ["change", *FIGURES], rows)


if __name__ == "__main__":
    main()
