"""A small sheet in which rows are typed or pasted."""

from collections.abc import Sequence
from typing import cast

from PySide6.QtCore import QEvent, Signal
from PySide6.QtGui import QGuiApplication, QKeyEvent, QKeySequence
from PySide6.QtWidgets import QAbstractItemDelegate, QTableView, QWidget

from svr_lab.engine.arrays import Floats
from svr_lab.engine.data.edits import format_cell
from svr_lab.engine.data.table import Heading
from svr_lab.gui.widgets.text_table import MOST_COPIED_CELLS, Cells, TextTable


class TypedRows(TextTable):
    """A sheet with an empty row always waiting at its end."""

    changed = Signal()
    refused = Signal(str)

    def __init__(self) -> None:
        super().__init__("Typed values", "Type or paste values, one case in each row", numbered=True)
        self.headings: tuple[Heading, ...] = ()
        self.rows: list[list[str]] = []
        self.touched = False
        self.horizontalHeader().setMinimumSectionSize(80)
        self.setEditTriggers(QTableView.EditTrigger.AnyKeyPressed | self.editTriggers())

    def set_headings(self, headings: tuple[Heading, ...], example: Floats) -> None:
        """What was typed stays for as long as the columns do. Until then the sheet holds the example."""
        if headings != self.headings or not self.touched:
            self.headings, self.touched = headings, False
            rounded = [value if abs(value) >= 1e6 else float(f"{value:.6g}") for value in example]
            self.rows = [list(map(format_cell, headings, rounded))]
            self._show(fit_columns=True)

    def fill(self, top: int, left: int, block: Sequence[Sequence[str]]) -> None:
        self.touched = True
        self.rows += [[""] * len(self.headings) for _ in range(top + len(block) - len(self.rows))]
        for row, cells in zip(self.rows[top:], block, strict=False):
            row[left : left + len(cells)] = cells
        while self.rows and not any(map(str.strip, self.rows[-1])):
            self.rows.pop()
        self._show(fit_columns=False)
        self.changed.emit()

    def event(self, event: QEvent) -> bool:
        # The window would take these keys to replace its data, and to leave rows out.
        own_keys = (QKeySequence.StandardKey.Paste, QKeySequence.StandardKey.Delete)
        if event.type() == QEvent.Type.ShortcutOverride and any(map(cast(QKeyEvent, event).matches, own_keys)):
            event.accept()
            return True
        return super().event(event)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.matches(QKeySequence.StandardKey.Paste):
            self._paste(QGuiApplication.clipboard().text())
        elif event.matches(QKeySequence.StandardKey.Delete):
            for span in self.selectionModel().selection().toList():
                for row in self.rows[span.top() : span.bottom() + 1]:
                    row[span.left() : span.right() + 1] = [""] * span.width()
            self.fill(0, 0, [])
        else:
            super().keyPressEvent(event)

    def closeEditor(self, editor: QWidget, hint: QAbstractItemDelegate.EndEditHint) -> None:
        super().closeEditor(editor, hint)
        if hint == QAbstractItemDelegate.EndEditHint.SubmitModelCache:  # Enter, which moves down as in a spreadsheet
            below = min(self.currentIndex().row() + 1, len(self.rows))
            self.setCurrentIndex(self.model().index(below, max(self.currentIndex().column(), 0)))

    def _paste(self, text: str) -> None:
        top, left = max(self.currentIndex().row(), 0), max(self.currentIndex().column(), 0)
        if text.count("\n") + text.count("\t") > MOST_COPIED_CELLS:
            self.refused.emit(f"At most {MOST_COPIED_CELLS:,} cells can be pasted; open a file for more.")
            return
        block = [line.split("\t") for line in text.splitlines()]
        if left + max(map(len, block), default=0) > len(self.headings):
            self.refused.emit("The pasted cells reach past the last column.")
            return
        self.fill(top, left, block)

    def _show(self, fit_columns: bool) -> None:
        cells = Cells(
            [heading.label for heading in self.headings],
            len(self.rows) + 1,
            lambda row, column: self.rows[row][column] if row < len(self.rows) else "",
            tips=[", ".join(heading.levels[:40]) or heading.label for heading in self.headings],
            editable=lambda row, column: True,
            edit=lambda row, column, text: self.fill(row, column, [[text]]),
        )
        self.show_cells(cells, fit_columns)
        self.horizontalHeader().setStretchLastSection(len(self.headings) == 1)
