"""Every row of a very tall table, fitted by a function of a few centres.

That is the usual problem for the kernel K̃ = LLᵀ which the centres span, and it gets the usual certificate. A pass over
all rows is dear, so a few passes come close to the optimum, and Newton's method then moves only a working set.
"""

import numpy as np

from svr_lab.engine.arrays import Floats, Ints, root_mean_square, thin
from svr_lab.engine.progress import Progress
from svr_lab.engine.solvers.centres import on_rows, pooled_factor, stored_on
from svr_lab.engine.solvers.certificate import Candidate
from svr_lab.engine.solvers.compiled.smoothed import respond
from svr_lab.engine.solvers.expansion import Expansion
from svr_lab.engine.solvers.factor import Factor
from svr_lab.engine.solvers.gram import Gram
from svr_lab.engine.solvers.newton import NARROWING
from svr_lab.engine.solvers.primal import Primal
from svr_lab.engine.solvers.problem import REDUCED, DualProblem, Solution
from svr_lab.engine.solvers.solve import Uncertified
from svr_lab.engine.solvers.tally import Tally

# For each centre: the rows in the rounded corner while all move, those in the working set, and those in its corner.
SCORED_ROWS, WORKING_ROWS, FREE_ROWS = 40, 40, 4
MOST_ROUNDS = 20
# What one row adds to the curvature costs this, for each pair of centres.
PAIR_NANOSECONDS = 0.08


def solve_reduced(
    problem: DualProblem, most_centres: int, tol: float, progress: Progress, guide: Expansion | None = None
) -> Solution:
    """For a problem without a budget or rises. The centres are chosen to suit a function like the `guide`."""
    pool, pooled = pooled_factor(problem.kernel, problem.x, most_centres, guide, progress.part(0, 0.05))
    factor = on_rows(pooled, problem.x)
    whole = _Scoring(problem, factor, _pilot(problem.take(pool), pooled, progress), pool)
    working = whole.approach(tol, progress.part(0.1, 0.6))
    candidate, free_rows = Candidate(problem, factor, progress), FREE_ROWS
    for done in range(MOST_ROUNDS):
        progress.report(1 - 0.4 / 2**done)
        part = _settle(whole, working, free_rows * factor.rank, tol)
        candidate.check(whole.beta)
        if candidate.violation <= tol:
            function = Expansion(problem.kernel, factor.pivots, factor.coefficients(whole.weights), -candidate.level)
            return candidate.solution(REDUCED, function)
        residual = problem.y - candidate.outcome()[2]
        whole.residual = residual + np.median(part.residual - residual[working])
        misplaced = np.abs(_response(whole, tol) - whole.beta) > _stiffness(whole, tol) * tol / 30
        working, free_rows = np.union1d(working, np.flatnonzero(misplaced)), 1
    raise Uncertified(candidate.violation, tol, None)


def _pilot(problem: DualProblem, factor: Factor, progress: Progress) -> Primal:
    """A rough fit to the pool."""
    pilot, width = Primal(problem, factor, Tally(), progress.silent()), np.inf
    while (narrower := _width(pilot, len(problem.y), 0.0)) < width / 2:
        width = narrower
        pilot.minimise(1.0 if problem.diagonal.any() else 1 / width, width / 2)
    return pilot


class _Scoring(Primal):
    """Fisher scoring with conjugate directions: the curvature of a `sample` stands in for that of the free rows."""

    def __init__(self, problem: DualProblem, factor: Factor, pilot: Primal, pool: Ints) -> None:
        super().__init__(problem, factor, Tally(), pilot.progress)
        self.weights, self.residual = pilot.weights, problem.y.copy()
        factor.add_values(-self.weights, self.residual, self.progress)
        self.residual += np.median(pilot.residual - self.residual[pool])
        # As many rows as cost about one pass, but few enough for a working set.
        share = Gram(problem.kernel, problem.x).nanoseconds / (PAIR_NANOSECONDS * factor.rank)
        self.sample = np.union1d(pool, thin(len(problem.y), int(min(share, 0.1) * len(problem.y)), 1))
        self.curvature.move_to(self.sample, self.residual)
        self._last: tuple[Floats, ...] = ()

    def approach(self, tol: float, progress: Progress) -> Ints:
        """Come near the optimum with a β for every row, and give the rows that can then settle it."""
        rows, first = len(self.residual), self.residual.copy()
        if self.problem.diagonal.any():
            # The sample will take up what is left of every row's pull.
            self.minimise(1.0, tol * len(self.sample) / rows / 10)
            return self.sample
        for done, (free, fineness) in enumerate(((rows // 3, 2), (SCORED_ROWS * self.factor.rank, 4))):
            progress.report(done / 2)
            self.free, self._last, width = self.free[:0], (), _width(self, free, tol)
            self.minimise(1 / width, width / fineness)
        self.beta = _response(self, tol)
        # The fit has moved furthest where rows are sparse, and is apt to again.
        moved = np.abs(self.residual - first)
        return np.argsort(_from_edge(self) / (moved + 2 * moved.mean() + tol))[: WORKING_ROWS * self.factor.rank]

    def _moved(self, step: Floats, rise: Floats, length: float) -> float:
        return length * root_mean_square(rise)

    def _direction(self, free: Ints, descent: Floats, gain: float) -> Floats:
        descent = descent[:-1]
        step = scaled = self.curvature.solve(descent, gain * max(len(free), 1) / len(self.sample))
        if self._last:
            last_descent, last_scaled, last_step = self._last
            step = (
                scaled + max(float(scaled @ (descent - last_descent) / (last_scaled @ last_descent)), 0.0) * last_step
            )
        self._last = descent, scaled, step
        return np.append(step, 0.0)


def _settle(whole: Primal, working: Ints, free: int, tol: float) -> Primal:
    """Take `whole` to the optimum over these rows, with the others' β held, from a corner of so many `free` rows."""
    problem = whole.problem.take(working)
    part = Primal(problem, stored_on(whole.factor, problem.x, whole.progress), Tally(), whole.progress)
    whole.beta[working] = 0
    held = whole.pull().copy()
    part.weights, part.balance, part.residual = whole.weights - held, float(whole.beta.sum()), whole.residual[working]
    if problem.diagonal.any():
        part.minimise(1.0, 1e-6 * tol)
    else:
        width = _width(part, free, tol)
        while width > tol / 3:
            part.minimise(1 / width, 0.05 * width)
            width = max(width / NARROWING, tol / 3)
        for _ in range(MOST_ROUNDS):
            if part.minimise(1 / width, 1e-6 * width):
                break
    whole.beta[working], whole.weights = part.beta, part.weights + held
    return part


def _from_edge(primal: Primal) -> Floats:
    return np.abs(np.abs(primal.residual) - primal.problem.epsilon)


def _width(primal: Primal, free: int, tol: float) -> float:
    """That of a rounded corner which holds about so many rows. As many again lie that far inside the tube."""
    distances = _from_edge(primal)
    place = min(2 * free, 3 * len(distances) // 4)
    return max(float(np.partition(distances, place)[place]), tol / 3, 1e-12)


def _stiffness(primal: Primal, tol: float) -> Floats:
    """With the corner as narrow as the tolerance needs."""
    return primal.shares * (1.0 if primal.problem.diagonal.any() else 3 / tol)


def _response(primal: Primal, tol: float) -> Floats:
    """The β that the residuals call for."""
    problem, beta = primal.problem, np.empty(len(primal.beta))
    respond(primal.residual, problem.epsilon, 0.0, _stiffness(primal, tol), *problem.limits, beta)
    return beta
