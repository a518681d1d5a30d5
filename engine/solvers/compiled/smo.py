"""Sequential minimal optimisation on one block of rows, with second-order choice of pairs (Fan, Chen and Lin, 2005).

Prices are in single precision, measured from the level so that they are small. β stays exactly feasible.
Between turns of steps, the free rows coast on in the direction that they have been taking (Nesterov's momentum).
"""

import numpy as np
from numba import float32, float64, int64

from svr_lab.engine.arrays import Floats, Ints
from svr_lab.engine.solvers.compiled.conditions import BETA, CEILING, EPSILON, FLOOR, GRADIENT, STATE, furthest, is_free
from svr_lab.engine.solvers.compiled.jit import compiled, inlined, lean
from svr_lab.engine.solvers.compiled.lanes import PADDING, best_tag, larger, load, multiply_add, store, tagged, zeros

# The lines of the work array. A row's cost is PRICE + RISE, and its gain is PRICE + FALL.
PRICE, RISE, FALL, HALF_CURVATURE, EARLIER_PRICE = range(5)
BARRED = 1e30
EITHER = 0
# Stepping past each pair's optimum, as in over-relaxation, saves some steps. Under momentum, less is better.
OVERSHOOT, COASTING_OVERSHOOT = 1.45, 1.15
# A turn has this many steps and one more for so many free rows. Under a budget, it works one pairing of sides.
TURN, FREE_ROWS_PER_STEP = 32, 8
MOMENTUM = 0.85
SMALL_ROOM = 2_500_000


@inlined
def _mark(work: Floats, block: Floats, t: int, rising_side: int, falling_side: int) -> None:
    beta, epsilon = block[BETA, t], block[EPSILON, t]
    rise, fall = 1 if beta >= 0 else -1, 1 if beta > 0 else -1
    work[RISE, t] = rise * epsilon if (beta < block[CEILING, t]) & (rise != -rising_side) else BARRED
    work[FALL, t] = fall * epsilon if (beta > -block[FLOOR, t]) & (fall != -falling_side) else -BARRED


@inlined
def _update(work: Floats, gram: Floats, i: int, j: int, step: float, reference: float) -> int:
    """Move the prices for a step from j to i, and find the row that is now cheapest to raise."""
    size = work.shape[1]
    best = zeros(work) - 2 * BARRED
    for t in range(0, size, PADDING):
        price = multiply_add(load(gram, i * size + t) - load(gram, j * size + t), step, load(work, t))
        store(work, t, price)
        best = larger(tagged(reference - price - load(work, RISE * size + t), t), best)
    return best_tag(best)


@inlined
def _partner(work: Floats, gram: Floats, i: int, cost: float, flat: float) -> int:
    """The row whose fall, against the rise of row i, would lower the objective most."""
    size = work.shape[1]
    best = zeros(work)
    for t in range(0, size, PADDING):
        profit = larger(load(work, t) + load(work, FALL * size + t) - cost, 0)
        curvature = load(work, HALF_CURVATURE * size + t) + work[HALF_CURVATURE, i] - load(gram, i * size + t)
        best = larger(tagged(profit * profit / larger(curvature, flat), t), best)
    return best_tag(best)


@inlined
def _dearest(work: Floats, cost: float) -> float:
    size = work.shape[1]
    best = zeros(work) - 2 * BARRED
    for t in range(0, size, PADDING):
        best = larger(tagged(load(work, t) + load(work, FALL * size + t) - cost, t), best)
    j = min(best_tag(best), size - 1)
    return work[PRICE, j] + work[FALL, j]


@lean
def _steps(
    work: Floats, gram: Floats, block: Floats, sides: tuple[int, int], room: float, tol: float, limit: int, flat: float
) -> tuple[int, float]:
    """Step until the violation is within `tol`, or β has moved by `room`. Gives the steps and the distance."""
    i, moved = _update(work, gram, 0, 0, 0.0, 0.0), 0.0
    last, overshoot = block.shape[1] - 1, COASTING_OVERSHOOT if sides[0] == EITHER else OVERSHOOT
    for count in range(limit):
        # Where every row is barred or has overflowed, the best tag can lie in the padding or mean nothing.
        i = min(i, last)
        cost = work[PRICE, i] + work[RISE, i]
        j = min(_partner(work, gram, i, cost, flat), last)
        profit = work[PRICE, j] + work[FALL, j] - cost
        if not profit > 0 or moved >= room or (count % 8 == 0 and profit <= tol and _dearest(work, cost) - cost <= tol):
            return count, moved
        rising, falling = block[BETA, i], block[BETA, j]
        ceiling, floor = block[CEILING, i] if rising >= 0 else 0.0, 0.0 if falling > 0 else -block[FLOOR, j]
        curvature = 2 * max(work[HALF_CURVATURE, i] + work[HALF_CURVATURE, j] - gram[i, j], flat)
        step = min(overshoot * profit / curvature, ceiling - rising, falling - floor, room - moved)
        block[BETA, i] = ceiling if step >= (ceiling - rising) * (1 - 1e-13) else rising + step
        block[BETA, j] = floor if step >= (falling - floor) * (1 - 1e-13) else falling - step
        moved = room if step == room - moved else moved + step
        _mark(work, block, i, sides[0], sides[1])
        _mark(work, block, j, sides[0], sides[1])
        i = _update(work, gram, i, j, step, cost)
    return limit, moved


@lean
def _coast(work: Floats, gram: Floats, block: Floats, trail: Floats, cut: Ints, most_cut: int) -> int:
    """Repeat a share of the last turn's move, unless that leads uphill. Gives the count of free rows that moved.

    The prices follow from the earlier ones, and from the matrix only for rows whose move is cut short. The row with
    most room makes up for those. `trail` has the earlier β, and room for the next β and for the cuts.
    """
    earlier, ahead, cuts, size = trail[0], trail[1], trail[2], work.shape[1]
    count = moving = roomiest = 0
    excess = slope = most_room = 0.0
    for t in range(block.shape[1]):
        beta = ahead[t] = block[BETA, t]
        if beta == earlier[t]:
            continue
        wanted, earlier[t] = beta + MOMENTUM * (beta - earlier[t]), beta
        if is_free(block, t):
            low, high = furthest(block, t, beta, -1.0, False), furthest(block, t, beta, 1.0, False)
            ahead[t] = min(max(wanted, low), high)
            excess, slope = excess + ahead[t] - beta, slope + (ahead[t] - beta) * (work[PRICE, t] + work[RISE, t])
            room, moving = min(high - ahead[t], ahead[t] - low), moving + 1
            if room > most_room:
                most_room, roomiest = room, t
        cut[count], cuts[count] = t, ahead[t] - wanted
        count += ahead[t] != wanted
    goes = slope < 0 and count <= most_cut and abs(excess) < most_room
    for t in range(0, size, PADDING):
        price = load(work, t)
        store(work, t, multiply_add(price - load(work, EARLIER_PRICE * size + t), MOMENTUM * goes, price))
        store(work, EARLIER_PRICE * size + t, price)
    if goes:
        ahead[roomiest] -= excess
        cut[count], cuts[count] = roomiest, -excess
        for t in range(block.shape[1]):
            block[BETA, t] = ahead[t]
        for k in range(count + 1):
            _mark(work, block, cut[k], EITHER, EITHER)
            for t in range(0, size, PADDING):
                store(work, t, multiply_add(load(gram, cut[k] * size + t), cuts[k], load(work, t)))
    return moving


@lean
def _worst_sides(work: Floats, block: Floats, spare: float) -> tuple[int, int]:
    """The sides of zero to raise and to lower on. Raising above while lowering below spends the budget."""
    cost_above = cost_below = np.inf
    gain_above = gain_below = -np.inf
    for t in range(block.shape[1]):
        price, beta = work[PRICE, t], block[BETA, t]
        cost_above = min(cost_above, price if (beta >= 0) & (beta < block[CEILING, t]) else np.inf)
        cost_below = min(cost_below, price if beta < 0 else np.inf)
        gain_above = max(gain_above, price if beta > 0 else -np.inf)
        gain_below = max(gain_below, price if (beta <= 0) & (beta > -block[FLOOR, t]) else -np.inf)
    worst, sides = gain_above - cost_above, (1, 1)
    if gain_below - cost_below > worst:
        worst, sides = gain_below - cost_below, (-1, -1)
    if gain_above - cost_below > worst:
        worst, sides = gain_above - cost_below, (-1, 1)
    return (1, -1) if spare > 0 and gain_below - cost_above > worst else sides


@compiled((float32[:, ::1], STATE, float64, float64, float64, int64))
def take_steps(gram: Floats, state: Floats, level: float, spare: float, tol: float, limit: int) -> tuple[float, int]:
    """Improve β and keep its gradient. `gram` is the padded K + D. Gives the spare budget and the steps taken."""
    n = state.shape[1]
    work = np.zeros((EARLIER_PRICE + 1, gram.shape[1]), np.float32)
    trail, cut, flat = np.empty((3, n + 1)), np.empty(n + 1, np.int64), 1e-30
    for t in range(gram.shape[1]):
        work[RISE, t], work[FALL, t] = BARRED, -BARRED
    for t in range(n):
        work[PRICE, t], work[HALF_CURVATURE, t] = state[GRADIENT, t] - level, gram[t, t] / 2
        state[GRADIENT, t] -= work[PRICE, t]
        work[EARLIER_PRICE, t], trail[0, t] = work[PRICE, t], state[BETA, t]
        flat += 2e-7 * gram[t, t] / n

    steps, budgeted = 0, spare < np.inf
    turn = TURN + n // 16
    while steps < limit:
        sides = _worst_sides(work, state, spare) if budgeted else (EITHER, EITHER)
        for t in range(n if budgeted or steps == 0 else 0):
            _mark(work, state, t, sides[0], sides[1])
        spending = sides[0] - sides[1]
        taken, moved = _steps(work, gram, state, sides, spare / 2 if spending > 0 else np.inf, tol, turn, flat)
        steps, spare = steps + taken, spare - spending * moved
        if taken < (1 if budgeted else turn):
            break
        if not budgeted and steps < limit:
            # Coasting moves every free row, each of which the caller must catch up on. A short run is better without.
            turn = TURN + _coast(work, gram, state, trail, cut, turn if 3 * steps > n else -1) // FREE_ROWS_PER_STEP
    for t in range(n):
        state[GRADIENT, t] += work[PRICE, t]
    return spare, steps


@compiled(())
def small_room() -> Floats:
    """For a block's matrix. NumPy would ask for huge pages, of which even the first can take milliseconds to get."""
    return np.empty(SMALL_ROOM, np.float32)
