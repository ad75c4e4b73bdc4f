"""How closely each paper prints one picture."""

from collections.abc import Sequence

import numpy as np

from lattreg_cli.colour import delta_e76
from lattreg_cli.imaging.sampling import PictureSample
from lattreg_cli.inspection.survey import PictureFit
from lattreg_cli.transform.cms import to_lab
from lattreg_cli.transform.conversion import Conversion
from lattreg_cli.transform.pixels import GAMUT_TOLERANCE


def rank_papers(sample: PictureSample, conversions: Sequence[Conversion]) -> list[PictureFit]:
    """One fit for each conversion, in their order. The print that is closest to the picture has rank 1."""
    shares, differences = [], []
    for conversion in conversions:
        intent = conversion.colorimetric_intent
        asked = to_lab(sample.colours, sample.source, intent)
        printed = to_lab(conversion.exact(sample.colours), conversion.printer, intent)
        differences.append(float(np.average(delta_e76(asked, printed), weights=sample.opacity)))
        in_gamut = conversion.shortfall(sample.colours) <= GAMUT_TOLERANCE
        shares.append(float(np.average(in_gamut, weights=sample.opacity)))
    ranks = 1 + np.argsort(np.argsort(differences, kind="stable"))
    return list(map(PictureFit, ranks.tolist(), shares, differences))
