"""Edits to a table. Each returns a new table, which shares the columns that did not change."""

import math
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from datetime import timedelta

import numpy as np

from svr_lab.engine.arrays import Floats, Ints
from svr_lab.engine.data.derived import refreshed
from svr_lab.engine.data.moments import rejoined
from svr_lab.engine.data.reading.dates import ANY_ORDER, EPOCH, parse_date
from svr_lab.engine.data.reading.numbers import is_missing, parse_typed_number, split_limit
from svr_lab.engine.data.table import Column, Heading, Table
from svr_lab.engine.errors import Refusal


def set_cells(table: Table, row_number: int, values: Mapping[str, float], side: int = 0) -> Table:
    """Change cells of one row, given by column name. A `side` of −1 or +1 makes them limits."""
    _check_measured(table, values)
    positions = np.flatnonzero(table.row_numbers == row_number)
    if not len(positions):
        raise Refusal(f"The table has no row {row_number}.")

    def changed(column: Column) -> Column:
        cells, sides = column.values.copy(), column.sides.copy()
        cells[positions], sides[positions] = values[column.name], side
        return column.with_cells(cells, sides)

    columns = rejoined([changed(c) if c.name in values else c for c in table.columns], values)
    edited = [new.name for new, old in zip(columns, table.columns, strict=True) if new is not old]
    return refreshed(replace(table, columns=columns), edited)


def _check_measured(table: Table, names: Iterable[str]) -> None:
    for name in names:
        if formula := table.column(name).heading.formula:
            raise Refusal(f"“{name}” is worked out as {formula}, so edit its formula or the cells that go into it.")


def set_cell_text(table: Table, row_number: int, name: str, text: str) -> Table:
    """Change one cell to what the user typed. New text in a category column becomes a new category."""
    _check_measured(table, [name])
    column = table.column(name)
    heading = column.heading
    if heading.kind == "category" and text.strip() and text.strip() not in heading.levels:
        heading = replace(heading, levels=(*heading.levels, text.strip()))
        widened = Column(heading, column.values)
        table = replace(table, columns=tuple(widened if c is column else c for c in table.columns))
    side, limit = split_limit(text)
    if side and heading.kind == "number" and parse_typed_number(limit, column.values) is not None:
        return set_cells(table, row_number, {name: parse_cell(heading, limit, column.values)}, side)
    return set_cells(table, row_number, {name: parse_cell(heading, text, column.values)})


def append_row(table: Table, values: Mapping[str, float]) -> Table:
    """Add a row at the end, numbered after the highest row number. Columns that are not given are empty."""
    _check_measured(table, values)
    columns = tuple(
        c.with_cells(np.append(c.values, values.get(c.name, math.nan)), np.append(c.sides, 0)) for c in table.columns
    )
    fresh = table.row_numbers.max(initial=0) + 1
    return refreshed(replace(table, columns=columns, row_numbers=np.append(table.row_numbers, fresh)), table.names)


def remove_rows(table: Table, row_numbers: Sequence[int] | Ints) -> Table:
    return table.take(np.isin(table.row_numbers, row_numbers, invert=True))


def parse_cell(heading: Heading, text: str, like: Floats | None = None) -> float:
    """The value of typed text. Empty text is a missing value, and numbers take either decimal mark."""
    text = text.strip()
    if text in heading.levels:
        return float(heading.levels.index(text))
    if is_missing(text):
        return math.nan
    if heading.kind == "category":
        raise Refusal(f"“{text}” is not one of the categories of “{heading.name}”.")
    value = parse_date(text).get(ANY_ORDER) if heading.kind == "date" else parse_typed_number(text, like)
    if value is None or math.isinf(value):
        wanted = "a date such as 2021-03-04 08:15" if heading.kind == "date" else "a finite number"
        raise Refusal(f"Column “{heading.name}” needs {wanted}, not “{text}”.")
    return value


def cell_text(column: Column, position: int) -> str:
    """Text that `set_cell_text` reads back, with < or > before a limit."""
    side = 0 if column.censoring is None else int(column.censoring[position])
    return {-1: "<", 0: "", 1: ">"}[side] + format_cell(column.heading, column.values[position])


def format_cell(heading: Heading, value: float) -> str:
    """Text that `parse_cell` reads back: numbers at full precision, dates in ISO form to the microsecond."""
    if math.isnan(value):
        return ""
    if heading.kind == "category":
        return heading.levels[int(value)]
    if heading.kind == "date":
        try:
            return (EPOCH + timedelta(seconds=float(value))).isoformat(" ").removesuffix(" 00:00:00")
        except OverflowError:
            pass  # Outside the calendar's years 1 to 9999, so shown as seconds.
    return repr(float(value)).removesuffix(".0")
