"""Measurement files in, one `Patches` type out.

Each format (`delimited`, `cgats`, `cxf`, `workbooks`) is reduced to a `Table` of cells. `sheet` works out what a table
means, and `reading` joins and pools the sheets of all the files. `relighting` works their colours out for a `Light`.
"""

from lattreg_cli.measurements.cgats import to_cgats
from lattreg_cli.measurements.embedding import measurement_tags
from lattreg_cli.measurements.patches import Location, Patches
from lattreg_cli.measurements.reading import embedded_measurements, read_measurements, read_targets, relight
from lattreg_cli.measurements.relighting import in_light_of

__all__ = [
    "Location",
    "Patches",
    "embedded_measurements",
    "in_light_of",
    "measurement_tags",
    "read_measurements",
    "read_targets",
    "relight",
    "to_cgats",
]
