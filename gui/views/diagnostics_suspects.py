"""The list of suspect rows and of rows that are left out."""

import numpy as np
from PySide6.QtCore import QItemSelection, QItemSelectionModel
from PySide6.QtWidgets import QHBoxLayout, QHeaderView, QTableView

from svr_lab.engine.arrays import stretches
from svr_lab.engine.document.state import NO_ROWS
from svr_lab.engine.insight.residual_checks import RowList, rows_to_review
from svr_lab.engine.validation.result import Result
from svr_lab.engine.wording import number
from svr_lab.gui.document import Document
from svr_lab.gui.views.pane import LivePane, Work
from svr_lab.gui.widgets.text import button, plain_label
from svr_lab.gui.widgets.text_table import Cells, TextTable

HEADINGS = {
    "Row": "The row's number in the table",
    "Measured": "The target's value in the table",
    "Expected": "What the other rows predict for it",
    "Error (σ)": "The difference, in standard deviations of the local noise",
}


class SuspectsPane(LivePane):
    def __init__(self, document: Document) -> None:
        super().__init__(document)
        self.rows = NO_ROWS
        self._mirroring = False
        self.table = TextTable("Suspect rows", "Select rows to mark them in every plot")
        self.table.setSelectionBehavior(QTableView.SelectionBehavior.SelectRows)
        self.table.horizontalHeader().setSectionResizeMode(QHeaderView.ResizeMode.Stretch)
        self.leave_out = button("Leave out", "Fit without the selected rows", self._leave_out)
        self.bring_back = button(
            "Bring back", "Bring back the selected rows, or else all", document.bring_back_selected
        )
        top = QHBoxLayout()
        top.addWidget(plain_label("Suspect rows", bold=True), 1)
        top.addWidget(self.leave_out)
        top.addWidget(self.bring_back)
        self.body.addLayout(top)
        self.body.addWidget(self.table)
        self.table.selectionModel().selectionChanged.connect(self._pick)
        document.selection_changed.connect(self._mirror)
        document.dataset_changed.connect(self._enable)
        self._enable()

    def work(self, result: Result) -> Work:
        dataset = self.document.dataset
        return lambda job: rows_to_review(result, dataset)

    def present(self, listed: RowList | None) -> None:
        self._mirroring = True
        self.rows = listed.rows if listed else NO_ROWS
        self.table.show_cells(_cells(listed) if listed else Cells(list(HEADINGS)))
        self._mirror()
        if listed:
            self.caption.setText(listed.summary)

    def _pick(self) -> None:
        if not self._mirroring:
            self.document.select(self.rows[self.table.selected_rows()])

    def _mirror(self) -> None:
        """Show the document's selection in the list."""
        self._mirroring, model = True, self.table.model()
        chosen, selection = np.isin(self.rows, self.document.selection), QItemSelection()
        if np.flatnonzero(chosen).tolist() != self.table.selected_rows():
            for start, end in stretches(chosen).tolist():
                selection.select(model.index(start, 0), model.index(end - 1, len(HEADINGS) - 1))
            self.table.selectionModel().select(selection, QItemSelectionModel.SelectionFlag.ClearAndSelect)
        self._mirroring = False
        self._enable()

    def _enable(self) -> None:
        self.leave_out.setEnabled(len(self.document.selection) > len(self.document.selected_left_out()))
        self.bring_back.setEnabled(bool(self.document.dataset.left_out))

    def _leave_out(self) -> None:
        self.document.leave_out(self.document.selection)


def _cells(listed: RowList) -> Cells:
    def text(row: int, column: int) -> str:
        if column == 0:
            return str(listed.rows[row])
        if column == 3:
            return "left out" if np.isnan(listed.scores[row]) else f"{listed.scores[row]:+,.1f}"
        value = (listed.measured, listed.expected)[column - 1][row]
        side = ("<", "", ">")[listed.sides[row] + 1] if column == 1 else ""
        return "" if np.isnan(value) else side + number(value, digits=5)

    return Cells(list(HEADINGS), len(listed.rows), text, tips=list(HEADINGS.values()))
