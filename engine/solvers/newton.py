"""Newton's method on the primal problem, through a low-rank factor.

2-norm slack is smooth as it is. The corner of 1-norm slack is rounded off over a width, which is the same as
a diagonal of width / U, and which is also the violation that results. The width is narrowed in stages.
"""

import numpy as np

from svr_lab.engine.arrays import Floats
from svr_lab.engine.progress import Progress
from svr_lab.engine.solvers.factor import Factor
from svr_lab.engine.solvers.primal import Primal
from svr_lab.engine.solvers.problem import DualProblem
from svr_lab.engine.solvers.tally import Tally

NARROWING = 6
# With this few rows in the rounded corner, beyond what the rank explains, the active-set method is sooner.
FEW_FREE = 200
MANY_FREE = 2000


def newton_beta(problem: DualProblem, factor: Factor, tol: float, tally: Tally, progress: Progress) -> Floats:
    """A β that is within `tol`, or is close and has few free rows. It may break the constraints by rounding."""
    primal = Primal(problem, factor, tally, progress)
    if problem.diagonal.any():
        primal.minimise(1.0, 1e-6 * tol)
        return primal.beta
    first = width = max(float(np.abs(primal.residual).mean()), tol)
    free = len(problem.y)
    while True:
        progress.report(min(np.log(2 * first / width) / np.log(6 * first / tol), 1), "Solving")
        primal.minimise(1 / width, 0.05 * width)
        free, before = len(primal.free), free
        few = free <= FEW_FREE + (factor.rank if 2 * free > before else factor.rank // 4)
        # Should rounding spoil the answer, so many free rows would leave the active-set method too much to do.
        thinning = MANY_FREE < free < 0.8 * before and width > tol / 100
        if few or (width <= tol / 3 and not thinning):
            primal.minimise(1 / width, 1e-6 * width)
            return primal.beta
        width = max(width / NARROWING, tol / 3 if width > tol / 3 else 0)
