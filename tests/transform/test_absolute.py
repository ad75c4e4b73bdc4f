"""The absolute intent of ArgyllCMS's profiles, whose `arts` tag says how paper white is scaled."""

import subprocess

import numpy as np
import pytest

from lattreg_cli.errors import InputError
from lattreg_cli.icc.container import parse_profile
from lattreg_cli.icc.tags import encode_matrix
from lattreg_cli.transform.cms import from_lab, to_lab
from lattreg_cli.transform.conversion import Conversion
from lattreg_cli.transform.link import build_link, link_error
from lattreg_cli.transform.spaces import built_in, with_tags
from tests.image_tools import toy_printer

BRADFORD = np.array([[0.8951, 0.2664, -0.1614], [-0.7502, 1.7135, 0.0367], [0.0389, -0.0685, 1.0296]])
RGB = np.random.default_rng(0).uniform(0.2, 0.9, (50, 3))


def toy(cones=None, creator=bytes(4)):
    data = with_tags(parse_profile(toy_printer()), {} if cones is None else {"arts": encode_matrix(cones)}).data
    return parse_profile(data[:80] + creator + data[84:])


@pytest.mark.parametrize(
    "profile",
    [toy(), toy(BRADFORD, b"argl"), toy(np.eye(3), b"argl"), toy(creator=b"argl")],
    ids=["no tag", "Bradford", "identity", "older Argyll"],
)
def test_absolute_colours_are_xicclus_and_lead_back(profile, program, tmp_path):
    (tmp_path / "toy.icc").write_bytes(profile.data)
    command = [program("xicclu"), "-v0", "-ff", "-ia", "-pl", tmp_path / "toy.icc"]
    text = "".join(f"{red} {green} {blue}\n" for red, green, blue in RGB)
    lab = np.array(subprocess.check_output(command, input=text, text=True).split(), float).reshape(-1, 3)
    assert to_lab(RGB, profile, "absolute") == pytest.approx(lab, abs=0.02)
    assert from_lab(lab, profile, "absolute") == pytest.approx(from_lab(to_lab(RGB, profile), profile), abs=5e-4)


@pytest.mark.parametrize("profile", [toy(BRADFORD), toy(creator=b"argl")], ids=["Bradford", "older Argyll"])
def test_a_link_for_images_scales_white_the_same_way(profile):
    assert np.abs(to_lab(RGB, profile, "absolute") - to_lab(RGB, toy(), "absolute")).max() > 0.3
    conversion = Conversion(built_in("sRGB"), profile, "absolute")
    assert link_error(build_link(conversion, 33), conversion).mean < 0.1


def test_a_singular_matrix_is_damage():
    with pytest.raises(InputError, match="damaged arts"):
        to_lab(RGB, toy(np.ones((3, 3))), "absolute")
