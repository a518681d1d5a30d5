"""Which solvers a problem meets, and in what order."""

from __future__ import annotations

from collections.abc import Iterator
from typing import TYPE_CHECKING

import numpy as np

from svr_lab.engine.arrays import Floats
from svr_lab.engine.errors import Refusal
from svr_lab.engine.progress import Progress
from svr_lab.engine.solvers.blocks import descend
from svr_lab.engine.solvers.certificate import Candidate
from svr_lab.engine.solvers.exact import finish, finishing_cost
from svr_lab.engine.solvers.gram import Gram
from svr_lab.engine.solvers.limits import EXACT_ROWS, MAX_FULL_RANK_ROWS, MAX_QP_ROWS, MAX_STORED_ROWS
from svr_lab.engine.solvers.problem import DualProblem
from svr_lab.engine.solvers.tally import Tally

if TYPE_CHECKING:
    from svr_lab.engine.solvers.factor import Factor

# From a warm start, so few rows, or free rows, need no rough pass before the exact one.
FEW_ROWS = 128
# With this many inputs, reading a kernel value is much faster than making it again.
MANY_INPUTS = 160
# Ridge regression on up to this many rows is solved soonest by one factorisation.
DIRECT_ROWS = 1200
# A problem is stiff, and SMO crawls, where its ridge is below this. On one or two inputs any may be.
STIFF = 1 / 1500
# Up to this many rows on one input, and twice as many on more, a problem that isn't stiff gains nothing from a factor.
QUICK_ROWS = 1400
# Beyond this many rows, a stiff problem is solved sooner afresh than from a start.
MOST_STIFF_WARM_ROWS = 6000

Attempts = Iterator[tuple[str, Candidate]]


class Strategy:
    """Offers one solver's candidate after another, and keeps what it learns of the kernel for the next problem."""

    def __init__(self, gram: Gram) -> None:
        self._gram, self._n = gram, len(gram.x)
        self._factor: Factor | None = None
        self._prepared_for: set[bool] = set()

    def auto(
        self, problem: DualProblem, tol: float, refine: bool, start: Floats | None, tally: Tally, progress: Progress
    ) -> Attempts:
        """With `refine`, a fit whose residuals turn out tiny is solved more closely than `tol`."""
        self._prepare(problem, progress)
        if self._n > MOST_STIFF_WARM_ROWS and _ridge(problem) <= STIFF:
            start = None
        names: list[str] = []
        for products in (self._factor, self._gram if self._n <= MAX_FULL_RANK_ROWS else None):
            if products is None:
                continue
            candidate = Candidate(problem, products, progress, tally=tally)
            if start is not None and (products is self._gram or self._n <= MOST_STIFF_WARM_ROWS):
                candidate.check(start)
            if self._n <= EXACT_ROWS:
                if start is None or self._n > FEW_ROWS:
                    descend(self._gram, candidate, tol, 1.0, progress)
                finish(self._gram, candidate, tol, progress)
                yield "active set", candidate
                continue
            names += self._improve(candidate, tol, [], progress.part(0, 0.9))
            if refine and candidate.violation <= tol and candidate.violation > 2 * (aim := _aim(candidate)):
                rough = candidate.beta.copy()
                names += self._improve(candidate, aim, names, progress.part(0.9, 1))
                if candidate.violation > tol:
                    candidate.check(rough)
            yield " + ".join(dict.fromkeys(names)) or "warm start", candidate
            start = candidate.beta if candidate.violation < np.inf else None
        if self._n <= MAX_QP_ROWS:
            yield from self.qp(problem, tally, progress)

    def qp(self, problem: DualProblem, tally: Tally, progress: Progress) -> Attempts:
        from svr_lab.engine.solvers.qp import solve_qp

        gram = self._gram if self._gram.stored is not None else self._gram.held(progress)
        assert gram.stored is not None
        if not np.isfinite(gram.stored.diagonal()).all():
            return
        try:
            beta = solve_qp(problem, gram.stored[:, : self._n], progress, lambda _: tally.add(1))
        except (ArithmeticError, ValueError):  # cvxopt's ways of saying that rounding has made its system singular
            return
        candidate = Candidate(problem, gram, progress, tally=tally)
        candidate.check(beta)
        yield "qp", candidate
        finish(gram, candidate, 0.0, progress)
        yield "qp + active set", candidate

    def _prepare(self, problem: DualProblem, progress: Progress) -> None:
        n, gram, easy = self._n, self._gram, self._is_easy(problem)
        if self._factor is not None or easy in self._prepared_for:
            return
        if n > EXACT_ROWS and not self._is_quick(problem):
            from svr_lab.engine.solvers.low_rank import find_factor

            self._factor = find_factor(gram, progress, easy)
        if self._factor is None and n > MAX_FULL_RANK_ROWS:
            raise Refusal(
                f"The table has {n:,} rows, and above {MAX_FULL_RANK_ROWS:,} a fit needs a kernel of low rank: "
                "linear, polynomial, or a wide RBF on one or two inputs."
            )
        dear = gram.kernel.has_basis or gram.x.shape[1] >= MANY_INPUTS
        if self._factor is None and not self._prepared_for:
            held = n <= (MAX_STORED_ROWS if dear else EXACT_ROWS)
            self._gram = gram.held(progress) if held else gram.merging_repeats()
        self._prepared_for.add(easy)

    def _is_easy(self, problem: DualProblem) -> bool:
        """Whether SMO would need only a few passes over the kernel."""
        return self._gram.kernel.is_stationary and _ridge(problem) > STIFF and not problem.rises

    def _is_quick(self, problem: DualProblem) -> bool:
        """Whether SMO would be done before a factor was found and used."""
        return self._n <= QUICK_ROWS * min(self._gram.x.shape[1], 2) and self._is_easy(problem)

    def _improve(self, candidate: Candidate, tol: float, earlier: list[str], progress: Progress) -> list[str]:
        """Newton's method, SMO and the active-set method, as far as each suits and is needed. Gives the names of
        those used. `earlier` are those that made the candidate, if it is only being refined."""
        from svr_lab.engine.solvers.newton import newton_beta

        problem, gram, names = candidate.problem, self._gram, []
        warm = bool(candidate.beta.any()) and not earlier
        if (factor := self._factor_for(candidate, warm, progress)) is not None:
            names.append("newton")
            candidate.check(newton_beta(problem, factor, tol, candidate.tally, progress.part(0, 0.7)))
            progress = progress.part(0.7, 1)
        patience = self._patience(candidate, warm, [*earlier, *names])
        if patience and candidate.violation > tol:
            names.append("smo")
            descend(gram, candidate, tol, patience, progress)
        if candidate.violation > (3 * tol if earlier else tol):
            names.append("active set")
            finish(gram, candidate, tol, progress)
            if self._factor is None and finishing_cost(problem, candidate.free) == np.inf:
                descend(gram, candidate, tol, 1.0, progress)
        return names

    def _factor_for(self, candidate: Candidate, warm: bool, progress: Progress) -> Factor | None:
        """The exact factor or a sketch, if Newton's method should go first. It always starts from nothing."""
        from svr_lab.engine.solvers.low_rank import find_sketch

        if candidate.products is not self._gram:
            return None if warm and candidate.free <= FEW_ROWS else self._factor
        ridge = _ridge(candidate.problem)
        if candidate.beta.any() or self._is_direct(candidate) or (ridge > STIFF and self._gram.x.shape[1] > 2):
            return None
        return None if self._is_quick(candidate.problem) else find_sketch(self._gram, ridge, ridge <= STIFF, progress)

    def _patience(self, candidate: Candidate, warm: bool, used: list[str]) -> float:
        """How long SMO may go on, as a multiple of what the active-set method would cost. 0 passes SMO over."""
        ridge = _ridge(candidate.problem)
        low_rank = candidate.products is not self._gram or (self._factor is not None and ridge <= STIFF)
        if low_rank or self._is_direct(candidate):
            return 0.0
        # Single precision would undo the balance of the free rows, which is only worth it where they are very many.
        if "newton" in used or "active set" in used or (warm and ridge <= STIFF and candidate.free <= FEW_ROWS):
            return float(finishing_cost(candidate.problem, candidate.free) > 1e9)
        if warm:  # the stiffer the problem, the less SMO gains from a start
            return min(ridge / STIFF, 1.0) ** 2
        # With no start, SMO leaves more rows on the wrong side of a bound than that cost allows for.
        return 1.0 if used or candidate.free == self._n else 4.0

    def _is_direct(self, candidate: Candidate) -> bool:
        return candidate.free == self._n <= DIRECT_ROWS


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
    return float(max(1e-2 * misses[9 * len(y) // 10], 1e-5 * bulk, candidate.doubt))
