"""The reference solver, against answers that owe nothing to it."""

import numpy as np
import pytest
from scipy.optimize import minimize
from sklearn.linear_model import Ridge
from sklearn.svm import SVR, NuSVR

from svr_lab.engine.errors import Refusal
from svr_lab.engine.kernels import named
from svr_lab.engine.solvers.limits import MAX_QP_ROWS
from svr_lab.engine.solvers.solve import solve
from tests.engine.solvers.reference import KERNELS, make_problem, wavy

ALL_X, ALL_Y = wavy(200, 3)
X, Y = ALL_X[:120], ALL_Y[:120]
WEIGHTS = np.random.default_rng(1).uniform(0.3, 3, len(Y))
LIBSVM_KERNELS = [KERNELS[name] for name in ("rbf", "linear", "poly")]


def libsvm(kind, kernel, weights=None, **settings):
    model = kind(kernel=kernel.name, **{name: getattr(kernel, name) for name in kernel.settings}, tol=1e-7, **settings)
    return model.fit(X, Y, weights)


@pytest.mark.parametrize("weights", [None, WEIGHTS], ids=["plain", "weighted"])
@pytest.mark.parametrize("epsilon", [0.0, 0.2])
@pytest.mark.parametrize("kernel", LIBSVM_KERNELS, ids=lambda kernel: kernel.name)
def test_it_predicts_as_svr_does(kernel, epsilon, weights):
    solution = solve(make_problem(kernel, X, Y, 3, epsilon, weights=1 if weights is None else weights), solver="qp")
    assert solution.solver == "qp"
    expected = libsvm(SVR, kernel, weights, C=3, epsilon=epsilon).predict(ALL_X)
    assert solution.function(ALL_X) == pytest.approx(expected, abs=1e-3)
    assert solution.primal == pytest.approx(solution.dual, rel=1e-6)


@pytest.mark.parametrize("nu", [0.1, 0.6, 1.0])
@pytest.mark.parametrize("kernel", LIBSVM_KERNELS, ids=lambda kernel: kernel.name)
def test_it_predicts_as_nu_svr_does(kernel, nu):
    solution = solve(make_problem(kernel, X, Y, 3, nu=nu), solver="qp")
    assert solution.function(ALL_X) == pytest.approx(libsvm(NuSVR, kernel, C=3, nu=nu).predict(ALL_X), abs=1e-3)
    assert np.mean(np.abs(solution.beta) == 3) <= nu
    assert np.mean(solution.beta != 0) >= nu


@pytest.mark.parametrize("kernel", LIBSVM_KERNELS, ids=lambda kernel: kernel.name)
def test_two_norm_slack_minimises_its_primal(kernel):
    values, vectors = np.linalg.eigh(kernel.matrix(ALL_X, ALL_X))
    features = np.column_stack([vectors * np.sqrt(np.maximum(values, 0)), np.ones(len(ALL_X))])

    def primal(unknowns):
        residual, w = Y - features[: len(Y)] @ unknowns, np.append(unknowns[:-1], 0)
        slack = np.sign(residual) * np.maximum(np.abs(residual) - 0.2, 0)
        return w @ w / 2 + 3 * slack @ slack, w - 6 * slack @ features[: len(Y)]

    best = minimize(primal, np.zeros(features.shape[1]), jac=True, method="L-BFGS-B", tol=1e-15)
    solution = solve(make_problem(kernel, X, Y, 3, 0.2, slack=2), solver="qp")
    assert solution.function(ALL_X) == pytest.approx(features @ best.x, abs=1e-4)
    assert solution.primal == pytest.approx(best.fun)


def test_two_norm_slack_without_a_tube_is_ridge_regression():
    solution = solve(make_problem(named("linear"), X, Y, 0.02, 0, slack=2, weights=WEIGHTS), solver="qp")
    assert solution.function(ALL_X) == pytest.approx(Ridge(25).fit(X, Y, WEIGHTS).predict(ALL_X), abs=1e-6)


def test_a_table_too_large_for_it_is_refused():
    with pytest.raises(Refusal, match="5,001 rows, and the dense QP takes at most 5,000"):
        solve(make_problem(named("rbf"), *wavy(MAX_QP_ROWS + 1, 3)), solver="qp")


@pytest.mark.parametrize("solver", ["auto", "qp"])
@pytest.mark.parametrize("coef0", [1e9, 1e40, 1e200])
def test_a_kernel_beyond_double_precision_is_refused(solver, coef0):
    with pytest.raises(Refusal, match="No solution passed"):
        solve(make_problem(named("poly", gamma=1.0, degree=3, coef0=coef0), *wavy(100, 1)), solver=solver)
