"""Lattice Regression, section 3.3: Tables 1 and 2, with lattreg's default method as further rows."""

import numpy as np

from benchmarks.cases import Case, build_unchecked, cases_from_arguments
from benchmarks.published.local_ridge import local_ridge
from benchmarks.published.methods import GPR_DIRECT, GPR_LATTICE, lattice_predictions
from benchmarks.published.problem import NODES, Problem
from benchmarks.tables import print_table, ranked
from lattreg_cli.profiling.settings import ProfileSettings
from lattreg_cli.regression import fit_gaussian_process
from lattreg_cli.regression.dual import DualForm
from lattreg_cli.transform.cms import from_lab


def method_errors(case: Case) -> dict[str, np.ndarray]:
    problem = Problem(case)
    lattice, x, y, wanted = problem.lattice, problem.x, problem.y, problem.wanted
    process = fit_gaussian_process(x, y)
    predictions = {
        "Local ridge lattice": local_ridge(lattice, x, y, wanted, groups=y),
        GPR_DIRECT: process.predict(wanted),
        **lattice_predictions(DualForm(lattice, x), process, wanted, groups=y),
    }
    errors = {name: problem.errors(balanced) for name, balanced in predictions.items()}
    for settings in (ProfileSettings(grid=NODES), ProfileSettings()):  # these fit the same gray-balance curves
        rgb = from_lab(case.test.lab, build_unchecked(case.train, settings).profile, "absolute")
        errors[f"lattreg default, {settings.nodes_per_axis} nodes"] = case.errors(rgb)
    return errors


def main() -> None:
    for case in cases_from_arguments(__doc__):
        errors = method_errors(case)
        rows = [
            [name, mean, *np.percentile(own, [50, 95, 100]), f"{own.mean() / errors[GPR_LATTICE].mean() - 1:+.0%}"]
            for (name, own), mean in zip(errors.items(), ranked(errors, np.mean), strict=True)
        ]
        title = f"{case.name}: ΔE76 of {len(case.test.lab)} colours (in brackets, how many are significantly better)"
        print_table(title, ["method", "mean", "median", "95%", "max", f"mean against {GPR_LATTICE}"], rows)


if __name__ == "__main__":
    main()
