"""Standing in for empty cells while the design is read, so that a gap doesn't part a reading from its specimen."""

import numpy as np

from svr_lab.engine.arrays import Bools, Floats, Ints, copy_labels
from svr_lab.engine.data.samples import Samples

SORTED_COLUMNS = 6
# The share of the rows that must repeat another, before a row with a gap is believed to.
REPLICATED = 0.25


def with_borrowed_cells(samples: Samples) -> Floats:
    """The inputs, with each gap filled from a row that is otherwise equal, or else from a neighbour in the file."""
    if not np.isnan(samples.x).any():
        return samples.x
    x = samples.x.copy()
    values = np.array([len(np.unique(column[~np.isnan(column)])) for column in x[:: len(x) // 1000 + 1].T])
    finest = np.argsort(-values, kind="stable")[:SORTED_COLUMNS]
    for column in finest:
        _share_among_equals(x, np.argsort(x[:, column], kind="stable"), column, values)
    _borrow_from_neighbours(x)
    # Rows that have only coarse inputs left would all pass for copies of their neighbours.
    unplaced = np.flatnonzero(np.isnan(samples.x[:, 2 * values >= values.max()]).all(axis=1))
    if values.max() > min(len(x), 1000) / 2 and len(unplaced):
        low, high = samples.ends[:, finest[0]]
        x[unplaced, finest[0]] = np.random.default_rng(0).uniform(low, high, len(unplaced))
    return x


def equal_rows(borrowed: Floats, raw: Floats) -> Ints:
    """A label that only equal rows share. Borrowing makes a few rows equal in any table, and those stay apart."""
    labels, gappy = copy_labels(borrowed), np.isnan(raw).any(axis=1)
    if gappy.any() and labels.max() + 1 > (1 - REPLICATED) * len(labels):
        return copy_labels(np.where(gappy, -1 - np.arange(len(labels)), labels))
    return labels


def _share_among_equals(x: Floats, order: Ints, column: int, values: Ints) -> None:
    """Rows next to each other in this order are equal if they agree in more ways than chance gives so many rows."""
    for takers, givers in ((order[1:], order[:-1]), (order[:-1], order[1:])):
        own, other = x[takers], x[givers]
        same = own == other
        equal = same[:, column] & (same | np.isnan(own) | np.isnan(other)).all(axis=1)
        equal &= (same.sum(axis=1) > 1) & (same @ np.log(np.maximum(values, 1)) > np.log(len(x)))
        x[takers[equal]] = np.where(np.isnan(own[equal]), other[equal], own[equal])


def _borrow_from_neighbours(x: Floats) -> None:
    """From the row before or the row after, whichever is more alike."""
    spans = np.fmax.reduce(x) - np.fmin.reduce(x)
    steps = np.abs(np.diff(x, axis=0)) / np.where(spans > 0, spans, 1)
    shared = (~np.isnan(steps)).sum(axis=1)
    way = np.r_[0, np.cumsum(np.where(shared, np.nansum(steps, axis=1) / np.maximum(shared, 1), 1))]
    for column in x.T:
        _borrow_along(column, np.isnan(column), way)


def _borrow_along(column: Floats, empty: Bools, way: Floats) -> None:
    gaps, known = np.flatnonzero(empty), np.flatnonzero(~empty)
    if not len(known):
        column[:] = 0
        return
    following = np.searchsorted(known, gaps)
    before, after = known[np.maximum(following - 1, 0)], known[np.minimum(following, len(known) - 1)]
    column[gaps] = column[np.where(way[gaps] - way[before] <= way[after] - way[gaps], before, after)]
