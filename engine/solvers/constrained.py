"""Rises as further rows of the dual problem. Only those that a solution would break are ever taken up."""

from __future__ import annotations

from dataclasses import dataclass, replace

import numpy as np

from svr_lab.engine.arrays import Floats, Ints
from svr_lab.engine.progress import Progress
from svr_lab.engine.solvers.certificate import Candidate, Products
from svr_lab.engine.solvers.evaluation import add_sums, padded_matrix
from svr_lab.engine.solvers.exact import finish
from svr_lab.engine.solvers.expansion import Expansion
from svr_lab.engine.solvers.gram import Gram
from svr_lab.engine.solvers.problem import DualProblem, Rises, Solution
from svr_lab.engine.solvers.writing import function_of

# A fall is far easier to see than an error of the same size, so slopes are held this much closer than the rows.
CLOSER = 1e-4
MOST_ROUNDS, MOST_JOINING = 60, 300
# Along a stretch that falls, the steepest step joins and so does every so manyth.
STRIDE = 16


def with_rises(plain: Candidate, gram: Gram, rises: Rises, solver: str, tol: float, progress: Progress) -> Solution:
    """The solution that `plain`, which ignores the rises, leads to. Its violation covers every one of them."""
    n, candidate, taken = len(gram.x), plain, np.empty(0, np.int64)
    function = function_of(plain.beta, -plain.level, plain.products, gram, progress)
    slopes = rises.slopes(function)
    for _ in range(MOST_ROUNDS):
        if not len(joining := _joining(slopes, taken, CLOSER * tol)):
            break
        beta, multipliers = np.split(candidate.beta, [n])
        taken, start = np.r_[taken[multipliers > 0], joining], np.r_[beta, multipliers[multipliers > 0], 0.0 * joining]
        bordered = _Bordered(gram.kernel, gram.x, products=plain.products, rises=rises.take(taken))
        candidate = Candidate(_extended(plain.problem, len(taken)), bordered, progress, rises=len(taken))
        candidate.check(start)
        finish(bordered, candidate, CLOSER * tol, progress)
        beta, multipliers = np.split(candidate.beta, [n])
        function = function_of(beta, -candidate.level, plain.products, gram, progress)
        ends, coefficients = bordered.rises.take(np.flatnonzero(multipliers)).spread(multipliers[multipliers != 0])
        function = Expansion(
            gram.kernel,
            np.vstack([function.centres, ends]),
            np.r_[function.coefficients, coefficients],
            function.offset,
        )
        slopes = rises.slopes(function)
    found = candidate.solution(
        solver if candidate is plain or "active" in solver else f"{solver} + active set", function
    )
    violation = max(found.violation, -float(slopes.min()))
    return replace(found, beta=found.beta[:n], fitted=found.fitted[:n], epsilon=found.epsilon[:n], violation=violation)


def _joining(slopes: Floats, taken: Ints, tol: float) -> Ints:
    lowest = (slopes <= np.r_[slopes[1:], np.inf]) & (slopes <= np.r_[np.inf, slopes[:-1]])
    wanted = (slopes < -tol) & (lowest | (np.arange(len(slopes)) % STRIDE == 0))
    wanted[taken] = False
    found = np.flatnonzero(wanted)
    return found[np.argsort(slopes[found])[:MOST_JOINING]]


def _extended(problem: DualProblem, rises: int) -> DualProblem:
    """A rise is a row with only a lower edge, at 0, and no slack."""
    zeros = np.zeros(rises)
    sides = np.zeros(len(problem.y), np.int64) if problem.censoring is None else problem.censoring
    return replace(
        problem,
        y=np.r_[problem.y, zeros],
        epsilon=np.r_[problem.epsilon, zeros],
        bound=np.r_[problem.bound, zeros + np.inf],
        diagonal=np.r_[problem.diagonal, zeros],
        censoring=np.r_[sides, np.ones(rises, np.int64)],
    )


@dataclass(frozen=True, eq=False, kw_only=True)
class _Bordered(Gram):
    """The kernel matrix with a further row and column for each rise."""

    products: Products
    rises: Rises

    def take(self, rows: Ints) -> Gram:
        """The rows must be in order."""
        count = int(np.searchsorted(rows, len(self.x)))
        rises = self.rises.take(rows[count:] - len(self.x))
        points = np.vstack([self.x[rows[:count]], rises.ends, rises.starts])
        matrix = padded_matrix(self.kernel, points, points, Progress())[:, : len(points)]
        for _ in range(2):
            matrix = np.vstack([matrix[:count], rises.differences(matrix[count:].T).T]).T
        return Gram(self.kernel, points[: len(rows)], np.ascontiguousarray(matrix))

    def add_product(
        self, rows: Ints, weights: Floats, out: Floats, progress: Progress, among: Ints | None = None
    ) -> None:
        n, count = len(self.x), int(np.searchsorted(rows, len(self.x)))
        ends, at_ends = np.vstack([self.rises.ends, self.rises.starts]), np.zeros(2 * len(self.rises))
        if count:
            self.products.add_product(rows[:count], weights[:count], out[:n], progress)
            add_sums(self.kernel, self.x[rows[:count]], weights[:count], ends, at_ends, progress)
        if count < len(rows):
            sources, coefficients = self.rises.take(rows[count:] - n).spread(weights[count:])
            add_sums(self.kernel, sources, coefficients, self.x, out[:n], progress)
            add_sums(self.kernel, sources, coefficients, ends, at_ends, progress)
        out[n:] += self.rises.differences(at_ends)

    def uncertainty(self, beta: Floats) -> float:
        return self.products.uncertainty(beta[: len(self.x)])
