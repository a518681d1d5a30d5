"""The Hessian of the primal problem in the weights, the offset and the tube's half-width."""

import numpy as np

from svr_lab.engine.arrays import Floats, Ints
from svr_lab.engine.progress import Progress
from svr_lab.engine.solvers.compiled.features import add_squares, solve_positive
from svr_lab.engine.solvers.compiled.triangular import add_rows
from svr_lab.engine.solvers.evaluation import padded
from svr_lab.engine.solvers.factor import Factor
from svr_lab.engine.solvers.threads import share


class Curvature:
    """Σ shareᵢ vᵢvᵢᵀ over the free rows, where vᵢ is a row's features, then 1, then its side of the fit.

    From one step to the next, only the rows that join or leave are added or taken away.
    """

    def __init__(self, factor: Factor, shares: Floats, progress: Progress) -> None:
        self.factor, self.shares, self.progress = factor, shares, progress
        self._sides, self._changes = np.zeros(len(shares), np.int8), 0
        self._squares = padded(factor.rank + 2, factor.rank + 2, shares.dtype)
        self._work = padded(factor.rank + 2, factor.rank + 2, shares.dtype)
        self._borders = np.zeros((2, factor.rank + 2))
        self._squares[:] = 0

    def move_to(self, free: Ints, residual: Floats) -> None:
        sides = np.zeros_like(self._sides)
        sides[free] = np.copysign(1, residual[free])
        rows = (sides != self._sides).nonzero()[0]
        self._changes += len(rows)
        # Starting afresh also clears the rounding that taking rows away leaves behind.
        if len(rows) >= len(free) or self._changes > 8 * len(free):
            rows, self._changes = free, 0
            self._sides[:], self._squares[:], self._borders[:] = 0, 0, 0
        new, old, shares, rank = sides[rows], self._sides[rows], self.shares[rows], self.factor.rank
        weights, signed = shares * (np.abs(new) - np.abs(old)), shares * (new - old)
        for piece, features, places in self.factor.features(rows, self.progress):
            cost = 0.02 * len(places) * rank**2
            job = (features, places, weights[piece], self._squares)
            share(add_squares, *job, nanoseconds=cost, progress=self.progress)
            add_rows(features, places, weights[piece], self._borders[0, :rank])
            add_rows(features, places, signed[piece], self._borders[1, :rank])
        count, balance = weights.sum(), signed.sum()
        self._borders[:, rank:] += (count, balance), (balance, count)
        self._sides = sides

    def solve(self, descent: Floats, gain: float) -> Floats:
        """Newton's step when the sum is multiplied by `gain`. A shorter `descent` holds the last unknown fixed."""
        work, rank = self._work, self.factor.rank
        work[:] = self._squares
        work[:, rank : rank + 2] = self._borders.T
        diagonal = work.ravel()[:: work.shape[1] + 1]
        floors = 1e-15 * np.abs(diagonal)
        floors[:rank] += 1 / gain
        # With no free row the offset has no curvature, nor has the half-width unless both sides have one.
        (count, balance), least = self._borders[0, rank:], 1e-6 * self.shares[0]
        floors[rank:] += least * (count < least), least * (count - abs(balance) < least)
        diagonal += floors
        step = descent / gain
        solve_positive(work, step, floors, self.progress.stop_flag)
        self.progress.check()
        return step
