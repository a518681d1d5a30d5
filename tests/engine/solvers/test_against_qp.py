"""The fast solvers give cvxopt's answers, over the kinds of problem that users bring."""

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from svr_lab.engine.solvers.limits import EXACT_ROWS
from svr_lab.engine.solvers.solve import solve
from tests.engine.kernels.made import random_kernel, rows
from tests.engine.solvers.reference import KERNELS, make_problem, violation, wavy

ORDINARY_COST = 100


@st.composite
def problems(draw, sizes):
    n, inputs, seed = draw(sizes), draw(st.sampled_from([1, 2, 3, 8])), draw(st.integers(0, 1000))
    kernel, random = KERNELS[draw(st.sampled_from(list(KERNELS)))], np.random.default_rng(seed)
    x, y = wavy(n, min(inputs, 3) if kernel.name == "spline" else inputs, draw(st.sampled_from([0.02, 0.3])), seed)
    if draw(st.booleans()):
        x[n // 2 :] = x[random.integers(0, n // 2, n - n // 2)]
    if draw(st.booleans()):
        x[:, 1:] = x[:, :1] + draw(st.sampled_from([0, 1e-3])) * x[:, 1:]
    formulation = draw(st.sampled_from([{}, {"slack": 2}, {"nu": 0.15}, {"nu": 0.7}]))
    weights = random.uniform(0.1, 3, n) if draw(st.booleans()) else 1.0
    cost, epsilon = 10.0 ** draw(st.integers(-3, 5)), draw(st.sampled_from([0.0, 0.03, 0.3]))
    x = x / 4 if kernel.name == "spline" else x
    return make_problem(kernel, x, y, cost, epsilon, weights=weights, **formulation), cost


def check(problem, cost):
    fast, exact = solve(problem), solve(problem, solver="qp")
    assert "qp" not in fast.solver
    assert violation(problem, fast.beta, fast.epsilon) <= 1.01e-3
    assert abs(fast.dual - exact.dual) <= 1e-3 * abs(exact.dual) + 1e-9
    difference = fast.function(problem.x) - exact.function(problem.x)
    assert np.abs(difference).max() <= (5e-3 if cost <= ORDINARY_COST else 2e-2)


@settings(max_examples=300)
@given(problems(st.integers(4, 120)))
def test_small_problems(drawn):
    check(*drawn)


@settings(max_examples=30)
@given(problems(st.integers(EXACT_ROWS + 1, 620)))
def test_problems_too_large_to_solve_exactly(drawn):
    check(*drawn)


@pytest.mark.parametrize("seed", range(33))
def test_sums_and_products(seed):
    x = rows(EXACT_ROWS + 40 if seed % 3 == 0 else 90, seed)
    y = np.sin(3 * x[:, 0]) + x[:, 1] * x[:, 3] + 0.2 * np.random.default_rng(seed).normal(size=len(x))
    check(make_problem(random_kernel(seed), x, y, 3.0, 0.1, **[{}, {"slack": 2}, {"nu": 0.4}, {}][seed % 4]), 3.0)
