"""Rows that add up other rows, recognised by their numbers."""

import re
from dataclasses import replace

import numpy as np

from svr_lab.engine.arrays import Bools
from svr_lab.engine.data.table import Column

TOTAL = r"(?:(?:grand|sub)[- ]?)?(?:totals?|totale|totaal|sum|summe|suma|somme|gesamt|ergebnis|итого|合计|合計)"
_NAMES_A_TOTAL = re.compile(rf"\b{TOTAL}\b", re.IGNORECASE)
_MOST_LEVELS = 100_000
_SMALL_COUNT = 10
_ROUNDING = 1e-5


def ends_with_totals(columns: list[Column]) -> bool:
    """Whether each number in the last row is the sum of those above, which one of them far exceeds."""
    stands_out = False
    for column in columns:
        above, last = column.values[:-1], column.values[-1]
        if column.heading.kind == "date" and not np.isnan(last):
            return False
        if column.heading.kind == "number" and not np.isnan(last):
            with np.errstate(all="ignore"):
                if not np.isfinite(last) or not np.isclose(np.nansum(above), last, rtol=_ROUNDING, atol=0):
                    return False
                # Small counts add up by chance.
                telling = abs(last) >= _SMALL_COUNT or last != round(last)
                stands_out |= telling and abs(last) > 2 * np.fmax.reduce(np.abs(above), initial=0.0)
    return stands_out


def ends_with_means(columns: list[Column]) -> bool:
    """Whether each number in the last row is the mean of those above."""
    numbers = [c.values for c in columns if c.heading.kind == "number" and np.isfinite(c.values[-1])]
    above = [values[:-1][np.isfinite(values[:-1])] for values in numbers]
    with np.errstate(all="ignore"):
        if not any(len(values) > 2 and np.ptp(values) for values in above):
            return False
        means = [values.sum() / len(values) for values in above]
        return np.allclose(means, [values[-1] for values in numbers], rtol=_ROUNDING, atol=0)


def subtotals(columns: list[Column]) -> Bools:
    """The rows that are named as a total, and hold the sum of their group or of the whole table."""
    named = np.zeros(len(columns[0].values), bool)
    for column in columns:
        levels = column.heading.levels[:_MOST_LEVELS]
        if codes := [code for code, level in enumerate(levels) if _NAMES_A_TOTAL.search(level)]:
            named |= np.isin(column.values, codes)
    rows, found = np.flatnonzero(named), np.zeros_like(named)
    # A group lies between one total and the next, above or below its own.
    edges = np.concatenate([[0], rows, [len(named) - 1]])
    for values in (column.values for column in columns if column.heading.kind == "number" and len(rows)):
        counted = ~named & np.isfinite(values) & (values != 0)
        with np.errstate(all="ignore"):
            sums, sizes = (np.cumsum(np.where(counted, part, 0))[edges] for part in (values, 1))
            sums[0] = sizes[0] = 0
            for end, start in ((np.s_[1:-1], np.s_[:-2]), (np.s_[2:], np.s_[1:-1]), (-1, 0)):
                adds_up = np.isclose(sums[end] - sums[start], values[rows], rtol=_ROUNDING, atol=0)
                found[rows] |= adds_up & (sizes[end] - sizes[start] > 1)
    # Among many rows named like “total nitrogen”, a few add up by chance.
    return found if 2 * found.sum() > len(rows) else np.zeros_like(named)


def without_rows(column: Column, dropped: Bools) -> Column:
    """The column less these rows, and less the categories that only they had."""
    values = column.values[~dropped]
    if not column.heading.levels:
        return column.take(~dropped)
    present = ~np.isnan(values)
    codes, values[present] = np.unique(values[present], return_inverse=True)
    return Column(replace(column.heading, levels=tuple(column.heading.levels[int(code)] for code in codes)), values)
