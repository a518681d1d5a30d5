"""A data table's cells, under its names and roles and beside its row numbers."""

from collections.abc import Callable, Container
from dataclasses import replace

import numpy as np
from PySide6.QtCore import QEvent, QItemSelectionModel, Qt
from PySide6.QtGui import QBrush, QPalette
from PySide6.QtWidgets import QStyledItemDelegate, QStyleOptionViewItem

from svr_lab.engine.arrays import Ints
from svr_lab.engine.data.edits import cell_text
from svr_lab.engine.data.roles import Roles, role_names
from svr_lab.engine.data.table import Column, Table
from svr_lab.gui.theme import colour
from svr_lab.gui.widgets.text_table import Cells, Index, TextTable

_WIDEST_DIGITS = 40
_FITTED_COLUMNS = 40
_DERIVED_DIGITS = 9
_DIGITS_SHOWN = 10


class _RowMarks(QStyledItemDelegate):
    """Strikes through the rows that are left out, and tints test rows and those picked elsewhere in the window."""

    def __init__(self, view: "DataTable") -> None:
        super().__init__(view)
        self._view = view

    def initStyleOption(self, option: QStyleOptionViewItem, index: Index) -> None:
        super().initStyleOption(option, index)
        view = self._view
        number = view.row_numbers[index.row()]
        if int(number) in view.left_out:
            font, palette = option.font, option.palette
            font.setStrikeOut(True)
            palette.setColor(QPalette.ColorRole.Text, palette.color(QPalette.ColorRole.PlaceholderText))
            option.font, option.palette = font, palette
        if int(number) in view.test_rows:
            option.backgroundBrush = QBrush(colour("green", 0.18))
        position = view.picked.searchsorted(number)
        if position < len(view.picked) and view.picked[position] == number:
            option.backgroundBrush = QBrush(colour("blue", 0.22))


class DataTable(TextTable):
    """`edit` is given the row number, the column's name and the typed text. Without it, cells are read-only."""

    def __init__(self, name: str, tip: str, edit: Callable[[int, str, str], None] | None = None) -> None:
        super().__init__(name, tip)
        self.row_numbers: Ints = np.empty(0, np.int64)
        self.picked = self.positions = self.row_numbers
        self.table: Table | None = None
        self.left_out: Container[int] = ()
        self.test_rows: Container[int] = ()
        self._edit = edit
        # Qt would shorten a heading of two lines as if they were one.
        self.horizontalHeader().setTextElideMode(Qt.TextElideMode.ElideNone)
        self.setItemDelegate(_RowMarks(self))

    def show_table(
        self, table: Table, roles: Roles, left_out: Container[int] = (), positions: Ints | None = None
    ) -> None:
        """With `positions`, only those rows, in that order."""
        order = np.arange(len(table)) if positions is None else positions
        columns, numbers, role_of = table.columns, table.row_numbers[order], role_names(roles)
        self.table, self.positions = table, order

        def text(row: int, column: int) -> str:
            if column == 0:
                return str(numbers[row])
            return _shown_text(columns[column - 1], int(order[row]))

        def edit(row: int, column: int, typed: str) -> None:
            if self._edit and typed != text(row, column):
                self._edit(int(numbers[row]), columns[column - 1].name, typed)

        headings = [
            "Row\n",
            *(f"{c.heading.label}\n{'ƒ ' * bool(c.heading.formula)}{role_of.get(c.name, 'Not used')}" for c in columns),
        ]
        is_new = headings != list(self.cells.headings)
        cells = Cells(
            headings,
            len(order),
            text,
            words={index for index, column in enumerate(columns, 1) if column.heading.kind != "number"},
            tips=["Row", *(" = ".join(filter(None, (c.heading.label, c.heading.formula))) for c in columns)],
            editable=lambda row, column: bool(column and self._edit and not columns[column - 1].heading.formula),
            edit=edit,
        )
        # While rows come and go, the view may still ask for the old ones.
        self.row_numbers, self.left_out = max(numbers, self.row_numbers, key=len), left_out
        self.show_cells(cells, fit_columns=False)
        self.row_numbers = numbers
        if is_new:
            self._fit_columns()

    def clear(self) -> None:
        self.table = None
        self.show_cells(Cells())

    def show_picked(self, row_numbers: Ints) -> None:
        """Tint these rows, whose numbers are sorted."""
        self.picked = row_numbers
        self.viewport().update()

    def selected_row_numbers(self) -> Ints:
        selected = np.zeros(len(self.row_numbers), bool)
        for span in self.selectionModel().selection().toList():
            selected[span.top() : span.bottom() + 1] = True
        return self.row_numbers[selected]

    def go_to(self, row_number: int, column: int | None = None) -> None:
        """Put the cursor on this row without selecting it."""
        for position in np.flatnonzero(self.row_numbers == row_number):
            index = self.model().index(
                int(position), max(self.currentIndex().column(), 0) if column is None else column
            )
            self.selectionModel().setCurrentIndex(index, QItemSelectionModel.SelectionFlag.NoUpdate)
            self.scrollTo(index)

    def go_to_column(self, column: int) -> None:
        index = self.model().index(max(self.rowAt(0), 0), column)
        self.selectionModel().setCurrentIndex(index, QItemSelectionModel.SelectionFlag.NoUpdate)
        self.scrollTo(index, self.ScrollHint.EnsureVisible)

    def changeEvent(self, event: QEvent) -> None:
        super().changeEvent(event)
        if event.type() == QEvent.Type.FontChange:
            self._fit_columns()

    def _fit_columns(self) -> None:
        # Asking Qt to fit the contents calls the delegate for every cell, which takes too long.
        cells, width_of = self.cells, self.fontMetrics().horizontalAdvance
        rows = [*range(min(cells.rows, 8)), cells.rows - 1] if cells.rows else []
        margin, widest = width_of("0" * 4), width_of("0" * _WIDEST_DIGITS)
        lines = [heading.rpartition("\n") for heading in cells.headings]
        longest = max((name for name, _, _ in lines[_FITTED_COLUMNS:]), key=len, default="")
        usual = max(
            min(width_of(longest), widest), *map(width_of, {role for _, _, role in lines} | {"0" * _DIGITS_SHOWN})
        )
        self.horizontalHeader().setDefaultSectionSize(usual + margin)
        for column, (name, _, role) in enumerate(lines[:_FITTED_COLUMNS]):
            texts = [name, *(cells.text(row, column) for row in rows)]
            self.setColumnWidth(column, max(min(max(map(width_of, texts)), widest), width_of(role)) + margin)


def _shown_text(column: Column, position: int) -> str:
    """Nobody types a derived number, so it need not show the last digits of its rounding."""
    if column.heading.derivation and column.heading.kind == "number":
        cell = column.take(np.array([position]))
        return cell_text(replace(cell, values=np.array([float(f"{cell.values[0]:.{_DERIVED_DIGITS}g}")])), 0)
    return cell_text(column, position)
