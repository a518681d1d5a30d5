"""Block SMO: improve the few hundred most urgent rows at a time, in single precision.

Rows that are far from changing are set aside, in nested stages, and their gradient is caught up once at the
end of each stage. No kernel values are kept from one block to the next.
"""

import math

import numpy as np

from engine.arrays import Bools, Floats, Ints
from engine.progress import Progress
from engine.solvers.certificate import Candidate
from engine.solvers.compiled.conditions import BETA, GRADIENT, choose_block, survey, urgencies
from engine.solvers.compiled.smo import improve_block
from engine.solvers.exact import finishing_cost
from engine.solvers.gram import Gram
from engine.solvers.limits import EXACT_ROWS

BLOCK = 384
WHOLE = 768
NEW = 0.5
BLOCK_GAIN = 0.1
STEPS = 2.0
STAGE_GAIN = 0.1
MARGIN = 0.5
SHRINK = 0.7
PATIENCE = 1.0
# Rounding in single precision can leave the check just short, and the descent then goes on from the true gradient.
MAX_RESTARTS = 6
STATS = [0, 0, 0]


def descend(gram: Gram, candidate: Candidate, tol: float, progress: Progress) -> None:
    """Improve the candidate until it is within `tol`, or the active-set method would be the cheaper way on."""
    descent = _Descent(gram, candidate, tol, progress)
    for _ in range(MAX_RESTARTS):
        if candidate.violation <= tol or descent.stalled:
            return
        descent.spare = candidate.spare
        descent.run(gram.rough(), candidate.state, 0.9 * tol)
        candidate.check(candidate.beta)
        STATS[:] = descent.rounds, descent.steps, _


class _Descent:
    def __init__(self, gram: Gram, candidate: Candidate, tol: float, progress: Progress) -> None:
        self.problem, self.spare, self.progress = candidate.problem, candidate.spare, progress
        self.first, self.tol, self.done = candidate.violation, tol, 0.0
        self.stalled = False
        self.rounds = self.steps = 0
        n = len(candidate.beta)
        # The nanoseconds spent, counted from the end of a few passes over the rows.
        self.spent = 0.0 if n <= EXACT_ROWS else -(4 * gram.nanoseconds * n + 2000) * n

    def run(self, gram: Gram, state: Floats, tol: float) -> None:
        n = state.shape[1]
        rows = np.empty(0, np.int64)
        while not self.stalled:
            violation, level, widening, free = survey(state, self.spare)
            if violation <= tol:
                return
            if violation == math.inf or self.spent > PATIENCE * finishing_cost(self.problem, free):
                self.stalled = True
                return
            self._report(violation)
            if n <= WHOLE:
                self._improve(gram, state, np.arange(n), level, tol, (4 if n <= EXACT_ROWS else 16) * n)
                continue
            keys = urgencies(state, widening, level)
            active = np.minimum(keys[0], keys[1]) < MARGIN * violation
            if np.count_nonzero(active) < SHRINK * n:
                self._stage(gram, state, active, max(tol, STAGE_GAIN * violation))
                continue
            count = int(BLOCK * NEW / 2) if len(rows) else BLOCK // 2
            rows = choose_block(state, np.argpartition(keys, count)[:, :count].ravel(), rows, BLOCK)
            self._improve(gram, state, rows, level, max(tol, BLOCK_GAIN * violation), int(STEPS * BLOCK))

    def _stage(self, gram: Gram, state: Floats, active: Bools, tol: float) -> None:
        rows, aside = np.flatnonzero(active), np.flatnonzero(~active)
        part = state.take(rows, axis=1)
        rounds = self.rounds
        self.run(gram.take(rows), part, tol)
        self.stalled |= rounds == self.rounds
        changes = part[BETA] - state[BETA, rows]
        moved = np.flatnonzero(changes)
        gradient = state[GRADIENT, aside]
        gram.add_product(rows[moved], changes[moved], gradient, self.progress, at=aside)
        self.spent += len(moved) * len(aside) * gram.nanoseconds + 100_000
        state[GRADIENT, aside], state[GRADIENT, rows], state[BETA, rows] = gradient, part[GRADIENT], part[BETA]

    def _improve(self, gram: Gram, state: Floats, rows: Ints, level: float, tol: float, limit: int) -> None:
        block = gram.block(rows, np.float32, self.progress)
        moved, changes, self.spare, steps = improve_block(block, state, rows, level, self.spare, 0.9 * tol, limit)
        gram.add_product(moved, changes, state[GRADIENT], self.progress)
        self.stalled |= len(moved) == 0
        self.rounds += 1
        self.steps += steps
        values = len(rows) ** 2 + len(moved) * state.shape[1]
        self.spent += values * gram.nanoseconds + steps * (40 + len(rows) / 4) + 50_000

    def _report(self, violation: float) -> None:
        if self.tol < violation < self.first < math.inf:
            self.done = max(self.done, math.log(self.first / violation) / math.log(self.first / self.tol))
        self.progress.report(self.done, "Solving")
