"""SMO in nested stages, in single precision.

A stage works on some of its parent's rows: those near to moving or, where those are still too many, a block of
the most urgent. The other rows' gradient is caught up once, when the stage ends. Only a stage of a few thousand
rows holds its kernel matrix and takes steps.
"""

import math

import numpy as np

from svr_lab.engine.arrays import Floats, Ints
from svr_lab.engine.progress import Progress
from svr_lab.engine.solvers.certificate import Candidate
from svr_lab.engine.solvers.compiled.conditions import (
    BETA,
    DIAGONAL,
    GRADIENT,
    choose_block,
    count_near,
    survey,
    urgencies,
)
from svr_lab.engine.solvers.compiled.smo import take_steps
from svr_lab.engine.solvers.exact import finishing_cost
from svr_lab.engine.solvers.gram import Gram
from svr_lab.engine.solvers.limits import EXACT_ROWS

# A stage of up to this many rows holds its matrix, and one of twice as many if most are free.
WHOLE = 2048
# A block has this many rows and one more for each free row. It takes at most so many steps for each of its rows.
LEAST_BLOCK, BLOCK_STEPS = 640, 4
# A stage ends when the violation has fallen to this share.
STAGE_GAIN = 0.1
# A row is near to moving within this share of the violation. A stage is opened if the near rows' share is small enough.
MARGIN, NEAR_SHARE = 0.15, 0.7
# Rounding in single precision can leave the check just short, and the descent then goes on from the true gradient.
MAX_RESTARTS = 8
# Where no other method can take over, the descent still ends: after these nanoseconds and passes over the kernel.
LONGEST, MOST_PASSES = 120e9, 200


def descend(gram: Gram, candidate: Candidate, tol: float, patience: float, progress: Progress) -> None:
    """Improve the candidate to within `tol`, but for no more than `patience` times the active-set method's cost."""
    rough = gram.rough()
    descent = _Descent(rough, candidate, tol, patience, progress)
    for _ in range(MAX_RESTARTS):
        if candidate.violation <= tol or descent.stalled:
            return
        descent.spare, before = candidate.spare, candidate.violation
        descent.run(rough, candidate.state, 0.9 * tol, math.inf)
        candidate.check(candidate.beta)
        descent.stalled |= candidate.violation > before / 2 and finishing_cost(candidate.problem, candidate.free) < 1e9


class _Descent:
    """`spent` is the work so far in estimated nanoseconds, which unlike a clock gives the same fit every time."""

    def __init__(self, gram: Gram, candidate: Candidate, tol: float, patience: float, progress: Progress) -> None:
        self.problem, self.spare, self.tally = candidate.problem, candidate.spare, candidate.tally
        self.first, self.tol, self.patience, self.progress = candidate.violation, tol, patience, progress
        self.stalled, self.steps, self.done = False, 0, 0.0
        n = len(candidate.beta)
        one_pass = gram.nanoseconds * n * n
        # From a cold start, most rows must first be brought to their bounds, which nothing does faster.
        self.spent = 0.0 if n <= EXACT_ROWS or candidate.beta.any() else -6 * one_pass - 6000 * n
        # The stages' matrices take turns in this memory. Only the part that they touch is ever committed.
        self.room: np.ndarray = np.empty((min(n, 2 * WHOLE) + 64) ** 2, np.float32)
        self.longest = LONGEST + MOST_PASSES * one_pass

    def run(self, gram: Gram, state: Floats, tol: float, last_step: float) -> None:
        n = state.shape[1]
        block, matrix = np.empty(0, np.int64), None
        while not self.stalled and self.steps < last_step:
            violation, level, widening, free = survey(state, self.spare)
            if violation <= tol:
                return
            # A block has only some of the free rows, so the choice to stop is left to the stages around it.
            allowed = min(self.patience * finishing_cost(self.problem, free), self.longest)
            if violation == math.inf or (last_step == math.inf and self.spent > allowed):
                self.stalled = True
                return
            self._report(violation)
            self.spent += 8 * n + 10_000
            steps, margin, stage_tol = self.steps, MARGIN * violation, max(tol, STAGE_GAIN * violation)
            if 50 + count_near(state, widening, level, margin) < NEAR_SHARE * n > 150:
                near = np.flatnonzero(urgencies(state, widening, level).min(axis=0) < margin)
                self._stage(gram, state, near, stage_tol, last_step)
                matrix = None
            elif n <= (2 * WHOLE if 2 * free > n else WHOLE):
                matrix = self._matrix(gram, state) if matrix is None else matrix
                self.spare, taken = take_steps(matrix, state, level, self.spare, 0.9 * tol, n + 200)
                self.steps += taken
                self.tally.add(taken)
                self.spent += taken * (50 + 0.42 * n)
            else:
                size = min(LEAST_BLOCK + free, WHOLE, n // 2)
                block = choose_block(state, widening, size // (4 if len(block) else 2), block, size)
                self._stage(gram, state, block, stage_tol, min(steps + BLOCK_STEPS * size, last_step))
                matrix = None
            self.stalled |= steps == self.steps

    def _matrix(self, gram: Gram, state: Floats) -> Floats:
        matrix = gram.whole(np.float32, self.progress, self.room)
        matrix.ravel()[:: matrix.shape[1] + 1] += state[DIAGONAL]
        self.spent += matrix.size * (gram.nanoseconds + 0.15) + 50_000
        return matrix

    def _stage(self, gram: Gram, state: Floats, rows: Ints, tol: float, last_step: float) -> None:
        part = state.take(rows, axis=1)
        self.run(gram.take(rows), part, tol, last_step)
        changes = part[BETA] - state[BETA, rows]
        moved, n = np.flatnonzero(changes), state.shape[1]
        if 4 * len(rows) < n:
            gram.add_product(rows[moved], changes[moved], state[GRADIENT], self.progress)
        else:
            gram.add_product_beyond(rows, rows[moved], changes[moved], state[GRADIENT], self.progress)
        self.spent += len(moved) * (n - len(rows)) * gram.nanoseconds + 100_000
        state[: BETA + 1, rows] = part[: BETA + 1]

    def _report(self, violation: float) -> None:
        if self.tol < violation < self.first < math.inf:
            self.done = max(self.done, math.log(self.first / violation) / math.log(self.first / self.tol))
        self.progress.report(self.done, "Solving")
