"""An answer's table as the Predict tab shows it."""

import math

import numpy as np
from PySide6.QtCore import QRect, Qt, QTimer
from PySide6.QtGui import QResizeEvent

from svr_lab.engine.data.edits import cell_text
from svr_lab.engine.data.table import Column
from svr_lab.engine.insight.answers import Answer
from svr_lab.gui.widgets.text_table import Cells, TextTable

_MOST_LEADING_INPUTS = 2
_ROWS_FOR_DIGITS = 1_000
_NOTE_LINES = 17  # the least width of the notes, in lines of text


class AnswerTable(TextTable):
    """Notes wrap, so that each can be read whole. Only the rows in sight are measured."""

    def __init__(self) -> None:
        super().__init__("Results", "Ctrl+C copies the selected cells", numbered=True)
        self.setWordWrap(True)
        self._fitting = QTimer(self, singleShot=True, interval=0)
        self._fitting.timeout.connect(self._fit_rows_in_sight)
        self.verticalScrollBar().valueChanged.connect(lambda: self._fitting.start())
        self.horizontalHeader().sectionResized.connect(lambda: self._fitting.start())
        self._has_notes = False

    def show_answer(self, answer: Answer | None) -> None:
        notes = [each for each in answer.table.columns[answer.given :] if each.name == "note"] if answer else []
        self._has_notes = any(any(column.heading.levels) for column in notes)
        self.show_cells(_cells(answer) if answer else Cells())
        self._fitting.start()

    def resizeEvent(self, event: QResizeEvent) -> None:
        super().resizeEvent(event)
        self._fitting.start()

    def _fit_columns(self) -> None:
        super()._fit_columns()
        if self._has_notes:  # as the last column it also takes whatever room is left
            self.setColumnWidth(list(self.cells.headings).index("note"), _NOTE_LINES * self.fontMetrics().height())

    def _fit_rows_in_sight(self) -> None:
        row, usual = self.rowAt(0), self.verticalHeader().defaultSectionSize()
        while 0 <= row < self.cells.rows and self.rowViewportPosition(row) < self.viewport().height():
            self.setRowHeight(row, max(self._note_height(row), usual))
            row += 1

    def _note_height(self, row: int) -> int:
        if not self._has_notes:
            return 0
        column, margin = list(self.cells.headings).index("note"), self.fontMetrics().height() // 2
        room = QRect(0, 0, self.columnWidth(column) - margin, 0)
        return (
            self.fontMetrics().boundingRect(room, Qt.TextFlag.TextWordWrap, self.cells.text(row, column)).height()
            + margin
        )


def _cells(answer: Answer) -> Cells:
    """Where many inputs would push the results out of sight, the results come first."""
    columns, given = answer.table.columns, answer.given
    if given > _MOST_LEADING_INPUTS and not answer.in_order:
        columns = (*columns[given:], *columns[:given])
    effects = [column.name for column in answer.predictions.effects] if answer.predictions else []
    results = answer.table.columns[given:]
    digits = _digits([column for column in results if column.name not in ("note", "slope", *effects)])

    def text(row: int, index: int) -> str:
        if answer.texts:
            return answer.texts[row][index]
        column = columns[index]
        value = float(column.values[row])
        if (
            column.heading.kind != "number"
            or not math.isfinite(value)
            or (column.censoring is not None and column.censoring[row])
        ):
            return cell_text(column, row)
        if answer.named_by and column in answer.table.columns[1:given]:
            return f"{value:.{3 if index == given - 1 else 6}g}"  # a mean and its scatter
        return f"{value:.{5 if column.name in ('slope', *effects) else digits if column in results else 12}g}"

    words = [index for index, column in enumerate(columns) if column.heading.kind == "category"]
    return Cells([column.heading.label for column in columns], len(answer.table), text, words)


def _digits(columns: list[Column]) -> int:
    """Enough to tell the values apart, however far from zero they lie."""
    values = np.concatenate([column.values[:_ROWS_FOR_DIGITS] for column in columns])
    values = values[np.isfinite(values)]
    if not len(values) or np.ptp(values) == 0:
        return 12
    return min(5 + max(round(math.log10(np.abs(values).max() / np.ptp(values))), 0), 15)
