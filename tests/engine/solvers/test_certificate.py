from dataclasses import replace

import numpy as np
import pytest

from svr_lab.engine.errors import Refusal
from svr_lab.engine.kernels import named
from svr_lab.engine.progress import Progress
from svr_lab.engine.solvers import newton, qp, strategy
from svr_lab.engine.solvers.certificate import Candidate
from svr_lab.engine.solvers.gram import Gram
from svr_lab.engine.solvers.low_rank import find_factor, find_sketch
from svr_lab.engine.solvers.solve import solve
from tests.engine.solvers.reference import FORMULATIONS, make_problem, violation, wavy


def checked(problem, *betas):
    candidate = Candidate(problem, Gram(problem.kernel, problem.x), Progress())
    for beta in betas:
        candidate.check(beta)
    return candidate


def do_nothing(*arguments):
    """A solver that fails without saying so."""


@pytest.mark.parametrize("formulation", FORMULATIONS.values(), ids=FORMULATIONS)
def test_it_passes_the_optimum_and_measures_a_wrong_answer(formulation):
    problem = make_problem(named("rbf"), *wavy(80, 2), **formulation)
    beta = solve(problem, solver="qp").beta
    assert checked(problem, beta).violation < 1e-6
    wrong = checked(problem, beta, 0.9 * beta)
    assert wrong.violation > 0.01
    assert wrong.violation == pytest.approx(violation(problem, wrong.beta, wrong.state[2] + wrong.widening))


def test_it_judges_only_a_feasible_beta():
    problem = make_problem(named("rbf"), *wavy(80, 2), nu=0.3)
    candidate = checked(problem, np.random.default_rng(0).normal(0.5, 2, 80))
    assert np.abs(candidate.beta).max() <= 1
    assert abs(candidate.beta.sum()) < 1e-9
    assert np.abs(candidate.beta).sum() <= problem.budget * (1 + 1e-9)


@pytest.mark.parametrize("wild", [np.nan, 1e16])
def test_a_wild_answer_fails_and_leaves_no_trace(wild):
    problem = make_problem(named("rbf"), *wavy(80, 2), slack=2)
    beta = solve(problem).beta
    assert checked(problem, wild * beta).violation > 1
    assert checked(problem, wild * beta, beta).violation < 1e-6


@pytest.mark.parametrize("rough", [False, True])
def test_a_factor_bounds_what_it_leaves_out(rough):
    x, beta = wavy(1500, 1)
    gram, rows = Gram(named("matern52" if rough else "rbf", gamma=2.0), x), np.arange(len(x))
    factor = find_sketch(gram, 1.0, False, Progress()) if rough else find_factor(gram, Progress())
    product = np.zeros(len(x))
    factor.add_product(rows, beta, product, Progress())
    assert np.abs(product - gram.kernel.matrix(x, x) @ beta).max() <= factor.uncertainty(beta)
    assert rough or factor.uncertainty(beta) < 1e-8


def test_the_active_set_method_takes_over_from_a_wrong_newton(monkeypatch):
    problem = make_problem(named("rbf"), *wavy(1500, 1))
    right = solve(problem)
    monkeypatch.setattr(newton, "newton_beta", lambda *_: right.beta[::-1].copy())
    solution = solve(problem)
    assert solution.solver == "newton + active set"
    assert solution.fitted == pytest.approx(right.fitted, abs=2e-3)


def test_each_solver_takes_over_from_the_last_and_no_wrong_answer_is_given(monkeypatch):
    problem = make_problem(named("rbf"), *wavy(520, 4))
    right = solve(problem)
    assert right.solver == "smo"
    for broken, successor in (("descend", "smo + active set"), ("finish", "qp")):
        monkeypatch.setattr(strategy, broken, do_nothing)
        solution = solve(problem)
        assert solution.solver == successor
        assert solution.fitted == pytest.approx(right.fitted, abs=2e-3)
    monkeypatch.setattr(qp, "solve_qp", lambda *_: right.beta / 2)
    with pytest.raises(Refusal, match="No solution passed the optimality check"):
        solve(problem)


def test_the_true_kernel_takes_over_where_a_factor_leaves_out_too_much(monkeypatch):
    problem = make_problem(named("rbf"), *wavy(1500, 1))
    factor = find_factor(Gram(problem.kernel, problem.x), Progress())
    monkeypatch.setattr(
        "svr_lab.engine.solvers.low_rank.find_factor", lambda *_: replace(factor, left=factor.left + 0.01)
    )
    solution = solve(problem)
    assert solution.violation == pytest.approx(violation(problem, solution.beta), abs=1e-9)
