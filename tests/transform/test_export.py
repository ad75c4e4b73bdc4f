import json
import subprocess
from pathlib import Path

import numpy as np
import PyOpenColorIO as ocio
import pytest
import tifffile
from scipy.interpolate import RegularGridInterpolator

from lattreg_cli.icc.container import read_profile
from lattreg_cli.transform import cms
from tests.image_tools import ADOBE, LINEAR, noise, printed_error, save, toy_press, toy_printer, unit


@pytest.fixture(autouse=True)
def printer(lattreg):
    Path("printer.icc").write_bytes(toy_printer())


def test_opencolorio_reads_the_cube_back(lattreg):
    result = json.loads(lattreg("export", "--source", "AdobeRGB", "--no-bpc", "--json").stdout)
    assert (result["output"], result["grid"]) == ("printer.cube", 65)
    colors = noise("float32")
    colors[0, 0] = 1
    converted = colors.copy()
    cube = ocio.FileTransform(str(Path("printer.cube").resolve()), interpolation=ocio.INTERP_TETRAHEDRAL)
    ocio.Config.CreateRaw().getProcessor(cube).getDefaultCPUProcessor().applyRGB(converted)
    assert printed_error(converted, colors, ADOBE, bpc=False).mean() == pytest.approx(result["error"]["mean"], abs=0.01)
    assert result["error"]["mean"] < 0.06
    assert (converted[0, 0] == 1).all()


def test_littlecms_converts_with_the_link_as_apply_does(lattreg, program):
    Path("linear.icc").write_bytes(LINEAR)
    lattreg("export", "--source", "linear.icc", "-o", "link.icc")
    pixels = noise()
    pixels[0, 0] = 65535
    lattreg("apply", save("a.tif", pixels, LINEAR))
    subprocess.run([program("tificc"), "-c0", "-w16", "-llink.icc", "a.tif", "b.tif"], check=True)
    linked = tifffile.imread("b.tif")
    assert np.abs(unit(linked) - unit(tifffile.imread("a.print.tif"))).max() < 0.0005
    assert (linked[0, 0] == 65535).all()


def test_the_csv_tables_rebuild_the_profiles_conversion(lattreg, sample_profile):
    for kind in ("curves", "lattice"):
        lattreg("export", "-p", sample_profile, "--format", kind)
    curves, nodes = (np.loadtxt(f"sample.{kind}.csv", delimiter=",", skiprows=1) for kind in ("curves", "lattice"))
    nodes = nodes.reshape(*(nodes[-1, :3].astype(int) + 1), -1)
    axes = nodes[:, 0, 0, 3], nodes[0, :, 0, 4], nodes[0, 0, :, 5]
    profile = read_profile(sample_profile)
    lab = cms.to_lab(noise("float64").reshape(-1, 3), profile)
    values = RegularGridInterpolator(axes, nodes[..., 6:], bounds_error=False, fill_value=None)(lab)
    rgb = np.column_stack([np.interp(values[:, n], curves[:, 0], curves[:, n + 1]) for n in range(3)])
    assert np.abs(rgb - cms.from_lab(lab, profile)).max() < 0.002


@pytest.mark.parametrize(
    ("arguments", "code", "message"),
    [
        (["-o", "printer.icc"], 1, "also an input"),
        (["-o", "press.icc"], 1, "would be overwritten"),
        (["--source", "press.icc"], 1, "not an RGB space"),
        (["--source", "nowhere.icc"], 1, "no such file"),
        (["-o", "a.csv"], 2, "curves|lattice"),
        (["-o", "a.cube", "--format", "link"], 2, "does not fit"),
    ],
)
def test_refusals(lattreg, arguments, code, message):
    Path("press.icc").write_bytes(toy_press())
    assert message in lattreg("export", *arguments, code=code).stderr
    assert {path.name: path.read_bytes() for path in Path().iterdir()} == {
        "printer.icc": toy_printer(),
        "press.icc": toy_press(),
    }
