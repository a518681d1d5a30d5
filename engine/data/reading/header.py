"""Finding where the table starts, and the names and units above it."""

from __future__ import annotations

import re
from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from itertools import pairwise

from svr_lab.engine.data.reading.cells import GAPS, VALUES, Look, comment_mark
from svr_lab.engine.data.reading.listed_names import listed_names
from svr_lab.engine.data.reading.numbers import parse_number
from svr_lab.engine.data.reading.options import ReadOptions
from svr_lab.engine.data.reading.records import Record, Splitter
from svr_lab.engine.data.reading.shape import Shape
from svr_lab.engine.data.reading.tiers import joined_names
from svr_lab.engine.data.reading.units import bare_unit, is_unit, is_units_row
from svr_lab.engine.errors import Refusal

_MOST_HEADER_ROWS = 4
_YEAR = re.compile(r"(?:1[789]|2[01])[0-9]{2}")
_FEWEST_ROWS_ABOVE_A_REMARK = 3
# Between separators, “% fat” and “# of cells” are names.
_HEADER_MARK = re.compile(r"^(?:#+(?! of )|//)\s*")
_WORD_WITH_UNIT = re.compile(r"\S+(?:\s+(?:\([^()]*\)|\[[^\[\]]*\]|/\s+\S+))?")


@dataclass(frozen=True)
class Header:
    """The rows of data start on `data_line`. `records` are those that gave the names and units."""

    data_line: int
    names: list[str] = field(default_factory=list)
    units: list[str] = field(default_factory=list)
    records: tuple[Record, ...] = ()


def header_cells(record: Record, shape: Shape, splitter: Splitter) -> list[str] | None:
    """One name for each column, if this row has names over the table's values."""
    cells = _aligned_cells(record, shape, splitter)
    introduces = 0 not in shape.used and record.filled > len(shape.used) > 1
    is_setting = (cells[0].endswith(":") and not cells[-1].endswith(":") and not introduces) or " = " in cells[0]
    is_setting |= record.filled == 2 and record.looks[:2] == [Look.TEXT, Look.DATE]
    if (
        not {Look.TEXT, Look.QUANTITY} & set(record.looks)
        or is_setting
        or _is_blank_or_rule(record)
        or (record.commented and len(cells) != shape.width)
    ):
        return None
    if not splitter.keeps_places and (len(cells) != shape.width or any(cell.endswith(":") for cell in cells)):
        return None
    row = Record(record.line, record.text, cells)
    named = [column for column in shape.used if column < len(cells) and cells[column]]
    enough = 2 * len(named) > len(shape.used) or (named and named == shape.used[1:])
    return cells if enough and not shape.values_in(row) and (shape.misfits(row) or not shape.value_looks) else None


def known_names_in(record: Record, known: set[str]) -> int:
    """How many of a model's column names the row holds. One name beside a value is only a setting."""
    found = len(known.intersection(record.cells))
    return found if found > 1 or (found and not record.values) else 0


def names_to_seek(options: ReadOptions, lines: Iterable[str]) -> set[str]:
    """A model's column names, unless they are in a list, whose lines would be taken for the header."""
    known = {heading.name for heading in options.known}
    return set() if known and known <= set(listed_names(lines)) else known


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
    if options.header is None and _names_are_years(records[start], shape):
        return finder.headed_by(start)
    if options.header is False:
        return Header(records[start - 1 if start and finder.names_with_numbers(start - 1) else start].line)
    if lowest is not None:
        return finder.from_rows_up_to(lowest)
    if start and finder.names_with_numbers(start - 1):
        return finder.headed_by(start - 1)
    if options.header or _names_are_numbers(records[start], shape):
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
        records, shape = self.records, self.shape
        if not shape.value_looks or not self.splitter.keeps_places:
            return None
        used = self._filled_columns()
        start = top = self.climb()[0]
        while top and start - top < _MOST_HEADER_ROWS and self._is_tier(top - 1):
            top -= 1
        while top < start and records[top].filled == 1 and records[top].cells[used[0]]:  # a title
            top += 1
        end = start - 1 if start - top > 1 and self._holds_units(start - 1) else start
        if end - top < 2 or (from_the_top and top) or self._distinct_cells(end - 1) == len(used):
            return None
        tiers = [_aligned_cells(record, shape, self.splitter) for record in records[top:end]]
        names = joined_names(tiers, max(shape.width, *map(len, tiers)))
        gaps = [column for column in used if not "".join(tiers[-1][column : column + 1])]
        only_lacks_row_names = gaps == [0] and self._distinct_cells(end - 1) + 1 == len(used)
        if len({names[column] for column in used} - {""}) < len(used) - (not names[used[0]]):
            return None
        if only_lacks_row_names and _starts_with_row_names(shape, counted=True):
            return None
        if not gaps and self._distinct_cells(top) == len(used):  # names over what the columns have in common
            return None
        lowest = self.headed_by(end - 1)
        return replace(lowest, names=names, records=(*records[top : end - 1], *lowest.records))

    def _filled_columns(self) -> list[int]:
        """The columns that most rows fill, and those whose first cell may stand for the rows below."""
        return sorted({*self.shape.used, *(column for column, cell in enumerate(self.shape.rows[0].cells) if cell)})

    def _is_tier(self, index: int) -> bool:
        record = self.records[index]
        is_setting = any(cell.endswith(":") or " = " in cell or ": " in cell for cell in record.cells)
        within = record.extent <= self.shape.width and len(record.cells) > self.shape.used[-1] - 1
        return within and not (is_setting or record.commented or _is_blank_or_rule(record) or self._has_values(record))

    def _has_values(self, record: Record) -> bool:
        """Whether it holds numbers or dates, other than years or counts that stand over a group of columns."""
        values = [cell for cell, look in zip(record.cells, record.looks, strict=True) if look in VALUES]
        labels_groups = len(values) > 1 and Look.EMPTY in record.looks and all(map(str.isdigit, values))
        return Look.DATE in record.looks or (Look.NUMBER in record.looks and not labels_groups)

    def _holds_units(self, index: int) -> bool:
        """Whether this is a row of units, and not of names such as “min” and “max”."""
        return is_units_row(self.records[index]) and not {"max", "out"} & set(self.records[index].cells)

    def _distinct_cells(self, index: int) -> int:
        cells = _aligned_cells(self.records[index], self.shape, self.splitter)
        return len({cells[column] for column in self._filled_columns() if column < len(cells)} - {""})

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
        while len(stack) < _MOST_HEADER_ROWS and stack[-1] > 0:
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
        alike = (upper.commented, upper.extent, ", " in upper.text) == (
            lower.commented,
            lower.extent,
            ", " in lower.text,
        )
        many = self._distinct_names(index - 1) == len(self.shape.used) > 2
        return alike and many and self.splitter.keeps_places and not upper.cells[0].endswith(":")

    def _distinct_names(self, index: int) -> int:
        names = self.names(index) or []
        return len({names[column] for column in self.shape.used if column < len(names)} - {""})

    def _only_units(self, index: int) -> bool:
        return all(is_unit(cell) for cell in self.records[index].cells if cell)

    def _filled_above(self, index: int) -> int | None:
        return next((above for above in range(index - 1, -1, -1) if not _is_blank_or_rule(self.records[above])), None)

    def headed_by(self, index: int, last_line: int = 0) -> Header:
        """The header whose names are in this record. A row of units and ruled lines may follow."""
        used = [self.records[index]]
        units: list[str] = []
        data_line = used[0].line + 1
        for record in self.records[index + 1 :]:
            if not units and is_units_row(record) and self._is_over_values(record) and not _is_blank_or_rule(record):
                used.append(record)
                units = [bare_unit(cell) for cell in _aligned_cells(record, self.shape, self.splitter)]
                units = units if self.splitter.keeps_places or len(units) == self.shape.width else [""]
            elif not record.filled:
                continue
            elif not _is_blank_or_rule(record) and record.line > last_line:
                break
            data_line = record.line + 1
        return Header(data_line, _aligned_cells(used[0], self.shape, self.splitter), units, tuple(used))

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


def _is_blank_or_rule(record: Record) -> bool:
    dashes = record.filled > 1 and set(record.cells) <= {"", "-"}
    return not record.filled or dashes or re.fullmatch(r"[\s|+:,;]*(?:[-=_]{3}[-=_\s|+:,;]*)", record.text) is not None


def _aligned_cells(record: Record, shape: Shape, splitter: Splitter) -> list[str]:
    """The row's cells over their columns, without a comment mark or a word that only introduces them."""
    if splitter.separator != "space" or (splitter.cuts and all(record.cells)):
        cells = [_HEADER_MARK.sub("", record.cells[0]) or record.cells[0], *record.cells[1:]]
    else:
        text = record.text.strip()
        text = text.removeprefix(comment_mark(text))
        text = text.replace(", ", "  ") if text.count(", ") == shape.width - 1 else text
        splits = (
            next(Splitter("space").records([text], 0)).cells,
            re.split(r"\s{2,}|\t", text),
            _WORD_WITH_UNIT.findall(text),
            re.sub(r"^\S+:\s", "", text).split(),
        )
        cells = next(
            (split for split in splits if len(split) == shape.width), record.cells if splitter.cuts else splits[0]
        )
    # R leaves the column of row names out of its header.
    over_row_names = len(cells) == shape.width - 1 and (splitter.separator != "comma" or record.text.startswith('"'))
    return ["", *cells] if over_row_names and _starts_with_row_names(shape) else cells


def _starts_with_row_names(shape: Shape, counted: bool = False) -> bool:
    firsts = [row.cells[0] for row in shape.rows]
    if shape.width < 3 or shape.width - 1 not in shape.used or len(set(firsts)) < len(firsts):
        return False
    counts = ([str(start + row) for row in range(len(firsts))] for start in (0, 1))
    return (0 not in shape.value_looks and not counted) or firsts in counts


def _names_are_years(first: Record, shape: Shape) -> bool:
    """Whether the first row has evenly spaced years over its values, and the next has not."""

    def holds_years(row: Record) -> bool:
        cells = [row.cells[column] for column in shape.value_looks if row.looks[column] is Look.NUMBER]
        years = [int(cell) for cell in cells if _YEAR.fullmatch(cell)]
        steps = {later - earlier for earlier, later in pairwise(years)}
        return len(years) == len(cells) > 2 and len(steps) == 1 and steps <= {-1, 1, 2, 5, 10}

    below = [row for row in shape.rows if row.line > first.line][:1]
    return first in shape.rows[:1] and holds_years(first) and not any(map(holds_years, below))


def _names_are_numbers(first: Record, shape: Shape) -> bool:
    """Whether the first row is an ordered scale, such as wavelengths, that is foreign to the rows below."""
    columns = [column for column in shape.value_looks if first.looks[column] is Look.NUMBER]
    below = [row for row in shape.rows if row.line > first.line][:50]
    scale = [_number(first.cells[column]) for column in columns]
    fewest = 3 if len(shape.used) == len(columns) else 2
    if len(scale) < fewest or len(below) < 3 or len(set(scale)) < len(scale):
        return False
    if scale not in (sorted(scale), sorted(scale, reverse=True)):
        return False
    for position, (column, name) in enumerate(zip(columns, scale, strict=True)):
        values = [_number(row.cells[column]) for row in below if row.looks[column] is Look.NUMBER] or [name]
        margin = 5 * (max(values) - min(values))
        far_off = margin > 0 and not min(values) - margin <= name <= max(values) + margin
        counts_columns = first.cells[column] == str(position + (scale[0] == 1)) and not any(
            row.cells[column].isdigit() for row in below
        )
        if not (far_off or counts_columns):
            return False
    return True


def _number(cell: str) -> float:
    number = parse_number(cell)
    return number.value("point") if number else 0.0
