"""The tags in which a profile keeps its readings."""

from lattreg_cli.icc.tags import encode_matrix, encode_text
from lattreg_cli.measurements.cgats import to_cgats
from lattreg_cli.measurements.patches import Patches
from lattreg_cli.measurements.spectra import adaptation_to_d50


def measurement_tags(patches: Patches) -> dict[str, bytes]:
    """Every tag that describes the readings and their light, by signature."""
    tags = {"targ": encode_text(to_cgats(patches))}
    if patches.illuminant != "D50":
        tags["chad"] = encode_matrix(adaptation_to_d50(patches.illuminant))
    return tags
