"""A model's values as the features of one row give way to those of another, a group of features at each step.

With an input to each step, evaluating every row afresh would take time as the square of the inputs. But a term sees
only a sum over its features, and a step changes few parts of that sum.
"""

import math
from collections.abc import Iterator

import numpy as np

from svr_lab.engine.arrays import Floats, Ints
from svr_lab.engine.kernels.kernel import Term
from svr_lab.engine.kernels.on_arrays import value_of
from svr_lab.engine.solvers.expansion import Expansion

# With fewer features, the compiled sums are the quicker.
MANY_FEATURES = 300
MOST_CELLS = 500_000


def stepped_values(function: Expansion, starts: Floats, ends: Floats, steps: Ints, alone: bool = False) -> Floats:
    """For each scaled start, the value after each step towards its end. `steps` has that of each of its features.

    Every step must move some feature. Steps add to each other, unless each is taken `alone`.
    """
    ends, steps = np.broadcast_to(ends, starts.shape), np.broadcast_to(steps, starts.shape)
    # The spline has a factor for each feature, so no step leaves most of its work as it was.
    has_sums = all(term.factors == (term,) for term in function.kernel.terms)
    if starts.shape[1] >= MANY_FEATURES and has_sums:
        return np.array([_by_updates(function, *path, alone) for path in zip(starts, ends, steps, strict=True)])
    count = int(steps.max()) + 1
    values = [function(rows) for rows in _rows_on_the_way(starts, ends, steps, count, alone)]
    return np.concatenate(values).reshape(len(starts), count)


def _rows_on_the_way(starts: Floats, ends: Floats, steps: Ints, count: int, alone: bool) -> Iterator[Floats]:
    paths, has_moved = max(MOST_CELLS // (count * starts.shape[1]), 1), np.equal if alone else np.less_equal
    for first in range(0, len(starts), paths):
        some = slice(first, first + paths), None
        moved = has_moved(steps[some], np.arange(count)[:, None])
        yield np.where(moved, ends[some], starts[some]).reshape(-1, starts.shape[1])


def _by_updates(function: Expansion, start: Floats, end: Floats, steps: Ints, alone: bool) -> Floats:
    values, piece = np.full(int(steps.max()) + 1, function.offset), max(MOST_CELLS // len(start), 1)
    for first in range(0, len(function.centres), piece):
        centres, coefficients = (each[first : first + piece] for each in (function.centres, function.coefficients))
        for product in function.kernel.products:
            values += coefficients @ math.prod(_term(each, centres, start, end, steps, alone) for each in product)
    return values


def _term(term: Term, centres: Floats, start: Floats, end: Floats, steps: Ints, alone: bool) -> Floats:
    """With a row for each centre and a column for each step."""
    columns, weights = term.indices(len(start)), term.weights(len(start))
    order = np.argsort(steps[columns], kind="stable")
    columns, weights = columns[order], weights[order]
    seen = centres.take(columns, axis=1)
    before, after = (value_of(term.pair.given(term.numbers), x=row[columns], z=seen) for row in (start, end))
    changes = np.cumulative_sum((after - before) * weights, axis=1, include_initial=True)
    changes = changes.take(np.searchsorted(steps[columns], np.arange(steps.max() + 2)), axis=1)
    sums = (before @ weights)[:, None] + (np.diff(changes) if alone else changes[:, 1:])
    if term.stationary:  # rounding may leave a distance just below 0
        sums = np.maximum(sums, 0)
    return term.amplitude * value_of(term.profile.given(term.numbers), s=sums)
