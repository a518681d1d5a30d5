"""Which solvers a problem meets, and in what order."""

from __future__ import annotations

from collections.abc import Iterator
from typing import TYPE_CHECKING

import numpy as np

from engine.arrays import Floats
from engine.errors import Refusal
from engine.progress import Progress
from engine.solvers.blocks import descend
from engine.solvers.certificate import Candidate
from engine.solvers.exact import finish, finishing_cost
from engine.solvers.gram import Gram
from engine.solvers.limits import EXACT_ROWS, MAX_FULL_RANK_ROWS, MAX_QP_ROWS, MAX_STORED_ROWS
from engine.solvers.problem import DualProblem

if TYPE_CHECKING:
    from engine.solvers.factor import Factor

# From a warm start, so few rows need no rough pass before the exact one.
FEW_ROWS = 128
# With this many inputs, reading a kernel value is much faster than making it again.
MANY_INPUTS = 100
# Ridge regression on up to this many rows is solved soonest by one factorisation.
DIRECT_ROWS = 1200
# A problem is stiff, and SMO crawls, where C over the noise is above this. On one or two inputs any may be.
STIFF = 1500
# Beyond this many rows, a stiff problem is solved sooner afresh than from a start.
MOST_STIFF_WARM_ROWS = 6000

Attempts = Iterator[tuple[str, Candidate]]


class Strategy:
    """Offers one solver's candidate after another, and keeps what it learns of the kernel for the next problem."""

    def __init__(self, gram: Gram) -> None:
        self._gram, self._n = gram, len(gram.x)
        self._factor: Factor | None = None
        self._prepared = False

    def auto(
        self, problem: DualProblem, tol: float, refine: bool, start: Floats | None, progress: Progress
    ) -> Attempts:
        """With `refine`, a fit whose residuals turn out tiny is solved more closely than `tol`."""
        self._prepare(progress)
        if self._n > MOST_STIFF_WARM_ROWS and _ridge(problem) < 1 / STIFF:
            start = None
        for products in (self._factor, self._gram if self._n <= MAX_FULL_RANK_ROWS else None):
            if products is None:
                continue
            candidate = Candidate(problem, products, progress)
            if start is not None and (products is self._gram or self._n <= MOST_STIFF_WARM_ROWS):
                candidate.check(start)
            if self._n <= EXACT_ROWS:
                if start is None or self._n > FEW_ROWS:
                    descend(self._gram, candidate, tol, 1.0, progress)
                finish(self._gram, candidate, tol, progress)
                yield "active set", candidate
                continue
            names = self._improve(candidate, tol, [], progress.part(0, 0.9))
            if refine and candidate.violation <= tol and candidate.violation > 2 * (aim := _aim(candidate)):
                rough = candidate.beta.copy()
                names += self._improve(candidate, aim, names, progress.part(0.9, 1))
                if candidate.violation > tol:
                    candidate.check(rough)
            yield " + ".join(dict.fromkeys(names)) or "smo", candidate
            start = candidate.beta if candidate.violation < np.inf else None
        if self._n <= MAX_QP_ROWS:
            yield from self.qp(problem, progress)

    def qp(self, problem: DualProblem, progress: Progress) -> Attempts:
        from engine.solvers.qp import solve_qp

        gram = self._gram if self._gram.stored is not None else self._gram.held(progress)
        assert gram.stored is not None
        if not np.isfinite(gram.stored.diagonal()).all():
            return
        try:
            beta = solve_qp(problem, gram.stored[:, : self._n], progress)
        except (ArithmeticError, ValueError):  # cvxopt's ways of saying that rounding has made its system singular
            return
        candidate = Candidate(problem, gram, progress)
        candidate.check(beta)
        yield "qp", candidate
        finish(gram, candidate, 0.0, progress)
        yield "qp + active set", candidate

    def _prepare(self, progress: Progress) -> None:
        if self._prepared:
            return
        n, gram = self._n, self._gram
        if n > EXACT_ROWS:
            from engine.solvers.low_rank import find_factor

            self._factor = find_factor(gram, progress)
        if self._factor is None and n > MAX_FULL_RANK_ROWS:
            raise Refusal(
                f"The table has {n:,} rows, and above {MAX_FULL_RANK_ROWS:,} a fit needs a kernel of low rank: "
                "linear, polynomial, or a wide RBF on one or two inputs."
            )
        dear = gram.kernel.has_knots or gram.x.shape[1] >= MANY_INPUTS
        if self._factor is None and n <= (MAX_STORED_ROWS if dear else EXACT_ROWS):
            self._gram = gram.held(progress)
        self._prepared = True

    def _improve(self, candidate: Candidate, tol: float, earlier: list[str], progress: Progress) -> list[str]:
        """Newton's method where the kernel has a factor or a sketch, then SMO, then the active-set method, as far as
        each is needed. Gives the names of those used. `earlier` are those that made the candidate."""
        from engine.solvers.low_rank import find_sketch
        from engine.solvers.newton import newton_beta

        problem, gram, names = candidate.problem, self._gram, []
        ridge, direct = _ridge(problem), candidate.free == self._n <= DIRECT_ROWS
        stiff, exact = ridge < 1 / STIFF, candidate.products is not gram
        # From a start with few free rows, the active-set method is sooner there than Newton's method from nothing.
        warm = not earlier and candidate.beta.any()
        near = warm and candidate.free <= FEW_ROWS
        factor = self._factor if exact and not near else None
        if not (exact or direct or candidate.beta.any()) and (stiff or gram.x.shape[1] <= 2):
            factor = find_sketch(gram, ridge, stiff, progress)
        if factor is not None:
            names.append("newton")
            candidate.check(newton_beta(problem, factor, tol, progress.part(0, 0.7)))
            progress = progress.part(0.7, 1)
        # SMO would undo the balance of a stiff problem's free rows, unless they are too many for the exact method.
        balanced = factor is not None or (near and stiff) or "active set" in earlier
        patient = not balanced or finishing_cost(problem, candidate.free) > 1e9
        if candidate.violation > tol and patient and not (exact or direct):
            names.append("smo")
            descend(gram, candidate, tol, min(max(150 * ridge, 0.2), 1.0) if warm or stiff else 1.0, progress)
        if candidate.violation > (3 * tol if earlier else tol):
            names.append("active set")
            finish(gram, candidate, tol, progress)
        if candidate.violation > tol and not exact and finishing_cost(problem, candidate.free) == np.inf:
            descend(gram, candidate, tol, 1.0, progress)
        return names


def _ridge(problem: DualProblem) -> float:
    """The ridge that smooths about as much as this problem does. The tube stands in for the unknown noise."""
    noise = float(problem.epsilon.mean()) or 0.03 * problem.spread
    return float(problem.diagonal.mean()) or noise / float(problem.bound.mean())


def _aim(candidate: Candidate) -> float:
    """A violation that is small beside the larger residuals, but no finer than the bulk of the targets deserves."""
    some = slice(None, None, len(candidate.beta) // 500 + 1)
    y = candidate.problem.y[some]
    misses = np.sort(np.abs(y - candidate.outcome()[2][some]))
    bulk = np.sort(np.abs(y - np.sort(y)[len(y) // 2]))[3 * len(y) // 4] or candidate.problem.spread
    return float(max(1e-2 * misses[9 * len(y) // 10], 1e-5 * bulk))
