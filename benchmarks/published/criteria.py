"""`--select cv` beside `--select sic`: the published method's error on test colours, and the time of its fit."""

import time
from itertools import product

import numpy as np
from scipy import stats

from benchmarks.cases import cases_from_arguments
from benchmarks.published.problem import Problem
from benchmarks.tables import print_table
from lattreg_cli.profiling.published import fit_published
from lattreg_cli.profiling.settings import ProfileSettings

BIASES, CRITERIA = ("none", "linear", "gp"), ("cv", "sic")


def main() -> None:
    names, errors, seconds = [], [], []
    for case in cases_from_arguments(__doc__):
        problem = Problem(case)
        names.append(case.name)
        for bias, select in product(BIASES, CRITERIA):
            start = time.perf_counter()
            fit, _ = fit_published(
                problem.lattice, problem.x, problem.y, ProfileSettings("paper", bias=bias, select=select)
            )
            seconds.append(time.perf_counter() - start)
            errors.append(problem.errors(fit.predict(problem.wanted)).mean())
    header = ["printer", *(f"{bias}, {select}" for bias, select in product(BIASES, CRITERIA))]
    for title, figures in (("mean ΔE76 of the test colours", errors), ("seconds", seconds)):
        table = np.reshape(figures, (len(names), -1))
        rows = [[name, *row] for name, row in zip(names, table, strict=True)]
        print_table(
            f"The published method, by bias and criterion: {title}",
            header,
            [*rows, ["geometric mean", *stats.gmean(table)]],
        )


if __name__ == "__main__":
    main()
