"""A chart on its way through the checks: which reading belongs to which patch, and which readings are believed."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from lattreg_cli.arrays import Array, Mask
from lattreg_cli.colour import delta_e76
from lattreg_cli.errors import InputError
from lattreg_cli.measurements.patches import Patches
from lattreg_cli.model.base import Base
from lattreg_cli.model.printer import PrinterModel
from lattreg_cli.profiling.coverage import spans_cube
from lattreg_cli.screening.belonging import is_jumbled, is_out_of_step, unlike_a_printer
from lattreg_cli.screening.disorder import undo_disorder
from lattreg_cli.screening.neighbours import Predictor
from lattreg_cli.screening.outliers import find_consensus
from lattreg_cli.screening.places import listing
from lattreg_cli.screening.repair import Ordering, undo_slips
from lattreg_cli.screening.review import Fit, review
from lattreg_cli.screening.rough import FEW_PATCHES, rough_fit
from lattreg_cli.screening.slips import Route, clusters, routes

MAX_OUTLIER_SHARE = 0.15
_WILD = 40.0  # ΔE76 from the rough fit of a few patches, past which a reading is suspect from the start
_SHORTEST_RUN, _GAP_IN_A_RUN = 6, 4  # so many bad readings, at most so far apart, make a run
_UNRELATED = 22.0  # median ΔE76; the patches of a sound chart of 20 predict one another to 10
_FOREIGN = "the readings do not belong to this chart"
_REMEDY = "check that the RGB values are those of the chart that was printed, and measure it again in order"


@dataclass(frozen=True)
class Sifting:
    patches: Patches  # all that were read, each with its own reading
    bases: Sequence[Base]
    routes: list[Route]
    ordering: Ordering
    trusted: Mask
    expected: Array  # (n, 3) Lab, as the other patches predict it
    predictor: Predictor  # from about the trusted readings
    doubted: Mask  # left out for lying in a run of bad readings
    _fit: Fit | None = None

    @classmethod
    def of(cls, patches: Patches, bases: Sequence[Base] = ()) -> "Sifting":
        """Undo the slips, and take a first view of the readings. Raises InputError if they are in no order at all."""
        rgb, orders = patches.rgb, routes(patches)
        ordering = Ordering.as_read(len(patches)).undoing(undo_disorder(rgb, patches.lab, orders))
        lab, nobody = patches.lab[ordering.source], np.zeros(len(rgb), bool)
        if any(is_out_of_step(rgb, lab, order) for order in orders):
            raise _refusal(patches, f"{_FOREIGN}: most of them are one patch out of step with it")
        if is_jumbled(rgb, lab):
            raise _refusal(patches, f"{_FOREIGN}: similar RGB values have quite different colours")
        if len(rgb) < FEW_PATCHES:
            view = _first_view(rgb, lab, ordering.present)
        else:
            ordering, consensus = undo_slips(rgb, patches.lab, orders, ordering)
            view = consensus.trusted, consensus.expected, consensus.predictor
        return cls(patches.reordered(ordering.source), bases, orders, ordering, *view, nobody)

    @property
    def bad(self) -> Mask:
        return self.ordering.present & ~self.trusted

    def corrected(self, lab: Array) -> "Sifting":
        """The chart with other Lab values, all of which are judged afresh."""
        trusted, expected, predictor = _first_view(self.patches.rgb, lab, self.ordering.present & ~self.doubted)
        patches = self.patches.corrected(lab)
        return replace(self, patches=patches, trusted=trusted, expected=expected, predictor=predictor, _fit=None)

    def only(self, kept: Mask) -> "Sifting":
        """The chart as if the other patches had not been read."""
        ordering = replace(self.ordering, present=self.ordering.present & kept)
        return replace(self, ordering=ordering).corrected(self.patches.lab)

    def fitted(self) -> "Sifting":
        """With a printer model of the trusted readings, if it has none yet."""
        return replace(self, _fit=self.fit)

    @property
    def fit(self) -> Fit:
        return self._fit or Fit.of(self.patches.rgb, self.patches.lab, self.trusted, self.bases)

    @property
    def model(self) -> PrinterModel:
        return self.fit.model

    def reviewed(self) -> "Sifting":
        """With the printer model's opinion of the readings that the neighbours cannot judge."""
        present = self.ordering.present & ~self.doubted
        fit = review(self.patches.rgb, self.patches.lab, present, self.fit, self.bases)
        return replace(self, trusted=fit.trusted, expected=fit.expected, _fit=fit)

    def without_bad_runs(self) -> "Sifting":
        """Without the readings among a run of bad ones, such as a strip read twice. They fit only by chance."""
        among = np.zeros_like(self.trusted)
        for route in self.routes:
            for run in clusters(self.bad[route.patches], _GAP_IN_A_RUN):
                if len(run) >= _SHORTEST_RUN:
                    among[route.patches[run[0] : run[-1]]] = True
        among &= self.trusted
        if not among.any() or np.mean(self.trusted & ~among) < 0.5:  # with so little left, the chart is refused anyway
            return self
        return replace(self, doubted=self.doubted | among).corrected(self.patches.lab).without_bad_runs()

    def check_like_a_printer(self) -> None:
        if reason := unlike_a_printer(self.patches.rgb[self.trusted], self.patches.lab[self.trusted]):
            raise _refusal(self.patches, f"{_FOREIGN}: {reason}")

    def check_predictable(self) -> None:
        """A few jumbled readings may pass the other checks by chance. Even a ruined print follows its RGB values."""
        if np.median(delta_e76(self.patches.lab, self.expected)[self.trusted]) > _UNRELATED:
            raise _refusal(self.patches, f"{_FOREIGN}: they do not predict one another at all")

    def check_enough_left(self) -> None:
        patches, bad = self.patches, np.flatnonzero(self.bad).tolist()
        if len(bad) > MAX_OUTLIER_SHARE * len(patches):
            problem = f"{len(bad)} of {len(patches)} readings do not belong to this chart, and no slip explains them"
            raise _refusal(patches, f"{problem} ({listing(patches, bad)})")
        # A few patches span the cube so barely that any loss would count, and they lean on a base for the rest.
        if bad and len(patches) >= FEW_PATCHES and not spans_cube(patches.take(np.flatnonzero(self.trusted))):
            problem = f"too little of the chart is left without its bad readings ({listing(patches, bad)})"
            raise _refusal(patches, problem)


def _first_view(rgb: Array, lab: Array, present: Mask) -> tuple[Mask, Array, Predictor]:
    """Which readings to trust before any model is fitted, what is expected of each, and the neighbours' predictor."""
    if len(rgb) >= FEW_PATCHES:
        consensus = find_consensus(Predictor(rgb, present), lab, present)
        return consensus.trusted, consensus.expected, consensus.predictor
    rough = rough_fit(rgb, lab)
    trusted = present & (delta_e76(lab, rough) < _WILD)
    return trusted, rough, Predictor(rgb, trusted)


def _refusal(patches: Patches, problem: str) -> InputError:
    return InputError(f"{problem}; {_REMEDY}", ", ".join(patches.files) or None)
