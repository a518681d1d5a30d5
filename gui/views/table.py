"""The Table tab: the data, to read, sort, filter, edit and pick rows from."""

from functools import partial

import numpy as np
from PySide6.QtCore import QTimer
from PySide6.QtGui import QShowEvent
from PySide6.QtWidgets import QHBoxLayout, QVBoxLayout, QWidget

from svr_lab.engine.arrays import Ints
from svr_lab.engine.data.browsing import shown_positions
from svr_lab.engine.data.dataset import Dataset
from svr_lab.engine.data.edits import append_row, remove_rows, set_cell_text
from svr_lab.engine.data.replicates import named_alike
from svr_lab.engine.data.stacking import stacked_dataset
from svr_lab.engine.errors import Refusal
from svr_lab.engine.wording import count
from svr_lab.gui.document import Document
from svr_lab.gui.jobs import Lane
from svr_lab.gui.views.table_finder import Finder
from svr_lab.gui.views.table_formulas import ColumnEditor, FilterField, TableEdits
from svr_lab.gui.views.table_header import SortingHeader
from svr_lab.gui.widgets.data_table import DataTable
from svr_lab.gui.widgets.message import Message
from svr_lab.gui.widgets.text import button, plain_label

_SELECTION_DELAY_MS = 30
_ORDERED_AT_ONCE = 5_000


class TableView(QWidget):
    def __init__(self, document: Document) -> None:
        super().__init__()
        self._document = document
        self._sharing_selection = False
        self.grid = DataTable("Data table", "Double-click a cell or type to edit it", self._edit_cell)
        self.summary = plain_label(muted=True)
        self.message = Message(closable=True)
        self.add_button = button("Add a row", "Add an empty row at the end", self._add_row)
        self.leave_out_button = button(
            "Leave out", "Fit without the selected rows", lambda: document.leave_out(document.selection)
        )
        self.bring_back_button = button(
            "Bring back", "Bring back the selected rows, or else all", document.bring_back_selected
        )
        self.remove_button = button("Remove", "Remove the selected rows from the table", self._remove_rows)

        self._lane, self._edits, self._found = Lane(self), TableEdits(document, self.message), ""
        self.finder, self.filter, self.editor = Finder(self.grid), FilterField(self._edits), ColumnEditor(self._edits)
        self.column_button = button("New column", "Add a column from a formula", self.editor.edit)
        self.stack_button = button(
            "Stack replicates",
            "Put columns such as OD 1, OD 2 and OD 3 in one, with a row for each",
            partial(self._edits.make, stacked_dataset, "Stack the replicates"),
        )
        self.header = SortingHeader(self.grid, document, self.editor)

        tools, actions = QHBoxLayout(), QHBoxLayout()
        for tool, stretch in ((self.finder, 1), (self.filter, 3), (self.column_button, 0), (self.stack_button, 0)):
            tools.addWidget(tool, stretch)
        actions.addWidget(self.summary, 1)
        self.summary.setMinimumWidth(1)
        for action in (self.add_button, self.leave_out_button, self.bring_back_button, self.remove_button):
            actions.addWidget(action)
        layout = QVBoxLayout(self)
        layout.addLayout(tools)
        layout.addWidget(self.editor)
        layout.addWidget(self.message)
        layout.addWidget(self.grid, 1)
        layout.addLayout(actions)

        # A drag over the rows tells the other views once it pauses.
        self._selecting = QTimer(self, singleShot=True, interval=_SELECTION_DELAY_MS)
        self._selecting.timeout.connect(self._share_selection)
        self.grid.selectionModel().selectionChanged.connect(lambda: self._selecting.start())
        self.finder.said.connect(self._show_found)
        self.editor.added.connect(lambda: self.grid.go_to_column(len(document.dataset.table.columns)))
        self._asked: tuple[Dataset, str, bool] | None = None
        document.edited.connect(self._follow)
        document.selection_changed.connect(self._show_selection)
        self._show_selection()

    def start_finding(self) -> None:
        self.finder.setFocus()
        self.finder.selectAll()

    def showEvent(self, event: QShowEvent) -> None:
        self._follow()

    def _follow(self) -> None:
        dataset, presentation = self._document.dataset, self._document.project.presentation
        if (asked := (dataset, presentation.sorted_by, presentation.descending)) == self._asked or not self.isVisible():
            return
        self._asked = asked
        self.message.clear()
        if len(dataset.table) > _ORDERED_AT_ONCE and (dataset.where or presentation.sorted_by):
            self._lane.submit(lambda _: shown_positions(*asked), partial(self._show_data, dataset))
        else:
            self._lane.cancel()
            self._show_data(dataset, shown_positions(*asked))

    def _show_data(self, dataset: Dataset, positions: Ints) -> None:
        table, before = dataset.table, self.grid.table
        if not np.array_equal(table.row_numbers[positions], self.grid.row_numbers):
            self.grid.clearSelection()  # its positions now mean other rows
        self.grid.test_rows = dataset.test_rows
        self.grid.show_table(table, dataset.roles, dataset.left_out, positions)
        self.header.show_order()
        self._selecting.stop()
        if before is None or before.names != table.names:
            self.stack_button.setVisible(dataset.recipe is None and bool(named_alike(table)))
        self._show_found("")

    def _show_found(self, outcome: str) -> None:
        self._found = outcome
        self._show_counts()

    def _show_selection(self) -> None:
        selection = self._document.selection
        self.grid.show_picked(selection)
        if not self._sharing_selection:
            self.grid.clearSelection()
            self._selecting.stop()
            if len(selection):
                self.grid.go_to(selection[0])
        self._show_counts()

    def _show_counts(self) -> None:
        dataset, selected = self._document.dataset, len(self._document.selection)
        parts = [f"{len(self.grid.row_numbers):,} of " * bool(dataset.where) + count(len(dataset.table), "row")]
        parts += [
            f"{size:,} {what}"
            for size, what in (
                (len(dataset.left_out), "left out"),
                (len(dataset.test_rows), "for testing"),
                (selected, "selected"),
            )
            if size
        ]
        self.summary.setText(" · ".join(filter(None, [*parts, self._found])))
        self.leave_out_button.setEnabled(selected > 0)
        self.remove_button.setEnabled(selected > 0)
        self.bring_back_button.setEnabled(bool(dataset.left_out))

    def _share_selection(self) -> None:
        self._sharing_selection = True
        self._document.select(self.grid.selected_row_numbers())
        self._sharing_selection = False

    def _edit_cell(self, row_number: int, name: str, text: str) -> None:
        try:
            table = set_cell_text(self._document.dataset.table, row_number, name, text)
        except Refusal as refusal:
            self.message.say(refusal)
        else:
            self._document.set_table(table, "Edit a cell")

    def _add_row(self) -> None:
        if self._document.dataset.where:
            self.message.say("An empty row would not meet the filter, so clear that first.")
            return
        table = append_row(self._document.dataset.table, {})
        self._document.set_table(table, "Add a row")
        self.grid.go_to(table.row_numbers[-1], column=1)
        self.grid.setFocus()

    def _remove_rows(self) -> None:
        self._document.set_table(remove_rows(self._document.dataset.table, self._document.selection), "Remove rows")
