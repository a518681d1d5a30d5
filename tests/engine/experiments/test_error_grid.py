import numpy as np
import pytest
from sklearn.svm import SVR

from engine.data.recipe import Recipe
from engine.data.synthetic import draw
from engine.experiments import error_grid
from engine.experiments.error_grid import COSTS, ErrorGrid
from engine.experiments.setup import Setup
from engine.experiments.sweep import sweep
from engine.progress import Progress
from engine.solvers.certificate import certify
from engine.solvers.kernels import KERNEL_NAMES
from engine.solvers.problem import DualProblem


@pytest.mark.parametrize("rows", [2, 5, 100])
@pytest.mark.parametrize("slack", [1, 2])
@pytest.mark.parametrize("name", KERNEL_NAMES)
def test_every_fit_of_the_sweep_passes_the_solvers_certificate(name, slack, rows):
    kernel, epsilons, ones = Setup(kernel=name).full_kernel(), np.array([0, 0.1, 0.3, 5]), np.ones(rows)
    x, y = draw(Recipe(rows=rows))
    x[-1] = x[0]
    gram = kernel.matrix(x, x)
    solutions = sweep(gram, y, epsilons, COSTS, slack, 1e-5, Progress().stop_flag)
    for row, column in np.ndindex(solutions.shape[:2]):
        bound, diagonal = (COSTS[column], 0) if slack == 1 else (np.inf, 0.5 / COSTS[column])
        problem = DualProblem(kernel, x, y, epsilons[row] * ones, bound * ones, diagonal * ones)
        beta, offset = solutions[row, column, :-1], solutions[row, column, -1]
        found = certify(problem, beta, gram @ beta)
        assert found.violation < 1e-5
        assert offset == pytest.approx(found.offset, abs=1e-5)


def test_the_least_errors_agree_with_a_loop_on_scikit_learn():
    grid = ErrorGrid(Setup(Recipe(rows=40), "rbf"))
    x, y = draw(grid.setup.recipe, (3,))
    found = grid.least_errors(0.2, (3,), Progress())
    for index in (0, 6, 15):
        peers = [SVR(gamma=grid.kernel.gamma, C=cost, epsilon=0.02 * index, tol=1e-6).fit(x, y) for cost in COSTS]
        misses = np.array([peer.predict(grid.test_x) - grid.test_y for peer in peers])
        assert found[:2, index] == pytest.approx([np.abs(misses).mean(1).min(), (misses**2).mean(1).min()], rel=1e-3)


@pytest.mark.parametrize("slack", [1, 2])
def test_the_general_solvers_give_what_the_sweep_gives(slack, monkeypatch):
    grid = ErrorGrid(Setup(Recipe(rows=30), slack=slack))
    swept = grid.least_errors(0.2, (0,), Progress())
    monkeypatch.setitem(error_grid._MOST_SWEPT_ROWS, slack, 0)
    np.testing.assert_allclose(grid.least_errors(0.2, (0,), Progress())[:2], swept[:2], rtol=0.01)
