"""The routes that only tall or hard problems take, and what surrounds the solvers."""

import multiprocessing
import subprocess
import sys
import tracemalloc
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace

import numpy as np
import pytest
from sklearn.svm import SVR

from svr_lab.engine.errors import Refusal, Stopped
from svr_lab.engine.kernels import named
from svr_lab.engine.kernels.spline import Spline
from svr_lab.engine.progress import Progress
from svr_lab.engine.solvers import blocks, exact, factor, strategy, threads
from svr_lab.engine.solvers.limits import MAX_FULL_RANK_ROWS
from svr_lab.engine.solvers.solve import Workspace, solve
from tests.engine.solvers.reference import FORMULATIONS, KERNELS, make_problem, violation, wavy

# Each first solver, with the inputs and the C that lead to it.
ROUTES = {
    "smo": (named("rbf", gamma=0.2), 5, 3.0),
    "factor": (named("rbf", gamma=1.0), 1, 10.0),
    "sketch": (named("matern52", gamma=0.003), 3, 1e4),
    "line": (named("laplacian", gamma=2.0), 1, 1.0),
}


def routed(route, rows=2300, **formulation):
    kernel, inputs, cost = ROUTES[route]
    return make_problem(kernel, *wavy(rows, inputs), cost, **formulation)


@pytest.mark.parametrize("formulation", FORMULATIONS.values(), ids=FORMULATIONS)
@pytest.mark.parametrize("route", ROUTES)
def test_tall_problems_are_solved_and_reported_truly(route, formulation):
    problem = routed(route, weights=np.linspace(0.5, 2, 2300), **formulation)
    problem = replace(problem, epsilon=problem.epsilon * np.linspace(2, 0.5, 2300))
    solution = solve(problem)
    assert "qp" not in solution.solver
    assert solution.violation <= 1e-3
    assert violation(problem, solution.beta, solution.epsilon) == pytest.approx(solution.violation, abs=1e-6)
    assert solution.function(problem.x) == pytest.approx(solution.fitted, abs=1e-6)
    assert -1e-9 <= (solution.primal - solution.dual) / solution.primal <= 2e-3


def test_blocks_agree_with_libsvm():
    problem = routed("smo", 5000)
    expected = SVR(gamma=0.2, C=3, epsilon=0.1, tol=1e-4).fit(problem.x, problem.y).predict(problem.x[:500])
    assert solve(problem).fitted[:500] == pytest.approx(expected, abs=5e-3)


@pytest.mark.parametrize(("noise", "epsilon", "cost"), [(0.04, 0.025, 3e6), (0.04, 0.0, 1e8), (0.0, 1e-3, 1e5)])
def test_a_wide_kernel_with_a_huge_cost_converges_beyond_the_reach_of_the_qp(noise, epsilon, cost):
    problem = make_problem(named("rbf", gamma=0.02), *wavy(5200, 3, noise), cost, epsilon)
    solution = solve(problem)
    assert solution.solver.startswith("newton")
    assert violation(problem, solution.beta) <= 1e-3


@pytest.mark.parametrize("slack", [1, 2])
@pytest.mark.parametrize("noise", [0.0, 1e-3])
@pytest.mark.parametrize("name", ["rbf", "poly"])
def test_newton_is_exact_enough_by_itself_where_most_rows_are_free(name, noise, slack):
    random = np.random.default_rng(0)
    x = random.uniform(-1.7, 1.7, (12_000, 1))
    y = x[:, 0] + noise * random.normal(size=len(x))
    solution = solve(make_problem(KERNELS[name], x, y, 1e5, noise / 2, slack=slack))
    assert solution.solver.startswith("newton")
    assert solution.function(x) == pytest.approx(x[:, 0], abs=5e-4)


def test_small_noise_tightens_the_default_tolerance_but_not_a_given_one():
    problem = make_problem(named("matern32", gamma=0.5), *wavy(900, 3, 0.0), 10, 1e-3)
    assert solve(problem).violation < 1e-4 < solve(problem, tol=1e-2).violation <= 1e-2


@pytest.mark.parametrize("route", ROUTES)
def test_a_tight_tolerance_is_met(route):
    problem = routed(route, 900)
    assert violation(problem, solve(problem, tol=1e-7).beta) <= 1e-7


def test_a_factor_too_large_to_store_gives_the_same_fit(monkeypatch):
    problem = routed("factor", nu=0.5)
    stored = solve(problem, tol=1e-7)
    monkeypatch.setattr(factor, "MAX_STORED_FEATURES", 0)
    assert solve(problem, tol=1e-7).fitted == pytest.approx(stored.fitted, abs=1e-5)


@pytest.mark.parametrize("name", ["rbf", "linear", "poly", "spline"])
def test_a_kernel_of_low_rank_predicts_through_few_centres(name):
    problem = make_problem(KERNELS[name], *wavy(3000, 1), 0.1, 0.05)
    solution = solve(problem)
    assert len(solution.function.centres) < 60 < np.count_nonzero(solution.beta)
    assert solution.function(problem.x) == pytest.approx(solution.fitted, abs=1e-7)


def test_a_polynomial_of_high_degree_keeps_its_digits():
    x = np.linspace(-1.7, 1.7, 220)[:, None]
    y = np.tanh(3 * x[:, 0]) + np.random.default_rng(0).normal(0, 0.2, 220)
    function = solve(make_problem(named("poly", gamma=1.0, degree=9, coef0=1.0), x, y, 1000)).function
    assert len(function.centres) <= 10
    terms = (x.astype(np.longdouble) @ function.centres.T + 1) ** 9 * function.coefficients
    assert function(x) == pytest.approx((terms.sum(axis=1) + function.offset).astype(float), abs=1e-9)


@pytest.mark.parametrize("rows", [60, 900])
@pytest.mark.parametrize("route", ROUTES)
def test_any_start_leads_to_the_same_fit(route, rows):
    problem = routed(route, rows)
    cold, workspace = solve(problem), Workspace(problem.kernel, problem.x)
    neighbour = workspace.solve(replace(problem, epsilon=1.2 * problem.epsilon)).beta
    for start in (neighbour, -cold.beta, np.full(rows, 1e9)):
        assert workspace.solve(problem, start=start).fitted == pytest.approx(cold.fitted, abs=5e-3)


def test_a_good_start_saves_steps(monkeypatch):
    steps, take_steps = [], blocks.take_steps
    monkeypatch.setattr(blocks, "take_steps", lambda *given: (found := take_steps(*given), steps.append(found[1]))[0])
    problem = routed("smo", 1500)
    start, cold = solve(problem).beta, sum(steps)
    solve(replace(problem, epsilon=1.02 * problem.epsilon), start=start)
    assert sum(steps) - cold < cold / 2


@pytest.mark.parametrize("route", ROUTES)
def test_fits_repeat_exactly_and_their_progress_stays_in_range(route):
    fractions = []
    first = solve(routed(route), progress=Progress(lambda done, _: fractions.append(done)))
    assert np.array_equal(first.beta, solve(routed(route)).beta)
    assert 0 <= min(fractions) < max(fractions) <= 1


def solved(route):
    return solve(routed(route)).beta


@pytest.mark.parametrize("helpers", [0, 5])
def test_fits_made_side_by_side_are_the_same_with_any_number_of_helpers(monkeypatch, helpers):
    alone = [solved(route) for route in ROUTES]
    monkeypatch.setattr(threads, "HELPERS", helpers)
    monkeypatch.setattr(threads, "_crew", lambda crew=threads._Crew(): crew)  # noqa: B008
    with ThreadPoolExecutor(4) as pool:
        assert np.array_equal(list(pool.map(solved, [*ROUTES] * 2)), alone * 2)


@pytest.mark.skipif(sys.platform != "linux", reason="Only Linux forks safely")
@pytest.mark.filterwarnings("ignore:.*fork:DeprecationWarning")
def test_a_forked_process_fits_without_its_parents_helpers():
    here = solved("smo")
    with multiprocessing.get_context("fork").Pool(1) as pool:
        assert np.array_equal(pool.apply(solved, ("smo",)), here)


def test_smo_alone_solves_what_single_precision_would_blur(monkeypatch):
    """The limits are lowered, so that a short table meets what one with thousands of free rows does."""
    for module, limit, rows in ((blocks, "LARGEST_BLOCK", 256), (exact, "MAX_BLOCK", 0), (strategy, "MAX_QP_ROWS", 0)):
        monkeypatch.setattr(module, limit, rows)
    problem = make_problem(named("matern52", gamma=0.03), *wavy(800, 3), 1e6, epsilon=0.01)
    assert violation(problem, solve(problem, tol=1e-3).beta) <= 1e-3


def test_many_inputs_are_solved_from_a_stored_matrix():
    problem = make_problem(named("rbf", gamma=0.005), *wavy(1500, 200), 3.0)
    assert violation(problem, solve(problem, tol=1e-4).beta) <= 1e-4


@pytest.mark.parametrize(("route", "solver"), [*((route, "auto") for route in ROUTES), ("smo", "qp")])
def test_stop_ends_the_work_at_the_next_step(route, solver):
    reports = []
    progress = Progress(lambda *_: (reports.append(1), progress.stop()))
    with pytest.raises(Stopped):
        solve(routed(route, 900), solver=solver, progress=progress)
    assert len(reports) == 1


def test_stop_reaches_a_prediction():
    problem, progress = routed("smo", 100), Progress()
    progress.stop()
    with pytest.raises(Stopped):
        solve(problem).function(problem.x, progress)


def test_no_square_matrix_is_held_of_a_tall_table():
    problem = make_problem(named("rbf", gamma=0.2), *wavy(15_000, 4))
    tracemalloc.start()
    solve(problem).function(problem.x)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 100e6


def test_too_many_rows_for_the_kernel_are_refused_before_any_solving():
    reports = []
    with pytest.raises(Refusal, match="1,000,001 rows, and above 1,000,000"):
        solve(routed("line", MAX_FULL_RANK_ROWS + 1), progress=Progress(lambda *report: reports.append(report)))
    assert not reports


def test_infinitely_many_knots_need_degree_one():
    with pytest.raises(Refusal, match="must have degree 1"):
        solve(make_problem(Spline(degree=2, knots=0), *wavy(10, 1)))


def test_a_small_fit_loads_only_what_it_needs():
    script = "import sys; from svr_lab.engine.solvers.solve import warm_up; warm_up(100); print(*sys.modules)"
    loaded = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True, check=True).stdout.split()
    assert "svr_lab.engine.solvers.compiled.active_set" in loaded
    assert not {
        "cvxopt",
        "svr_lab.engine.solvers.compiled.features",
        "svr_lab.engine.solvers.compiled.line_sums",
    } & set(loaded)
