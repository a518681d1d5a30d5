"""The one door to the solvers."""

from collections.abc import Callable

import numpy as np

from engine.arrays import Floats
from engine.errors import Refusal
from engine.progress import Progress
from engine.solvers.certificate import certify
from engine.solvers.expansion import Expansion
from engine.solvers.problem import DualProblem, Solution

MAX_QP_ROWS = 5_000


def solve(
    problem: DualProblem,
    *,
    solver: str = "auto",
    tol: float | None = None,
    start: Floats | None = None,
    progress: Progress | None = None,
    on_iteration: Callable[[float, float], None] | None = None,
) -> Solution:
    """`on_iteration` is given the primal and dual objectives at each of the QP's iterations."""
    from engine.solvers.qp import solve_qp

    if len(problem.y) > MAX_QP_ROWS:
        raise Refusal(f"The QP solver takes at most {MAX_QP_ROWS:,} rows, and this table has {len(problem.y):,}.")
    kernel = problem.kernel.spanning(problem.x)
    gram = kernel.matrix(problem.x, problem.x)

    def watch(beta: Floats) -> None:
        found = certify(problem, beta, gram @ beta)
        if on_iteration:
            on_iteration(found.primal, found.dual)

    beta = solve_qp(problem, gram, progress or Progress(), watch if on_iteration else None)
    product = gram @ beta
    found = certify(problem, beta, product)
    support = np.flatnonzero(beta)
    function = Expansion(kernel, problem.x[support], beta[support], found.offset)
    return Solution(
        beta, function, product + found.offset, found.epsilon, found.primal, found.dual, "qp", found.violation
    )


def warm_up() -> None:
    """Load all compiled code."""
