"""Other people's files, against the answers that come with them. Skipped where they are absent."""

from dataclasses import replace

import numpy as np
import pytest

from lattreg_cli.checks.misreads import Screening
from lattreg_cli.checks.pipeline import screen_readings
from lattreg_cli.colour import delta_e76
from lattreg_cli.errors import InputError
from lattreg_cli.measurements import read_measurements, relight
from lattreg_cli.measurements.formats import read_tables
from lattreg_cli.measurements.spectra import Spectra, spectra_to_lab
from lattreg_cli.profiling.coverage import check_coverage


@pytest.mark.parametrize(
    ("pattern", "condition", "count", "white"),
    [
        ("measurements/*o957*", None, 957, (94.8, -1.3, -2.2)),
        ("measurements/*rand500*", None, 500, (94.7, -1.3, -2.2)),
        ("measurements/*all1914*", None, 2 * 1914, (94.8, -1.3, -2.2)),
        ("measurements/*chart2871*", None, 2871, (94.8, -1.5, -2.0)),
        ("measurements/*2033_M2*", None, 2033, (96.1, -1.0, 1.4)),
        ("measurements/*glossy_680*", None, 680, (95.1, -0.8, -1.8)),
        ("measurements/*canvas*", "M0", 905, (97.3, 1.6, -5.8)),
        ("measurements/dnp_ds620*", None, 918, (96.4, 0.2, -2.5)),
        ("measurements/citizen*", None, 918, (94.4, 0.0, -3.1)),
        ("measurements/dnp_qw410*", None, 936, (95.8, 0.2, -4.2)),
        ("measurements/mitsubishi*", None, 729, (96.0, 0.4, -4.0)),
        ("measurements/samsung*", None, 729, (93.0, 1.2, -5.2)),
        ("measurements/hp_cp1025*", None, 392, (92.4, 1.3, 1.4)),
        ("measurements/hp_prodigi*", None, 464, (91.1, -0.2, -1.8)),
        ("measurements/*selphy*", None, 104, (94.1, -1.8, -0.4)),
        ("measurements/chromiq*", None, 1168, (93.6, -0.4, -3.3)),
        ("profiles/*argyll*", None, 392, (92.4, 1.3, 1.4)),
        ("profiles/*o957*", None, 957, (94.8, -1.3, -2.2)),
        ("cases/sim_dnp_ds620/printer.icc", None, 918, (96.4, 0.2, -2.5)),
    ],
)
def test_clean_files_are_read_and_left_alone(real_data, pattern, condition, count, white):
    patches = read_measurements(sorted(real_data.glob(pattern)), condition=condition)
    assert len(patches) == count
    assert delta_e76(patches.lab[patches.is_white].mean(axis=0), np.array(white)) < 0.2
    check_coverage(patches)
    screening = Screening.of(screen_readings(patches)[0])
    assert screening.repairs == ()
    assert len(screening.outliers) <= 1


@pytest.mark.parametrize("bands", [slice(None), slice(2, 33), slice(3, None), slice(0, None, 2), slice(2, 33, 2)])
def test_spectra_give_i1profilers_own_lab(real_data, bands):
    (table,) = read_tables(real_data / "measurements/canon_pro1000_o957_M2.txt")
    lab = spectra_to_lab(np.arange(380.0, 731, 10)[bands], table.numbers(range(11, 47))[:, bands])
    assert delta_e76(lab, table.numbers([8, 9, 10])).mean() < 0.1


@pytest.mark.parametrize(
    ("pattern", "what"),
    [
        ("cmyk*", "CMYK data"),
        ("printer_cmy*", "CMY data"),
        ("display*", "a display"),
        ("scanner*", "a scanner"),
        ("reference_only*", "chart without readings"),
        ("chart_only*", "estimates"),
        ("decimal_commas*", "no RGB values"),
        ("cxf_spot*", "no RGB values"),
        ("colorburst*", "no field list"),
    ],
)
def test_unusable_files_are_told_what_they_are(lattreg, real_data, pattern, what):
    paths = list(real_data.glob(f"refuse/{pattern}"))
    assert paths
    for path in paths:
        assert what in lattreg("profile", path, code=1).stderr


@pytest.mark.parametrize("patterns", [["*2033_M0*", "*2033_M2*"], ["*2033_M2*", "*680_M2*"]])
def test_other_papers_and_conditions_are_not_pooled(real_data, patterns):
    with pytest.raises(InputError, match="cannot be pooled"):
        read_measurements([path for pattern in patterns for path in sorted(real_data.glob(f"measurements/{pattern}"))])


@pytest.mark.parametrize(
    ("name", "repaired", "left_out"),
    [
        ("reversed", range(211, 232), []),
        ("swapped", range(211, 253), []),
        ("shifted", range(211, 232), []),
        ("smudged", [], range(211, 958, 84)),
    ],
)
def test_misread_charts(real_data, name, repaired, left_out):
    screening = Screening.of(screen_readings(read_measurements([real_data / f"misread/{name}.csv"]))[0])
    assert [(repair.kind, repair.rows) for repair in screening.repairs] == [(name, tuple(repaired))] * bool(repaired)
    assert [outlier.rows[0] for outlier in screening.outliers] == list(left_out)


@pytest.mark.parametrize(("paper", "most"), [("matte_2033_M?", 0.45), ("canvas", 2.63 / 4), ("680.mxf", 0.25)])
def test_m2_is_predicted_from_m0_alone(real_data, paper, most):
    m2 = read_measurements(sorted(real_data.glob(f"measurements/*{paper}*")), uv=0)
    m0 = relight(m2, condition="M0")
    alone = replace(m0, spectra=Spectra(m0.spectra.bands, {"M0": m0.spectra.reflectance["M0"]}))
    assert delta_e76(relight(alone, uv=0).lab, m2.lab).mean() < most
