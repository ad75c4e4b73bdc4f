"""Measurement files in, one `Patches` type out.

Each format (`delimited`, `cgats`, `cxf`) is reduced to a `Table` of cells. `sheet` works out what a table means, and
`reading` joins and pools the sheets of all the files.
"""

from lattreg_cli.measurements.cgats import to_cgats
from lattreg_cli.measurements.embedding import measurement_tags
from lattreg_cli.measurements.patches import Location, Patches
from lattreg_cli.measurements.reading import embedded_measurements, read_measurements, read_targets

__all__ = [
    "Location",
    "Patches",
    "embedded_measurements",
    "measurement_tags",
    "read_measurements",
    "read_targets",
    "to_cgats",
]
