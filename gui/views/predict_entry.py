"""Where the Predict tab is given its rows: typed, or in a file."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
from PySide6.QtCore import Signal
from PySide6.QtWidgets import QHBoxLayout, QVBoxLayout, QWidget

from svr_lab.engine.arrays import Floats
from svr_lab.engine.data.derived import as_measured, with_formulas_applied
from svr_lab.engine.data.reading import Ambiguous, ReadOptions, read_source
from svr_lab.engine.data.reading.options import PartRefusal
from svr_lab.engine.data.samples import Samples
from svr_lab.engine.data.table import Heading, Table
from svr_lab.engine.insight.answers import typed_table
from svr_lab.engine.insight.slices import typical_row
from svr_lab.engine.progress import Progress
from svr_lab.gui.dialogs.asking import ask_for_path
from svr_lab.gui.dialogs.import_options import part_choices
from svr_lab.gui.widgets.choice import Choice
from svr_lab.gui.widgets.text import button, plain_label
from svr_lab.gui.widgets.typed_rows import TypedRows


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
