"""Going through the lines under the header, and deciding which of them are rows."""

from __future__ import annotations

import re
from dataclasses import dataclass, field

from svr_lab.engine.data.reading.cells import Look
from svr_lab.engine.data.reading.grid import Grid, Scan
from svr_lab.engine.data.reading.header import Header, header_cells
from svr_lab.engine.data.reading.lines import Block
from svr_lab.engine.data.reading.records import Record, Splitter
from svr_lab.engine.data.reading.result import LeftOut
from svr_lab.engine.data.reading.shape import Shape
from svr_lab.engine.data.reading.totals import TOTAL

_SUMMARY = re.compile(
    rf"({TOTAL}|mean|average|avg|mittelwert|moyenne|median|min|minimum|max|maximum|count|range|variance|sd|sem"
    r"|%? ?(cv|rsd) ?%?|(st|std|standard)\.? ?(dev|deviation|err|error)|std)\.?( ?\(.*\))?:?",
    re.IGNORECASE,
)
_ALSO_A_NAME = re.compile("min|max|minimum|maximum|median|range|sd|sem|cv", re.IGNORECASE)
_WORDS = {Look.TEXT, Look.QUANTITY}
_BELOW = "below the table"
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
    short_lines: list[int] = field(default_factory=list)
    long_lines: list[int] = field(default_factory=list)
    last_row: Record | None = None
    last_row_apart: bool = False
    ended: bool = False
    # Lines that are rows if the table goes on, each with the reason to leave it out if it doesn't.
    _doubtful: list[tuple[Record, str]] = field(default_factory=list)
    _after_break: bool = False
    _has_gaps: bool = False

    def add_lines(self, block: Block) -> None:
        for record in self.splitter.records(block.lines(), block.line):
            if reason := self._reason_to_leave_out(record):
                self.left_out.add(record.line, reason, record.text)
                self._after_break = True
            elif doubt := self._doubt(record):
                self._doubtful.append((record, doubt))
            else:
                self._accept_doubtful()
                self._accept(record)

    def add_scan(self, scan: Scan) -> bool:
        """Add a block of regular rows, unless the table has ended."""
        if not self.ended:
            self._accept_doubtful()
            self.grid.add_scan(scan)
            self._after_break = False
        return not self.ended

    def finish(self) -> None:
        # In a single column with gaps, empty lines at the end are gaps too.
        if self._has_gaps and len(self.grid.columns) == 1 and not any(row.filled for row, _ in self._doubtful):
            self._accept_doubtful()
        if self._ends_with_category():
            self._accept_doubtful()
        for record, reason in self._doubtful:
            if record.filled or self.keeps_rows:
                self.left_out.add(record.line, reason, record.text)

    def _reason_to_leave_out(self, record: Record) -> str:
        shape, width = self.shape, len(self.grid.columns)
        if self.ended:
            return _BELOW if record.filled else "empty"
        if not record.filled:
            return "" if width == 1 or (self.keeps_rows and len(record.cells) > 1) else "empty"
        if shape.is_comment(record):
            return "comments"
        if shape.value_looks and any(record.cells == row.cells for row in self.header.records):
            return "repeats of the header"
        if shape.value_looks and not shape.values_in(record) and (reason := self._reason_without_values(record)):
            return reason
        if record.extent > width and not shape.has_remark(record):
            return f"more than the table's {width} cells" if width > 1 else "more than one cell"
        if len(record.cells) < width and not self.splitter.keeps_places:
            return f"fewer than the table's {width} cells"
        return SUMMARY if shape.is_labelled(record) and _is_summary(record) else ""

    def _reason_without_values(self, record: Record) -> str:
        whole = len(record.cells) >= self.shape.width
        if Look.TEXT not in record.looks:
            return "" if whole or record.values else "text without values"
        if self._after_break and self.shape.width > 1 and header_cells(record, self.shape, self.splitter):
            self.ended = self.grid.size > 0 and len(set(record.cells)) == len(record.cells)
            return _BELOW if self.ended else "text without values"
        if whole and (self.keeps_rows or self.shape.width == 1 or not self.shape.is_labelled(record)):
            return ""
        return "text without values"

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
        self.last_row, self.last_row_apart, self._after_break = record, self._after_break, False


def _is_summary(record: Record) -> bool:
    return _SUMMARY.fullmatch(next((cell for cell in record.cells if cell), "")) is not None
