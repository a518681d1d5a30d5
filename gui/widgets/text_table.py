"""A table of text that is asked for cell by cell, so that a million rows cost no more than ten."""

import html
from collections.abc import Callable, Container, Sequence
from dataclasses import dataclass
from typing import Any

from PySide6.QtCore import (
    QAbstractTableModel,
    QEvent,
    QItemSelectionModel,
    QModelIndex,
    QPersistentModelIndex,
    QSize,
    Qt,
    QTimer,
)
from PySide6.QtGui import QGuiApplication, QKeyEvent, QKeySequence
from PySide6.QtWidgets import QHeaderView, QTableView, QToolTip

from svr_lab.engine.figures.palette import Tone
from svr_lab.gui.theme import colour

Index = QModelIndex | QPersistentModelIndex
Role = Qt.ItemDataRole
MOST_COPIED_CELLS = 20_000
_MOST_FITTED_COLUMNS = 16
_WIDEST = 420
_TOP = QModelIndex()


@dataclass(frozen=True)
class Cells:
    """Columns in `words` are set to the left and the others to the right. `swatch` colours a row's first cell."""

    headings: Sequence[str] = ()
    rows: int = 0
    text: Callable[[int, int], str] = lambda row, column: ""
    words: Container[int] = ()
    tips: Sequence[str] = ()
    editable: Callable[[int, int], bool] = lambda row, column: False
    edit: Callable[[int, int, str], None] = lambda row, column, text: None
    swatch: Callable[[int], Tone | None] = lambda row: None


class _Model(QAbstractTableModel):
    cells = Cells()

    def rowCount(self, parent: Index = _TOP) -> int:
        return 0 if parent.isValid() else self.cells.rows

    def columnCount(self, parent: Index = _TOP) -> int:
        return 0 if parent.isValid() else len(self.cells.headings)

    def headerData(self, section: int, orientation: Qt.Orientation, role: int = Role.DisplayRole) -> Any:
        if orientation == Qt.Orientation.Vertical:
            return section + 1 if role == Role.DisplayRole else None
        if role == Role.DisplayRole:
            # Set to the left, it would run into a heading that is set to the right.
            return "\u2002" * (section > 0 and section in self.cells.words) + self.cells.headings[section]
        if role == Role.ToolTipRole:
            return _plain_tip((self.cells.tips or self.cells.headings)[section])
        return self._alignment(section) if role == Role.TextAlignmentRole else None

    def data(self, index: Index, role: int = Role.DisplayRole) -> Any:
        if role in (Role.DisplayRole, Role.EditRole):
            return self.cells.text(index.row(), index.column())
        if role == Role.TextAlignmentRole:
            return self._alignment(index.column())
        if role == Role.DecorationRole and index.column() == 0 and (tone := self.cells.swatch(index.row())):
            return colour(tone)
        return _plain_tip(self.cells.text(index.row(), index.column())) if role == Role.ToolTipRole else None

    def flags(self, index: Index) -> Qt.ItemFlag:
        flags = Qt.ItemFlag.ItemIsEnabled | Qt.ItemFlag.ItemIsSelectable
        editable = index.isValid() and self.cells.editable(index.row(), index.column())
        return flags | Qt.ItemFlag.ItemIsEditable if editable else flags

    def setData(self, index: Index, value: Any, role: int = Role.EditRole) -> bool:
        self.cells.edit(index.row(), index.column(), str(value))
        return True

    def _alignment(self, column: int) -> Qt.AlignmentFlag:
        side = Qt.AlignmentFlag.AlignLeft if column in self.cells.words else Qt.AlignmentFlag.AlignRight
        return side | Qt.AlignmentFlag.AlignVCenter

    def replace(self, cells: Cells) -> None:
        """Rows come and go at the end, so that the cursor, the scrolling and an open editor stay."""
        before, after = self.cells.rows, cells.rows
        if list(cells.headings) != list(self.cells.headings):
            self.beginResetModel()
            finish = self.endResetModel
        elif after > before:
            self.beginInsertRows(_TOP, before, after - 1)
            finish = self.endInsertRows
        elif after < before:
            self.beginRemoveRows(_TOP, after, before - 1)
            finish = self.endRemoveRows
        else:
            finish = None
        self.cells = cells
        if finish:
            finish()


class TextTable(QTableView):
    def __init__(self, name: str, tip: str, *, numbered: bool = False) -> None:
        super().__init__()
        self._model = _Model(self)
        self.setModel(self._model)
        self.setAccessibleName(name)
        self.setToolTip(tip)
        self.setAlternatingRowColors(True)
        self.setWordWrap(False)
        self.setTabKeyNavigation(False)
        self.setIconSize(QSize(10, 10))
        self.setHorizontalScrollMode(QTableView.ScrollMode.ScrollPerPixel)
        self.horizontalHeader().setHighlightSections(False)
        self.horizontalHeader().setTextElideMode(Qt.TextElideMode.ElideRight)
        # A header that knows the selection asks about every cell of a selected column whenever it is painted.
        self.horizontalHeader().setSelectionModel(QItemSelectionModel(self._model, self))
        self.horizontalHeader().setResizeContentsPrecision(8)
        self.verticalHeader().setVisible(numbered)
        self.verticalHeader().setSectionResizeMode(QHeaderView.ResizeMode.Fixed)
        self._fit_rows()

    def changeEvent(self, event: QEvent) -> None:
        super().changeEvent(event)
        if event.type() == QEvent.Type.FontChange:
            self._fit_rows()
            if len(self.cells.headings) > 1:  # a single column fills the table as it is
                QTimer.singleShot(0, self, self._fit_columns)  # by then the header has the font too

    def _fit_columns(self) -> None:
        for column in range(min(len(self.cells.headings), _MOST_FITTED_COLUMNS)):
            needed = max(self.sizeHintForColumn(column), self.horizontalHeader().sectionSizeHint(column))
            self.setColumnWidth(column, min(needed, _WIDEST) + 10)

    def _fit_rows(self) -> None:
        self.verticalHeader().setDefaultSectionSize(self.fontMetrics().height() + 7)

    @property
    def cells(self) -> Cells:
        return self._model.cells

    def show_cells(self, cells: Cells, fit_columns: bool = True) -> None:
        self._model.replace(cells)
        self.horizontalHeader().setStretchLastSection(len(cells.headings) - 1 in cells.words)
        if fit_columns:
            self._fit_columns()
        self.viewport().update()

    def selected_rows(self) -> list[int]:
        spans = self.selectionModel().selection().toList()
        return sorted({row for span in spans for row in range(span.top(), span.bottom() + 1)})

    def keyboardSearch(self, search: str) -> None:
        """Qt's search for typed letters would go through every row."""

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if not event.matches(QKeySequence.StandardKey.Copy):
            super().keyPressEvent(event)
            return
        spans = self.selectionModel().selection().toList()
        if sum(span.width() * span.height() for span in spans) > MOST_COPIED_CELLS:
            too_many = f"At most {MOST_COPIED_CELLS:,} cells can be copied at once."
            QToolTip.showText(self.mapToGlobal(self.rect().center()), too_many, self)
        elif spans:
            columns = sorted({column for span in spans for column in range(span.left(), span.right() + 1)})
            lines = ("\t".join(self.cells.text(row, column) for column in columns) for row in self.selected_rows())
            QGuiApplication.clipboard().setText("\n".join(lines))


def _plain_tip(text: str) -> str:
    return f"<p>{html.escape(text)}</p>" if text else ""
