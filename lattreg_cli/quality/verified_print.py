"""The measured print error: readings of a `chart --verify` print against the colours that were asked for."""

from dataclasses import replace

import numpy as np

from lattreg_cli.cube import SAME_RGB, distinct_rgb
from lattreg_cli.errors import InputError
from lattreg_cli.icc.container import Profile
from lattreg_cli.measurements import Patches
from lattreg_cli.quality.differences import Differences
from lattreg_cli.quality.evaluation import Evaluation, StandIn, chosen_rgb, predicted
from lattreg_cli.quality.fairness import nearest_rgb

_LEAST_MATCH = 0.9  # the share of the RGB values that must agree


def check_chart_is_of(profile: Profile, training: Patches | None, targets: Patches) -> None:
    # A profile rebuilt with the chart's readings gives the same RGB values as the one that the chart was made with.
    if training and nearest_rgb(targets.rgb, training.rgb)[1].mean() > 0.5:
        raise InputError(
            f"is a chart that {profile.name} was built from, so it cannot verify that profile; make a new one with "
            "`lattreg chart --verify`",
            targets.files[0],
        )
    same = np.abs(chosen_rgb(targets.lab, profile) - targets.rgb).max(axis=1) <= SAME_RGB
    if same.mean() < _LEAST_MATCH:
        raise InputError(
            f"was not made with {profile.name}, so its print cannot verify that profile; name the right one with -p, "
            "or leave out --target for an estimate",
            targets.files[0],
        )


def check_readings_are_of(targets: Patches, readings: Patches) -> None:
    # Charts are padded with white, which every verification chart has, so the distinct colours decide.
    found = nearest_rgb(distinct_rgb(readings.rgb)[0], targets.rgb)[1]
    if found.mean() < _LEAST_MATCH:
        problem = f"is not a reading of {targets.files[0]}: {np.sum(~found)} of its RGB values are not on that chart"
        raise InputError(f"{problem}; give the readings of the verification print", ", ".join(readings.files) or None)
    if found.sum() < (count := len(distinct_rgb(targets.rgb)[0])) / 2:
        problem = f"has readings for only {found.sum()} of the {count} patches of {targets.files[0]}"
        raise InputError(f"{problem}; measure the rest, and give all the files", ", ".join(readings.files) or None)


def against_targets(profile: Profile, readings: Patches, targets: Patches, stand_in: StandIn) -> Evaluation:
    """Readings find their targets by RGB, so they may come in any order and under any IDs."""
    target, found = nearest_rgb(readings.rgb, targets.rgb)
    padding = readings.is_padding & readings.is_white
    rows = np.flatnonzero(found & ~padding)
    patches, target = readings.take(rows), target[rows]
    if not any(origin.id for origin in patches.origins):  # then the chart's IDs find a patch sooner than row numbers
        named = targets.take(target)
        patches = replace(
            patches,
            ids=named.ids,
            origins=tuple(
                own._replace(id=listed.id, name=listed.name)
                for own, listed in zip(patches.origins, named.origins, strict=True)
            ),
        )
    notes = []
    if unread := len(targets) - len(set(target)):
        notes.append(f"{unread} of the chart's {len(targets)} patches have no reading")
    if strangers := np.sum(~found & ~padding):
        notes.append(f"{strangers} readings are of RGB values that the chart does not have; left out")
    forward = Differences(predicted(patches.rgb, profile), patches.lab)
    printed = Differences(targets.lab[target], patches.lab)
    return Evaluation(profile, patches, "verification", forward, printed, stand_in.whole_printer, tuple(notes))
