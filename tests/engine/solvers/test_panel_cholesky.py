import numpy as np
import pytest

from svr_lab.engine.progress import Progress
from svr_lab.engine.solvers.panel_cholesky import WIDTH, PanelCholesky


@pytest.mark.parametrize("size", [1, 5, WIDTH, WIDTH + 1, 2 * WIDTH + 50])
def test_it_solves_as_numpy_does(size):
    rng = np.random.default_rng(size)
    rows, right = rng.normal(size=(size, 7)), rng.normal(size=size)
    symmetric = rows @ rows.T
    cholesky = PanelCholesky(size, Progress())
    for gain in (0.5, 3.0):
        cholesky.factor(symmetric, gain, gain * symmetric.diagonal() + 1)
        assert cholesky.solve(right) == pytest.approx(np.linalg.solve(gain * symmetric + np.eye(size), right))
