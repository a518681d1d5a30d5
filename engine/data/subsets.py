"""The rows that share a value of one column."""

from dataclasses import dataclass

import numpy as np

from svr_lab.engine.arrays import Bools, Ints
from svr_lab.engine.data.edits import format_cell, parse_cell
from svr_lab.engine.data.table import Column, Table
from svr_lab.engine.errors import Refusal


@dataclass(frozen=True)
class Subset:
    """`value` is text, as a cell shows it."""

    column: str
    value: str

    def holds(self, table: Table) -> Bools:
        column = table.column(self.column)
        try:
            return column.values == parse_cell(column.heading, self.value)
        except Refusal:
            return np.zeros(len(table), bool)


def rows_by_value(column: Column) -> dict[str, Ints]:
    """The positions of each value's rows, in the values' order. A row with an empty cell is in none."""
    known = np.flatnonzero(np.isfinite(column.values))
    order = known[np.argsort(column.values[known], kind="stable")]
    parts = np.split(order, np.flatnonzero(np.diff(column.values[order])) + 1) if len(order) else []
    return {format_cell(column.heading, column.values[rows[0]] + 0.0): rows for rows in parts}
