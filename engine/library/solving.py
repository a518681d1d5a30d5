"""Solving a dual problem on scikit-learn's terms, where a fit that falls short is kept with a warning."""

from contextlib import suppress

from svr_lab.engine.progress import Progress
from svr_lab.engine.solvers.limits import EXACT_ROWS
from svr_lab.engine.solvers.problem import DualProblem, Solution
from svr_lab.engine.solvers.solve import Uncertified, Workspace
from svr_lab.engine.solvers.tabulated import Tabulated
from svr_lab.engine.solvers.tally import OutOfSteps, Tally

# On targets of a smaller spread the tolerance shrinks in step, or a constant would pass for the fit.
SMALL_SPREAD = 0.1
# A violation below this share of the spread is often no more than rounding.
FINEST = 1e-9


def tolerance(problem: DualProblem, tol: float) -> float:
    return max(tol * min(problem.spread / SMALL_SPREAD, 1.0), FINEST * problem.spread)


def best_solution(
    problem: DualProblem,
    is_convex: bool,
    tol: float,
    most_steps: float,
    shrinking: bool,
    memory: float,
    progress: Progress,
) -> tuple[Solution | None, int]:
    """With its steps. The fast solvers have nothing to show half-way, so a fit that is cut short is plain SMO's."""
    from svr_lab.engine.solvers.loading import load

    load(len(problem.y) > EXACT_ROWS, (), (), progress)
    if is_convex:
        tally = Tally(most_steps)
        with suppress(OutOfSteps):
            try:
                workspace = Workspace(problem.kernel, problem.x)
                return workspace.solve(problem, tol=tol, progress=progress, tally=tally), tally.steps
            except Uncertified as failure:
                if not isinstance(problem.kernel, Tabulated):  # which may be indefinite after all
                    return failure.closest, tally.steps

    from svr_lab.engine.solvers.plain import solve_plainly

    tally = Tally(most_steps)
    return solve_plainly(problem, tol, tally, shrinking, memory, progress), tally.steps
