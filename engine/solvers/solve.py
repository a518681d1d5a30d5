"""The one door to the solvers. Importing it loads no compiled code."""

from dataclasses import replace
from functools import cache
from typing import TYPE_CHECKING

import numpy as np

from svr_lab.engine.arrays import Floats
from svr_lab.engine.errors import Refusal
from svr_lab.engine.kernels.kernel import Kernel
from svr_lab.engine.kernels.matern import Matern32
from svr_lab.engine.progress import Progress
from svr_lab.engine.solvers.limits import EXACT_ROWS, MAX_QP_ROWS
from svr_lab.engine.solvers.problem import DualProblem, Solution
from svr_lab.engine.solvers.tally import Tally

if TYPE_CHECKING:
    from svr_lab.engine.solvers.certificate import Candidate

# The violation allowed by default, in standard deviations of the target.
DEFAULT_TOLERANCE = 1e-3


class Uncertified(Refusal):
    """No solver came within the tolerance. `closest` is the best that any reached, if one reached anything."""

    def __init__(self, violation: float, allowed: float, closest: Solution | None) -> None:
        miss = f" (the closest missed by {violation:.2g}, and {allowed:.2g} is allowed)" if violation < np.inf else ""
        super().__init__(
            f"No solution passed the optimality check{miss}: try a smaller C, a lower degree, scaled data "
            "or a looser tolerance."
        )
        self.closest = closest


class Workspace:
    """Solves problems that share their kernel and rows, and keeps the kernel matrix or its factor between them."""

    def __init__(self, kernel: Kernel, x: Floats) -> None:
        from svr_lab.engine.solvers.gram import Gram
        from svr_lab.engine.solvers.strategy import Strategy

        x = np.ascontiguousarray(x, float)
        # Since Σβ = 0, a linear kernel's solution is the same about any origin, and the mean is the most accurate.
        self._origin = x.mean(axis=0) if kernel.is_dot_product else None
        self._gram = Gram(kernel.spanning(x), x if self._origin is None else x - self._origin)
        self._strategy = Strategy(self._gram)

    def solve(
        self,
        problem: DualProblem,
        *,
        solver: str = "auto",
        tol: float | None = None,
        start: Floats | None = None,
        progress: Progress | None = None,
        tally: Tally | None = None,
    ) -> Solution:
        """A solution whose violation is within `tol`, or a Refusal. `start` is any guess at β."""
        progress, strategy, tally = progress or Progress(), self._strategy, tally or Tally()
        progress.check()
        if solver == "qp" and len(problem.y) > MAX_QP_ROWS:
            raise Refusal(
                f"The table has {len(problem.y):,} rows, and the dense QP takes at most {MAX_QP_ROWS:,}: "
                "use the solver “auto”."
            )
        if problem.rises and problem.budget is not None:
            raise Refusal("ν-SVR can't be held monotone, so give ε in place of ν, or leave both on auto.")
        # Overflow needs no warning of its own, since it fails the check.
        with np.errstate(all="ignore"):
            limit, least, closest = tol or DEFAULT_TOLERANCE * problem.spread, np.inf, None
            if solver == "qp":
                attempts = strategy.qp(problem, tally, progress)
            else:
                attempts = strategy.auto(problem, limit, tol is None, start, tally, progress)
            for name, candidate in attempts:
                violation = candidate.violation
                if violation <= limit or (violation < least and not problem.rises):
                    closest = self._solution(candidate, name, limit, progress)
                    if (violation := closest.violation) <= limit:
                        return self._shortened(closest, problem, progress)
                least = min(least, violation)
            raise Uncertified(least, limit, closest and self._shortened(closest, problem, progress))

    def _shortened(self, found: Solution, problem: DualProblem, progress: Progress) -> Solution:
        from svr_lab.engine.solvers.writing import shortened

        return replace(found, function=shortened(found, self._gram, self._origin, problem.spread, progress))

    def _solution(self, candidate: "Candidate", name: str, tol: float, progress: Progress) -> Solution:
        from svr_lab.engine.solvers.constrained import with_rises
        from svr_lab.engine.solvers.writing import function_of

        if not (rises := candidate.problem.rises):
            function = function_of(candidate.beta, -candidate.level, candidate.products, self._gram, progress)
            return candidate.solution(name, function)
        if self._origin is not None:
            rises = replace(rises, starts=rises.starts - self._origin, ends=rises.ends - self._origin)
        return with_rises(candidate, self._gram, rises, name, tol, progress)


def solve(
    problem: DualProblem,
    *,
    solver: str = "auto",
    tol: float | None = None,
    start: Floats | None = None,
    progress: Progress | None = None,
) -> Solution:
    """Solve one problem, as `Workspace.solve` does."""
    return Workspace(problem.kernel, problem.x).solve(problem, solver=solver, tol=tol, start=start, progress=progress)


def warm_up(
    rows: int = EXACT_ROWS + 1, factored: bool = False, others: tuple[str, ...] = (), progress: Progress | None = None
) -> None:
    """Load the compiled code that a fit of so many rows needs, or compile it if this is the first run.

    A kernel of finite dimension is `factored` at any size. `others` are further modules that compile on import.
    """
    from svr_lab.engine.solvers.loading import OTHER_ROUTES, load

    large = rows > EXACT_ROWS or factored
    load(large, OTHER_ROUTES if large else (), others, progress or Progress())
    for size, inputs in ((2, 1), (3 * EXACT_ROWS, 1), (EXACT_ROWS + 1, 3)) if large else ((2, 1),):
        _rehearse(size, inputs)


@cache
def _rehearse(rows: int, inputs: int) -> None:
    """A small fit brings in its route's modules, and lets numba match each call's types to the machine code."""
    x, ones = np.linspace(0, 1, rows * inputs).reshape(rows, inputs), np.ones(rows)
    solve(DualProblem(Matern32(), x, np.sin(1e3 * x[:, 0]), ones / 10, ones, 0 * ones))
