"""The primal problem through a low-rank factor, and Newton's steps on it. A step costs rows × rank."""

import numpy as np

from svr_lab.engine.arrays import Floats, Ints
from svr_lab.engine.progress import Progress
from svr_lab.engine.solvers.compiled.smoothed import along, respond
from svr_lab.engine.solvers.curvature import Curvature
from svr_lab.engine.solvers.factor import Factor
from svr_lab.engine.solvers.problem import DualProblem
from svr_lab.engine.solvers.tally import Tally

MAX_STEPS = 40


class Primal:
    """The unknowns are the weights w, the offset b and, for ν, the tube's half-width.

    Where further rows have their β fixed, `balance` is their Σβ, and `weights` is w less their Lᵀβ.
    """

    def __init__(self, problem: DualProblem, factor: Factor, tally: Tally, progress: Progress) -> None:
        self.problem, self.factor, self.tally, self.progress = problem, factor, tally, progress
        self.weights, self.widening, self.balance = np.zeros(factor.rank), 0.0, 0.0
        self.residual = problem.y - np.median(problem.y[:: len(problem.y) // 1000 + 1])
        self.beta = np.zeros(len(problem.y))
        self.free: Ints = np.empty(0, np.int64)
        self._pulled, self._pulling = np.zeros(len(problem.y)), np.zeros(factor.rank)
        self.shares = problem.shares
        self.curvature = Curvature(factor, self.shares, progress)

    def minimise(self, gain: float, precision: float) -> bool:
        """Whether steps have brought f, b and ε to within `precision`. A row's 1/D is `gain` times its share."""
        stiffness = gain * self.shares
        problem, rank = self.problem, self.factor.rank
        moved = self._shifted = np.inf
        for count in range(MAX_STEPS + 1):
            rows = (self.residual, problem.epsilon, self.widening, stiffness, *problem.limits)
            free, signed, spent = respond(*rows, self.beta)
            if moved <= precision or count == MAX_STEPS:
                break
            if count == 0 and len(self.free):
                # The rows that were free at the last width mostly stay so, and aim the first step far better.
                free = self.free
                sizes = (np.abs(self.residual[free]) - problem.epsilon[free] - self.widening) * stiffness[free]
                self.beta[free] = np.copysign(sizes, self.residual[free])
                signed, spent = self.beta.sum(), np.abs(self.beta).sum()
            descent = np.append(self.pull() - self.weights, [signed + self.balance, 0.0])
            if problem.budget is not None:
                descent[-1] = spent - problem.budget
            self.tally.add(1)
            step = self._direction(free, descent, gain)
            rise = np.full(len(self.beta), step[rank])
            self.factor.add_values(step[:rank], rise, self.progress)
            length = self._length(rows, rise, step)
            self.weights += length * step[:rank]
            self.widening = max(self.widening + length * step[-1], 0.0)
            moved = self._moved(step, rise, length)
            if count and length == 0:  # the step is only rounding, and the next would be the same
                moved = 0.0
            rise *= length
            self.residual -= rise
        self.free = free
        return moved <= precision

    def _moved(self, step: Floats, rise: Floats, length: float) -> float:
        moved = max(length, 1) * max(rise.max(), -rise.min(), abs(step[-1]))
        # A kernel that spans the constants lets b move against w, unseen in f. That counts until it is only noise.
        self._shifted, before = abs(step[-2]), self._shifted
        return float(max(moved, self._shifted) if self._shifted < 0.9 * before else moved)

    def pull(self) -> Floats:
        """Lᵀβ, from the rows that have changed since the last step."""
        change = self.beta - self._pulled
        moved = change.nonzero()[0]
        if 2 * len(moved) > np.count_nonzero(self.beta):
            # This costs no more, and forgets the rounding of the first steps, whose β may have been huge.
            change, moved, self._pulling[:] = self.beta, self.beta.nonzero()[0], 0
        self._pulling += self.factor.weights(moved, change[moved], self.progress)
        self._pulled[:] = self.beta
        return self._pulling

    def _direction(self, free: Ints, descent: Floats, gain: float) -> Floats:
        self.curvature.move_to(free, self.residual)
        if self.problem.budget is not None:
            step = self.curvature.solve(descent, gain)
            if self.widening > 0 or step[-1] > 0:
                return step
        return np.append(self.curvature.solve(descent[:-1], gain), 0.0)

    def _length(self, rows: tuple[object, ...], rise: Floats, step: Floats) -> float:
        """The minimum along the step, by Newton's method inside a bracket."""
        change, widen = step[:-2], step[-1]
        start, bend = (self.weights * change).sum() + (self.problem.budget or 0.0) * widen, change @ change
        start -= self.balance * step[-2]
        furthest = self.widening / -widen * (1 + 1e-12) if widen < 0 else np.inf
        low, high, length = 0.0, np.inf, min(1.0, furthest)
        for _ in range(MAX_STEPS):
            self.progress.check()
            slope, curvature = along(*rows, rise, widen, length)
            slope, curvature = slope + start + length * bend, curvature + bend
            low, high = (length, high) if slope < 0 else (low, length)
            guess = length - slope / curvature if curvature > 0 else np.nan
            if low >= furthest or abs(guess - length) <= 0.02 * length:
                return min(guess, furthest) if guess > 0 else length
            length = min(guess if low < guess < high else (low + high) / 2 if high < np.inf else 2 * length, furthest)
        return low
