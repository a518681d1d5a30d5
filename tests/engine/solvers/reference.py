"""Problems for the solvers' tests, and a check of their answers that shares no code with them."""

import numpy as np

from svr_lab.engine.kernels import named
from svr_lab.engine.kernels.spline import Spline
from svr_lab.engine.solvers.problem import DualProblem

KERNELS = {
    **{name: named(name, gamma=0.4) for name in ("rbf", "matern32", "matern52", "laplacian", "linear")},
    "poly": named("poly", gamma=0.3, degree=3, coef0=1.0),
    "spline": Spline(degree=1, knots=12),
    "infinite spline": Spline(degree=1, knots=0),
}
FORMULATIONS = {"1-norm": {}, "2-norm": {"slack": 2}, "nu": {"nu": 0.4}, "no tube": {"epsilon": 0.0}}


def make_problem(kernel, x, y, C=1.0, epsilon=0.1, nu=None, slack=1, weights=1.0):
    ones = np.ones(len(y))
    cost = C * weights * ones
    if slack == 2:
        return DualProblem(kernel.spanning(x), x, y, epsilon * ones, np.inf * ones, 1 / (2 * cost))
    if nu is not None:
        return DualProblem(kernel.spanning(x), x, y, 0 * ones, cost, 0 * ones, nu * cost.sum())
    return DualProblem(kernel.spanning(x), x, y, epsilon * ones, cost, 0 * ones)


def wavy(rows, inputs, noise=0.2, seed=0):
    """Standardised samples of a smooth function."""
    random = np.random.default_rng(seed)
    x = random.normal(size=(rows, inputs))
    y = np.sin(2 * x[:, 0]) + 0.5 * x[:, -1] + noise * random.normal(size=rows)
    return (x - x.mean(axis=0)) / x.std(axis=0), (y - y.mean()) / y.std()


def violation(problem, beta, epsilon=None):
    """By how much no offset suits every row, from the plain kernel matrix. The constraints must hold."""
    epsilon = problem.epsilon if epsilon is None else epsilon
    spent = np.abs(beta).sum()
    assert abs(beta.sum()) <= 1e-8 * spent
    assert (np.abs(beta) <= problem.bound).all()
    if problem.budget is not None:
        assert spent <= problem.budget * (1 + 1e-8)
        assert epsilon[0] == 0 or spent >= problem.budget * (1 - 1e-8)
    residual = problem.y - problem.kernel.matrix(problem.x, problem.x) @ beta - problem.diagonal * beta
    at_least = (residual - np.where(beta < 0, -epsilon, epsilon))[beta < problem.bound]
    at_most = (residual + np.where(beta > 0, -epsilon, epsilon))[beta > -problem.bound]
    return max(at_least.max() - at_most.min(), 0.0)
