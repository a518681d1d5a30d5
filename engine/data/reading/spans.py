"""Labels that are written once for several rows, as a spreadsheet saves merged cells to text."""

import numpy as np

from svr_lab.engine.data.column_names import is_remark
from svr_lab.engine.data.table import Column

_MOST_SINGLE_ROWS = 1 / 3


def fill_spans(columns: list[Column]) -> tuple[list[Column], list[str]]:
    """Fill the empty cells under each such label, and say so. Measurements and remarks keep their gaps."""
    filled, leading = list(columns), True
    notes: list[str] = []
    for index, column in enumerate(columns[:-1]):
        is_text = column.heading.kind == "category"
        if (leading or is_text) and _labels_spans(column, leading, nested=leading and bool(notes)):
            rows = np.arange(len(column.values))
            filled[index] = column.take(np.maximum.accumulate(np.where(np.isnan(column.values), 0, rows)))
            notes.append(f"Each value of “{column.name}” was taken to hold for the empty cells below it.")
        else:
            leading = leading and is_text and not column.missing
    return filled, notes


def _labels_spans(column: Column, leading: bool, nested: bool) -> bool:
    """A `leading` column has only labels to its left. One that is `nested` in other spans may repeat its own."""
    empty = np.isnan(column.values)
    if empty[0] or not empty.any() or is_remark(column.name):
        return False
    starts = np.flatnonzero(~empty)
    if len(starts) < 2 or not (nested or len(np.unique(column.values[starts])) == len(starts)):
        return False
    lengths = np.diff(starts, append=len(empty))
    if leading and column.heading.kind == "category":
        return bool(np.mean(lengths == 1) <= _MOST_SINGLE_ROWS)
    return bool((lengths == lengths[0]).all() and (leading or lengths[0] > 2))
