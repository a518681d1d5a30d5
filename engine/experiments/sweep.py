"""Solve one small problem for a whole grid of ε and C, in one compiled call.

An active-set method moves from each solution to its neighbour's. The free rows, which lie on the tube's edge,
fix β through one linear system, whose Cholesky factor is updated as single rows join and leave.
"""

import numpy as np
from numba import njit
from numpy.typing import NDArray

from engine.arrays import Floats, Ints

compiled = njit(cache=True, nogil=True, error_model="numpy", fastmath={"reassoc", "contract"})


@compiled
def sweep(
    gram: Floats, y: Floats, epsilons: Floats, costs: Floats, slack: int, tol: float, stop: NDArray[np.uint8]
) -> Floats:
    """For each ε and C, the values of β followed by b. Where b is NaN, no solution was found to within `tol`."""
    n = len(y)
    solutions = np.full((len(epsilons), len(costs), n + 1), np.nan)
    # As Σβ = 0, adding a constant to K changes no solution. The ridge lets rows with equal features be free at once.
    shifted, factor = gram + 1.0, np.zeros((n, n))
    beta, side, free, count = np.zeros(n), np.zeros(n), np.zeros(n, np.int64), 0
    for column in range(len(costs)):
        cost = costs[column]
        ridge, bound = (1e-3 * tol / costs[-1], cost) if slack == 1 else (0.5 / cost, np.inf)
        for i in range(n):
            shifted[i, i] = gram[i, i] + 1.0 + ridge
        if column and slack == 1:
            for i in range(n):
                beta[i] = cost * (beta[i] / costs[column - 1])
        for size in range(count):
            _append(factor, shifted, free, size, ridge)
        residual = _residual(shifted, y, beta)
        for step in range(len(epsilons)):
            if stop[0]:
                return solutions
            # Down one column and up the next, so that every start is a neighbour.
            row = step if column % 2 else len(epsilons) - 1 - step
            count = _descend(shifted, factor, residual, beta, side, free, count, epsilons[row], bound, ridge, tol / 10)
            residual = _residual(shifted, y, beta)
            _, low, _, high = _worst(residual, beta, epsilons[row], bound)
            for i in range(n):
                solutions[row, column, i] = beta[i]
            balanced = abs(beta.sum()) <= 1e-8 * np.abs(beta).sum()
            solutions[row, column, n] = (low + high) / 2 if low - high <= tol and balanced else np.nan
    return solutions


@compiled
def _descend(
    gram: Floats,
    factor: Floats,
    residual: Floats,
    beta: Floats,
    side: Floats,
    free: Ints,
    count: int,
    epsilon: float,
    bound: float,
    ridge: float,
    tol: float,
) -> int:
    """Move β to the optimum in place, and give the new number of free rows. `side` is each free row's edge."""
    n = len(beta)
    move, unit, offset = np.empty(n), np.empty(n), 0.0
    for _ in range(20 * n):
        if count:
            for k in range(count):
                move[k], unit[k] = residual[free[k]] - side[free[k]] * epsilon, 1.0
            offset = _newton(factor, move, unit, count, beta.sum())
            if count == 1:
                # Σβ = 0 puts a lone free row at 0 or a bound, whatever rounding says.
                move[0], beta[free[0]] = 0.0, _snapped(beta[free[0]], bound)
            length, blocker = 1.0, -1
            for k in range(count):
                size, growth = side[free[k]] * beta[free[k]], side[free[k]] * move[k]
                room = max(bound - size if growth > 0 else size, 0.0)
                if room < length * abs(growth):
                    length, blocker = room / abs(growth), k
            for k in range(count):
                i = free[k]
                moved = _snapped(beta[i] + length * move[k], bound) if k == blocker else beta[i] + length * move[k]
                change, beta[i] = moved - beta[i], moved
                for j in range(n):
                    residual[j] -= change * gram[i, j]
            if blocker >= 0:
                _remove(factor, free, count, blocker)
                count -= 1
                continue
        rising, low, falling, high = _worst(residual, beta, epsilon, bound)
        if low - high <= tol:
            break
        rises = low - offset > offset - high
        i = rising if rises else falling
        side[i] = np.sign(beta[i]) if beta[i] else (1.0 if rises else -1.0)
        for k in range(count):
            if free[k] == i:
                _remove(factor, free, count, k)
                count -= 1
                break
        free[count] = i
        _append(factor, gram, free, count, ridge)
        count += 1
    return count


@compiled
def _snapped(value: float, bound: float) -> float:
    """The nearest of −bound, 0 and bound."""
    return np.copysign(bound, value) if abs(value) > bound / 2 else 0.0


@compiled
def _worst(residual: Floats, beta: Floats, epsilon: float, bound: float) -> tuple[int, float, int, float]:
    """The row that needs the highest b and that b, then the same for the lowest. At the optimum they don't cross."""
    rising, low, falling, high = 0, -np.inf, 0, np.inf
    for i in range(len(beta)):
        at_least = residual[i] - (epsilon if beta[i] >= 0 else -epsilon) if beta[i] < bound else -np.inf
        at_most = residual[i] + (epsilon if beta[i] <= 0 else -epsilon) if beta[i] > -bound else np.inf
        if at_least > low:
            rising, low = i, at_least
        if at_most < high:
            falling, high = i, at_most
    return rising, low, falling, high


@compiled
def _residual(gram: Floats, y: Floats, beta: Floats) -> Floats:
    residual = y.copy()
    for i in range(len(y)):
        weight = beta[i]
        if weight != 0:
            for j in range(len(y)):
                residual[j] -= weight * gram[i, j]
    return residual


@compiled
def _newton(factor: Floats, move: Floats, unit: Floats, count: int, excess: float) -> float:
    """Solve K d + b = move with Σd = −excess. d replaces `move`, and b is returned."""
    _forward(factor, move, count)
    _forward(factor, unit, count)
    along, length = excess, 0.0
    for k in range(count):
        along += unit[k] * move[k]
        length += unit[k] * unit[k]
    offset = along / length
    for k in range(count):
        move[k] -= offset * unit[k]
    for k in range(count - 1, -1, -1):
        value = move[k] = move[k] / factor[k, k]
        for j in range(k):
            move[j] -= value * factor[k, j]
    return offset


@compiled
def _forward(factor: Floats, values: Floats, count: int) -> None:
    for k in range(count):
        known = 0.0
        for j in range(k):
            known += factor[k, j] * values[j]
        values[k] = (values[k] - known) / factor[k, k]


@compiled
def _append(factor: Floats, gram: Floats, free: Ints, count: int, ridge: float) -> None:
    """Extend the factor of the first `count` free rows by the next one."""
    new, i = factor[count], free[count]
    for k in range(count):
        new[k] = gram[i, free[k]]
    _forward(factor, new, count)
    left = gram[i, i]
    for k in range(count):
        left -= new[k] * new[k]
    new[count] = np.sqrt(max(left, ridge))


@compiled
def _remove(factor: Floats, free: Ints, count: int, place: int) -> None:
    """Drop one free row, and make the factor triangular again by Givens rotations."""
    for k in range(place, count - 1):
        free[k] = free[k + 1]
        for j in range(k + 2):
            factor[k, j] = factor[k + 1, j]
    for k in range(place, count - 1):
        length = np.sqrt(factor[k, k] ** 2 + factor[k, k + 1] ** 2)
        cosine, sine = factor[k, k] / length, factor[k, k + 1] / length
        for j in range(k, count - 1):
            left, right = factor[j, k], factor[j, k + 1]
            factor[j, k], factor[j, k + 1] = cosine * left + sine * right, cosine * right - sine * left


def warm_up() -> None:
    """Load the compiled code, or compile it on first use."""
    sweep(np.eye(2), np.arange(2.0), np.zeros(1), np.ones(1), 1, 1e-6, np.zeros(1, np.uint8))
