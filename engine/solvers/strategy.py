"""Which solvers a problem meets, and in what order."""

from collections.abc import Iterator

import numpy as np

from engine.arrays import Floats
from engine.errors import Refusal
from engine.progress import Progress
from engine.solvers.blocks import descend
from engine.solvers.certificate import Candidate
from engine.solvers.exact import finish
from engine.solvers.expansion import Expansion
from engine.solvers.gram import Gram
from engine.solvers.kernels import Kernel
from engine.solvers.limits import EXACT_ROWS, MAX_FULL_RANK_ROWS, MAX_QP_ROWS, STORED_SPLINE_ROWS
from engine.solvers.low_rank import Factor, find_factor
from engine.solvers.newton import newton_beta
from engine.solvers.problem import DualProblem, Solution

# A fit with more support vectors than this is written through its factor's pivots.
MANY_SUPPORT_VECTORS = 1_000
# From a warm start, so few rows need no rough pass before the exact one.
FEW_ROWS = 128

Attempts = Iterator[tuple[str, Candidate]]


class Strategy:
    """Offers one solver's candidate after another, and keeps what it learns of the kernel for the next problem."""

    def __init__(self, kernel: Kernel, x: Floats) -> None:
        self.x = x = np.ascontiguousarray(x, float)
        # Since Σβ = 0, a linear kernel's solution is the same about any origin, and the mean is the most accurate.
        self._origin = x.mean(axis=0) if kernel.name == "linear" else None
        self._gram = Gram(kernel.spanning(x), x if self._origin is None else x - self._origin)
        self._factor: Factor | None = None
        self._prepared = False

    def auto(self, problem: DualProblem, tol: float, refine: bool, start: Floats | None, progress: Progress) -> Attempts:
        """With `refine`, a fit whose residuals turn out tiny is solved more closely than `tol`."""
        self._prepare(progress)
        n = len(self.x)
        for products in (self._factor, self._gram if n <= MAX_FULL_RANK_ROWS else None):
            if products is None:
                continue
            candidate = Candidate(problem, products, progress)
            if start is not None and products is self._gram:
                candidate.check(start)
            if n <= EXACT_ROWS:
                if start is None or n > FEW_ROWS:
                    descend(self._gram, candidate, tol, progress)
                finish(self._gram, candidate, tol, progress)
                yield "active set", candidate
                continue
            name = self._improve(candidate, tol, progress.part(0, 0.9))
            if refine and candidate.violation <= tol and candidate.violation > 2 * (aim := _aim(candidate)):
                rough = candidate.beta.copy()
                name = self._improve(candidate, aim, progress.part(0.9, 1))
                if candidate.violation > tol:
                    candidate.check(rough)
            yield name, candidate
            start = candidate.beta if candidate.violation < np.inf else None
        if n <= MAX_QP_ROWS:
            yield from self.qp(problem, progress)

    def qp(self, problem: DualProblem, progress: Progress) -> Attempts:
        from engine.solvers.qp import solve_qp

        gram = self._gram if self._gram.stored is not None else self._gram.held(progress)
        assert gram.stored is not None
        if np.isfinite(gram.stored.diagonal()).all():
            candidate = Candidate(problem, gram, progress)
            candidate.check(solve_qp(problem, gram.stored[:, : len(self.x)], progress))
            yield "qp", candidate
            finish(gram, candidate, 0.0, progress)
            yield "qp + active set", candidate

    def solution(self, name: str, candidate: Candidate, progress: Progress) -> Solution:
        beta, kernel, offset = candidate.beta.copy(), self._gram.kernel, -candidate.level
        support, factor, problem = beta.nonzero()[0], candidate.products, candidate.problem
        if self._origin is not None and len(support):
            slope = beta @ self._gram.x
            function = Expansion(kernel, slope[None, :], np.ones(1), offset - float(slope @ self._origin))
        elif isinstance(factor, Factor) and len(support) > max(MANY_SUPPORT_VECTORS, factor.rank):
            function = Expansion(kernel, factor.pivots, factor.coefficients(factor.weights(beta, progress)), offset)
        else:
            function = Expansion(kernel, self.x.take(support, axis=0), beta[support], offset)
        primal, dual, fitted = candidate.outcome()
        epsilon = problem.epsilon if problem.budget is None else np.full(len(beta), candidate.widening)
        return Solution(beta, function, fitted, epsilon, primal, dual, name, candidate.violation)

    def _prepare(self, progress: Progress) -> None:
        if self._prepared:
            return
        n, gram = len(self.x), self._gram
        self._factor = find_factor(gram, progress) if n > EXACT_ROWS else None
        if self._factor is None and n > MAX_FULL_RANK_ROWS:
            raise Refusal(
                f"The table has {n:,} rows, and above {MAX_FULL_RANK_ROWS:,} a fit needs a kernel of low rank: "
                "linear, polynomial, or a wide RBF on one or two inputs."
            )
        if self._factor is None and n <= (STORED_SPLINE_ROWS if gram.kernel.name == "spline" else EXACT_ROWS):
            self._gram = gram.held(progress)
        self._prepared = True

    def _improve(self, candidate: Candidate, tol: float, progress: Progress) -> str:
        """A fast method, and then the exact one if that was not enough. Gives their names."""
        if isinstance(candidate.products, Factor):
            name = "newton"
            candidate.check(newton_beta(candidate.problem, candidate.products, tol, progress))
        else:
            name = "smo"
            descend(self._gram, candidate, tol, progress)
        if candidate.violation <= tol:
            return name
        finish(self._gram, candidate, tol, progress)
        return f"{name} + active set"


def _aim(candidate: Candidate) -> float:
    """A violation that is small beside the larger residuals, but no finer than the bulk of the targets deserves."""
    some = slice(None, None, len(candidate.beta) // 500 + 1)
    y = candidate.problem.y[some]
    misses = np.sort(np.abs(y - candidate.outcome()[2][some]))
    bulk = np.sort(np.abs(y - np.sort(y)[len(y) // 2]))[3 * len(y) // 4] or candidate.problem.spread
    return float(max(1e-2 * misses[9 * len(y) // 10], 1e-5 * bulk))
