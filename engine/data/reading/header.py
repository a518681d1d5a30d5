"""Finding where the table starts, and the names and units above it."""

from __future__ import annotations

from dataclasses import dataclass, field, replace
from itertools import pairwise

from svr_lab.engine.data.reading.cells import GAPS, Look
from svr_lab.engine.data.reading.header_rows import (
    MOST_HEADER_ROWS,
    aligned_cells,
    header_cells,
    is_blank_or_rule,
    known_names_in,
    names_to_seek,
)
from svr_lab.engine.data.reading.listed_names import listed_names
from svr_lab.engine.data.reading.numeric_names import names_are_numbers, names_are_years
from svr_lab.engine.data.reading.options import ReadOptions
from svr_lab.engine.data.reading.records import Record, Splitter
from svr_lab.engine.data.reading.shape import Shape
from svr_lab.engine.data.reading.tiers import find_tiers
from svr_lab.engine.data.reading.units import bare_unit, is_unit, is_units_row
from svr_lab.engine.errors import Refusal

_FEWEST_ROWS_ABOVE_A_REMARK = 3


@dataclass(frozen=True)
class Header:
    """The rows of data start on `data_line`. `records` are those that gave the names and units."""

    data_line: int
    names: list[str] = field(default_factory=list)
    units: list[str] = field(default_factory=list)
    records: tuple[Record, ...] = ()


def find_header(records: list[Record], shape: Shape, splitter: Splitter, options: ReadOptions) -> Header:
    finder = _Finder(records, shape, splitter)
    known = names_to_seek(options, (record.text for record in records))
    matches = [known_names_in(record, known) * (record.extent >= shape.used[-1]) for record in records]
    tiered = finder.in_tiers(options.first_line is not None) if options.header is not False else None
    if tiered and len(known.intersection(tiered.names)) >= max(matches):
        return tiered
    if any(matches) and options.header is not False and options.first_line is None:
        return finder.headed_by(matches.index(max(matches)))
    if options.first_line is not None or not shape.value_looks:
        first = records.index(shape.rows[0]) if options.first_line is None else 0
        headed = options.header if options.header is not None else not shape.fits(records[first])
        return finder.headed_by(first) if headed else Header(records[first].line)
    start, lowest = finder.climb()
    if options.header is None and names_are_years(records[start], shape):
        return finder.headed_by(start)
    if options.header is False:
        return Header(records[start - 1 if start and finder.names_with_numbers(start - 1) else start].line)
    if lowest is not None:
        return finder.from_rows_up_to(lowest)
    if start and finder.names_with_numbers(start - 1):
        return finder.headed_by(start - 1)
    if options.header or names_are_numbers(records[start], shape):
        return finder.headed_by(start)
    finder.refuse_narrow_header(start)
    listed = listed_names(record.text for record in records[:start])
    return Header(records[start].line, listed if len(listed) == shape.width else [])


@dataclass(frozen=True)
class _Finder:
    records: list[Record]
    shape: Shape
    splitter: Splitter

    def names(self, index: int) -> list[str] | None:
        return header_cells(self.records[index], self.shape, self.splitter)

    def climb(self) -> tuple[int, int | None]:
        """Walk up from the typical rows, to the first row of data and the lowest row of names above it."""
        records, shape = self.records, self.shape
        start = records.index(next((row for row in shape.rows if shape.fits(row)), shape.rows[0]))
        lowest, remarks, rows_above = None, 0, 0
        for index in range(start - 1, -1, -1):
            record = records[index]
            if shape.fits(record) and not shape.is_comment(record):
                rows_above += 1
                if not remarks or rows_above >= _FEWEST_ROWS_ABOVE_A_REMARK:
                    start, lowest, remarks, rows_above = index, None, 0, 0
            elif self.names(index):
                if remarks <= rows_above + 1:
                    lowest = index
                if not self._interrupts_table(index):
                    break
                remarks += 1
            elif self._is_remark(record):
                remarks += 1
        return start, lowest

    def in_tiers(self, from_the_top: bool) -> Header | None:
        """The header whose names need several rows, since the lowest of them leaves gaps or repeats itself."""
        if not self.shape.value_looks or not self.splitter.keeps_places:
            return None
        tiers = find_tiers(self.records, self.climb()[0], self.shape, self.splitter)
        if tiers is None or (from_the_top and tiers.top):
            return None
        lowest = self.headed_by(tiers.end - 1)
        return replace(lowest, names=tiers.names, records=(*self.records[tiers.top : tiers.end - 1], *lowest.records))

    def _interrupts_table(self, index: int) -> bool:
        """Whether a row of names is a repeated header, or only text among the rows."""
        record = self.records[index]
        repeated = any(other.cells == record.cells for other in self.records[:index])
        return repeated or (index > 0 and self.shape.fits(self.records[index - 1]))

    def _is_remark(self, record: Record) -> bool:
        if all(look in GAPS for look in record.looks) or record.commented or is_units_row(record):
            return False
        return len(record.cells) != self.shape.width or self.shape.is_labelled(record)

    def from_rows_up_to(self, lowest: int) -> Header:
        """Of several rows of text, the names stand above the units or descriptions, or else in the lowest full row."""
        stack = [lowest]
        while len(stack) < MOST_HEADER_ROWS and stack[-1] > 0:
            above = self._filled_above(stack[-1])
            if above is None or not (self.names(above) or is_units_row(self.records[above])):
                break
            if above < stack[-1] - 1 and not self.records[stack[-1]].commented and not self._only_units(stack[-1]):
                break
            stack.append(above)
        last_line = self.records[lowest].line
        # Under the units there may be a further row that looks like them.
        for below, above in sorted(pairwise(stack), key=lambda pair: is_units_row(self.records[pair[1]])):
            over_units = is_units_row(self.records[below]) and self.names(above)
            if over_units and self._distinct_names(above) >= len(set(self.records[below].cells) - {""}):
                return self.headed_by(above, last_line)
        if lowest and is_units_row(self.records[lowest]) and self._names_channels(lowest - 1):
            return self.headed_by(lowest - 1)
        full = [index for index in stack if self.names(index)]
        best = max(full, key=lambda index: (not self.records[index].commented, self._distinct_names(index)))
        return self.headed_by(best - 1 if best - 1 in full and self._describes(best) else best, last_line)

    def _names_channels(self, index: int) -> bool:
        """Whether this is a header such as “time, 1, 2”."""
        return len(self.shape.used) > 2 and self.names_with_numbers(index)

    def _describes(self, index: int) -> bool:
        """Whether the row above has a name for each of many columns, so that this one only says more of them."""
        upper, lower = self.records[index - 1 : index + 1]
        alike = len({(row.commented, row.extent, ", " in row.text) for row in (upper, lower)}) == 1
        many = self._distinct_names(index - 1) == len(self.shape.used) > 2
        return alike and many and self.splitter.keeps_places and not upper.cells[0].endswith(":")

    def _distinct_names(self, index: int) -> int:
        names = self.names(index) or []
        return len({names[column] for column in self.shape.used if column < len(names)} - {""})

    def _only_units(self, index: int) -> bool:
        return all(is_unit(cell) for cell in self.records[index].cells if cell)

    def _filled_above(self, index: int) -> int | None:
        return next((above for above in range(index - 1, -1, -1) if not is_blank_or_rule(self.records[above])), None)

    def headed_by(self, index: int, last_line: int = 0) -> Header:
        """The header whose names are in this record. A row of units and ruled lines may follow."""
        used = [self.records[index]]
        units: list[str] = []
        data_line = used[0].line + 1
        for record in self.records[index + 1 :]:
            if not units and is_units_row(record) and self._is_over_values(record) and not is_blank_or_rule(record):
                used.append(record)
                units = [bare_unit(cell) for cell in aligned_cells(record, self.shape, self.splitter)]
                units = units if self.splitter.keeps_places or len(units) == self.shape.width else [""]
            elif not record.filled:
                continue
            elif not is_blank_or_rule(record) and record.line > last_line:
                break
            data_line = record.line + 1
        return Header(data_line, aligned_cells(used[0], self.shape, self.splitter), units, tuple(used))

    def _is_over_values(self, record: Record) -> bool:
        return bool(self.shape.misfits(record)) and record.line < self.shape.rows[-1].line

    def names_with_numbers(self, index: int) -> bool:
        """Whether this is a header such as “900, 902, octane”, and not the last of a list of settings."""
        record, shape = self.records[index], self.shape
        if record.commented and self.splitter.separator == "space":
            return False
        if record.filled == 2 and any(_is_next_title(later, record) for later in self.records[index + 1 :]):
            return False
        among_settings = index > 0 and record.filled == self.records[index - 1].filled == 2
        full = len(record.cells) == shape.width and record.filled >= len(shape.used) - 1 and record.filled > 1
        return full and bool(shape.misfits(record)) and not among_settings and not record.cells[0].endswith(":")

    def refuse_narrow_header(self, start: int) -> None:
        first = self.records[0]
        all_names = (
            1 < len(first.cells) < self.shape.width
            and all(look is Look.TEXT for look in first.looks)
            and not first.commented
        )
        if start == 1 and all_names and self.splitter.separator == "comma" and ", " not in first.text:
            raise Refusal(
                f"Line {first.line} names {len(first.cells)} columns but the rows have {self.shape.width} cells; "
                "put numbers that hold a comma in quotes, or read it with no header.",
                "--no-header",
            )


def _is_next_title(record: Record, title: Record) -> bool:
    """As “Scan 2” is to “Scan 1”."""
    return record.cells[0] == title.cells[0] and record.cells != title.cells and title.looks[0] is Look.TEXT
