"""Every way of writing one wedge gives the same patches."""

import numpy as np
import pytest

from lattreg_cli import InputError
from lattreg_cli.measurements import read_measurements

INK = np.linspace(0, 100, 21)
LIGHTNESS = (95 - 80 * (INK / 100) ** 0.8).round(2)
DENSITY = -np.log10(((LIGHTNESS + 16) / 116) ** 3)
A, B = np.full(21, 1.5), (INK / 20).round(2)
ZEROS = np.zeros(21)


def table(header, *columns, delimiter=","):
    rows = (delimiter.join(f"{value:.7g}" for value in row) for row in zip(*columns, strict=True))
    return "\n".join([header, *rows, ""])


def cgats(fields, *columns):
    data = table("BEGIN_DATA", *columns, delimiter=" ")
    return f"CGATS.17\nBEGIN_DATA_FORMAT\n{fields}\nEND_DATA_FORMAT\n{data}END_DATA\n"


def read(tmp_path, *texts):
    paths = [tmp_path / f"{number}.txt" for number in range(len(texts))]
    for path, text in zip(paths, texts, strict=True):
        path.write_text(text)
    return read_measurements(paths)


TINTED = {
    "gray": table("Gray,L,a,b", INK, LIGHTNESS, A, B),
    "levels": table("Gray,L,a,b", 255 - 2.55 * INK, LIGHTNESS, A, B),
    "fractions": table("K,L,a,b", INK / 100, LIGHTNESS, A, B),
    "numbered": table("Step,L,a,b", range(1, 22), LIGHTNESS, A, B),
    "numbered and gray": table("Step,Gray %,L,a,b", range(21, 0, -1), INK, LIGHTNESS, A, B),
    "QuadToneRIP": table("Step\tDens\tLab\tA\tB", INK, DENSITY, LIGHTNESS, A, B, delimiter="\t"),
    "implied": table("L,a,b", LIGHTNESS, A, B),
    "implied from black": table("L,a,b", LIGHTNESS[::-1], A, B[::-1]),
    "Argyll": cgats("SAMPLE_ID GRAY_K LAB_L LAB_A LAB_B", range(21), INK, LIGHTNESS, A, B),
    "CMYK": cgats("CMYK_C CMYK_M CMYK_Y CMYK_K LAB_L LAB_A LAB_B", ZEROS, ZEROS, ZEROS, INK, LIGHTNESS, A, B),
}
NEUTRAL = {
    "lightness": table("GRAY LAB_L", INK, LIGHTNESS, delimiter=" "),
    "semicolons": "My wedge\n" + table("Step;L*", INK, LIGHTNESS, delimiter=";").replace(".", ","),
    "density": table("Step,Density", INK, DENSITY),
    "one column": table("L*", LIGHTNESS),
    "one column of densities": table("Density", DENSITY).replace(".", ","),
    "RGB": table("R,G,B,L", *[255 - 2.55 * INK] * 3, LIGHTNESS),
    "unfilled tint": "R,G,B,L,a,b\n" + table("", *[255 - 2.55 * INK] * 3, LIGHTNESS)[1:].replace("\n", ",,\n"),
}


@pytest.mark.parametrize("name", [*TINTED, *NEUTRAL])
def test_forms_of_one_wedge(tmp_path, name):
    patches = read(tmp_path, (TINTED | NEUTRAL)[name])
    order = np.argsort(-patches.rgb[:, 0])
    assert patches.rgb[order] == pytest.approx(np.outer(1 - INK / 100, [1, 1, 1]), abs=1e-6)
    tint = (A, B) if name in TINTED else (ZEROS, ZEROS)
    assert patches.lab[order] == pytest.approx(np.column_stack([LIGHTNESS, *tint]), abs=1e-4)


def test_shuffled_readings_take_their_steps_from_the_chart(tmp_path):
    order = np.random.default_rng(0).permutation(21)
    chart, readings = table("ID,R,G,B", range(21), *[255 - 2.55 * INK[order]] * 3), table("L", LIGHTNESS[order])
    assert read(tmp_path, chart, readings).rgb[:, 0] == pytest.approx(1 - INK[order] / 100)
    with pytest.raises(InputError, match="no RGB values"):
        read(tmp_path, readings)


@pytest.mark.parametrize("header", ["ID,L,a,b", "Step,L,a,b", "Input,L,a,b"])
def test_colours_without_rgb_are_refused_even_in_order_of_lightness(tmp_path, header):
    a, b = np.random.default_rng(0).uniform(-40, 40, (2, 21))
    with pytest.raises(InputError, match="no RGB values"):
        read(tmp_path, table(header, INK, LIGHTNESS, a, b))


def test_a_colour_chart_needs_more_than_lightness(tmp_path):
    with pytest.raises(InputError, match="without readings"):
        read(tmp_path, table("R,G,B,L", 2.55 * INK, 2.55 * INK[::-1], ZEROS, LIGHTNESS))


def test_uneven_steps_under_an_unknown_heading_are_not_taken_as_even(tmp_path):
    with pytest.raises(InputError, match="'Tonwert' counts unevenly"):
        read(tmp_path, table("Tonwert,L", INK**2 / 100, LIGHTNESS))


def test_a_mistyped_step_is_named(tmp_path):
    with pytest.raises(InputError, match="line 12: Gray is 500"):
        read(tmp_path, table("Gray,L", np.where(INK == 50, 500, INK), LIGHTNESS))


@pytest.mark.parametrize(
    ("header", "readings"), [("Gray,L", LIGHTNESS), ("Gray,Density", DENSITY), ("ID,L", LIGHTNESS)]
)
def test_a_step_that_was_not_read_keeps_the_others_in_their_places(tmp_path, header, readings):
    lines = table(header, INK, readings).splitlines()
    lines[5] = "20,"
    patches = read(tmp_path, "\n".join(lines))
    assert patches.rgb[:, 0] == pytest.approx(np.delete(1 - INK / 100, 4))
    assert patches.lab[:, 0] == pytest.approx(np.delete(LIGHTNESS, 4), abs=1e-4)
    assert "no reading for 1" in patches.notes[-1]


@pytest.mark.parametrize(("header", "lost"), [("L", ""), ("L", "n/a"), ("L", "about 80"), ("L,a,b", "#N/A,#N/A,#N/A")])
def test_a_lost_row_does_not_shift_implied_steps(tmp_path, header, lost):
    lines = table(header, *[LIGHTNESS, A, B][: len(header.split(","))]).splitlines()
    lines[1] = lost
    with pytest.raises(InputError, match="line 2: has no reading"):
        read(tmp_path, "\n".join(lines))
