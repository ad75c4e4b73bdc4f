"""`apply --simulate`, and proofs of prints that are already converted."""

import json
from dataclasses import replace

import numpy as np
import pytest
import tifffile

from lattreg_cli import InputError, convert_image
from lattreg_cli.colour import delta_e76, to_relative
from lattreg_cli.icc.container import assemble_profile, parse_profile, read_profile
from lattreg_cli.icc.lut import decode_lut16
from lattreg_cli.icc.tags import creation_time
from lattreg_cli.transform.cms import convert, to_lab
from lattreg_cli.transform.pixels import rescale
from lattreg_cli.transform.spaces import built_in
from sample_data.scene import scene
from tests.image_tools import save, straight, toy_press, toy_printer
from tests.profiling.printers import GLOSSY, MATTE, built_for

SCENE = scene()


@pytest.fixture(scope="module")
def matte():
    return built_for(MATTE.lab).profile


@pytest.fixture(scope="module")
def glossy(sample_profile):
    return read_profile(sample_profile)


def on_paper(printer, rgb):
    return to_relative(printer.lab(rgb.reshape(-1, 3)), np.array(printer.paper))


@pytest.mark.parametrize("intent", ["relative", "picture"])
def test_a_glossy_printer_prints_what_a_matte_one_would(glossy, matte, intent):
    wanted = on_paper(MATTE, convert_image(SCENE, matte, intent=intent))
    alone, matched = (
        delta_e76(on_paper(GLOSSY, convert_image(SCENE, glossy, intent=intent, simulate=other)), wanted).mean()
        for other in (None, matte)
    )
    assert matched < 0.7 and alone > 3


def test_white_gets_ink_only_for_the_other_papers_tint(glossy):
    other, white = parse_profile(toy_printer()), np.ones((1, 3))
    assert (convert_image(white, glossy, simulate=other) == 1).all()
    tinted = convert_image(white, glossy, simulate=other, paper_colour=True)
    assert delta_e76(to_lab(tinted, glossy, "absolute"), to_lab(white, other, "absolute"))[0] < 1


def test_a_cmyk_press_is_matched(glossy):
    inverse = decode_lut16(parse_profile(toy_printer()).tags["B2A1"], "toy")
    no_black = np.zeros((*inverse.nodes.shape[:3], 1))
    inks = np.concatenate([1 - (3 * inverse.nodes - 1).clip(0, 1), no_black], axis=-1)
    table = replace(inverse, nodes=inks, output_curves=straight(4)).encode()
    tags = parse_profile(toy_press()).tags | {"B2A0": table, "B2A1": table}
    press = parse_profile(assemble_profile(tags, 2, creation_time(), colour_space="CMYK"))
    muted = 0.35 + 0.4 * SCENE
    wanted = to_lab(convert(muted, built_in("sRGB"), press, bpc=True), press)
    assert delta_e76(to_lab(convert_image(muted, glossy, simulate=press), glossy), wanted).mean() < 0.3
    fitted = to_lab(convert_image(muted, glossy, simulate=press, intent="picture"), glossy)
    assert (
        delta_e76(fitted, to_lab(muted, built_in("sRGB"))).mean()
        < delta_e76(wanted, to_lab(muted, built_in("sRGB"))).mean()
    )


def test_the_share_that_cannot_be_matched_is_told(matte, sample_profile, lattreg, tmp_path):
    (tmp_path / "matte.icc").write_bytes(matte.data)
    picture = np.full((60, 100, 3), 128, np.uint8)
    picture[:, :30] = 0  # darker than matte paper can print
    result = lattreg("apply", save("a.tif", picture), "--simulate", sample_profile, "--json")
    assert json.loads(result.stdout)["files"][0]["unmatched"] == pytest.approx(0.3, abs=0.01)
    assert (
        "(0.0% cannot be matched)" in lattreg("apply", "a.tif", "-p", sample_profile, "--simulate", "matte.icc").stdout
    )


def test_a_print_for_the_other_printer_is_matched_as_it_is(glossy, matte, tmp_path):
    picture = save(tmp_path / "a.tif", rescale(SCENE, "u2"))
    theirs = convert_image(picture, matte, tmp_path / "theirs.tif", intent="perceptual").output
    ours = convert_image(theirs, glossy, tmp_path / "ours.tif", simulate=matte, intent="perceptual").output
    prints = (to_lab(tifffile.imread(path) / 65535, printer) for path, printer in ((theirs, matte), (ours, glossy)))
    assert delta_e76(*prints).mean() < 0.3


@pytest.mark.parametrize("embed", [True, False])
def test_the_proof_of_a_converted_print_is_that_of_its_original(glossy, matte, tmp_path, embed):
    picture = save(tmp_path / "a.tif", rescale(SCENE, "u2"))
    made = convert_image(picture, glossy, simulate=matte, embed=embed).output
    direct, later = convert_image(picture, glossy, simulate=matte, proof=True), convert_image(made, glossy, proof=True)
    assert (tifffile.imread(direct.output) == tifffile.imread(later.output)).all() and not later.notes


def test_only_a_printer_can_be_simulated(glossy):
    with pytest.raises(InputError, match="not a printer's profile"):
        convert_image(SCENE, glossy, simulate=built_in("sRGB"))
