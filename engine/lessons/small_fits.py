"""The lessons' two ways to fit a few points: by the app's solver, and by the primal problem as it is written."""

from typing import Any

import numpy as np

from svr_lab.engine.arrays import Floats
from svr_lab.engine.kernels.kernel import Kernel
from svr_lab.engine.kernels.linear import Linear
from svr_lab.engine.solvers.problem import DualProblem, Solution
from svr_lab.engine.solvers.solve import solve

LINEAR = Linear()
# Far below what a readout shows, so that "the same" can be seen to mean the same.
TOLERANCE = 1e-9


def dual_problem(kernel: Kernel, x: Floats, y: Floats, epsilon: float, C: float, slack: int = 1) -> DualProblem:
    """The problem of these points in their own units, with nothing standardised."""
    bound, diagonal = (C, 0.0) if slack == 1 else (np.inf, 1 / (2 * C))
    ones = np.ones(len(y))
    return DualProblem(kernel, x.reshape(len(y), -1), y, epsilon * ones, bound * ones, diagonal * ones)


def linear_svr(features: Floats, y: Floats, epsilon: float, C: float, slack: int = 1) -> tuple[Floats, Solution]:
    """The weights w = Σ βᵢ φ(xᵢ), and the solution."""
    problem = dual_problem(LINEAR, features, y, epsilon, C, slack)
    solution = solve(problem, tol=TOLERANCE)
    return solution.beta @ problem.x, solution


def cone_program(P: Floats, q: Floats, G: Floats, h: Floats, cone: bool = False) -> tuple[Floats, Floats]:
    """The v that minimises ½ vᵀPv + qᵀv, and its multipliers. h − Gv is kept positive, or in the round `cone`."""
    from cvxopt import matrix, solvers

    dims: dict[str, Any] = {"l": 0 if cone else len(h), "q": [len(h)] if cone else [], "s": []}
    options = {"show_progress": False, "abstol": TOLERANCE, "reltol": TOLERANCE}
    found = solvers.coneqp(matrix(P), matrix(q), matrix(G), matrix(h), dims, options=options)
    return np.array(found["x"]).ravel(), np.array(found["z"]).ravel()


def line_without_signs(x: Floats, y: Floats, epsilon: float, C: float, slack: int) -> tuple[float, float, Floats]:
    """The slope, the intercept and the slacks (ξ, ξ*) of the primal problem without ξ ≥ 0 and ξ* ≥ 0."""
    rows = len(y)
    line = np.column_stack([x, np.ones(rows)])
    G = np.hstack([np.vstack([-line, line]), -np.eye(2 * rows)])
    h = np.concatenate([epsilon - y, epsilon + y])
    # With 1-norm slack every intercept ties. Charging for it picks 0, and changes nothing else.
    intercept, square, plain = (1.0, 0.0, C) if slack == 1 else (0.0, 2 * C, 0.0)
    P = np.diag([1.0, intercept, *[square] * (2 * rows)])
    found, _ = cone_program(P, np.array([0.0, 0.0, *[plain] * (2 * rows)]), G, h)
    return float(found[0]), float(found[1]), found[2:].reshape(2, rows)
