"""Finding a cell or a column of the data table."""

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QLineEdit

from svr_lab.engine.data.browsing import Found, find_cell
from svr_lab.engine.data.table import Table
from svr_lab.gui.jobs import Lane
from svr_lab.gui.widgets.data_table import DataTable


class Finder(QLineEdit):
    """`said` carries the outcome in a few words."""

    said = Signal(str)

    def __init__(self, grid: DataTable) -> None:
        super().__init__(placeholderText="Find", clearButtonEnabled=True)
        self._grid, self._lane = grid, Lane(self)
        self.setAccessibleName("Find")
        self.setToolTip("Find text, a number, a date or a column's name (Ctrl+F). Enter goes to the next.")
        self.textEdited.connect(lambda: self._find((-1, 0)))
        self.returnPressed.connect(lambda: self._find((grid.currentIndex().row(), grid.currentIndex().column() - 1)))

    def _find(self, after: tuple[int, int]) -> None:
        table, positions, text = self._grid.table, self._grid.positions, self.text().strip()
        if table is None:
            return

        def show(found: Found | None) -> None:
            if self._grid.table is not table or self._grid.positions is not positions:
                return
            if found:
                self._grid.setCurrentIndex(self._grid.model().index(found.row, found.column + 1))
                self.said.emit(f"match {found.number:,} of {found.total:,}")
            else:
                self.said.emit(self._show_column(table, text, after[1] if after[0] >= 0 else -1) if text else "")

        self._lane.submit(lambda _: find_cell(table, positions, text, after), show)

    def _show_column(self, table: Table, text: str, after: int) -> str:
        named = [place for place, name in enumerate(table.names) if text.casefold() in name.casefold()]
        if not named:
            return "no match"
        place = next((each for each in named if each > after), named[0])
        self._grid.go_to_column(place + 1)
        return f"column {place + 1:,}"
