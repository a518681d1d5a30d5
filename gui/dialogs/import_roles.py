"""The list of columns in which roles are given, to one column or to hundreds at once."""

import re
from functools import partial

from PySide6.QtCore import QItemSelection, QItemSelectionModel, Signal
from PySide6.QtWidgets import QHBoxLayout, QHeaderView, QLineEdit, QMenu, QPushButton, QVBoxLayout, QWidget

from svr_lab.engine.data.roles import OPTIONAL_ROLES, Roles, role_names, with_role
from svr_lab.engine.data.table import Table
from svr_lab.engine.errors import Refusal
from svr_lab.gui.widgets.text import button
from svr_lab.gui.widgets.text_table import Cells, TextTable

_SPAN = r"([0-9]{1,6})(?:\s*(?:-|–|:|\.\.|to)\s*([0-9]{1,6}))?"


class RolePicker(QWidget):
    """`edited` carries the new roles, and `categories_toggled` the names of the selected columns."""

    edited = Signal(object)
    refused = Signal(str)
    categories_toggled = Signal(object)

    def __init__(self, *, can_reread: bool) -> None:
        super().__init__()
        self._table: Table | None = None
        self._roles = Roles("", ())
        self.list = TextTable("Columns", "Select columns, with Shift for a range, then give their role", numbered=True)
        self.list.setSelectionBehavior(TextTable.SelectionBehavior.SelectRows)
        self.find_field = QLineEdit(placeholderText="Select by number (2-401, 405) or by name")
        self.find_field.setAccessibleName("Select columns")
        self.find_field.setToolTip("Type column numbers or ranges, or a part of the columns' names")
        self.find_field.textEdited.connect(self._select_typed)

        self.buttons = {
            role: button(text, tip, partial(self.give, role))
            for role, text, tip in (
                ("inputs", "&Input", "Predict from the selected columns"),
                ("target", "&Target", "Predict the selected column"),
                (None, "&Not used", "Leave the selected columns out of the fit"),
            )
        }
        more = QPushButton("&More")
        more.setAccessibleName("More roles")
        more.setToolTip("Weights, error bars, groups or time for the validation, and reading as categories")
        self.menu = QMenu(more)
        for role, text in OPTIONAL_ROLES.items():
            self.menu.addAction(text, partial(self.give, role))
        if can_reread:
            self.menu.addSeparator()
            self.menu.addAction("Read as categories, or as before", lambda: self.categories_toggled.emit(self._names()))
        more.setMenu(self.menu)
        self._actions = (*self.buttons.values(), more)

        row = QHBoxLayout()
        for action in self._actions:
            action.setAutoDefault(False)
            row.addWidget(action)
        layout = QVBoxLayout(self)
        layout.setContentsMargins(0, 0, 0, 0)
        layout.addWidget(self.find_field)
        layout.addWidget(self.list, 1)
        layout.addLayout(row)
        self.list.selectionModel().selectionChanged.connect(self._enable_actions)
        self._enable_actions()

    def show_roles(self, table: Table | None, roles: Roles) -> None:
        self._table, self._roles = table, roles
        role_of = role_names(roles)
        headings = [column.heading for column in table.columns] if table else []
        rows = [(heading.label, heading.kind.title(), role_of.get(heading.name, "")) for heading in headings]
        cells = Cells(("Column", "Kind", "Role"), len(rows), lambda row, column: rows[row][column], words=range(3))
        self.list.show_cells(cells, fit_columns=False)
        header = self.list.horizontalHeader()
        header.setStretchLastSection(False)
        header.setSectionResizeMode(0, QHeaderView.ResizeMode.Stretch)
        for column, longest in ((1, "Category"), (2, "Input, time")):
            header.resizeSection(column, self.fontMetrics().horizontalAdvance(longest) + 14)
        self._enable_actions()

    def give(self, role: str | None) -> None:
        if self._table and (names := self._names()):
            try:
                self.edited.emit(with_role(self._table, self._roles, names, role))
            except Refusal as refusal:
                self.refused.emit(str(refusal))

    def _names(self) -> list[str]:
        names = self._table.names if self._table else ()
        return [names[row] for row in self.list.selected_rows()]

    def _enable_actions(self) -> None:
        for action in self._actions:
            action.setEnabled(self.list.selectionModel().hasSelection())

    def _select_typed(self, text: str) -> None:
        rows = _rows_meant(text.strip(), self._table.names if self._table else ())
        model, selection = self.list.model(), QItemSelection()
        firsts, lasts = (sorted(row for row in rows if row + step not in rows) for step in (-1, 1))
        for first, last in zip(firsts, lasts, strict=True):
            selection.select(model.index(first, 0), model.index(last, model.columnCount() - 1))
        self.list.selectionModel().select(selection, QItemSelectionModel.SelectionFlag.ClearAndSelect)
        if firsts:
            self.list.scrollTo(model.index(firsts[0], 0))


def _rows_meant(text: str, names: tuple[str, ...]) -> set[int]:
    if re.fullmatch(rf"{_SPAN}(?:[,\s]+{_SPAN})*[-,\s]*", text):
        spans = [sorted((int(first), int(last or first))) for first, last in re.findall(_SPAN, text)]
        return {row for first, last in spans for row in range(max(first - 1, 0), min(last, len(names)))}
    return {row for row, name in enumerate(names) if text and text.casefold() in name.casefold()}
