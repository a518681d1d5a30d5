"""The optimality conditions, row by row.

The solvers keep a `state`: one array with a column for each row of data, and the lines named below. The
gradient is (K + D)β − y. `spare` is the unspent part of ν's budget, and infinite where there is no budget.
β lies between minus the floor and the ceiling. The offset line is 1, or 0 for a rise, whose prices must meet at 0.

Raising βᵢ costs its gradient plus or minus εᵢ, by the side of zero on which it moves, and lowering it gains
the like. β is optimal if nothing can be lowered for more than it costs to raise something else.
"""

import numpy as np
from numba import float64, int64

from svr_lab.engine.arrays import Floats, Ints
from svr_lab.engine.solvers.compiled.jit import compiled, inlined, lean, reads
from svr_lab.engine.solvers.compiled.lanes import larger, largest, load, total, width, zeros

GRADIENT, BETA, EPSILON, CEILING, FLOOR, DIAGONAL, OFFSET = range(7)
STATE = float64[:, ::1]
# How far Σβ may be from 0, and Σ|β| from a budget, as a share of Σ|β|.
CONSTRAINT_SLACK = 1e-9
# Rows are priced in runs of this length, by loops that are plain enough to vectorise.
RUN = 256
COST, GAIN, FREE = range(3)


@inlined
def prices(state: Floats, row: int, widening: float) -> tuple[float, float]:
    """The cost of raising a row's β and the gain from lowering it. A bound makes them infinite."""
    gradient, beta, ceiling, floor = state[GRADIENT, row], state[BETA, row], state[CEILING, row], state[FLOOR, row]
    epsilon = state[EPSILON, row] + widening
    cost = gradient + (epsilon if beta >= 0 else -epsilon)
    gain = gradient + (epsilon if beta > 0 else -epsilon)
    return cost if beta < ceiling else np.inf, gain if beta > -floor else -np.inf


@inlined
def is_free(state: Floats, row: int) -> bool:
    """In ridge regression nothing holds a β at zero."""
    unheld = (state[EPSILON, row] == 0) & (state[DIAGONAL, row] > 0)
    return (
        ((state[BETA, row] != 0) | unheld)
        & (-state[FLOOR, row] < state[BETA, row])
        & (state[BETA, row] < state[CEILING, row])
    )


@inlined
def furthest(state: Floats, row: int, side: float, direction: float, budgeted: bool) -> float:
    """Where a free β on this side of zero must stop. Without a tube or a budget, nothing happens at zero."""
    if side * direction > 0 or not (budgeted or state[EPSILON, row]):
        return state[CEILING, row] if direction > 0 else -state[FLOOR, row]
    return 0.0


@inlined
def _rows_before_rises(state: Floats) -> int:
    """The rises come last."""
    rows = state.shape[1]
    while rows and state[OFFSET, rows - 1] == 0:
        rows -= 1
    return rows


@inlined
def _middle(low: float, high: float) -> float:
    if low == -np.inf:
        return high if high < np.inf else 0.0
    return low if high == np.inf else (low + high) / 2


@inlined
def _widening(state: Floats) -> float:
    """The multiplier of a spent budget: half the distance between the levels of the two sides."""
    cost = negative_cost = np.inf
    gain = positive_gain = -np.inf
    for row in range(state.shape[1]):
        up, down = prices(state, row, 0.0)
        cost, gain = min(cost, up), max(gain, down)
        negative_cost = min(negative_cost, up if state[BETA, row] < 0 else np.inf)
        positive_gain = max(positive_gain, down if state[BETA, row] > 0 else -np.inf)
    half = (_middle(gain, negative_cost) - _middle(positive_gain, cost)) / 2
    return half if 0 < half < np.inf else 0.0


@lean
def _price_run(state: Floats, first: int, count: int, widening: float, run: Floats) -> None:
    for k in range(count):
        run[COST, k], run[GAIN, k] = prices(state, np.uint64(first + k), widening)


@compiled((STATE, float64))
def survey(state: Floats, spare: float) -> tuple[float, float, float, int]:
    """The violation, the level that prices meet at (which is −b), the ε that ν adds, and the free rows' count."""
    widening = _widening(state) if spare == 0 else 0.0
    rows, run, lanes = _rows_before_rises(state), np.empty((FREE + 1, RUN)), width(state)
    free, free_costs = 0, zeros(run)
    savings = gains = zeros(run) - np.inf
    for first in range(0, rows, RUN):
        count = min(RUN, rows - first)
        _price_run(state, first, count, widening, run)
        for k in range(count):
            cost, loose = run[COST, k], is_free(state, np.uint64(first + k))
            free, run[FREE, k] = free + loose, cost if loose else 0.0
        for k in range(count, (count + lanes - 1) // lanes * lanes):
            run[COST, k], run[GAIN, k], run[FREE, k] = np.inf, -np.inf, 0.0
        for k in range(0, count, lanes):
            savings, gains = larger(0 - load(run, k), savings), larger(load(run, GAIN * RUN + k), gains)
            free_costs = free_costs + load(run, FREE * RUN + k)
    cheapest, dearest, fall, free_rises, spoilt = -largest(savings), largest(gains), 0.0, 0, 0
    for row in range(rows, state.shape[1]):
        cost, gain = prices(state, row, 0.0)
        fall, free_rises = max(fall, -cost, gain), free_rises + is_free(state, row)
    for row in range(state.shape[1]):
        spoilt += not abs(state[GRADIENT, row]) < np.inf
    level = total(free_costs) / free if free else _middle(dearest, cheapest)
    return np.inf if spoilt else max(dearest - cheapest, fall), level, widening, free + free_rises


@compiled((STATE, float64, float64))
def urgencies(state: Floats, widening: float, level: float) -> Floats:
    """How far each row is from wanting to rise, and in a second line to fall. Violations are negative."""
    keys = np.empty((2, state.shape[1]))
    for row in range(state.shape[1]):
        cost, gain = prices(state, row, widening)
        keys[0, row], keys[1, row] = cost - level * state[OFFSET, row], level * state[OFFSET, row] - gain
    return keys


@compiled((STATE, float64, float64, float64))
def near_rows(state: Floats, widening: float, level: float, margin: float) -> Ints:
    """Those within `margin` of wanting to move."""
    n = state.shape[1]
    rows, count, run = np.empty(n, np.int64), 0, np.empty((2, RUN))
    for first in range(0, n, RUN):
        _price_run(state, first, min(RUN, n - first), widening, run)
        for k in range(min(RUN, n - first)):
            rows[np.uint64(count)] = first + k
            count += (run[COST, k] - level < margin) | (level - run[GAIN, k] < margin)
    return rows[:count]


@compiled((STATE, float64, int64, reads(int64), int64))
def choose_block(state: Floats, widening: float, hands: int, earlier: Ints, size: int) -> Ints:
    """Deal the rows into hands, and take from each the cheapest to raise and the dearest to lower.

    That is nearly the most urgent rows, for no sorting. Those earlier rows that are free fill the block up.
    """
    n = state.shape[1]
    run, keys, picks = np.empty((2, hands)), np.empty((2, hands)), np.empty(2 * hands, np.int64)
    for hand in range(hands):
        keys[COST, hand], keys[GAIN, hand], picks[hand], picks[hands + hand] = np.inf, np.inf, -1, -1
    for first in range(0, n, hands):
        _price_run(state, first, min(hands, n - first), widening, run)
        for line in range(2):
            for hand in range(min(hands, n - first)):
                at = np.uint64(line * hands + hand)
                key, best, pick = run[line, hand] * (1 - 2 * line), keys[line, hand], picks[at]
                keys[line, hand], picks[at] = key if key < best else best, first + hand if key < best else pick
    taken = np.zeros(n, np.bool_)
    block, count = np.empty(size, np.int64), 0
    for place in range(len(picks) + len(earlier)):
        row = picks[place] if place < len(picks) else earlier[place - len(picks)]
        if count < size and row >= 0 and not taken[row] and (place < len(picks) or is_free(state, row)):
            taken[row], block[count] = True, row
            count += 1
    return block[:count]


@compiled((STATE, float64))
def make_feasible(state: Floats, budget: float) -> None:
    """Bring β within its bounds, and take from each side, free rows first, until Σβ = 0 within the budget."""
    beta, rows = state[BETA], _rows_before_rises(state)
    positive = negative = biggest = 0.0
    for row in range(len(beta)):
        beta[row] = min(max(beta[row], -state[FLOOR, row]), state[CEILING, row])
        biggest = max(biggest, abs(beta[row]) * state[OFFSET, row])
    for row in range(rows):
        bound = state[CEILING if beta[row] > 0 else FLOOR, row]
        # Left by rounding, a crumb would count as a free row, and pin b to one end of its interval. Under a tiny
        # weight, though, a crumb is all that a row may have.
        if abs(beta[row]) < min(1e-14 * biggest, bound / 2):
            beta[row] = 0
        if abs(beta[row]) > bound * (1 - 1e-12):
            beta[row] = np.copysign(bound, beta[row])
        positive, negative = positive + max(beta[row], 0.0), negative - min(beta[row], 0.0)
    keep = min(positive, negative, budget / 2)
    for sign, excess in ((1.0, positive - keep), (-1.0, negative - keep)):
        for any_row in (False, True):
            for row in range(rows):
                if excess > 1e-13 * keep and sign * beta[row] > 0 and (any_row or is_free(state, row)):
                    cut = min(excess, abs(beta[row]))
                    beta[row] -= sign * cut
                    excess -= cut


@compiled((STATE, float64))
def unspent(state: Floats, budget: float) -> float:
    """The spare budget, or NaN if β breaks a constraint."""
    signed = size = 0.0
    inside = True
    for row in range(state.shape[1]):
        share = state[BETA, row] * state[OFFSET, row]
        signed, size = signed + share, size + abs(share)
        inside &= -state[FLOOR, row] <= state[BETA, row] <= state[CEILING, row]
    if not inside or abs(signed) > CONSTRAINT_SLACK * size or size > budget * (1 + CONSTRAINT_SLACK):
        return np.nan
    return budget - size if size < budget * (1 - CONSTRAINT_SLACK) else 0.0


@compiled((STATE, reads(float64), float64, float64))
def objectives(state: Floats, y: Floats, level: float, widening: float) -> tuple[float, float, Floats]:
    """The primal objective without the budget's term, the dual objective, and the fitted values."""
    primal = dual = 0.0
    fitted = np.empty(len(y))
    for row in range(len(y)):
        beta, epsilon, diagonal = state[BETA, row], state[EPSILON, row], state[DIAGONAL, row]
        product = state[GRADIENT, row] + y[row] - diagonal * beta
        fitted[row] = product - level * state[OFFSET, row]
        bound = state[CEILING if y[row] > fitted[row] else FLOOR, row]
        slack = max(abs(y[row] - fitted[row]) - epsilon - widening, 0.0)
        primal += beta * product / 2
        if bound and state[OFFSET, row]:
            primal += slack * slack / (2 * diagonal) if diagonal else slack * bound
        dual += beta * (y[row] - (product + diagonal * beta) / 2) - epsilon * abs(beta)
    return primal, dual, fitted
