"""Plain SMO, for a kernel that need not be positive definite.

Such a problem has many local optima. The start, the choice of pairs and the shrinking follow LIBSVM's rules, which
leads to the one that it finds. One-sided rows and rises are not provided for.
"""

from __future__ import annotations

import numpy as np

from svr_lab.engine.arrays import Floats, Ints
from svr_lab.engine.progress import Progress
from svr_lab.engine.solvers.certificate import Candidate
from svr_lab.engine.solvers.compiled.conditions import GRADIENT
from svr_lab.engine.solvers.compiled.plain_smo import FALLS, RISES, SETTLED, mark_all, take_plain_steps
from svr_lab.engine.solvers.evaluation import padded_matrix
from svr_lab.engine.solvers.gram import Gram
from svr_lab.engine.solvers.problem import DualProblem, Solution
from svr_lab.engine.solvers.tally import Tally
from svr_lab.engine.solvers.writing import function_of

# Rows of the matrix are made this many at a time, and at least four such batches are held.
BATCH = 64
# The matrix is held in single precision, as LIBSVM holds it. If that leaves the check short, the descent goes on.
PRECISIONS = (np.float32, np.float64, np.float64)
MOST_STEPS = 10_000_000
STEPS_BETWEEN_SHRINKING = 1000
# Every variable is taken up again when the violation first comes within this many tolerances.
NEARLY_THERE = 10


def solve_plainly(
    problem: DualProblem, tol: float, tally: Tally, shrinking: bool, memory: float, progress: Progress
) -> Solution:
    """Where the descent ends: within `tol`, or after the last step that the tally allows.

    With `shrinking`, variables that look settled at a bound are passed over for a while. `memory` is in bytes.
    """
    gram = Gram(problem.kernel, problem.x)
    with np.errstate(all="ignore"):
        candidate = Candidate(problem, gram, progress, tally=tally)
        descent = _Descent(candidate, shrinking)
        for restart, precision in enumerate(PRECISIONS):
            descent.run(_HeldRows(problem, precision, memory, progress), tol / 2**restart)
            candidate.check(candidate.beta)
            if not tol < candidate.violation < np.inf or not descent.steps_left:
                break
        return candidate.solution("plain smo", function_of(candidate.beta, -candidate.level, gram, gram, progress))


class _Descent:
    def __init__(self, candidate: Candidate, shrinking: bool) -> None:
        problem, n = candidate.problem, len(candidate.beta)
        self._candidate, self._shrinking, self._budgeted = candidate, shrinking, problem.budget is not None
        self._alphas, self._edges = np.zeros((2, n)), np.empty((2, 2, n))
        if problem.budget is not None:  # it is spent from the outset, on equal α and α* in the first rows
            left = np.subtract.accumulate(np.r_[problem.budget / 2, problem.bound[:-1]])
            self._alphas[:] = np.clip(left, 0, problem.bound)
        self._was_near = False

    @property
    def steps_left(self) -> int:
        tally = self._candidate.tally
        return int(min(tally.most, max(MOST_STEPS, 50 * self._alphas.size))) - tally.steps

    def run(self, rows: _HeldRows, tol: float) -> None:
        self._take_up_all()
        while self.steps_left:
            if self._settles_within(rows, min(self._alphas.size, STEPS_BETWEEN_SHRINKING), tol):
                self._take_up_all()
                if self._settles_within(rows, 1, tol):
                    return
            if self._shrinking:
                self._shrink(tol)

    def _settles_within(self, rows: _HeldRows, steps: int, tol: float) -> bool:
        candidate, left = self._candidate, min(steps, self.steps_left)
        while True:
            job = (candidate.state, self._alphas, self._edges, self._budgeted, tol, left)
            taken, wanted = take_plain_steps(rows.held, rows.slots, rows.diagonal, *job)
            candidate.tally.add(taken)
            candidate.progress.check()
            if wanted < 0:
                return wanted == SETTLED
            left -= taken
            costs, gains = self._edges + candidate.state[GRADIENT]
            rows.hold(wanted, np.minimum(costs - self._cheapest(costs), self._dearest(gains) - gains).min(axis=0))

    def _take_up_all(self) -> None:
        mark_all(self._candidate.state, self._alphas, self._edges)

    def _shrink(self, tol: float) -> None:
        costs, gains = self._edges + self._candidate.state[GRADIENT]
        cheapest, dearest = self._cheapest(costs), self._dearest(gains)
        if not self._was_near and np.max(dearest - cheapest) <= NEARLY_THERE * tol:
            self._was_near = True
            self._take_up_all()
            costs, gains = self._edges + self._candidate.state[GRADIENT]
        resting = (costs > dearest) & (gains < cheapest)
        self._edges[RISES, resting], self._edges[FALLS, resting] = np.inf, -np.inf

    def _cheapest(self, costs: Floats) -> Floats:
        return costs.min(axis=1 if self._budgeted else None, keepdims=True)

    def _dearest(self, gains: Floats) -> Floats:
        return -self._cheapest(-gains)


class _HeldRows:
    """Rows of K + D. The oldest give way to the newest."""

    def __init__(self, problem: DualProblem, precision: type, memory: float, progress: Progress) -> None:
        self._problem, self._progress, n = problem, progress, len(problem.y)
        room = memory / (np.dtype(precision).itemsize * n)
        self.held: np.ndarray = np.empty((int(min(n, max(room, 4 * BATCH))), n), precision)
        self.slots: Ints = np.full(n, -1, np.int64)
        self.diagonal = problem.kernel.diagonal(problem.x) + problem.diagonal
        self._owners, self._next = np.full(len(self.held), -1), 0

    def hold(self, wanted: int, urgency: Floats) -> None:
        """This row, and those that are likely to be wanted next: the ones whose `urgency` is lowest."""
        problem, absent = self._problem, np.flatnonzero(self.slots < 0)
        urgency[wanted] = -np.inf
        rows = absent if len(absent) <= BATCH else absent[np.argpartition(urgency[absent], BATCH)[:BATCH]]
        places = (self._next + np.arange(len(rows))) % len(self.held)
        leaving = self._owners[places]
        self.slots[leaving[leaving >= 0]] = -1
        self.held[places] = padded_matrix(problem.kernel, problem.x[rows], problem.x, self._progress)[:, : len(urgency)]
        self.held[places, rows] += problem.diagonal[rows]
        self.slots[rows], self._owners[places], self._next = places, rows, places[-1] + 1
