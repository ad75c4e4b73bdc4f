"""The ground that every method shares: gray-balance curves and a lattice."""

from benchmarks.cases import Case
from lattreg_cli.arrays import Array
from lattreg_cli.colour import to_relative
from lattreg_cli.model.printer import fit_printer_model
from lattreg_cli.profiling.gray_balance import fit_gray_balance
from lattreg_cli.profiling.lab_grid import lab_lattice

NODES = 17


class Problem:
    """The regression of gray-balanced RGB on relative Lab, as `lattreg profile --method paper` sets it up."""

    def __init__(self, case: Case) -> None:
        self.case, model = case, fit_printer_model(case.train.rgb, case.train.lab)
        self.gray = fit_gray_balance(model)
        self.lattice = lab_lattice(model.table, model.black_lightness, NODES)
        self.x, self.y = to_relative(case.train.lab, model.paper), self.gray.from_device(case.train.rgb)
        self.wanted = to_relative(case.test.lab, model.paper)

    def errors(self, balanced: Array) -> Array:
        return self.case.errors(self.gray.to_device(balanced))
