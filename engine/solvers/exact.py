"""The active-set method on problems of any height: the free rows and those nearest to joining, round by round."""

import numpy as np

from svr_lab.engine.arrays import Ints
from svr_lab.engine.progress import Progress
from svr_lab.engine.solvers.certificate import Candidate
from svr_lab.engine.solvers.compiled.conditions import BETA, urgencies
from svr_lab.engine.solvers.gram import Gram
from svr_lab.engine.solvers.limits import EXACT_ROWS, MAX_BLOCK
from svr_lab.engine.solvers.problem import DualProblem

# A block has this many rows beyond the free ones, and more where factoring those again is dear.
CANDIDATES = 256
# A block is solved this much more closely than was asked, since that costs only a step or two.
REFINEMENT = 1e-6
# Rounds in a row that improve neither the objective nor the violation, before the method gives up.
MAX_IDLE_ROUNDS = 4


def finishing_cost(problem: DualProblem, free: int) -> float:
    """Roughly the nanoseconds that this method needs from a rough solution with so many free rows."""
    if free > MAX_BLOCK - CANDIDATES:
        return np.inf
    ridge_regression = problem.diagonal[0] > 0 and problem.epsilon[0] == 0
    rounds = 0 if len(problem.y) <= EXACT_ROWS else (1000 + 2 * free) * len(problem.y)
    return rounds + free**3 * (0.015 if ridge_regression else 0.08)


def finish(gram: Gram, candidate: Candidate, tol: float, progress: Progress) -> None:
    """Bring the candidate within `tol`, if that can be done in double precision and in reasonable time."""
    from svr_lab.engine.solvers.compiled.active_set import solve_block

    state, stop, n = candidate.state, progress.stop_flag, len(candidate.beta)
    if candidate.violation == 0:
        return
    if gram.stored is not None and (n <= EXACT_ROWS or 2 * candidate.free > n):
        progress.report(0.9, "Solving")
        _, steps = solve_block(gram.stored, state, candidate.spare, REFINEMENT * tol, 50 * n + 200, stop)
        progress.check()
        candidate.tally.add(steps)
        candidate.check(candidate.beta)
        return
    # In nanoseconds: about twice what the QP would take, and at most ten minutes.
    allowed = min(10e9 + 0.4 * n**3, 600e9)
    best, highest, idle = np.inf, -np.inf, 0
    while max(tol, 1.1 * candidate.doubt) < candidate.violation < np.inf and candidate.free <= MAX_BLOCK - CANDIDATES:
        dual = candidate.outcome()[1]
        idle = 0 if candidate.violation < 0.9 * best or dual - highest > 1e-14 * abs(dual) else idle + 1
        best, highest = min(best, candidate.violation), max(highest, dual)
        if idle > MAX_IDLE_ROUNDS or allowed <= 0:
            return
        progress.report((tol / best) ** 0.25, "Solving")
        rows = _choose(candidate)
        part, matrix, step_cost = (
            state.take(rows, axis=1),
            gram.take(rows).whole(np.float64, progress),
            len(rows) ** 2 / 2,
        )
        limit = int(min(20 * len(rows), allowed / step_cost + 1))
        _, steps = solve_block(matrix, part, candidate.spare, REFINEMENT * tol, limit, stop)
        progress.check()
        candidate.tally.add(steps)
        del matrix  # or two would be held while the next is made
        if np.allclose(part[BETA], state[BETA, rows], rtol=1e-12, atol=0):
            return
        state[BETA, rows] = part[BETA]
        allowed -= steps * step_cost + 0.015 * candidate.free**3
        candidate.check(candidate.beta)


def _choose(candidate: Candidate) -> Ints:
    beta, free = candidate.beta, candidate.free
    chosen = ((beta != 0) & (np.abs(beta) < candidate.problem.bound)) | (free == len(beta))
    keys = urgencies(candidate.state, candidate.widening, candidate.level)
    keys[:, chosen] = np.inf
    count = min(CANDIDATES + free // 4 + free**2 // 4000, MAX_BLOCK - free, 2 * len(beta) - 2) // 2
    chosen[np.argpartition(keys, count)[:, :count]] = True
    return np.flatnonzero(chosen)
