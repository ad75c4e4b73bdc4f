"""A chart on its way through the checks: which reading belongs to which patch, and which readings are believed."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from lattreg_cli.arrays import Array, Indices, Mask, Printer
from lattreg_cli.checks.inference import lengths
from lattreg_cli.checks.layout import Region, ScanOrder, scan_orders
from lattreg_cli.checks.neighbours import Neighbours
from lattreg_cli.checks.order import SlipSearch
from lattreg_cli.checks.outliers import Consensus, find_consensus
from lattreg_cli.checks.slips import Slip
from lattreg_cli.checks.typical import typical_printer
from lattreg_cli.measurements.patches import Patches

_ROUNDS = 8  # of the search for slips


@dataclass(frozen=True)
class ScreeningState:
    patches: Patches  # all that were read, each with its own reading
    orders: list[ScanOrder]
    slips: tuple[Slip, ...]
    source: Indices  # for each patch, the row that holds its reading
    present: Mask  # False where a reading is lost, or is left out with a whole part of the chart
    reference: Printer  # the readings are predicted by how their neighbours depart from this
    consensus: Consensus
    bad_runs: Sequence[Region] = ()

    @classmethod
    def in_order(cls, as_read: Patches, profiles: Sequence[Printer] = ()) -> "ScreeningState":
        """The chart with its slips undone. The reference is the most helpful of `profiles` and a typical printer."""
        rgb, count = as_read.rgb, len(as_read)
        everyone, orders = Neighbours(rgb, np.ones(count, bool)), scan_orders(as_read)
        source, present, settled = np.arange(count), np.ones(count, bool), np.zeros(count, bool)
        slips: list[Slip] = []
        for round_ in range(_ROUNDS + 1):
            lab = as_read.lab[source]
            reference = _best_reference(everyone, lab, profiles)
            consensus = find_consensus(everyone, lab, reference, present)
            found = SlipSearch(everyone, lab, consensus, settled).find(orders) if round_ < _ROUNDS else []
            if not found:
                break
            for slip in found:
                targets, holders, lost = slip.moves()
                source[targets], present[targets] = source[holders], present[holders]
                present[lost] = False
                settled[slip.patches if not slip.moves_pages else lost] = True  # a page may hold slips of its own
            slips += found
        return cls(as_read.reordered(source), orders, tuple(slips), source, present, reference, consensus)

    @cached_property
    def in_bad_run(self) -> Mask:
        return np.isin(np.arange(len(self.patches)), [row for run in self.bad_runs for row in run.patches])

    @cached_property
    def errors_at_ends(self) -> Array:
        """(n, 3): each reading less what is predicted without any white or black."""
        neighbours, ends = self.consensus.neighbours, self.patches.is_white | self.patches.is_black
        return neighbours.trusting(neighbours.trusted & ~ends).errors(self.consensus.departures)

    @property
    def usable(self) -> Mask:
        return self.present & ~self.in_bad_run

    def revised(
        self, patches: Patches | None = None, present: Mask | None = None, bad_runs: Sequence[Region] = ()
    ) -> "ScreeningState":
        """The chart with corrected or fewer readings, all of which are judged afresh."""
        present = self.present if present is None else present
        state = replace(self, patches=patches or self.patches, present=present, bad_runs=bad_runs)
        consensus = find_consensus(self.consensus.neighbours, state.patches.lab, self.reference, state.usable)
        return replace(state, consensus=consensus)


def _best_reference(everyone: Neighbours, lab: Array, profiles: Sequence[Printer]) -> Printer:
    def error(reference: Printer) -> float:
        return float(np.median(lengths(everyone.errors(lab - reference(everyone.rgb)))))

    return min([*profiles, typical_printer], key=error)
