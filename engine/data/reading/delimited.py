"""Reading delimited and space-aligned text."""

from __future__ import annotations

from collections.abc import Generator
from contextlib import closing
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from svr_lab.engine.arrays import Bools
from svr_lab.engine.data.moments import with_moments
from svr_lab.engine.data.reading.body import SUMMARY, Body
from svr_lab.engine.data.reading.cells import GAPS, Look
from svr_lab.engine.data.reading.columns import finish_columns, fixed_headings, headings_for, holds_clock
from svr_lab.engine.data.reading.grid import Grid, Scan, plain_number_pattern
from svr_lab.engine.data.reading.header import Header, find_header
from svr_lab.engine.data.reading.limits import check_size
from svr_lab.engine.data.reading.lines import Block, lines_between
from svr_lab.engine.data.reading.numbers import parse_number
from svr_lab.engine.data.reading.options import ReadOptions
from svr_lab.engine.data.reading.records import Record, Splitter
from svr_lab.engine.data.reading.result import LeftOut, Reading, places
from svr_lab.engine.data.reading.sample import sample_lines
from svr_lab.engine.data.reading.separator import choose_splitter
from svr_lab.engine.data.reading.shape import Shape, find_shape
from svr_lab.engine.data.reading.side_by_side import are_unrelated, describe, split_side_by_side
from svr_lab.engine.data.reading.spans import fill_spans
from svr_lab.engine.data.reading.tables import Outline, chosen_table, note_on_tables
from svr_lab.engine.data.reading.time_base import TimeBase, split_time_base
from svr_lab.engine.data.reading.totals import ends_with_means, ends_with_totals, subtotals, without_rows
from svr_lab.engine.data.reading.transposed import runs_along_lines, transposed
from svr_lab.engine.data.table import UNNAMED, Column, Heading, Table
from svr_lab.engine.errors import Refusal
from svr_lab.engine.progress import Progress
from svr_lab.engine.wording import count

_LONGEST_FOOTER = 100
# Below this many bytes, loading the compiled scanner takes longer than it saves.
_SHORTEST_TO_SCAN = 200_000


def read_delimited(blocks: list[Block], options: ReadOptions, progress: Progress) -> Reading:
    """The main table, or the one that is chosen among several."""
    if not options.table:
        return _among_neighbours(_read(blocks, options, progress), options)
    # Names and corrections are meant for the chosen table, and could mislead the search for it.
    search = ReadOptions(separator=options.separator, transpose=False)
    runs = _lay_out(blocks, _sample(blocks, search, progress), search, progress.part(0.0, 0.5)).body.outline.tables()
    if len(runs) < 2:
        return _among_neighbours(_read(blocks, options, progress.part(0.5, 1.0)), options)
    tables = tuple(run.describe() for run in runs)
    index = chosen_table(options.table, tables)
    own = lines_between(blocks, runs[index - 1].last_line + 1 if index else 1, runs[index].last_line)
    reading = _read(own, options, progress.part(0.5, 1.0))
    return replace(reading, found=reading.found | {"table": str(options.table)}, tables=tables)


def _among_neighbours(reading: Reading, options: ReadOptions) -> Reading:
    """The reading, narrowed to one of the tables that lie side by side if it holds such."""
    parts = [] if reading.tables else split_side_by_side(reading.table)
    if not parts:
        return reading
    tables, read = tuple(map(describe, parts)), list(range(len(parts)))
    if options.table:
        read = [chosen_table(options.table, tables)]
    elif are_unrelated(parts):
        known = {heading.name for heading in options.known}
        read = [index for index in read if known <= set(parts[index].names)][:1] or read
    found = reading.found | {"table": ", ".join(str(index + 1) for index in read)}
    reading = replace(reading, table=parts[read[0]] if len(read) == 1 else reading.table, found=found, tables=tables)
    return reading if options.table else reading.noting(*note_on_tables(tables, read))


class _Sample(NamedTuple):
    """The opening lines as cells."""

    splitter: Splitter
    records: list[Record]
    shape: Shape


class _Layout(NamedTuple):
    body: Body
    headings: list[Heading]
    fixed: dict[str, Heading]
    time_base: TimeBase | None


def _read(blocks: list[Block], options: ReadOptions, progress: Progress) -> Reading:
    sample = _sample(blocks, options, progress)
    left_open = options.transpose is None and options.header is None
    if options.transpose or (left_open and runs_along_lines(sample.records, sample.shape)):
        return _read_transposed(blocks, sample.splitter, options, progress)
    return _finish(_lay_out(blocks, sample, options, progress.part(0.0, 0.7)), options, progress.part(0.7, 1.0))


def _read_transposed(blocks: list[Block], splitter: Splitter, options: ReadOptions, progress: Progress) -> Reading:
    lines = lines_between(blocks, options.first_line or 1, blocks[-1].end_line)
    turned, separator, left_out = transposed(lines, splitter, progress)
    upright = replace(options, transpose=False, separator=separator, first_line=None)
    reading = _read(turned, upright, progress).noting("Each line of the file was read as a column.", *left_out.notes())
    found = reading.found | {"separator": splitter.separator or "none", "transpose": "yes"}
    found["first_line"] = str(lines[0].line)
    return replace(reading, found=found, left_out=left_out.lines(), left_out_count=len(left_out), tables=())


def _sample(blocks: list[Block], options: ReadOptions, progress: Progress) -> _Sample:
    first_line = max(options.first_line or 1, blocks[0].line)
    lines = sample_lines(blocks, first_line)
    splitter = choose_splitter(lines, options, progress)
    records = list(splitter.records(lines, first_line))
    if not options.transpose:
        check_size(0, max((record.extent for record in records), default=0))
    shape = find_shape(records, take_first=options.first_line is not None)
    if shape is None:
        raise Refusal("There is no table " + (f"from line {first_line} on." if first_line > 1 else "in the text."))
    return _Sample(splitter, records, shape)


def _lay_out(blocks: list[Block], sample: _Sample, options: ReadOptions, progress: Progress) -> _Layout:
    splitter, records, shape = sample
    records, time_base = split_time_base(records, shape)
    if time_base:
        shape = find_shape(records) or shape
    header = find_header(records, shape, splitter, options)
    width = max(shape.width, len(header.names) if splitter.keeps_places else 0)
    headings = headings_for(header.names, header.units, width)
    fixed = fixed_headings(headings, options)
    capacity = max(blocks[-1].end_line - header.data_line, 0)
    check_size(capacity, width)

    rows = [row for row in shape.rows if row.line >= header.data_line]
    decimal = options.decimal or _proven_decimal(rows, shape)
    plain = [_is_plain(rows, index, fixed.get(heading.name), decimal) for index, heading in enumerate(headings)]
    outline = Outline()
    above = [record for record in records if record.line < header.data_line and record.filled]
    titled = above and not header.records and above[-1].filled == 2 and shape.is_labelled(above[-1])
    title = above[-1].cells[0] if titled else ""
    for record in above:
        outline.add(record, is_text=record in header.records or record.cells[0] == title != "")
    grid, left_out = Grid(capacity, plain, decimal), _preamble(blocks, header)
    body = Body(grid, shape, splitter, header, left_out, bool(options.known), outline, title)
    _read_body(body, blocks, progress)
    if not grid.size:
        raise Refusal("The table has no rows of data" + (" under its header." if header.names else "."))
    return _Layout(body, headings, fixed, time_base)


def _finish(layout: _Layout, options: ReadOptions, progress: Progress) -> Reading:
    body, headings, fixed, time_base = layout
    header, left_out, separator = body.header, body.left_out, body.splitter.separator
    raws, semicolons = body.grid.finished_columns(), separator == "semicolon"
    columns, notes, found = finish_columns(raws, headings, fixed, options, progress, body.grid.decimal, semicolons)
    columns = _without_margins(columns)
    row_numbers = np.arange(1, body.grid.size + 1)
    if not options.known:
        totals, totals_notes = _totals(columns, body)
        if totals.any():
            columns, row_numbers = [without_rows(column, totals) for column in columns], row_numbers[~totals]
            notes = totals_notes + notes
    columns, span_notes = fill_spans(columns)
    clocks = [heading.name for heading, raw in zip(headings, raws, strict=True) if holds_clock(heading.name, raw)]
    columns, moment_notes = with_moments(columns, clocks, options.known)
    notes += moment_notes
    if time_base and (time := time_base.column(row_numbers)).name not in {column.name for column in columns}:
        columns, notes = [time, *columns], [time_base.note(), *notes]
    found |= {
        "separator": separator or "none",
        "header": "yes" if header.records else "no",
        "first_line": str(header.records[0].line if header.records else header.data_line),
        "transpose": "no",
    }
    runs = [] if options.first_line or options.table else body.outline.tables()
    tables = tuple(run.describe() for run in runs) if len(runs) > 1 else ()
    read = [index for index, run in enumerate(runs) if run.read]
    if tables:
        found["table"] = ", ".join(str(index + 1) for index in read)
    notes = [
        *note_on_tables(tables, read),
        *left_out.notes(),
        *_layout_notes(header, body, options),
        *span_notes,
        *notes,
    ]
    table = Table(tuple(columns), row_numbers, notes=tuple(notes))
    return Reading(table, "text", found, left_out.lines(), len(left_out), tables=tables)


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
    regular, length = not body.splitter.cuts and not body.splitter.quirk, sum(len(part.data) for part in parts)
    if length >= _SHORTEST_TO_SCAN and regular and any(c.plain for c in body.grid.columns):
        from svr_lab.engine.data.reading.scanning import scan_blocks

        scans = scan_blocks(body.grid, parts, body.splitter.separator)
    with closing(scans):
        for index, (part, scan) in enumerate(zip(parts, scans, strict=True)):
            progress.report(index / len(parts))
            if not (scan and body.add_scan(scan, part)):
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
    if header.names and not header.records:
        notes.append("The names were taken from the numbered list above the table.")
    elif options.header is None and not header.records:
        notes.append("No header was found, so the columns are numbered.")
    elif options.header is None and Look.NUMBER in header.records[0].looks:
        notes.append(f"Line {header.records[0].line} was read as the header, although it holds numbers.")
    if len(lines := [record.line for record in header.records[: -1 if header.units else None]]) > 1:
        notes.append(f"The names were joined from {places('line', lines, len(lines))}.")
    if header.units:
        notes.append(f"Line {header.records[-1].line} was read as units.")
    if body.splitter.separator is None and body.grid.decimal == "comma" and not options.decimal:
        notes.append("The commas were read as decimal marks in one column; if they divide two, choose that separator.")
    if short := body.short_lines:
        where = places("line", short, len(short))
        notes.append(f"The last cells of {count(len(short), 'short row')} were read as missing ({where}).")
    if long := body.long_lines:
        notes.append(f"Remarks beside {count(len(long), 'row')} were left out ({places('line', long, len(long))}).")
    return notes
