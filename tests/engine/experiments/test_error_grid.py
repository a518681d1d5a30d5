import numpy as np
import pytest
from sklearn.svm import SVR

from svr_lab.engine.data.recipe import Recipe
from svr_lab.engine.data.synthetic import draw
from svr_lab.engine.experiments import error_grid
from svr_lab.engine.experiments.error_grid import USUAL_COSTS, ErrorGrid
from svr_lab.engine.experiments.setup import Setup
from svr_lab.engine.experiments.sweep import sweep
from svr_lab.engine.kernels import KERNEL_NAMES
from svr_lab.engine.progress import Progress


@pytest.mark.parametrize("rows", [2, 5, 100])
@pytest.mark.parametrize("slack", [1, 2])
@pytest.mark.parametrize("name", KERNEL_NAMES)
def test_every_fit_of_the_sweep_closes_its_duality_gap(name, slack, rows):
    kernel, epsilons = Setup(kernel=name).full_kernel(), np.array([0, 0.1, 0.3, 5])
    x, y = draw(Recipe(rows=rows))
    x[-1] = x[0]
    gram = kernel.matrix(x, x)
    solutions = sweep(gram, y, epsilons, USUAL_COSTS, slack, 1e-5, Progress().stop_flag)
    for row, column in np.ndindex(solutions.shape[:2]):
        beta, offset = solutions[row, column, :-1], solutions[row, column, -1]
        cost, epsilon = USUAL_COSTS[column], epsilons[row]
        norm, excess = beta @ gram @ beta / 2, np.maximum(np.abs(y - gram @ beta - offset) - epsilon, 0)
        primal = norm + cost * np.sum(excess**slack)
        dual = y @ beta - norm - epsilon * np.abs(beta).sum() - (slack - 1) * beta @ beta / (4 * cost)
        assert abs(beta.sum()) < 1e-6 and (slack == 2 or np.abs(beta).max() <= cost)
        assert primal == pytest.approx(dual, rel=1e-4, abs=1e-5 * cost)


def test_the_least_errors_agree_with_a_loop_on_scikit_learn():
    grid = ErrorGrid(Setup(Recipe(rows=40), "rbf"), Progress())
    x, y = draw(grid.setup.recipe, (3,))
    found = grid.least_errors(0.2, (3,), Progress())
    for index in (0, 6, 15):
        peers = [SVR(gamma=grid.kernel.gamma, C=cost, epsilon=0.02 * index, tol=1e-6).fit(x, y) for cost in USUAL_COSTS]
        misses = np.array([peer.predict(grid.test_x) - grid.test_y for peer in peers])
        assert found[:2, index] == pytest.approx([np.abs(misses).mean(1).min(), (misses**2).mean(1).min()], rel=1e-3)


@pytest.mark.parametrize("slack", [1, 2])
def test_the_general_solvers_give_what_the_sweep_gives(slack, monkeypatch):
    grid = ErrorGrid(Setup(Recipe(rows=30), slack=slack), Progress())
    swept = grid.least_errors(0.2, (0,), Progress())
    monkeypatch.setitem(error_grid._MOST_SWEPT_ROWS, slack, 0)
    np.testing.assert_allclose(grid.least_errors(0.2, (0,), Progress())[:2], swept[:2], rtol=0.01)


@pytest.mark.parametrize(("setup", "raised"), [(Setup(), False), (Setup(knots=0), True)])
def test_c_goes_higher_only_for_a_kernel_that_needs_it(setup, raised):
    grid = ErrorGrid(setup, Progress())
    assert (grid.costs[-1] > 1000) == raised
    assert np.median([grid.least_errors(0.2, (trial,), Progress())[0].min() for trial in range(9)]) < 0.06
