"""Reading delimited and space-aligned text."""

from __future__ import annotations

from collections.abc import Generator
from contextlib import closing

import numpy as np

from svr_lab.engine.arrays import Bools
from svr_lab.engine.data.reading.body import SUMMARY, Body
from svr_lab.engine.data.reading.cells import GAPS, Look
from svr_lab.engine.data.reading.columns import finish_columns, fixed_headings, headings_for
from svr_lab.engine.data.reading.grid import Grid, Scan, plain_number_pattern
from svr_lab.engine.data.reading.header import Header, find_header
from svr_lab.engine.data.reading.limits import check_size
from svr_lab.engine.data.reading.lines import Block
from svr_lab.engine.data.reading.numbers import parse_number
from svr_lab.engine.data.reading.options import ReadOptions
from svr_lab.engine.data.reading.records import Record
from svr_lab.engine.data.reading.result import LeftOut, Reading, places
from svr_lab.engine.data.reading.sample import sample_lines
from svr_lab.engine.data.reading.separator import choose_splitter
from svr_lab.engine.data.reading.shape import Shape, find_shape
from svr_lab.engine.data.reading.totals import ends_with_means, ends_with_totals, subtotals, without_rows
from svr_lab.engine.data.table import UNNAMED, Column, Heading, Table
from svr_lab.engine.errors import Refusal
from svr_lab.engine.progress import Progress
from svr_lab.engine.wording import count

_LONGEST_FOOTER = 100
# Below this many blocks, loading the compiled scanner takes longer than it saves.
_FEWEST_BLOCKS_TO_SCAN = 3


def read_delimited(blocks: list[Block], options: ReadOptions, progress: Progress) -> Reading:
    first_line = options.first_line or 1
    lines = sample_lines(blocks, first_line)
    splitter = choose_splitter(lines, options, progress)
    records = list(splitter.records(lines, first_line))
    check_size(0, max((record.extent for record in records), default=0))
    shape = find_shape(records, take_first=options.first_line is not None)
    if shape is None:
        raise Refusal("There is no table " + (f"from line {first_line} on." if first_line > 1 else "in the text."))
    header = find_header(records, shape, splitter, options)
    width = max(shape.width, len(header.names) if splitter.keeps_places else 0)
    headings = headings_for(header.names, header.units, width)
    fixed = fixed_headings(headings, options)
    capacity = max(blocks[-1].end_line - header.data_line, 0)
    check_size(capacity, width)

    rows = [row for row in shape.rows if row.line >= header.data_line]
    decimal = options.decimal or _proven_decimal(rows, shape)
    plain = [_is_plain(rows, index, fixed.get(heading.name), decimal) for index, heading in enumerate(headings)]
    left_out = _preamble(blocks, header)
    body = Body(Grid(capacity, plain, decimal), shape, splitter, header, left_out, keeps_rows=bool(options.known))
    _read_body(body, blocks, progress.part(0.0, 0.7))
    if not body.grid.size:
        raise Refusal("The table has no rows of data" + (" under its header." if header.names else "."))

    raws, semicolons = body.grid.finished_columns(), splitter.separator == "semicolon"
    columns, notes, found = finish_columns(raws, headings, fixed, options, progress.part(0.7, 1.0), decimal, semicolons)
    columns = _without_margins(columns)
    row_numbers = np.arange(1, body.grid.size + 1)
    if not options.known:
        totals, totals_notes = _totals(columns, body)
        if totals.any():
            columns, row_numbers = [without_rows(column, totals) for column in columns], row_numbers[~totals]
            notes = totals_notes + notes
    notes = [*left_out.notes(), *_layout_notes(header, body, options), *notes]
    found |= {
        "separator": splitter.separator or "none",
        "header": "yes" if header.records else "no",
        "first_line": str(header.records[0].line if header.records else header.data_line),
    }
    table = Table(tuple(columns), row_numbers, notes=tuple(notes))
    return Reading(table, "text", found, left_out.lines(), len(left_out))


def _proven_decimal(rows: list[Record], shape: Shape) -> str | None:
    numeric = [column for column, look in shape.value_looks.items() if look is not Look.DATE]
    numbers = map(parse_number, {row.cells[column] for row in rows for column in numeric})
    marks = {number.proves for number in numbers if number} - {None}
    return marks.pop() if len(marks) == 1 else None


def _is_plain(rows: list[Record], column: int, fixed: Heading | None, decimal: str | None) -> bool:
    """Whether the sampled cells are plain numbers, but for a few strays."""
    if fixed and fixed.kind != "number":
        return False
    filled = [row for row in rows if column < len(row.cells) and row.looks[column] not in GAPS]
    is_plain = plain_number_pattern(decimal).fullmatch
    others = [row.looks[column] for row in filled if not is_plain(row.cells[column])]
    return 10 * len(others) < len(filled) and Look.NUMBER not in others


def _preamble(blocks: list[Block], header: Header) -> LeftOut:
    left_out = LeftOut()
    used = {record.line for record in header.records}
    for block in blocks:
        for line, text in block.numbered_lines() if block.line < header.data_line else ():
            if line < header.data_line and line not in used:
                left_out.add(line, "above the table", text)
    return left_out


def _read_body(body: Body, blocks: list[Block], progress: Progress) -> None:
    *whole, last = (block.from_line(body.header.data_line) for block in blocks)
    # Only the end can hold a footer that looks like rows, so it is never scanned.
    *parts, end = whole + list(last.split_off(_LONGEST_FOOTER))
    scans: Generator[Scan | None] = (None for _ in parts)
    regular = not body.splitter.cuts and not body.splitter.quirk
    if len(blocks) >= _FEWEST_BLOCKS_TO_SCAN and regular and any(c.plain for c in body.grid.columns):
        from svr_lab.engine.data.reading.scanning import scan_blocks

        scans = scan_blocks(body.grid, parts, body.splitter.separator)
    with closing(scans):
        for index, (part, scan) in enumerate(zip(parts, scans, strict=True)):
            progress.report(index / len(parts))
            if not (scan and body.add_scan(scan)):
                body.add_lines(part)
    body.add_lines(end)
    body.finish()


def _without_margins(columns: list[Column]) -> list[Column]:
    """Drop the columns at either side that have neither a name nor a value."""
    kept = [i for i, c in enumerate(columns) if not UNNAMED.fullmatch(c.name) or not np.isnan(c.values).all()]
    return columns[kept[0] : kept[-1] + 1] if kept else columns


def _totals(columns: list[Column], body: Body) -> tuple[Bools, list[str]]:
    """The rows that only their numbers show to be totals, and a note on any that `body` can't place by line."""
    totals = subtotals(columns)
    if rows := (np.flatnonzero(totals) + 1).tolist():
        return totals, [f"{count(len(rows), 'row')} left out: totals of other rows ({places('row', rows, len(rows))})."]
    if body.last_row and (ends_with_totals(columns) or (body.last_row_apart and ends_with_means(columns))):
        body.left_out.add(body.last_row.line, SUMMARY, body.last_row.text)
        totals[-1] = True
    return totals, []


def _layout_notes(header: Header, body: Body, options: ReadOptions) -> list[str]:
    notes = []
    if options.header is None and not header.records:
        notes.append("No header was found, so the columns are numbered.")
    elif options.header is None and Look.NUMBER in header.records[0].looks:
        notes.append(f"Line {header.records[0].line} was read as the header, although it holds numbers.")
    if len(header.records) > 1:
        notes.append(f"Line {header.records[1].line} was read as units.")
    if body.splitter.separator is None and body.grid.decimal == "comma" and not options.decimal:
        notes.append("The commas were read as decimal marks in one column; if they divide two, choose that separator.")
    if short := body.short_lines:
        where = places("line", short, len(short))
        notes.append(f"The last cells of {count(len(short), 'short row')} were read as missing ({where}).")
    if long := body.long_lines:
        notes.append(f"Remarks beside {count(len(long), 'row')} were left out ({places('line', long, len(long))}).")
    return notes
