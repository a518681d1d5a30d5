"""The Table tab: the data, to read, edit and pick rows from."""

from dataclasses import replace

from PySide6.QtCore import QTimer
from PySide6.QtWidgets import QHBoxLayout, QVBoxLayout, QWidget

from svr_lab.engine.data.edits import append_row, remove_rows, set_cell_text
from svr_lab.engine.data.table import Table
from svr_lab.engine.errors import Refusal
from svr_lab.engine.wording import count
from svr_lab.gui.document import Document
from svr_lab.gui.widgets.data_table import DataTable
from svr_lab.gui.widgets.message import Message
from svr_lab.gui.widgets.text import button, plain_label

_SELECTION_DELAY_MS = 30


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

        actions = QHBoxLayout()
        actions.addWidget(self.summary, 1)
        self.summary.setMinimumWidth(1)
        for action in (self.add_button, self.leave_out_button, self.bring_back_button, self.remove_button):
            actions.addWidget(action)
        layout = QVBoxLayout(self)
        layout.addLayout(actions)
        layout.addWidget(self.message)
        layout.addWidget(self.grid, 1)

        # A drag over the rows tells the other views once it pauses.
        self._selecting = QTimer(self, singleShot=True, interval=_SELECTION_DELAY_MS)
        self._selecting.timeout.connect(self._share_selection)
        self.grid.selectionModel().selectionChanged.connect(lambda: self._selecting.start())
        document.dataset_changed.connect(self._show_data)
        document.selection_changed.connect(self._show_selection)
        self._show_data()
        self._show_selection()

    def _show_data(self) -> None:
        dataset = self._document.dataset
        self.message.clear()
        if len(dataset.table) != len(self.grid.row_numbers):
            self.grid.clearSelection()  # its positions now mean other rows
        self.grid.show_table(dataset.table, dataset.roles, dataset.left_out)
        self._selecting.stop()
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
        parts = [count(len(dataset.table), "row")]
        parts += [
            f"{size:,} {what}" for size, what in ((len(dataset.left_out), "left out"), (selected, "selected")) if size
        ]
        self.summary.setText(" · ".join(parts))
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
            self._set_table(table, "Edit a cell")

    def _add_row(self) -> None:
        table = append_row(self._document.dataset.table, {})
        self._set_table(table, "Add a row")
        self.grid.go_to(table.row_numbers[-1], column=1)
        self.grid.setFocus()

    def _remove_rows(self) -> None:
        dataset, rows = self._document.dataset, self._document.selection
        left_out = dataset.left_out.difference(rows.tolist()) if dataset.left_out else dataset.left_out
        changed = replace(dataset, table=remove_rows(dataset.table, rows), left_out=left_out)
        self._document.set_dataset(changed, "Remove rows")

    def _set_table(self, table: Table, label: str) -> None:
        self._document.set_dataset(replace(self._document.dataset, table=table), label)
