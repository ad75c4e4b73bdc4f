"""Fit the numbers of the uniform space to LAB2000HL (Lissner & Urban, 2012), whose table you must supply.

The file holds the array `ab`: LAB2000HL's two opponent values, on an even grid of a* and b* from -128 to 128.
"""

import argparse
from pathlib import Path
from unittest.mock import patch

import numpy as np
from scipy.optimize import least_squares

from benchmarks.tables import print_table
from lattreg_cli import tuning
from lattreg_cli.arrays import Array
from lattreg_cli.cube import quasi_random_rgb
from lattreg_cli.gamut_mapping.uniform_space import DARK_BLUES_END, to_uniform
from lattreg_cli.regression import Lattice
from lattreg_cli.transform.cms import to_lab
from lattreg_cli.transform.spaces import built_in

SCALARS = ("CHROMA_GAIN", "CHROMA_COMPRESSION", "RED_GREEN_GAIN")
CHROMA_SHARE = 0.4  # of an error in chroma, against 1 for one in hue
MAX_ONSET = 160.0  # a later onset would let the bends grow without limit in colours beyond the table


def named(numbers: Array) -> dict[str, object]:
    scalars, bends = np.split(numbers, [len(SCALARS)])
    return dict(zip(SCALARS, scalars.tolist(), strict=True)) | {"HUE_BENDS": bends.reshape(-1, 5).tolist()}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("table", type=Path)
    table = np.load(parser.parse_args().table)["ab"]
    vivid = quasi_random_rgb(2000)
    muted = (vivid + vivid[:, :1] ** 2) / 2
    lab = to_lab(np.vstack([vivid, muted]), built_in("Adobe RGB"))
    lab[:, 0] = DARK_BLUES_END  # the table is the same at every lightness
    grid = Lattice.regular(np.full(2, -128.0), np.full(2, 128.0), len(table))
    wanted = grid.interpolate(table.reshape(-1, 2), lab[:, 1:]) @ [1, 1j]

    def errors(numbers: Array) -> Array:
        with patch.multiple(tuning, **named(numbers)):
            miss = [1, 1j] @ to_uniform(lab)[1:] - wanted
        along_hue_line = miss * np.exp(-1j * np.angle(wanted))
        return np.concatenate([CHROMA_SHARE * along_hue_line.real, along_hue_line.imag])

    start = np.concatenate([[getattr(tuning, name) for name in SCALARS], np.ravel(tuning.HUE_BENDS)])
    fit = least_squares(errors, start, bounds=(-np.inf, MAX_ONSET), x_scale="jac", diff_step=1e-3)
    rows = [*named(fit.x.round(3)).items(), ("RMS error in hue", float(fit.fun[len(lab) :].std()))]
    print_table("The uniform space, fitted to LAB2000HL", ["number", "value"], [(k, str(v)[:160]) for k, v in rows])


if __name__ == "__main__":
    main()
