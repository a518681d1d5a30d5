"""Columns that hold the target over again, and so would predict it by giving it away."""

import numpy as np

from svr_lab.engine.arrays import Floats
from svr_lab.engine.data import column_names as named
from svr_lab.engine.data.replicates import find_replicates
from svr_lab.engine.data.table import UNNAMED, Column, Table

_ROWS_TO_JUDGE = 500
_FEWEST_VALUES = 6
# Shares of the variance that a straight line may leave unexplained.
_EXACT, _ALIKE_IN_NAME, _COARSELY_ROUNDED = 1e-7, 1e-4, 1e-2


def copies_of(table: Table, target: Column) -> dict[str, str]:
    """The reason for each such column, by its name."""
    others = (column for column in table.columns if column is not target)
    found = {column.name: f"{target.name} in another unit" for column in others if is_copy(table, column, target)}
    for group in find_replicates(table):
        if target in group:
            found |= {column.name: f"a replicate of {target.name}" for column in group if column is not target}
        elif named.is_mean(target.name):
            found |= {column.name: f"averaged in {target.name}" for column in group}
    return found | related_by_formula(table, target)


def related_by_formula(table: Table, target: Column) -> dict[str, str]:
    """The columns that are worked out from the target, that go into it, or that share a source with it."""
    sources, found = target.heading.built_on, {}
    for heading in table.headings:
        if target.name in heading.built_on:
            found[heading.name] = f"worked out from {target.name}"
        elif heading.name in sources:
            found[heading.name] = f"goes into {target.name}"
        elif heading.name != target.name and heading.built_on & sources:
            found[heading.name] = f"shares a source with {target.name}"
    return found


def is_copy(table: Table, column: Column, target: Column) -> bool:
    """Whether each is a linear function of the other, to within their rounding."""
    step = len(table) // _ROWS_TO_JUDGE + 1
    x, y = column.values[::step], target.values[::step]
    both = np.isfinite(x) & np.isfinite(y)
    x, y = x[both], y[both]
    if column.heading.kind != "number" or len(x) < _FEWEST_VALUES:
        return False
    with np.errstate(all="ignore"):
        dx, dy = x - x.mean(), y - y.mean()
        unexplained = 1 - (dx @ dy) ** 2 / (dx @ dx) / (dy @ dy)
        if not unexplained < _COARSELY_ROUNDED or len(levels := np.unique(x)) < _FEWEST_VALUES:
            return False
        rounding = _rounding(x) / x.var() + _rounding(y) / y.var()
        # A straight line in evenly spaced settings, or in the first column, is a law to be fitted.
        if np.allclose(np.diff(levels), levels[1] - levels[0], rtol=1e-3, atol=0):
            return False
        if _alike_in_name(column, target):
            return bool(unexplained < max(_ALIKE_IN_NAME, 3 * rounding))
        return column is not table.columns[0] and bool(unexplained < max(_EXACT, 2 * rounding))


def _rounding(values: Floats) -> float:
    """The variance that rounding to their last decimal place adds."""
    places = (place for place in range(12) if np.allclose(values, np.round(values, place), rtol=1e-12, atol=0))
    return 10.0 ** (-2 * next(places, 150)) / 12


def _alike_in_name(first: Column, second: Column) -> bool:
    starts = [named.words(column.name).split()[:1] for column in (first, second)]
    return starts[0] == starts[1] and not UNNAMED.fullmatch(first.name)
