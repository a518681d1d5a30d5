"""The rows that share a value of one column."""

import numpy as np

from svr_lab.engine.arrays import Ints
from svr_lab.engine.data.dataset import Subset
from svr_lab.engine.data.edits import format_cell, parse_cell
from svr_lab.engine.data.table import Column, Table
from svr_lab.engine.errors import Refusal


def subset_of(table: Table, name: str, text: str) -> Subset:
    """Text that the column can't hold gives a subset of no rows."""
    heading = table.column(name).heading
    try:
        return Subset(name, text, None if heading.kind == "category" else parse_cell(heading, text))
    except Refusal:
        return Subset(name, text)


def rows_by_value(column: Column) -> dict[str, Ints]:
    """The positions of each value's rows, in the values' order. A row with an empty cell is in none."""
    known = np.flatnonzero(np.isfinite(column.values))
    order = known[np.argsort(column.values[known], kind="stable")]
    parts = np.split(order, np.flatnonzero(np.diff(column.values[order])) + 1) if len(order) else []
    return {format_cell(column.heading, column.values[rows[0]] + 0.0): rows for rows in parts}
