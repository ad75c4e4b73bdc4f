import hashlib
import io
import subprocess
from datetime import UTC, datetime

import numpy as np
import pytest
from hypothesis import given, strategies as st
from PIL import ImageCms

from lattreg_cli.errors import InputError
from lattreg_cli.icc.container import assemble_profile, parse_profile, read_profile
from lattreg_cli.icc.lut import Lut16, decode_lut16, encode_lab
from lattreg_cli.icc.tags import decode_text, encode_copyright, encode_description

DATE = datetime(2020, 1, 2, tzinfo=UTC)


def test_lab_codes_are_the_specifications():
    codes = encode_lab(np.array([[100.0, 0, 0], [0, -128, 127]])) * 65535
    assert codes == pytest.approx(np.array([[0xFF00, 0x8000, 0x8000], [0, 0, 0xFF00]]))


def test_a_table_survives_its_bytes():
    random = np.random.default_rng(0)
    table = Lut16(random.random((5, 3)), random.random((4, 4, 4, 1)), random.random((7, 1)))
    again = decode_lut16(table.encode(), "test")
    for name in ("input_curves", "nodes", "output_curves"):
        assert getattr(again, name) == pytest.approx(getattr(table, name), abs=1e-5)
    with pytest.raises(InputError, match="damaged"):
        decode_lut16(table.encode()[:-2], "test")


@pytest.mark.parametrize("version", [2, 4])
@given(text=st.text(st.characters(exclude_categories=["Cs", "Cc", "Cf"]), min_size=1))
def test_any_description_survives(version, text):
    assert decode_text(encode_description(text, version)) == text


def test_littlecms_reads_the_description():
    data = assemble_profile({"desc": encode_description("Hahnemühle", 4)}, 4, DATE)
    assert ImageCms.ImageCmsProfile(io.BytesIO(data)).profile.profile_description == "Hahnemühle"
    assert b"Hahnemuhle\0" in encode_description("Hahnemühle", 2)


def test_layout_and_profile_id():
    data = assemble_profile({"aaaa": b"12345", "bbbb": b"12345", "cccc": b"678"}, 4, DATE, intent=1)
    assert int.from_bytes(data[:4]) == len(data) == 128 + 4 + 3 * 12 + 8 + 4
    assert parse_profile(data).tags == {"aaaa": b"12345", "bbbb": b"12345", "cccc": b"678"}
    assert data[84:100] == hashlib.md5(data[:64] + bytes(4) + data[68:84] + bytes(16) + data[100:]).digest()


def test_a_cut_profile_is_named(sample_profile):
    with pytest.raises(InputError, match=r"glossy\.icc: is cut short"):
        parse_profile(sample_profile.read_bytes()[:100_000], "glossy.icc")


def test_a_profile_has_every_required_tag(sample_profile):
    profile = read_profile(sample_profile)
    assert profile.is_rgb_printer and profile.data[8:10] == b"\x02\x40"
    tables = {f"{way}{intent}" for way in ("A2B", "B2A") for intent in range(3)}
    standard = {tag for tag in profile.tags if not tag.startswith("lt")}  # the rest are private
    assert standard == {"desc", "cprt", "wtpt", "gamt", "targ", *tables}


def test_argyll_reads_a_profile(sample_profile, program):
    dump = subprocess.run([program("iccdump"), "-v2", sample_profile], capture_output=True, text=True, check=True)
    assert "Error" not in dump.stdout + dump.stderr and "Unable" not in dump.stdout
    command = [program("xicclu"), "-v0", "-fb", "-ir", "-pl", sample_profile]
    inks = subprocess.check_output(command, input=b"100 0 0\n").split()
    assert [float(ink) for ink in inks] == pytest.approx([1, 1, 1], abs=1 / 65535)


def test_a_v2_copyright_is_spelled_plainly():
    text = "© 2027 Großdruck Łódź™ – 13×19, Søren’s œuvre"
    assert decode_text(encode_copyright(text, 2)) == "(C) 2027 Grossdruck LodzTM - 13x19, Soren's oeuvre"
    assert decode_text(encode_copyright(text, 4)) == text


def test_a_garbled_unicode_description_gives_way_to_the_ascii_one():
    tag = encode_description("Laser", 2).replace("Laser".encode("utf-16-be"), b"L a s e r ")
    assert decode_text(tag) == "Laser"
