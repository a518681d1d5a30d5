"""Going through the lines under the header, and deciding which of them are rows."""

from __future__ import annotations

import re
from dataclasses import dataclass, field

from svr_lab.engine.data.reading.cells import Look
from svr_lab.engine.data.reading.grid import Grid, Scan
from svr_lab.engine.data.reading.header import Header
from svr_lab.engine.data.reading.header_rows import header_cells
from svr_lab.engine.data.reading.lines import Block
from svr_lab.engine.data.reading.records import Record, Splitter
from svr_lab.engine.data.reading.result import LeftOut
from svr_lab.engine.data.reading.shape import Shape
from svr_lab.engine.data.reading.tables import Outline
from svr_lab.engine.data.reading.totals import TOTAL
from svr_lab.engine.data.reading.units import is_units_row
from svr_lab.engine.data.sheet_text import HIDDEN_ROW

_SUMMARY = re.compile(
    rf"({TOTAL}|mean|average|avg|mittelwert|moyenne|median|min|minimum|max|maximum|count|range|variance|sd|sem"
    r"|%? ?(cv|rsd) ?%?|(st|std|standard)\.? ?(dev|deviation|err|error)|std)\.?( ?\(.*\))?:?",
    re.IGNORECASE,
)
_ALSO_A_NAME = re.compile("min|max|minimum|maximum|median|range|sd|sem|cv", re.IGNORECASE)
_WORDS = {Look.TEXT, Look.QUANTITY}
_BELOW = "below the table"
_TITLES = "titles"
SUMMARY = "totals or other summaries"


@dataclass
class Body:
    """With `keeps_rows`, as for a prediction, every line that could be a row is one."""

    grid: Grid
    shape: Shape
    splitter: Splitter
    header: Header
    left_out: LeftOut
    keeps_rows: bool
    outline: Outline
    # The first word of a title such as “Scan 1” just above the rows, which may come again between them.
    title: str
    short_lines: list[int] = field(default_factory=list)
    long_lines: list[int] = field(default_factory=list)
    last_row: Record | None = None
    last_row_apart: bool = False
    ended: bool = False
    # Lines that are rows if the table goes on, each with the reason to leave it out if it doesn't.
    _doubtful: list[tuple[Record, str]] = field(default_factory=list)
    _after_break: bool = False
    _has_gaps: bool = False
    _under_names: bool = False

    def add_lines(self, block: Block) -> None:
        for record in self.splitter.records(block.lines(), block.line):
            if reason := self._reason_to_leave_out(record):
                if self.ended and self._doubtful:
                    self.finish()
                self.left_out.add(record.line, reason, record.text)
                self._after_break = True
                self.outline.add(record, is_text=reason == _TITLES)
            elif doubt := self._doubt(record):
                self._doubtful.append((record, doubt))
                self._after_break |= not record.filled
            else:
                self._accept_doubtful()
                self._accept(record)

    def add_scan(self, scan: Scan, block: Block) -> bool:
        """Add a block of regular rows, unless the table has ended."""
        if not self.ended:
            self._accept_doubtful()
            self.grid.add_scan(scan)
            self.outline.add_rows(block.line, block.end_line - 1)
            self._after_break = False
        return not self.ended

    def finish(self) -> None:
        # In a single column with gaps, empty lines at the end are gaps too.
        if self._has_gaps and len(self.grid.columns) == 1 and not any(row.filled for row, _ in self._doubtful):
            self._accept_doubtful()
        if self._ends_with_category():
            self._accept_doubtful()
        self._reject_doubtful()

    def _reject_doubtful(self, reason: str = "") -> None:
        for record, doubt in self._doubtful:
            if record.filled or self.keeps_rows:
                self.left_out.add(record.line, reason if reason and doubt == _BELOW else doubt, record.text)
                self.outline.add(record)
        self._doubtful.clear()

    def _reason_to_leave_out(self, record: Record) -> str:
        shape, width = self.shape, len(self.grid.columns)
        if self.ended:
            return _BELOW if record.filled else "empty"
        if not record.filled:
            return "" if width == 1 or (self.keeps_rows and len(record.cells) > 1) else "empty"
        if shape.is_comment(record):
            return "hidden in the sheet" if record.text == HIDDEN_ROW else "comments"
        if record.cells[0] == self.title != "" and record.filled == 2 and shape.is_labelled(record):
            return _TITLES
        if shape.value_looks and any(record.cells == row.cells for row in self.header.records):
            self._under_names = True
            # Titles and settings that waited above it belong to this header, and are no rows.
            self._reject_doubtful("text without values")
            return "repeats of the header"
        if self._has_other_units(record):
            self.ended = True
            return _BELOW
        if shape.value_looks and not shape.values_in(record) and (reason := self._reason_without_values(record)):
            return reason
        if record.extent > width and not shape.has_remark(record):
            return f"more than the table's {width} cells" if width > 1 else "more than one cell"
        if len(record.cells) < width and not self.splitter.keeps_places:
            return f"fewer than the table's {width} cells"
        return SUMMARY if shape.is_labelled(record) and _is_summary(record) else ""

    def _has_other_units(self, record: Record) -> bool:
        """Whether the names came again over units of their own, and so head another table."""
        again = self._under_names and self.grid.size > 0 and bool(self.header.units)
        return again and record.filled > 1 and not self.shape.values_in(record) and is_units_row(record)

    def _reason_without_values(self, record: Record) -> str:
        whole = len(record.cells) >= self.shape.width
        if Look.TEXT not in record.looks:
            return "" if whole or record.values else "text without values"
        apart = self._after_break or self._renames_columns(record)
        if apart and self.shape.width > 1 and header_cells(record, self.shape, self.splitter):
            names = [cell for cell in record.cells if cell]
            self.ended = self.grid.size > 0 and len(set(names)) == len(names)
            return _BELOW if self.ended else "text without values"
        if whole and (self.keeps_rows or self.shape.width == 1 or not self.shape.is_labelled(record)):
            return ""
        return "text without values"

    def _renames_columns(self, record: Record) -> bool:
        """Whether it has some of the header's names, in their places, and others of its own."""
        same = {
            cell.casefold() == name.casefold()
            for cell, name in zip(record.cells, self.header.names, strict=False)
            if cell
        }
        return same == {True, False}

    def _doubt(self, record: Record) -> str:
        if not record.filled:
            return "" if self.keeps_rows and record.text.strip() else "empty"
        if not self.shape.value_looks or (self.keeps_rows and len(record.cells) >= self.shape.width > 1):
            return SUMMARY if self.shape.value_looks and _is_summary(record) and not self._is_category(record) else ""
        if self.keeps_rows and self.shape.width == 1:
            return ""
        if _is_summary(record) and not self._is_category(record):
            return SUMMARY
        lone_text = record.filled == 1 and not self.shape.values_in(record) and bool(_WORDS & set(record.looks))
        short = len(record.cells) < self.shape.width and self._after_break
        sentence = not self.splitter.keeps_places and len(self.shape.misfits(record)) > self.shape.values_in(record)
        return _BELOW if lone_text or sentence or short or self.shape.is_labelled(record) else ""

    def _ends_with_category(self) -> bool:
        """In a column of text, a repeated “mean”, or “Max” alone, is one more category and no summary."""
        labels = {record.cells[0] for record, _ in self._doubtful}
        if len(labels) != 1 or not all(self.shape.fits(record) for record, _ in self._doubtful):
            return False
        return len(self._doubtful) > 1 or _ALSO_A_NAME.fullmatch(labels.pop()) is not None

    def _is_category(self, record: Record) -> bool:
        column = next(index for index, cell in enumerate(record.cells) if cell)
        earlier = (row for row in self.shape.rows if row.line < record.line)
        return any(row.cells[column : column + 1] == [record.cells[column]] for row in earlier)

    def _accept_doubtful(self) -> None:
        for record, _ in self._doubtful:
            self._has_gaps |= not record.filled
            self._accept(record)
        self._doubtful.clear()

    def _accept(self, record: Record) -> None:
        width = len(self.grid.columns)
        if len(record.cells) <= self.shape.used[-1] and record.filled:
            self.short_lines.append(record.line)
        elif record.extent > width:
            self.long_lines.append(record.line)
        self.grid.add_row((record.cells + [""] * (width - len(record.cells)))[:width])
        self.outline.add_row(record)
        self.last_row, self.last_row_apart = record, self._after_break
        self._after_break, self._under_names = not record.filled, False


def _is_summary(record: Record) -> bool:
    return _SUMMARY.fullmatch(next((cell for cell in record.cells if cell), "")) is not None
