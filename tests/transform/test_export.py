import json
import subprocess
from pathlib import Path

import numpy as np
import pytest
import tifffile
from scipy.interpolate import RegularGridInterpolator

import lattreg_cli
from lattreg_cli.icc.container import read_profile
from lattreg_cli.transform import cms
from lattreg_cli.transform.export import curves_csv, lattice_csv
from tests.image_tools import ADOBE, LINEAR, noise, printed_error, save, toy_press, toy_printer, unit


@pytest.fixture(autouse=True)
def printer(lattreg):
    Path("printer.icc").write_bytes(toy_printer())


def test_opencolorio_reads_the_cube_back(lattreg):
    result = json.loads(lattreg("export", "--source", "AdobeRGB", "--no-bpc", "--json").stdout)
    assert (result["output"], result["grid"]) == ("printer.cube", 65)
    colours = noise("float32")
    colours[0, 0] = 1
    converted = colours.copy()
    ocio = pytest.importorskip("PyOpenColorIO")
    cube = ocio.FileTransform(str(Path("printer.cube").resolve()), interpolation=ocio.INTERP_TETRAHEDRAL)
    ocio.Config.CreateRaw().getProcessor(cube).getDefaultCPUProcessor().applyRGB(converted)
    assert printed_error(converted, colours, ADOBE, bpc=False).mean() == pytest.approx(
        result["error"]["mean"], abs=0.01
    )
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
        (["-o", "press.icc"], 1, "is not a device link that lattreg made"),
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


FORMATS = {"cube": ".cube", "link": ".link.icc", "curves": ".curves.csv", "lattice": ".lattice.csv"}


def quickly(kind):
    return ["export", "--format", kind, *["--grid", 3] * (kind in ("cube", "link"))]


@pytest.mark.parametrize("kind", FORMATS)
def test_someone_elses_file_is_replaced_only_by_force(lattreg, kind):
    kept = Path("kept" + FORMATS[kind])
    theirs = {"cube": b'TITLE "Look"\nLUT_3D_SIZE 2\n0 0 0\n', "link": toy_press()}.get(kind, b"value,R,G,B\n0,1,2,3\n")
    kept.write_bytes(theirs)
    assert "--force" in lattreg(*quickly(kind), "-p", "printer.icc", "-o", kept, code=1).stderr
    assert kept.read_bytes() == theirs
    lattreg(*quickly(kind), "-p", "printer.icc", "-o", kept, "--force")
    assert kept.read_bytes() != theirs
    lattreg(*quickly(kind), "-p", "printer.icc", "-o", kept)


@pytest.mark.parametrize("kind", FORMATS)
def test_a_default_name_belongs_to_one_profile(lattreg, kind):
    Path("matte").mkdir()
    Path("matte/printer.icc").write_bytes(toy_printer())
    lattreg(*quickly(kind), "-p", "printer.icc")
    Path("printer.icc").write_bytes(toy_printer(4))
    lattreg(*quickly(kind), "-p", "printer.icc", "--intent", "perceptual")
    written = Path("printer" + FORMATS[kind]).read_bytes()
    assert "another source" in lattreg(*quickly(kind), "-p", "matte/printer.icc", code=1).stderr
    assert Path("printer" + FORMATS[kind]).read_bytes() == written
    lattreg(*quickly(kind), "-p", "matte/printer.icc", "-o", "printer" + FORMATS[kind])


def test_one_kind_of_table_does_not_replace_the_other_nor_an_input(lattreg):
    lattreg("export", "--format", "curves", "-o", "a.csv")
    assert "is not a lattice table" in lattreg("export", "--format", "lattice", "-o", "a.csv", code=1).stderr
    assert "also an input" in lattreg("export", "-o", "printer.icc", "--force", code=1).stderr


@pytest.mark.parametrize("table", [curves_csv, lattice_csv])
def test_the_origin_changes_no_heading_row_or_value(table):
    printer = read_profile(Path("printer.icc"))
    marked, bare = (table(printer, "relative", origin).decode().splitlines() for origin in ("f" * 16, ""))
    assert marked[:-1] == bare[:-1] and marked[-1] != bare[-1]
    assert np.array(marked[-1].split(","), float) == pytest.approx(np.array(bare[-1].split(","), float), abs=1e-20)


def test_export_from_python():
    written = lattreg_cli.export("printer.icc", Path("a.cube"), source="adobe-rgb", grid=5)
    assert (written.format, written.grid, written.source) == ("cube", 5, "Adobe RGB") and len(repr(written)) < 300
    for wrong in ({"intent": "vivid"}, {"grid": 1}, {"grid": 4.5}, {"format": "png"}, {"source": 3}, {"output": 3}):
        with pytest.raises(lattreg_cli.InputError):
            lattreg_cli.export("printer.icc", **wrong)
