"""Censored rows and rises, against the primal problem as cvxopt solves it from the plain kernel matrix."""

from dataclasses import replace

import numpy as np
import pytest
from cvxopt import matrix, solvers

from svr_lab.engine.errors import Refusal
from svr_lab.engine.solvers.problem import Rises
from svr_lab.engine.solvers.solve import solve
from tests.engine.solvers.reference import KERNELS, make_problem

GRID = np.linspace(-1.5, 1.5, 41)[:, None]
RISES = Rises(GRID[:-1], GRID[1:], np.diff(GRID[:, 0]))


def stepped(rows, seed, kernel, censored, rising, **formulation):
    rng = np.random.default_rng(seed)
    x = rng.uniform(-1.5, 1.5, (rows, 1))
    y = np.tanh(5 * x[:, 0]) + 0.2 * np.sin(6 * x[:, 0]) + 0.2 * rng.normal(size=rows)
    sides = (y > 0.9).astype(np.int64) - (y < -0.8) if censored else None
    problem = make_problem(kernel, x, np.clip(y, -0.8, 0.9) if censored else y, 5.0, 0.1, **formulation)
    return replace(problem, censoring=sides, rises=RISES if rising else None)


def primal_optimum(problem):
    """The objective and the fitted values. The unknowns are weights on features, the offset and the slacks."""
    n, points = len(problem.y), np.vstack([problem.x, GRID])
    values, vectors = np.linalg.eigh(problem.kernel.matrix(points, points))
    features = (vectors * np.sqrt(np.maximum(values, 0)))[:, values > 1e-12 * values[-1]]
    rank, sides = features.shape[1], np.zeros(n) if problem.censoring is None else problem.censoring
    fitted, slack = np.hstack([features[:n], np.ones((n, 1)), np.zeros((n, n))]), np.eye(n, rank + 1 + n, rank + 1)
    lines = [(-fitted - slack)[sides >= 0], (fitted - slack)[sides <= 0], -slack]
    limits = [(problem.epsilon - problem.y)[sides >= 0], (problem.epsilon + problem.y)[sides <= 0], np.zeros(n)]
    if problem.rises:
        lines.append(np.pad(-np.diff(features[n:], axis=0), ((0, 0), (0, 1 + n))))
        limits.append(np.zeros(len(GRID) - 1))
    squared = problem.diagonal.any()
    quadratic = np.diag(np.r_[np.ones(rank), 0, 1 / problem.diagonal if squared else np.zeros(n)])
    linear = np.r_[np.zeros(rank + 1), np.zeros(n) if squared else problem.bound]
    options = {"show_progress": False, "abstol": 1e-9, "reltol": 1e-9}
    found = solvers.qp(*map(matrix, (quadratic, linear, np.vstack(lines), np.concatenate(limits))), options=options)
    return found["primal objective"], fitted @ np.ravel(found["x"])


def check(problem, solver="auto"):
    solution, (objective, fitted) = solve(problem, solver=solver), primal_optimum(problem)
    assert solution.violation <= 1e-3
    assert solution.dual == pytest.approx(objective, rel=1e-3)
    assert solution.primal == pytest.approx(objective, rel=3e-3)
    assert solution.function(problem.x) == pytest.approx(fitted, abs=5e-3)
    if problem.rises:
        assert np.diff(solution.function(GRID)).min() > -1e-6
    if problem.censoring is not None:
        assert (solution.beta * problem.censoring >= 0).all()


@pytest.mark.parametrize(("censored", "rising"), [(True, False), (False, True), (True, True)])
@pytest.mark.parametrize("slack", [1, 2])
@pytest.mark.parametrize("name", KERNELS)
def test_small_problems(name, slack, censored, rising):
    check(stepped(50, len(name), KERNELS[name], censored, rising, slack=slack))


@pytest.mark.parametrize(("name", "slack"), [("rbf", 1), ("rbf", 2), ("matern52", 1), ("laplacian", 1)])
def test_problems_too_large_to_solve_exactly(name, slack):
    check(stepped(530, 0, replace(KERNELS[name], gamma=3.0), True, True, slack=slack))


@pytest.mark.parametrize("slack", [1, 2])
def test_the_qp_takes_them_too(slack):
    check(stepped(60, 1, KERNELS["matern52"], True, True, slack=slack), "qp")


def test_a_falling_line_that_must_rise_is_flat():
    problem = stepped(40, 0, KERNELS["linear"], False, True, slack=2)
    check(replace(problem, y=-problem.y))


def test_the_rises_bind_in_these_problems():
    free = solve(stepped(50, 3, KERNELS["rbf"], False, False))
    assert np.diff(free.function(GRID)).min() < -0.01


def test_nu_takes_limits_but_no_rises():
    problem = stepped(60, 0, KERNELS["rbf"], True, False, nu=0.3)
    assert solve(problem).dual == pytest.approx(solve(problem, solver="qp").dual, rel=1e-4)
    with pytest.raises(Refusal, match="monotone"):
        solve(replace(problem, rises=RISES))
