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
    near_rows,
    survey,
)
from svr_lab.engine.solvers.compiled.smo import SMALL_ROOM, small_room, take_steps
from svr_lab.engine.solvers.evaluation import all_but
from svr_lab.engine.solvers.exact import finishing_cost
from svr_lab.engine.solvers.gram import Gram
from svr_lab.engine.solvers.limits import EXACT_ROWS

# A block has at most this many rows, and a stage that holds its matrix twice as many.
LARGEST_BLOCK = 2048
# A stage holds its matrix if it is no taller than so many blocks: the second figure for each nanosecond that
# a value costs, within the other two.
LEAST_WHOLE, WHOLE_PER_NANOSECOND, MOST_WHOLE = 1.6, 3.2, 4.0
# A block takes at most so many steps for each of its rows.
BLOCK_STEPS = 2
# A stage ends when the violation has fallen to this share.
STAGE_GAIN = 0.15
# Blocks that share out the free rows unsettle each other, so each aims at this share of its stage's tolerance.
CLOSER = 0.3
# A row is near to moving within this share of the violation.
MARGIN = 0.15
# A stage is opened for the near rows if they are at most this share, or the second if that gives up a matrix.
NEAR_SHARE, HELD_NEAR_SHARE = 0.7, 0.4
# Among so few rows, opening a stage costs more than it saves.
FEW = 300
# Rounding in single precision can leave the check just short, and the descent then goes on from the true gradient.
MAX_RESTARTS = 8
# Single precision spoils the gradient by at least this share of the distance that β has moved.
ROUNDING = 1e-7
# Where no other method can take over, the descent still ends: after these nanoseconds and passes over the kernel.
LONGEST, MOST_PASSES = 120e9, 200


def descend(gram: Gram, candidate: Candidate, tol: float, patience: float, progress: Progress) -> None:
    """Improve the candidate to within `tol`, but for no more than `patience` times the active-set method's cost."""
    rough = gram.rough().merging_repeats()
    descent = _Descent(rough, candidate, tol, patience, progress)
    for _ in range(MAX_RESTARTS):
        if candidate.violation <= tol or descent.stalled:
            return
        descent.spare, before = candidate.spare, candidate.violation
        descent.run(gram if descent.careful else rough, candidate.state, 0.9 * tol)
        candidate.check(candidate.beta)
        if descent.blurred or candidate.violation > before / 2:
            descent.stalled |= descent.careful or finishing_cost(candidate.problem, candidate.free) < 1e9
            descent.careful, descent.blurred = True, False


def _is_blurred(violation: float, free: int, move: Floats) -> bool:
    """With fewer free rows, the active-set method soon mends whatever rounding has spoilt."""
    return free > LARGEST_BLOCK and violation < ROUNDING * math.sqrt(np.square(move).sum())


def _of_rows(state: Floats, rows: Ints) -> Floats:
    return np.asarray(state.take(rows, axis=1))


def _block_size(rows: int, free: int) -> int:
    """A block's steps cost its rows squared, and choosing it costs the stage's rows. It holds most free rows."""
    return min(int(9 * math.sqrt(rows + 1000) + 0.8 * free), LARGEST_BLOCK)


class _Descent:
    """`spent` is the work so far in estimated nanoseconds, which unlike a clock gives the same fit every time.

    It is `blurred` once its gradient is mostly rounding. A `careful` one keeps the gradient in double precision.
    """

    def __init__(self, gram: Gram, candidate: Candidate, tol: float, patience: float, progress: Progress) -> None:
        self.problem, self.spare, self.tally = candidate.problem, candidate.spare, candidate.tally
        self.first, self.tol, self.patience, self.progress = candidate.violation, tol, patience, progress
        self.stalled = self.blurred = False
        self.careful = _is_blurred(candidate.violation, candidate.free, candidate.beta)
        self.steps, self.done = 0, 0.0
        n = len(candidate.beta)
        self.value_cost = gram.nanoseconds / 2  # on two cores
        self.whole = min(max(WHOLE_PER_NANOSECOND * gram.nanoseconds, LEAST_WHOLE), MOST_WHOLE)
        one_pass = self.value_cost * n * n
        # From a cold start, most rows must first be brought to their bounds, which nothing does faster.
        self.spent = 0.0 if n <= EXACT_ROWS or candidate.beta.any() else -6 * one_pass - 6000 * n
        self.room: Floats = np.empty(0)
        self.longest = LONGEST + MOST_PASSES * one_pass

    def run(self, gram: Gram, state: Floats, tol: float) -> None:
        n = state.shape[1]
        block, matrix, start = np.empty(0, np.int64), None, state[BETA].copy()
        while not (self.stalled or self.blurred):
            violation, level, widening, free = survey(state, self.spare)
            if violation <= tol:
                return
            if violation == math.inf or self.spent > min(
                self.patience * finishing_cost(self.problem, free), self.longest
            ):
                self.stalled = True
                return
            if not self.careful and _is_blurred(violation, free, state[BETA] - start):
                self.blurred = True
                return
            self._report(violation)
            self.spent += 5 * n + 20_000
            steps, stage_tol, size = self.steps, max(tol, STAGE_GAIN * violation), _block_size(n, free)
            near = near_rows(state, widening, level, MARGIN * violation)
            if 50 + len(near) < (NEAR_SHARE if matrix is None else HELD_NEAR_SHARE) * n and n > FEW:
                part = _of_rows(state, near)
                matrix = None
                self.run(gram.take(near), part, stage_tol)
                self._catch_up(gram, state, near, part)
            elif n <= min(self.whole * size + free * (2 * free > n), 2 * LARGEST_BLOCK):
                matrix = self._matrix(gram, state) if matrix is None else matrix
                self._step(matrix, state, level, tol, n + 4 * free + 200)
            else:
                block = choose_block(state, widening, size // (3 if len(block) else 2), block, size)
                part, matrix = _of_rows(state, block), None
                aim = stage_tol * (CLOSER if free > size else 1)
                self._step(self._matrix(gram.take(block), part), part, level, aim, BLOCK_STEPS * len(block))
                self._catch_up(gram, state, block, part)
            self.stalled |= steps == self.steps and not self.blurred

    def _matrix(self, gram: Gram, state: Floats) -> Floats:
        """The stages' matrices take turns in one piece of memory, since fresh memory costs more than their values."""
        if len(self.room) < (needed := (state.shape[1] + 64) ** 2):
            self.room = small_room() if needed <= SMALL_ROOM else np.empty((2 * LARGEST_BLOCK + 64) ** 2, np.float32)
        matrix = gram.whole(np.float32, self.progress, self.room)
        matrix.ravel()[:: matrix.shape[1] + 1] += state[DIAGONAL]
        self.spent += matrix.size * (self.value_cost / 2 + 0.2) + 30_000
        return matrix

    def _step(self, matrix: Floats, state: Floats, level: float, tol: float, limit: int) -> None:
        self.spare, taken = take_steps(matrix, state, level, self.spare, 0.9 * tol, limit)
        self.steps += taken
        self.tally.add(taken)
        self.spent += taken * (50 + 0.5 * state.shape[1])

    def _catch_up(self, gram: Gram, state: Floats, rows: Ints, part: Floats) -> None:
        changes = part[BETA] - state[BETA].take(rows)
        moved, n = changes.nonzero()[0], state.shape[1]
        others = all_but(rows, n) if 8 * len(rows) > n and not self.careful else None
        gram.add_product(rows[moved], changes[moved], state[GRADIENT], self.progress, others)
        self.spent += len(moved) * (n - len(rows)) * self.value_cost * (1 + self.careful) + 50_000
        if self.careful:
            state[GRADIENT][rows] += part[DIAGONAL] * changes
        else:
            state[GRADIENT][rows] = part[GRADIENT]
        state[BETA][rows] = part[BETA]

    def _report(self, violation: float) -> None:
        if self.tol < violation < self.first < math.inf:
            self.done = max(self.done, math.log(self.first / violation) / math.log(self.first / self.tol))
        self.progress.report(self.done, "Solving")
