"""Adding, moving and removing the points of a one-input plot with the mouse."""

from collections.abc import Callable

import numpy as np
from PySide6.QtCore import QObject

from svr_lab.engine.data.derived import measured_headings
from svr_lab.engine.data.edits import append_row, remove_rows, set_cells
from svr_lab.engine.insight.fit_figures import POINT_HANDLE
from svr_lab.gui.document import Document
from svr_lab.gui.plots.canvas import Pointer
from svr_lab.gui.plots.plot import Plot


class PointEditor(QObject):
    def __init__(self, plot: Plot, document: Document, is_on: Callable[[], bool]) -> None:
        super().__init__(plot)
        self._document, self._is_on = document, is_on
        plot.clicked.connect(self._add)
        plot.dragged.connect(self._move)
        plot.double_clicked.connect(self._remove)

    def _add(self, pointer: Pointer) -> None:
        if not self._is_on() or pointer.row is not None:
            return
        table, roles = self._document.dataset.table, self._document.dataset.roles
        # A row with no weight, error bar, group or time would be left out, so it takes its neighbour's.
        neighbour = np.nan_to_num(abs(table.column(roles.inputs[0]).values - pointer.x), nan=np.inf).argmin()
        lenders = dict.fromkeys(roles.auxiliary, neighbour)
        if subset := self._document.dataset.subset:
            lenders[subset.column] = subset.holds(table).argmax()
        borrowed = {
            source.name: float(table.column(source.name).values[row])
            for name, row in lenders.items()
            for source in measured_headings([table.column(name).heading])
        }
        self._document.set_table(append_row(table, borrowed | self._cells(pointer)), "Add a point")

    def _move(self, pointer: Pointer) -> None:
        table = self._document.dataset.table
        if pointer.handle == POINT_HANDLE and pointer.row is not None and pointer.row in table.row_numbers:
            target = self._document.dataset.roles.target
            side = int(table.column(target).sides[table.row_numbers == pointer.row][0])  # a limit stays a limit
            moved = set_cells(
                set_cells(table, pointer.row, self._cells(pointer)), pointer.row, {target: pointer.y}, side
            )
            self._document.set_table(moved, "Move a point", f"point {pointer.row}")

    def _remove(self, pointer: Pointer) -> None:
        table = self._document.dataset.table
        if self._is_on() and pointer.row is not None and pointer.row in table.row_numbers:
            self._document.set_table(remove_rows(table, [pointer.row]), "Remove a point")

    def _cells(self, pointer: Pointer) -> dict[str, float]:
        roles = self._document.dataset.roles
        return {roles.inputs[0]: pointer.x, roles.target: pointer.y}
