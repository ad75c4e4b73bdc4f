"""How well M2 readings are predicted from M0 alone, on real papers that were measured both ways.

python -m benchmarks.brighteners
"""

import os
from dataclasses import astuple
from pathlib import Path

import numpy as np
from scipy.optimize import least_squares

from benchmarks.tables import print_table
from lattreg_cli.arrays import Array
from lattreg_cli.measurements import Patches, read_measurements
from lattreg_cli.measurements.brighteners import FluorescenceModel, paper_reflectance
from lattreg_cli.measurements.spectra import WAVELENGTHS, spectra_to_lab

PAPERS = {
    "Epson P800 matte": "epson_p800_matte_2033_M?.txt",
    "Epson P9000 canvas": "epson_p9000_canvas_905.CxF",
    "Epson P800 glossy": "epson_p800_glossy_680.mxf",
}
FITTED_PATCHES = 300  # of each paper, so that all count alike


def read_papers(data: Path) -> dict[str, Patches]:
    """Each paper's M2 colours, with the spectra of both conditions."""
    return {name: read_measurements(sorted(data.glob(f"measurements/{files}")), uv=0) for name, files in PAPERS.items()}


def errors(model: FluorescenceModel, patches: Patches, rows: Array | slice = slice(None)) -> Array:
    """The Lab that is predicted from M0, less the measured M2."""
    m0 = patches.spectra.on_grid().reflectance["M0"]
    glow = model.glow(m0[rows], paper_reflectance(m0, patches.is_white))
    return spectra_to_lab(WAVELENGTHS, m0[rows] - glow) - patches.lab[rows]


def fitted(papers: list[Patches]) -> FluorescenceModel:
    def residuals(numbers: Array) -> Array:
        spread = (np.linspace(0, len(patches) - 1, FITTED_PATCHES).astype(int) for patches in papers)
        return np.ravel([errors(FluorescenceModel(*numbers), *pair) for pair in zip(papers, spread, strict=True)])

    return FluorescenceModel(*least_squares(residuals, [0.95, 1, 1, 0], ftol=1e-4).x)


def mean_error(model: FluorescenceModel, patches: Patches) -> float:
    return float(np.linalg.norm(errors(model, patches), axis=1).mean())


def main() -> None:
    papers = read_papers(Path(os.environ.get("LATTREG_TEST_DATA", "../shared/data")))
    rows = []
    for name, patches in papers.items():
        held_out = fitted([other for other in papers.values() if other is not patches])
        scores = [mean_error(model, patches) for model in (FluorescenceModel(gain=0), FluorescenceModel(), held_out)]
        rows.append([name, *scores, ", ".join(f"{number:.3f}" for number in astuple(held_out))])
    header = ["paper", "uncorrected", "as shipped", "paper left out", "numbers fitted without it"]
    print_table("Brighteners: mean ΔE76 of M2 colours that are estimated from M0 readings", header, rows)
    print("Fitted to all:", fitted(list(papers.values())))


if __name__ == "__main__":
    main()
