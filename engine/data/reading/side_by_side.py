"""Tables that lie side by side, with an empty column between them."""

from dataclasses import replace
from itertools import groupby

import numpy as np

from svr_lab.engine.data.reading.result import quoted
from svr_lab.engine.data.table import UNNAMED, Column, Table


def split_side_by_side(table: Table) -> list[Table]:
    """Each group of named columns as a table, or none unless there are several."""
    groups = [list(group) for is_gap, group in groupby(table.columns, _is_gap) if not is_gap]
    tables = [_alone(table, group) for group in groups if sum(map(_is_named_value, group)) > 1]
    return tables if len(tables) == len(groups) > 1 else []


def are_unrelated(tables: list[Table]) -> bool:
    """Whether their rows plainly don't belong together, since they differ in length or repeat a name."""
    names = [name for table in tables for name in table.names]
    return len(set(map(len, tables))) > 1 or len(set(names)) < len(names)


def describe(table: Table) -> str:
    return f"columns {quoted(table.names[0])} to {quoted(table.names[-1])}"


def _is_gap(column: Column) -> bool:
    return bool(UNNAMED.fullmatch(column.name)) and column.missing == len(column.values)


def _is_named_value(column: Column) -> bool:
    return (
        column.heading.kind != "category" and not UNNAMED.fullmatch(column.name) and column.missing < len(column.values)
    )


def _alone(whole: Table, group: list[Column]) -> Table:
    """Without the empty rows at its end, or the numbers that told its names from its neighbours'."""
    rows = np.arange(np.flatnonzero(np.any([~np.isnan(column.values) for column in group], axis=0))[-1] + 1)
    columns: dict[str, Column] = {}
    for column in group:
        stem, bracket, _ = column.name.rpartition(" (")
        repeats = bracket and column.name[-2].isdigit() and stem in whole.names and stem not in columns
        name = stem if repeats else column.name
        columns[name] = replace(column.take(rows), heading=replace(column.heading, name=name))
    return replace(whole, columns=tuple(columns.values()), row_numbers=whole.row_numbers[rows])
