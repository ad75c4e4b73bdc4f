import numpy as np
import pytest
import tifffile

from sample_data.generate import generate, training_rgb, verification_rgb
from sample_data.printer import SimulatedPrinter


def test_the_files_are_what_the_simulated_printer_makes(samples, tmp_path):
    generate(tmp_path)
    for name in ("measurements.csv", "verification.csv", "wedge.csv"):
        made, kept = (np.loadtxt(folder / name, delimiter=",", skiprows=1) for folder in (tmp_path, samples))
        assert made == pytest.approx(kept, abs=0.011)
    assert np.array_equal(tifffile.imread(tmp_path / "image.tif"), tifffile.imread(samples / "image.tif"))
    assert not set(map(tuple, training_rgb())) & set(map(tuple, verification_rgb()))


def test_the_printer_runs_from_black_to_paper_and_creases_at_gray():
    printer = SimulatedPrinter()
    assert printer.lab(np.array([[0.0] * 3, [1.0] * 3])) == pytest.approx(np.array([printer.black, printer.paper]))

    def bend(centre):
        return np.linalg.norm(np.diff(printer.lab(centre + np.outer([-1e-3, 0, 1e-3], [1, 0, 0])), 2, axis=0))

    assert bend(np.array([0.4, 0.4, 0.4])) > 20 * bend(np.array([0.3, 0.4, 0.5]))
