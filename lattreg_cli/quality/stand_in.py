"""A model that stands in for the printer. It is fitted to the test readings alone, so it favours no profile."""

import numpy as np

from lattreg_cli.color import delta_e76
from lattreg_cli.measurements import Patches
from lattreg_cli.model.printer import fit_printer_model
from lattreg_cli.profiling.coverage import spans_cube
from lattreg_cli.quality.evaluation import StandIn

FEWEST_COLOURS = 20
_LEAST_SPREAD = 0.08  # standard deviation of the RGB values along their thinnest direction; the full cube has 0.29
_MOST_UNEXPLAINED = 0.4  # held-out error, as a share of the colours' spread


def fit_stand_in(patches: Patches) -> StandIn:
    colours = np.unique(patches.rgb.round(4), axis=0)
    if len(colours) < FEWEST_COLOURS or np.linalg.eigvalsh(np.cov(colours.T))[0] < _LEAST_SPREAD**2:
        return StandIn(None)
    model = fit_printer_model(patches.rgb, patches.lab)
    spread = np.median(delta_e76(patches.lab, patches.lab.mean(axis=0)))
    # Readings that make no sense give a flat model, on which every profile would seem to print well.
    if spread < 1 or np.median(delta_e76(model.held_out, patches.lab)) > _MOST_UNEXPLAINED * spread:
        return StandIn(None)
    return StandIn(model.predict, spans_cube(patches))
