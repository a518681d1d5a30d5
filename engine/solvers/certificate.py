"""The check that β is optimal, which no solver is trusted to make for itself.

β is optimal if one offset b puts every row where its βᵢ says: inside the tube for 0, on its edge for a
free value, and beyond it at a bound. The violation is by how much no such b exists, as in LIBSVM.
"""

from __future__ import annotations

import math
from typing import TYPE_CHECKING, TypeAlias

import numpy as np

from svr_lab.engine.arrays import Floats
from svr_lab.engine.progress import Progress
from svr_lab.engine.solvers.compiled.conditions import (
    BETA,
    DIAGONAL,
    GRADIENT,
    OFFSET,
    make_feasible,
    objectives,
    survey,
    unspent,
)
from svr_lab.engine.solvers.expansion import Expansion
from svr_lab.engine.solvers.gram import Gram
from svr_lab.engine.solvers.problem import DualProblem, Solution
from svr_lab.engine.solvers.tally import Tally

if TYPE_CHECKING:
    from svr_lab.engine.solvers.factor import Factor

Products: TypeAlias = "Gram | Factor"

# Changes that add up to this many times β have left too much rounding behind, and the gradient is made afresh.
MOST_TRAVEL = 30


class Candidate:
    """A feasible β with its gradient on every row in double precision, from the kernel or from a factor of it."""

    def __init__(
        self, problem: DualProblem, products: Products, progress: Progress, rises: int = 0, tally: Tally | None = None
    ) -> None:
        """The problem's last rows may stand for so many `rises`. Solvers count their steps on the `tally`."""
        self.problem, self.products, self.progress, self.tally = problem, products, progress, tally or Tally()
        self.budget = math.inf if problem.budget is None else float(problem.budget)
        zeros = np.zeros(len(problem.y))
        epsilon = problem.epsilon if problem.budget is None else zeros
        self.state = np.array([-problem.y, zeros, epsilon, *problem.limits, problem.diagonal, zeros + 1], float)
        self.state[OFFSET, len(zeros) - rises :] = 0
        self._checked, self._travelled = self.state[: BETA + 1].copy(), 0.0
        self._judge()

    @property
    def beta(self) -> Floats:
        return self.state[BETA]

    def outcome(self) -> tuple[float, float, Floats]:
        """The primal and dual objectives, and the fitted values."""
        y = np.ascontiguousarray(self.problem.y, float)
        primal, dual, fitted = objectives(self.state, y, self.level, self.widening)
        return primal + (self.problem.budget or 0.0) * self.widening, dual, fitted

    def solution(self, solver: str, function: Expansion) -> Solution:
        primal, dual, fitted = self.outcome()
        epsilon = self.problem.epsilon if self.problem.budget is None else np.full(len(fitted), self.widening)
        return Solution(self.beta.copy(), function, fitted, epsilon, primal, dual, solver, self.violation)

    def check(self, beta: Floats) -> None:
        """Take up a solver's β. Its own gradient is not used: K is applied to the change since the last check."""
        state = self.state
        state[BETA] = beta
        make_feasible(state, self.budget)
        change = state[BETA] - self._checked[BETA]
        self._travelled += np.abs(change).sum()
        if not self._travelled <= MOST_TRAVEL * np.abs(state[BETA]).sum():
            change, self._checked[GRADIENT], self._travelled = state[BETA].copy(), -self.problem.y, 0.0
        moved = change.nonzero()[0]
        state[GRADIENT] = self._checked[GRADIENT] + state[DIAGONAL] * change
        if len(moved):
            self.products.add_product(moved, change[moved], state[GRADIENT], self.progress)
        self._checked[:] = state[: BETA + 1]
        self._judge()

    def _judge(self) -> None:
        self.spare = unspent(self.state, self.budget)
        violation, self.level, self.widening, self.free = survey(self.state, self.spare)
        # The part of the violation that stands for what a factor leaves out, which no solver can remove.
        self.doubt = 2 * self.products.uncertainty(self.state[BETA])
        violation += self.doubt
        self.violation = math.inf if math.isnan(self.spare + violation) else violation
