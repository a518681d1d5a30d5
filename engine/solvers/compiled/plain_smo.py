"""SMO on α and α* as Fan, Chen and Lin (2005) state it, which needs no convexity.

Line 0 of `alphas` is α, and line 1 is α*. Raising β means raising α or lowering α*. `edges` has what is added to the
gradient to price a rise of β through each, and then a fall. A move that is barred is infinitely bad.
"""

import numpy as np
from numba import boolean, float32, float64, int64

from svr_lab.engine.arrays import Floats, Ints
from svr_lab.engine.solvers.compiled.conditions import BETA, CEILING, EPSILON, GRADIENT, STATE
from svr_lab.engine.solvers.compiled.jit import compiled, inlined, reads

RISES, FALLS = range(2)
EDGES = float64[:, :, ::1]
SETTLED, UNFINISHED = -1, -2
# Stands in for a curvature that is not positive, so that the step runs to a bound.
FLAT = 1e-12
# A search for the largest value takes runs of this length whole.
RUN = 64


@inlined
def _room(state: Floats, alphas: Floats, line: int, row: int, rising: bool) -> float:
    return state[CEILING, row] - alphas[line, row] if rising == (line == 0) else alphas[line, row]


@inlined
def _mark(state: Floats, alphas: Floats, edges: Floats, line: int, row: int) -> None:
    edge = state[EPSILON, row] * (1 - 2 * line)
    edges[RISES, line, row] = edge if _room(state, alphas, line, row, True) > 0 else np.inf
    edges[FALLS, line, row] = edge if _room(state, alphas, line, row, False) > 0 else -np.inf


@compiled((STATE, STATE, EDGES))
def mark_all(state: Floats, alphas: Floats, edges: Floats) -> None:
    for line in range(2):
        for row in range(state.shape[1]):
            _mark(state, alphas, edges, line, row)


@inlined
def _last_largest(values: Floats) -> int:
    """Floats are compared by their bits, since only a maximum of whole numbers is worked out in vectors."""
    bits, highest, start = values.view(np.int64), np.iinfo(np.int64).min, 0
    for first in range(0, len(bits), RUN):
        top = np.iinfo(np.int64).min
        for row in range(np.uint64(first), np.uint64(min(first + RUN, len(bits)))):
            top = max(top, bits[row] ^ ((bits[row] >> 63) & np.iinfo(np.int64).max))
        if top >= highest:
            highest, start = top, first
    best = start
    for row in range(start, min(start + RUN, len(bits))):
        best = row if values[row] >= values[best] else best
    return best


@inlined
def _cheapest(gradient: Floats, rises: Floats, work: Floats) -> tuple[float, int]:
    for row in range(len(work)):
        work[row] = 0.0 - (gradient[row] + rises[row])
    best = _last_largest(work)
    return -float(work[best]), best


@inlined
def _partner(
    gradient: Floats, falls: Floats, cost: float, values: Floats, diagonal: Floats, own: float, tol: float, work: Floats
) -> tuple[float, int, int]:
    """The largest fall of the objective against a rise at this cost, its row, and how many rows miss `tol`."""
    violators = 0
    for row in range(len(work)):
        profit, curvature = gradient[row] + falls[row] - cost, own + diagonal[row] - 2.0 * values[row]
        work[row] = profit * profit / (curvature if curvature > 0 else FLAT) if profit > 0 else 0.0
        violators += profit >= tol
    best = _last_largest(work)
    return float(work[best]), best, violators


@inlined
def _move(state: Floats, alphas: Floats, edges: Floats, line: int, row: int, rising: bool, step: float) -> None:
    grows = rising == (line == 0)
    if step >= _room(state, alphas, line, row, rising):
        alphas[line, row] = state[CEILING, row] if grows else 0.0
    else:
        alphas[line, row] += step if grows else -step
    state[BETA, row] = alphas[0, row] - alphas[1, row]
    _mark(state, alphas, edges, line, row)


_BESIDE_THE_ROWS = (reads(int64), reads(float64), STATE, STATE, EDGES, boolean, float64, int64)


@compiled(*[(reads(f, 2), *_BESIDE_THE_ROWS) for f in (float32, float64)])
def take_plain_steps(
    held: Floats,
    slots: Ints,
    diagonal: Floats,
    state: Floats,
    alphas: Floats,
    edges: Floats,
    budgeted: bool,
    tol: float,
    limit: int,
) -> tuple[int, int]:
    """Row r of K + D is `held[slots[r]]`, unless that slot is negative. Under a budget, a pair lies on one line.

    Gives the steps taken, and SETTLED, UNFINISHED or the row that must be held before it can go on.
    """
    gradient, work = state[GRADIENT], np.empty(len(slots))
    for steps in range(limit):
        cheapest = (_cheapest(gradient, edges[RISES, 0], work), _cheapest(gradient, edges[RISES, 1], work))
        most, violators, i, j, rising_line, falling_line = 0.0, 0, 0, 0, 0, 0
        for line in range(2):
            source = line if budgeted else int(cheapest[1][0] <= cheapest[0][0])
            cost, row = cheapest[source]
            if slots[row] < 0:
                return steps, row
            falls, values = edges[FALLS, line], held[slots[row]]
            worth, partner, missing = _partner(gradient, falls, cost, values, diagonal, diagonal[row], tol, work)
            violators += missing
            if worth >= most:
                most, i, j, rising_line, falling_line = worth, row, partner, source, line
        if violators == 0 or not 0 < most < np.inf:
            return steps, SETTLED
        if slots[j] < 0:
            return steps, j
        raised, lowered = held[slots[i]], held[slots[j]]
        profit = gradient[j] + edges[FALLS, falling_line, j] - gradient[i] - edges[RISES, rising_line, i]
        curvature = diagonal[i] + diagonal[j] - 2.0 * raised[j]
        room = min(_room(state, alphas, rising_line, i, True), _room(state, alphas, falling_line, j, False))
        step = min(profit / (curvature if curvature > 0 else FLAT), room)
        _move(state, alphas, edges, rising_line, i, True, step)
        _move(state, alphas, edges, falling_line, j, False, step)
        for row in range(len(work)):
            gradient[row] += step * raised[row] - step * lowered[row]
    return limit, UNFINISHED
