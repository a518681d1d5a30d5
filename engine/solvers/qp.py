"""The reference solver: cvxopt's interior-point method on the 2n variables α and α*, where β = α − α*."""

from collections.abc import Callable

import numpy as np
from cvxopt import matrix, solvers, spmatrix

from svr_lab.engine.arrays import Floats
from svr_lab.engine.progress import Progress
from svr_lab.engine.solvers.panel_cholesky import PanelCholesky
from svr_lab.engine.solvers.problem import DualProblem

OPTIONS = {"show_progress": False, "abstol": 1e-13, "reltol": 1e-13, "feastol": 1e-10, "maxiters": 60, "refinement": 1}
TYPICAL_ITERATIONS = 20
FAR_EDGE = 1e3

Watcher = Callable[[Floats], None]


def solve_qp(problem: DualProblem, gram: Floats, progress: Progress, watch: Watcher | None = None) -> Floats:
    """β, with exact zeros and bounds. `watch` is given the β of each iteration."""
    program = _Program(problem, gram, progress, watch)
    found = solvers.coneqp(
        program.quadratic,
        matrix(program.linear),
        program.inequalities,
        matrix(program.limits),
        A=matrix(program.equalities),
        b=matrix(program.totals),
        kktsolver=program.factor,
        options=OPTIONS,
    )
    return program.round(_view(found["x"]), _view(found["z"]))


def _view(vector: matrix) -> Floats:
    return np.asarray(vector)[:, 0]


class _Program:
    """The problem in cvxopt's terms. Its tolerances are partly absolute, so y and β are brought near 1."""

    def __init__(self, problem: DualProblem, gram: Floats, progress: Progress, watch: Watcher | None) -> None:
        self.problem, self.gram, self.progress, self.watch = problem, gram, progress, watch
        self.n = n = len(problem.y)
        self.bounded = bool(np.isfinite(problem.bound).all())
        self.y_unit = problem.spread
        natural = self.y_unit / (float(np.mean(gram.diagonal() + problem.diagonal)) or 1.0)
        self.unit = min(float(problem.bound.mean()), natural)
        self.gain = self.unit / self.y_unit
        self.diagonal = np.tile(problem.diagonal, 2) * self.gain
        y = problem.y - problem.y.mean()
        epsilon = problem.epsilon if problem.budget is None else 0.0
        self.linear = np.concatenate([epsilon - y, epsilon + y]) / self.y_unit
        # A bound of 0 would leave no interior, so an absent edge is put out of reach.
        self.linear[np.concatenate(problem.limits) == 0] = FAR_EDGE * max(np.abs(self.linear).max(), 1)

        self.signs = np.array([-1.0, 1.0] if self.bounded else [-1.0])
        rows = np.arange(2 * n * len(self.signs))
        self.inequalities = spmatrix(np.repeat(self.signs, 2 * n), rows.tolist(), (rows % (2 * n)).tolist())
        self.limits = np.concatenate([np.zeros(2 * n), np.tile(problem.bound, 2) / self.unit])[: len(rows)]
        self.equalities, self.totals = np.repeat([[1.0, -1.0]], n, axis=1), np.zeros(1)
        if problem.budget is not None:
            self.equalities = np.vstack([self.equalities, np.ones(2 * n)])
            self.totals = np.array([0.0, problem.budget / self.unit])
        self.system = PanelCholesky(n, progress)
        self.iterations = 0
        self.latest = np.zeros(n)

    def quadratic(self, x: matrix, out: matrix, alpha: float = 1.0, beta: float = 0.0) -> None:
        self.progress.check()
        values = _view(x)
        product = self.gain * (self.gram @ (values[: self.n] - values[self.n :]))
        _view(out)[:] = alpha * (np.concatenate([product, -product]) + self.diagonal * values) + beta * _view(out)
        self.latest = (values[: self.n] - values[self.n :]) * self.unit

    def factor(self, scaling: dict[str, matrix]) -> Callable[[matrix, matrix, matrix], None]:
        """Eliminating α + α* leaves one n × n system for each iteration."""
        n = self.n
        self.progress.report(1 - 0.1 ** (self.iterations / TYPICAL_ITERATIONS), "Solving the QP")
        if self.watch and self.iterations:
            self.watch(self.latest)
        self.iterations += 1
        inverse = _view(scaling["di"]).reshape(-1, 2 * n).copy()
        above, below = np.split(self.diagonal + (inverse**2).sum(axis=0), 2)
        both = above + below
        diagonal = self.gram.diagonal() * self.gain * (1 + 1e-15 * (n + 10)) + above * below / both
        self.system.factor(self.gram, self.gain, diagonal)

        def reduced(right: Floats) -> Floats:
            shared, beta = right[:n] + right[n:], self.system.solve((below * right[:n] - above * right[n:]) / both)
            return np.concatenate([(shared + below * beta) / both, (shared - above * beta) / both])

        responses = np.array([reduced(row) for row in self.equalities])
        schur = np.linalg.pinv(self.equalities @ responses.T, rcond=0)

        def solve(x: matrix, y: matrix, z: matrix) -> None:
            slack = _view(z).reshape(-1, 2 * n)
            step = reduced(_view(x) + self.signs @ (inverse**2 * slack))
            _view(y)[:] = schur @ (self.equalities @ step - _view(y))
            _view(x)[:] = step = step - _view(y) @ responses
            slack[:] = inverse * (np.outer(self.signs, step) - slack)

        return solve

    def round(self, x: Floats, z: Floats) -> Floats:
        """An interior point never touches a bound, but its multipliers show which bounds are active."""
        n, problem = self.n, self.problem
        alpha = x * self.unit
        typical = max(float(x.max()), 1e-6)
        alpha[x < z[: 2 * n] * typical] = 0
        if self.bounded:
            bound = np.tile(problem.bound, 2)
            alpha = np.where(self.limits[2 * n :] - x < z[2 * n :] * typical, bound, alpha)
        beta = np.clip(alpha[:n] - alpha[n:], -problem.limits[1], problem.limits[0])
        free = np.flatnonzero((beta != 0) & (np.abs(beta) < problem.bound))
        if len(free):
            beta[free] -= beta.sum() / len(free)
        return beta
