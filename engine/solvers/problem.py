"""The one problem that every formulation becomes, and its solution.

    minimise  ½ βᵀ(K + D)β − yᵀβ + Σ εᵢ|βᵢ|    subject to  Σ βᵢ = 0,  |βᵢ| ≤ Uᵢ

For ν-SVR a budget Σ|βᵢ| ≤ ν ΣUᵢ takes the place of the ε term, and ε is its multiplier.

A censored row has only one edge, so its βᵢ has one sign. A rise is such a row too, on the difference between the
function at two points. The offset cancels there, so its βᵢ is no part of Σ βᵢ.
"""

from __future__ import annotations

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from svr_lab.engine.arrays import Floats, Ints
from svr_lab.engine.kernels.kernel import Kernel
from svr_lab.engine.solvers.expansion import Expansion

# The spread is at most this many times the range of the middle targets, so that absurd ones don't loosen a tolerance.
WIDEST_SPREAD = 3.0
# Ends the name of a solver whose function is confined to a reduced set of centres.
REDUCED = "reduced"


@dataclass(frozen=True, eq=False)
class Rises:
    """Steps along which the function must not fall. Their `lengths` turn each change into a slope."""

    starts: Floats
    ends: Floats
    lengths: Floats

    def __len__(self) -> int:
        return len(self.lengths)

    def take(self, steps: Ints) -> Rises:
        return Rises(self.starts[steps], self.ends[steps], self.lengths[steps])

    def differences(self, values: Floats) -> Floats:
        """Slopes, from values at all the ends and then at all the starts, along the last axis."""
        return (values[..., : len(self)] - values[..., len(self) :]) / self.lengths

    def slopes(self, function: Expansion) -> Floats:
        return self.differences(function(np.vstack([self.ends, self.starts])))

    def spread(self, multipliers: Floats) -> tuple[Floats, Floats]:
        """The centres and coefficients that these multipliers add to the function."""
        return np.vstack([self.ends, self.starts]), np.r_[multipliers / self.lengths, -multipliers / self.lengths]


@dataclass(frozen=True, eq=False)
class DualProblem:
    """`censoring` is −1 where a row has only an upper edge, +1 where only a lower one, and 0 where it has both."""

    kernel: Kernel
    x: Floats
    y: Floats
    epsilon: Floats
    bound: Floats
    diagonal: Floats
    budget: float | None = None
    censoring: Ints | None = None
    rises: Rises | None = None

    def take(self, rows: Ints) -> DualProblem:
        """Only for a problem without a budget or rises."""
        censoring = None if self.censoring is None else self.censoring[rows]
        by_row = self.x[rows], self.y[rows], self.epsilon[rows], self.bound[rows], self.diagonal[rows]
        return DualProblem(self.kernel, *by_row, censoring=censoring)

    def losses(self, fitted: Floats) -> Floats:
        """Each row's part of the primal objective."""
        beyond = np.maximum(np.abs(self.y - fitted) - self.epsilon, 0)
        bound = np.where(self.y > fitted, *self.limits)
        return beyond**2 / (2 * self.diagonal) * (bound > 0) if self.diagonal.any() else beyond * bound

    @property
    def shares(self) -> Floats:
        """How hard each row pulls: its bound or, under 2-norm slack, 1/D."""
        return 1 / self.diagonal if self.diagonal.any() else self.bound

    @cached_property
    def limits(self) -> tuple[Floats, Floats]:
        """How far each β may go above 0, and how far below."""
        if self.censoring is None:
            return self.bound, self.bound
        return np.where(self.censoring < 0, 0.0, self.bound), np.where(self.censoring > 0, 0.0, self.bound)

    @cached_property
    def spread(self) -> float:
        """The targets' standard deviation, but no less than their rounding error, and never 0."""
        mean, some = float(self.y.sum()) / len(self.y), np.sort(self.y[:: len(self.y) // 1000 + 1])
        deviation = float(np.sqrt(np.square(self.y - mean).sum() / len(self.y)))
        ordinary = float(some[-1 - len(some) // 5] - some[len(some) // 5]) or deviation
        return max(min(deviation, WIDEST_SPREAD * ordinary), 1e-12 * abs(some[len(some) // 2])) or 1.0


@dataclass(frozen=True, eq=False)
class Solution:
    """A certified optimum. `epsilon` is each row's half-width, which for ν is found by the solver."""

    beta: Floats
    function: Expansion
    fitted: Floats
    epsilon: Floats
    primal: float
    dual: float
    solver: str
    violation: float
