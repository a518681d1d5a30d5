"""An active-set method in double precision, which is exact and indifferent to how ill-conditioned K is.

It keeps a Cholesky factor of K + D on the free rows, and steps towards their joint optimum. A row that meets
zero or its bound on the way leaves the set. At the optimum, the rows that most violate the conditions join it.
"""

import numpy as np
from numba import float64, int64

from svr_lab.engine.arrays import Bools, Floats, Ints
from svr_lab.engine.solvers.compiled.conditions import (
    BETA,
    CEILING,
    DIAGONAL,
    EPSILON,
    FLOOR,
    GRADIENT,
    OFFSET,
    STATE,
    furthest,
    is_free,
    prices,
    survey,
)
from svr_lab.engine.solvers.compiled.jit import FLAG, compiled, inlined, lean, reads
from svr_lab.engine.solvers.compiled.triangular import (
    WIDTH,
    add_rows,
    append,
    backward,
    dot,
    factorise,
    forward,
    remove,
)

# This share of the diagonal keeps the factor regular. Along a flat direction, the step then runs to a bound.
RIDGE = 1e-13
# The lines of `solved`: R⁻ᵀ times the free rows' offsets, their sides of zero, and their prices less the level.
ONES, SIDES, EXCESS = range(3)
ROWS_PER_JOINER, MOST_JOINERS = 48, 24


@inlined
def _project(solved: Floats, size: int, spent: bool, step: Floats) -> tuple[float, float]:
    """Take from the excess what a change of level, and of ε under a spent budget, explains. Gives those changes."""
    ones, sides, excess = solved[ONES], solved[SIDES], solved[EXCESS]
    norm = dot(ones, 0, ones, 0, size)
    shift, widen = dot(ones, 0, excess, 0, size) / norm if norm else 0.0, 0.0
    if spent:
        overlap = dot(ones, 0, sides, 0, size) / norm
        for k in range(size):
            step[k] = sides[k] - overlap * ones[k]
        widen = -dot(step, 0, excess, 0, size) / dot(step, 0, step, 0, size)
        shift += widen * overlap
    for k in range(size):
        excess[k] += widen * sides[k] - shift * ones[k]
        step[k] = -excess[k]
    return shift, widen


@inlined
def _balance(step: Floats, sides: Floats, offsets: Floats, size: int, spent: bool) -> None:
    """Remove the rounding from the step's sum, on each side of zero if the budget is spent."""
    for side in (1.0, -1.0):
        drift = length = 0.0
        for k in range(size):
            if offsets[k] and (sides[k] == side or not spent):
                drift, length = drift + step[k], length + abs(step[k])
        for k in range(size):
            if length and offsets[k] and (sides[k] == side or not spent):
                step[k] -= drift * (abs(step[k]) / length)


@inlined
def _typical_diagonal(gram: Floats, n: int) -> float:
    """The geometric mean of some positive entries, since a polynomial's span many decades."""
    logarithms, count = 0.0, 0
    for row in range(0, n, n // 16 + 1):
        if gram[row, row] > 0:
            logarithms, count = logarithms + np.log(gram[row, row]), count + 1
    return np.exp(logarithms / max(count, 1))


@inlined
def _violators(state: Floats, member: Bools, widening: float, level: float, least: float, size: int, out: Ints) -> int:
    """Count into `out` the worst row of each of a few runs. A large factor is dear to use, so more join it."""
    n, count = len(member), 0
    run = n // min(1 + size // ROWS_PER_JOINER, MOST_JOINERS) + 1
    for first in range(0, n, run):
        worst, joining = least, -1
        for row in range(first, min(first + run, n)):
            cost, gain = prices(state, row, widening)
            own = level * state[OFFSET, row]
            if max(own - cost, gain - own) > worst and not member[row]:
                worst, joining = max(own - cost, gain - own), row
        if joining >= 0:
            out[count], least = joining, max(least, worst / 10)
            count += 1
    return count


@lean
def _settle(gram: Floats, state: Floats, settled: Floats, rows: Ints, changes: Floats) -> None:
    """Bring the gradient, which belongs to the β in `settled`, up to date."""
    count = 0
    for row in range(len(settled)):
        change = state[BETA, row] - settled[row]
        if change:
            rows[count], changes[count], settled[row] = row, change, state[BETA, row]
            state[GRADIENT, row] += state[DIAGONAL, row] * change
            count += 1
    add_rows(gram, rows[:count], changes[:count], state[GRADIENT])


@compiled((reads(float64, 2), STATE, float64, float64, int64, FLAG))
def solve_block(gram: Floats, state: Floats, spare: float, tol: float, limit: int, stop: Ints) -> tuple[float, int]:
    """Solve for the rows of `state`, whose kernel matrix is `gram`. Gives the spare budget and the steps taken."""
    n, budgeted = state.shape[1], spare < np.inf
    beta, settled = state[BETA], state[BETA].copy()
    free, scratch_rows, member = np.empty(n, np.int64), np.empty(n, np.int64), np.zeros(n, np.bool_)
    sides, floors, step, solved = np.empty(n), np.empty(n), np.empty(n), np.empty((3, n))
    offsets = np.empty(n)
    factor = np.empty((n, (n // WIDTH + 1 | 1) * WIDTH))
    _, level, widening, _ = survey(state, spare)

    least, size = _typical_diagonal(gram, n), 0
    for row in range(n):
        if is_free(state, row):
            free[size], sides[size], member[row] = row, np.sign(beta[row]), True
            size += 1
    for k in range(size):
        for column in range(size):
            factor[k, column] = gram[free[k], free[column]]
        for column in range(size, min(size + WIDTH, factor.shape[1])):
            factor[k, column] = 0
        floors[k] = RIDGE * max(factor[k, k], least)
        factor[k, k] += state[DIAGONAL, free[k]] + floors[k]
        solved[ONES, k] = offsets[k] = state[OFFSET, free[k]]
        solved[SIDES, k] = sides[k]
    factorise(factor, size, floors, stop)
    forward(factor, size, solved[ONES])
    forward(factor, size, solved[SIDES])

    steps, at_optimum, checked, best_inner = 0, True, False, np.inf
    while steps < limit and not stop[0]:
        steps += 1
        if at_optimum:
            _settle(gram, state, settled, scratch_rows, step)
            inner = 0.0
            for k in range(size):
                excess = state[GRADIENT, free[k]] + sides[k] * (state[EPSILON, free[k]] + widening) - level * offsets[k]
                solved[EXCESS, k], inner = excess, max(inner, abs(excess))
            forward(factor, size, solved[EXCESS])
            if checked or size == 0:
                joining = _violators(state, member, widening, level, max(tol / 2, 2 * inner), size, scratch_rows)
                for row in scratch_rows[:joining]:
                    cost, gain = prices(state, row, widening)
                    offsets[size] = state[OFFSET, row]
                    own = level * offsets[size]
                    rising = own - cost > gain - own
                    side = np.sign(beta[row]) if beta[row] else 1.0 if rising else -1.0
                    free[size], sides[size], member[row] = row, side, True
                    for k in range(size + 1):
                        step[k] = gram[row, free[k]]
                    floor = RIDGE * max(step[size], least)
                    step[size] += state[DIAGONAL, row] + floor
                    solved[ONES, size], solved[SIDES, size] = offsets[size], side
                    solved[EXCESS, size] = (cost if rising else gain) - own
                    append(factor, size, step, floor, solved)
                    size += 1
                if joining:
                    best_inner = np.inf
                elif inner <= tol / 2 or not inner < 0.9 * best_inner:
                    break
                else:
                    best_inner = inner
        checked = True
        if size == 0:
            at_optimum = True
            continue

        two_sided = only_rises = False
        for k in range(size):
            two_sided |= sides[k] != sides[0]
            only_rises = (only_rises or k == 0) and offsets[k] == 0
        for k in range(size if only_rises else 0):
            solved[ONES, k] = 0  # what is left of it is rounding
        held = spare == 0 and two_sided
        shift, widen = _project(solved, size, held, step)
        level, widening = level + shift, widening + widen
        backward(factor, size, step)
        _balance(step, sides, offsets, size, held)

        length, leaving = 1.0, -1
        for k in range(size):
            if step[k]:
                reach = (furthest(state, free[k], sides[k], step[k], budgeted) - beta[free[k]]) / step[k]
                if reach < length:
                    length, leaving = max(reach, 0.0), k
        spending = dot(sides, 0, step, 0, size) if budgeted and two_sided and not held else 0.0
        if spending * length > abs(spare):
            length, leaving, spare = abs(spare) / spending, -1, 0.0
        elif spending:
            spare -= spending * length
        for k in range(size):
            beta[free[k]] = min(max(beta[free[k]] + length * step[k], -state[FLOOR, free[k]]), state[CEILING, free[k]])
            solved[EXCESS, k] *= 1 - length
        at_optimum = length == 1
        if leaving >= 0:
            row = free[leaving]
            beta[row], member[row] = furthest(state, row, sides[leaving], step[leaving], budgeted), False
            remove(factor, size, leaving, solved)
            size -= 1
            for k in range(leaving, size):
                free[k], sides[k], offsets[k] = free[k + 1], sides[k + 1], offsets[k + 1]
        elif at_optimum and widening < 0:
            # A negative multiplier frees the budget. The smallest spare amount marks it as not spent.
            spare, widening, checked = 1e-300, 0.0, False
    _settle(gram, state, settled, scratch_rows, step)
    return spare, steps
