from itertools import product

import numpy as np
import pytest

from lattreg_cli.charts import spreading
from lattreg_cli.charts.chart import LEAST_CONTRAST, likely_lab
from lattreg_cli.charts.patch_set import choose_patches, profiling_chart
from lattreg_cli.color import delta_e76
from lattreg_cli.measurements import Patches
from lattreg_cli.model.printer import fit_printer_model
from lattreg_cli.profiling.coverage import check_coverage
from sample_data.printer import SimulatedPrinter

PRINTER = SimulatedPrinter()


@pytest.mark.parametrize("count", [64, 201, 1500])
def test_a_chart_has_its_anchors_and_can_be_profiled(count):
    codes = profiling_chart(count).codes
    listed = list(map(tuple, codes.tolist()))
    assert len(listed) == count == len(set(listed)) + 4
    assert set(product([0, 255], repeat=3)) <= set(listed)
    assert listed.count((0, 0, 0)) == listed.count((255, 255, 255)) == 3
    chroma = np.ptp(codes, axis=1)
    assert len(set(codes[chroma == 0, 0])) >= 8
    assert ((chroma > 0) & (chroma < 30)).sum() >= 5
    check_coverage(Patches(codes / 255, PRINTER.lab(codes / 255), tuple(map(str, range(count)))))

    lab = likely_lab(codes)
    for step in (1, 20, 29):
        assert delta_e76(lab[step:], lab[:-step]).min() >= LEAST_CONTRAST


def test_the_patches_teach_the_model_more_than_random_ones():
    random, exact = np.random.default_rng(0), SimulatedPrinter(noise=0.05)
    probes = random.random((2000, 3))

    def error(rgb):
        return delta_e76(fit_printer_model(rgb, exact.measure(rgb)).predict(probes), exact.lab(probes)).mean()

    assert error(choose_patches(100) / 255) < error(np.vstack([np.ones(3), random.random((99, 3))]))


def test_the_gradient_that_places_the_patches():
    rgb, probes, direction = np.random.default_rng(0).random((3, 40, 3))
    probes = spreading._typical_terms(probes)
    low, high = (spreading._mean_variance(rgb + step * direction, probes)[0] for step in (-1e-5, 1e-5))
    assert np.vdot(spreading._mean_variance(rgb, probes)[1], direction) == pytest.approx((high - low) / 2e-5, rel=1e-3)
