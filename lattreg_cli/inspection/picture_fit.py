"""How much of one picture a paper holds."""

import numpy as np

from lattreg_cli.colour import delta_e76
from lattreg_cli.icc.container import Profile
from lattreg_cli.imaging.sampling import PictureSample
from lattreg_cli.inspection.survey import PictureFit
from lattreg_cli.transform.cms import to_lab
from lattreg_cli.transform.conversion import Conversion
from lattreg_cli.transform.pixels import GAMUT_TOLERANCE


def fit_picture(sample: PictureSample, papers: list[Profile], intent: str, bpc: bool) -> list[PictureFit]:
    """Of papers that hold the same share, to a tenth of a percent, the one with the closer print ranks higher."""
    figures = []
    for paper in papers:
        conversion = Conversion(sample.source, paper, intent, bpc)
        held = conversion.shortfall(sample.colours) <= GAMUT_TOLERANCE
        asked = to_lab(sample.colours, sample.source, conversion.colorimetric_intent)
        printed = to_lab(conversion.exact(sample.colours), paper, conversion.colorimetric_intent)
        figures.append(np.average(np.array([held, delta_e76(asked, printed)]), axis=1, weights=sample.opacity).tolist())
    order = sorted(range(len(papers)), key=lambda index: (-round(figures[index][0], 3), figures[index][1]))
    return [PictureFit(order.index(index) + 1, *each) for index, each in enumerate(figures)]
