"""Lattice Regression, section 3.2: the SIC97 Swiss rainfall data (G. Dubois; `sic97` in R's gstat).

It has 100 training sites and 367 test sites. The folder must hold sic97.csv, with the columns x, y, rainfall and train.
"""

import argparse
from pathlib import Path

import numpy as np

from benchmarks.published.methods import (
    GPR_DIRECT,
    GPR_LATTICE,
    LR_GPR,
    LR_LINEAR,
    LR_NONE,
    METHODS,
    lattice_predictions,
)
from benchmarks.tables import beats, print_table, ranked
from lattreg_cli.regression import Lattice, fit_gaussian_process
from lattreg_cli.regression.dual import DualForm

SIDES = (5, 9, 17, 33, 65)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path, help="holds sic97.csv, with columns x, y, rainfall and train (1 or 0)")
    path = parser.parse_args().folder / "sic97.csv"
    if not path.is_file():
        parser.error(f"there is no {path}")
    table = np.genfromtxt(path, delimiter=",", names=True)
    sites, rain, train = np.column_stack([table["x"], table["y"]]), table["rainfall"][:, None], table["train"] == 1
    process = fit_gaussian_process(sites[train], rain[train])
    rows, sizes = [], []
    for side in SIDES:
        dual = DualForm(Lattice.regular(sites.min(axis=0), sites.max(axis=0), side), sites[train])
        predictions = {GPR_DIRECT: process.predict(sites[~train])} | lattice_predictions(dual, process, sites[~train])
        sizes.append({name: (predictions[name] - rain[~train]).ravel() ** 2 for name in METHODS})
        rows.append([side, *ranked(sizes[-1], lambda squares: np.sqrt(squares.mean()))])
    title = f"Rainfall: RMSE at {np.sum(~train)} sites (in brackets, how many methods are significantly better)"
    print_table(title, ["nodes", *METHODS], rows)

    def simple_biases_win(each: dict[str, np.ndarray]) -> bool:
        return all(beats(each[ours], each[other]) for ours in (LR_NONE, LR_LINEAR) for other in (LR_GPR, GPR_LATTICE))

    claims = [
        (
            f"{LR_GPR} has a lower RMSE than {GPR_LATTICE}",
            5,
            sum(e[LR_GPR].sum() < e[GPR_LATTICE].sum() for e in sizes),
        ),
        ("and significantly so", 1, sum(beats(each[LR_GPR], each[GPR_LATTICE]) for each in sizes)),
        ("no bias and the d-linear bias beat both of those", 4, sum(map(simple_biases_win, sizes))),
        (
            f"from 17 nodes, {GPR_DIRECT} beats no lattice regression",
            3,
            sum(not any(beats(each[GPR_DIRECT], each[name]) for name in METHODS[2:]) for each in sizes[2:]),
        ),
    ]
    print_table("Rainfall: lattice sizes at which each claim holds", ["claim", "published", "here"], claims)


if __name__ == "__main__":
    main()
