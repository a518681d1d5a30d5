"""Solve one small problem for a whole grid of ε and C, each from its neighbour's solution.

A fit takes some tens of microseconds, so the loop around the solvers' active-set method is compiled too.
"""

import numpy as np
from numba import float64, int64

from svr_lab.engine.arrays import Floats, Ints
from svr_lab.engine.solvers.compiled.active_set import solve_block
from svr_lab.engine.solvers.compiled.conditions import (
    BETA,
    CEILING,
    DIAGONAL,
    EPSILON,
    FLOOR,
    GRADIENT,
    OFFSET,
    make_feasible,
    survey,
    unspent,
)
from svr_lab.engine.solvers.compiled.jit import FLAG, compiled, helper, reads
from svr_lab.engine.solvers.compiled.triangular import add_rows

STEPS_PER_ROW = 20


@helper
def _renew_gradient(gram: Floats, y: Floats, state: Floats) -> None:
    for row in range(len(y)):
        state[GRADIENT, row] = state[DIAGONAL, row] * state[BETA, row] - y[row]
    add_rows(gram, np.arange(len(y)), state[BETA], state[GRADIENT])


@compiled((reads(float64, 2), reads(float64), reads(float64), reads(float64), int64, float64, FLAG))
def sweep(gram: Floats, y: Floats, epsilons: Floats, costs: Floats, slack: int, tol: float, stop: Ints) -> Floats:
    """For each ε and C, the values of β followed by b. Where b is NaN, no solution was found to within `tol`."""
    n = len(y)
    solutions, state = np.full((len(epsilons), len(costs), n + 1), np.nan), np.zeros((OFFSET + 1, n))
    state[OFFSET] = 1
    for column, cost in enumerate(costs):
        for i in range(n):
            state[CEILING, i], state[DIAGONAL, i] = (cost, 0.0) if slack == 1 else (np.inf, 0.5 / cost)
            state[FLOOR, i] = state[CEILING, i]
            state[BETA, i] *= cost / costs[column - 1] if column and slack == 1 else 1.0
        make_feasible(state, np.inf)
        _renew_gradient(gram, y, state)
        for step in range(len(epsilons)):
            if stop[0]:
                return solutions
            # Down one column and up the next, so that every start is a neighbour.
            row = step if column % 2 else len(epsilons) - 1 - step
            state[EPSILON] = epsilons[row]
            solve_block(gram, state, np.inf, tol / 10, STEPS_PER_ROW * n, stop)
            make_feasible(state, np.inf)
            _renew_gradient(gram, y, state)
            violation, level, _, _ = survey(state, np.inf)
            if violation <= tol and not np.isnan(unspent(state, np.inf)):
                for i in range(n):
                    solutions[row, column, i] = state[BETA, i]
                solutions[row, column, n] = -level
    return solutions
