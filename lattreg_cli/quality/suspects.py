"""Misread patches, as the report marks them, and what is done about them in a test."""

from dataclasses import dataclass, replace

import numpy as np

from lattreg_cli.measurements import Patches
from lattreg_cli.profiling.coverage import spans_cube
from lattreg_cli.screening import Screening, screen_readings


@dataclass(frozen=True)
class Misreads:
    chart: Patches  # as read
    slipped: frozenset[int] = frozenset()  # indices into `chart` of strips that were read out of order
    stray: frozenset[int] = frozenset()  # and of single readings that their neighbours contradict
    messages: tuple[str, ...] = ()

    @classmethod
    def of(cls, as_read: Patches, screening: Screening) -> "Misreads":
        slipped = frozenset(index for repair in screening.repairs for index in repair.indices)
        stray = frozenset(index for outlier in screening.outliers for index in outlier.indices)
        return cls(as_read, slipped, stray, tuple(item.message for item in (*screening.repairs, *screening.outliers)))


@dataclass(frozen=True)
class ScreenedTest:
    scored: Patches
    trusted: Patches  # the same without the stray readings, for fitting a model
    misreads: Misreads


def screen_test(patches: Patches) -> ScreenedTest:
    """Put slipped strips back in order. A stray reading still counts, since the print may really be that far off."""
    if not spans_cube(patches):
        return ScreenedTest(patches, patches, Misreads(patches))
    screening = screen_readings(patches)
    lab, messages = patches.lab.copy(), [repair.message for repair in screening.repairs]
    lab[list(screening.kept)] = screening.patches.lab
    for outlier in screening.outliers:
        lab[list(outlier.indices)] = outlier.measured
        messages.append(
            f"{patches.label(outlier.indices[0])} is {outlier.delta_e:.1f} ΔE from what the other readings predict; "
            "it is counted, but may be misread"
        )
    misreads = replace(Misreads.of(patches, screening), messages=tuple(messages))
    scored = replace(patches, lab=lab).take(np.sort([*screening.kept, *misreads.stray]))
    return ScreenedTest(scored, screening.patches, misreads)
