"""The variants of lattice regression. They stand apart from `regression` so that --help need not load numpy."""

from typing import Literal

BiasKind = Literal["none", "linear", "gp"]
Penalty = Literal["laplacian", "thin-plate"]
Selection = Literal["cv", "sic"]
