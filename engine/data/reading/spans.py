"""Labels that are written once for several rows, as a spreadsheet saves merged cells to text."""

import numpy as np

from svr_lab.engine.data.table import Column

_MOST_SINGLE_ROWS = 1 / 3


def fill_spans(columns: list[Column]) -> tuple[list[Column], list[str]]:
    """Fill the empty cells under each such label, and say so. Measurements and remarks keep their gaps."""
    filled, notes, leading = list(columns), [], True
    for index, column in enumerate(columns[:-1]):
        is_text = column.heading.kind == "category"
        if not (leading or is_text):
            continue
        empty = np.isnan(column.values)
        if not empty.any() or empty[0]:
            leading &= is_text
            continue
        starts = np.flatnonzero(~empty)
        lengths = np.diff(starts, append=len(empty))
        even = bool((lengths == lengths[0]).all())
        as_groups = leading and is_text and np.mean(lengths == 1) <= _MOST_SINGLE_ROWS
        beside_rows = any(not np.isnan(other.values[empty]).all() for other in columns[index + 1 :])
        if len(starts) > 1 and (even or as_groups) and beside_rows:
            filled[index] = column.take(np.repeat(starts, lengths))
            notes.append(f"Each value of “{column.name}” was taken to hold for the empty cells below it.")
        else:
            leading = False
    return filled, notes
