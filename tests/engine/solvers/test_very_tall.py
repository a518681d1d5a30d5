from dataclasses import replace

import numpy as np
import pytest
from sklearn.metrics.pairwise import laplacian_kernel
from sklearn.svm import SVR

from svr_lab.engine.errors import Stopped
from svr_lab.engine.kernels.matern import Laplacian
from svr_lab.engine.progress import Progress
from svr_lab.engine.solvers.problem import DualProblem
from svr_lab.engine.solvers.reduced import solve_reduced
from svr_lab.engine.solvers.solve import solve
from svr_lab.engine.solvers.very_tall import solve_very_tall

GAMMA = 0.5


def problem_of(function, rows, inputs, sigma=0.3, cost=3.0, gamma=GAMMA):
    random = np.random.default_rng(rows)
    x, each = random.uniform(-1, 1, (rows, inputs)), np.ones(rows)
    y = function(x) + sigma * random.normal(size=rows)
    return DualProblem(Laplacian(gamma=gamma), x, y, 0.6 * sigma * each, cost * each, 0 * each)


def slopes(x):
    return np.sin(2 * x[:, 0]) + x[:, 1] * x[:, 2]


def nystroem_features(x, centres):
    values, vectors = np.linalg.eigh(laplacian_kernel(centres, gamma=GAMMA))
    return laplacian_kernel(x, centres, gamma=GAMMA) @ vectors / np.sqrt(values)


def test_the_reduced_fit_is_libsvms_on_the_kernel_that_the_centres_span():
    problem = problem_of(slopes, 3000, 3)
    found = solve_reduced(problem, 25, 1e-4, Progress())
    features = nystroem_features(problem.x, found.function.centres)
    peer = SVR(kernel="linear", C=3.0, epsilon=0.18, tol=1e-6).fit(features, problem.y)
    assert len(found.function.centres) == 25
    assert found.violation <= 1e-4
    assert found.function(problem.x) == pytest.approx(peer.predict(features), abs=1e-3)
    assert found.fitted == pytest.approx(found.function(problem.x), abs=1e-6)


def test_with_2_norm_slack_and_no_tube_it_is_weighted_ridge_regression():
    problem = problem_of(slopes, 5000, 3)
    ridges = np.random.default_rng(1).uniform(0.2, 2, 5000)
    problem = replace(problem, epsilon=0 * ridges, bound=np.inf * ridges, diagonal=ridges)
    found = solve_reduced(problem, 30, 1e-5, Progress())
    design = np.c_[nystroem_features(problem.x, found.function.centres), np.ones(5000)]
    weighted = design.T / ridges
    weights = np.linalg.solve(weighted @ design + np.diag(np.r_[np.ones(30), 0]), weighted @ problem.y)
    assert found.function(problem.x) == pytest.approx(design @ weights, abs=1e-4)


def test_a_reading_beyond_a_limit_pulls_one_way_only():
    problem = problem_of(slopes, 6000, 3)
    below = problem.y < -0.5
    limited = replace(problem, y=np.maximum(problem.y, -0.5), censoring=-below.astype(np.int64))
    found = solve_reduced(limited, 60, 1e-3, Progress())
    assert found.beta[below].max() <= 0
    as_values = solve_reduced(replace(limited, censoring=None), 60, 1e-3, Progress())
    assert found.fitted[below].mean() < as_values.fitted[below].mean() - 0.05


def wiggles(x):
    return np.sin(400 * x[:, 0])


def ripples(x):
    return np.sin(14 * x[:, 0]) * np.sin(14 * x[:, 1])


@pytest.mark.parametrize(
    ("function", "inputs", "gamma", "most"), [(slopes, 3, 0.1, 0.8), (wiggles, 1, 30, 0.6), (ripples, 2, 3, 1.0)]
)
def test_all_rows_beat_an_exact_fit_of_the_sample_whatever_the_detail(function, inputs, gamma, most):
    problem = problem_of(function, 50_000, inputs, cost=1.0, gamma=gamma)
    found = solve_very_tall(problem, 10_000, problem.x[:, 0] if inputs == 1 else None, None, Progress())
    new = np.random.default_rng(1).uniform(-1, 1, (3000, inputs))
    own, sampled = (
        np.std(fit.function(new) - function(new)) for fit in (found, solve(problem.take(np.arange(10_000))))
    )
    assert own < most * sampled
    assert found.fitted == pytest.approx(found.function(problem.x), abs=1e-6)


def test_it_can_be_stopped():
    progress = Progress()
    progress.stop()
    with pytest.raises(Stopped):
        solve_very_tall(problem_of(slopes, 5000, 3), 1000, None, None, progress)
