"""Where the Predict tab's questions are put: typed cells or a file, and the ends of a grid."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any, cast

import numpy as np
from PySide6.QtCore import QEvent, Signal
from PySide6.QtGui import QGuiApplication, QKeyEvent, QKeySequence
from PySide6.QtWidgets import QAbstractItemDelegate, QHBoxLayout, QLineEdit, QTableView, QVBoxLayout, QWidget

from svr_lab.engine.arrays import Floats
from svr_lab.engine.data.derived import as_measured, with_formulas_applied
from svr_lab.engine.data.edits import format_cell, parse_cell
from svr_lab.engine.data.reading import Ambiguous, ReadOptions, read_source
from svr_lab.engine.data.reading.options import PartRefusal
from svr_lab.engine.data.samples import Samples
from svr_lab.engine.data.table import Heading, Table
from svr_lab.engine.insight.answers import typed_table
from svr_lab.engine.insight.slices import MOST_POINTS, typical_row
from svr_lab.engine.progress import Progress
from svr_lab.gui.dialogs.asking import ask_for_path
from svr_lab.gui.dialogs.import_options import part_choices
from svr_lab.gui.widgets.choice import Choice
from svr_lab.gui.widgets.number_field import NumberField
from svr_lab.gui.widgets.text import button, plain_label
from svr_lab.gui.widgets.text_table import MOST_COPIED_CELLS, Cells, TextTable

USUAL_POINTS = 101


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


class _Parts:
    """A file's sheets and tables, as the worker that reads it finds them."""

    def __init__(self) -> None:
        self.sheets: tuple[str, ...] = ()
        self.tables: tuple[str, ...] = ()
        self.found: dict[str, str] = {}

    def read(self, path: Path, options: ReadOptions, progress: Progress) -> Table:
        try:
            reading = read_source(path, options, progress)
        except PartRefusal as refusal:
            self.sheets, self.tables, self.found = refusal.sheets, refusal.tables, {}
            raise
        self.sheets, self.tables, self.found = reading.sheets, reading.tables, reading.found
        return reading.table


class RowEntry(QWidget):
    """Rows that are typed, or a file of them."""

    changed = Signal()

    def __init__(self) -> None:
        super().__init__()
        self.path: Path | None = None
        self._options = ReadOptions()
        self._doubt = ""
        self._derived: tuple[Heading, ...] = ()
        self._like_sources: Floats = np.empty((0, 0))
        self.typed = TypedRows()
        self.open = button("Open file…", "Take the rows from a file; columns are matched by name", self._browse)
        self.close_file = button("Type values", "Close the file and type values instead", partial(self.use_file, None))
        self.reading = Choice("How to read the file", "The file can be read in more than one way")
        self.parts = {
            "sheet": Choice("Sheet", "The workbook's sheet that holds the rows"),
            "table": Choice("Table", "Which of the file's tables holds the rows"),
        }
        self._offered = _Parts()
        self._source = plain_label(wrap=True, muted=True)
        row = self.buttons = QHBoxLayout()
        for widget in (self.open, self.close_file):
            row.addWidget(widget)
        row.addWidget(self._source, 1)
        for option, choice in self.parts.items():
            row.addWidget(choice, 1)
            choice.edited.connect(partial(self._choose_part, option))
        row.addWidget(self.reading, 1)
        column = QVBoxLayout(self)
        column.setContentsMargins(0, 0, 0, 0)
        column.addLayout(row)
        column.addWidget(self.typed, 1)
        self.typed.changed.connect(self.changed)
        self.reading.edited.connect(self._settle)
        self.use_file(None)

    @property
    def is_typed(self) -> bool:
        return self.path is None

    def use_file(self, path: Path | None) -> None:
        self.path, self._options = path, ReadOptions()
        self._show_source(path.name if path else "")
        self.reading.hide()
        self._offered = _Parts()
        self.show_parts()
        self.changed.emit()

    def forget_file(self) -> None:
        if self.path:
            self.use_file(None)

    def _show_source(self, name: str) -> None:
        self._source.setText(name)
        self.typed.setVisible(self.is_typed)
        self.close_file.setVisible(not self.is_typed)

    def show_parts(self) -> None:
        """Offer the sheets and tables that the last reading came across."""
        for option, values in part_choices(self._offered.sheets, self._offered.tables).items():
            choice, given = self.parts[option], getattr(self._options, option)
            seen = self._offered.found.get(option) if given is None else None
            choice.set_options({None: f"{option.title()}: {seen or 'Auto'}"} | values)
            choice.set_value(given)
            choice.setVisible(len(values) > 1)

    def ask_how_to_read(self, doubt: Ambiguous) -> None:
        self._doubt = doubt.option
        self.reading.set_options({None: "Choose…", **doubt.choices})
        self.reading.set_value(None)
        self.reading.show()

    def ask_for_inputs(self, few: Samples, table: Table, example: Floats) -> None:
        """The sheet has the fitted rows' columns, but in place of a derived one its sources."""
        self._derived = tuple(heading for heading in few.inputs if heading.derivation)
        if self._derived:
            few = as_measured(few, table)
            self._like_sources, example = few.x, typical_row(few)
        self.typed.set_headings(few.inputs, example)

    def source(self, like: Floats, limits: bool = False) -> Callable[[Progress], Table]:
        """What gives the rows as they are now, in any thread. `like` are fitted rows of the same columns."""
        headings, rows = self.typed.headings, [tuple(row) for row in self.typed.rows]
        derived, like = self._derived, self._like_sources if self._derived else like
        return self.file_source((*derived, *headings)) or (
            lambda progress: with_formulas_applied(typed_table(headings, rows, like, limits), derived)
        )

    def file_source(self, known: tuple[Heading, ...]) -> Callable[[Progress], Table] | None:
        """The open file, if any, as read with other columns than the sheet's."""
        return partial(self._offered.read, self.path, replace(self._options, known=known)) if self.path else None

    def _choose_part(self, option: str, value: Any) -> None:
        # What was said about one sheet doesn't hold for another.
        self._options = ReadOptions(sheet=value) if option == "sheet" else replace(self._options, table=value)
        self.reading.hide()
        self.changed.emit()

    def _settle(self, answer: str | None) -> None:
        self._options = replace(self._options, **{self._doubt: answer})  # type: ignore[arg-type]
        self.changed.emit()

    def _browse(self) -> None:
        ask_for_path(self, "Open a table of new rows", "All files (*)", self.use_file)


class GridEntry(QWidget):
    """An end that is left empty is the data's own."""

    changed = Signal()

    def __init__(self) -> None:
        super().__init__()
        self._heading = Heading("")
        self._range = (0.0, 1.0)
        self.start, self.end = QLineEdit(), QLineEdit()
        self.points = NumberField("Points", "How many evenly spaced points the grid has", whole=True)
        self._usual_points = USUAL_POINTS
        self.points.set_value(USUAL_POINTS)
        self.points.edited.connect(self.changed)
        row = QHBoxLayout(self)
        row.setContentsMargins(0, 0, 0, 0)
        for label, field in (("From", self.start), ("to", self.end), ("Points", self.points)):
            row.addWidget(plain_label(label))
            row.addWidget(field, 1 if field is self.points else 2)
        for name, field in (("start", self.start), ("end", self.end)):
            field.setAccessibleName(f"Grid {name}")
            field.setToolTip(f"The grid's {name}; leave it empty for the data's own")
            field.editingFinished.connect(self.changed)

    def set_range(self, heading: Heading, low: float, high: float, points: int = 0) -> None:
        """It takes so many `points` to show the curve, which are offered unless the user has typed a number."""
        if self.points.value() == self._usual_points:
            self._usual_points = min(max(points, USUAL_POINTS), MOST_POINTS)
            self.points.set_value(self._usual_points)
        for field, value in ((self.start, low), (self.end, high)):
            field.setPlaceholderText(format_cell(heading, value))
            if heading != self._heading:
                field.clear()
        self._heading, self._range = heading, (low, high)

    def grid(self) -> tuple[float, float, int]:
        """The start, the end and the number of points, or a Refusal."""
        start, end = (
            parse_cell(self._heading, field.text(), np.array(self._range)) if field.text().strip() else own
            for field, own in zip((self.start, self.end), self._range, strict=True)
        )
        return start, end, int(self.points.value() or 0)
