import numpy as np
import pytest

from svr_lab.engine.insight import stepping
from svr_lab.engine.solvers.expansion import Expansion
from tests.engine.kernels.made import INPUTS, random_kernel, rows


@pytest.mark.parametrize("alone", [False, True])
@pytest.mark.parametrize("many", [1, INPUTS + 1])
def test_each_step_gives_the_value_at_its_own_row(monkeypatch, many, alone):
    monkeypatch.setattr(stepping, "MANY_FEATURES", many)
    monkeypatch.setattr(stepping, "MOST_CELLS", 20)
    starts, ends, steps = rows(2, 1), rows(2, 2), np.array([[2, 0, 1, 0], [0, 1, 1, 2]])
    for seed in range(24):
        function = Expansion(random_kernel(seed), rows(9), np.random.default_rng(seed).normal(size=9), 0.5)
        found = stepping.stepped_values(function, starts, ends, steps, alone)
        for step in range(3):
            moved = np.where(steps == step if alone else steps <= step, ends, starts)
            expected = function.kernel.matrix(moved, function.centres) @ function.coefficients + 0.5
            assert found[:, step] == pytest.approx(expected, rel=1e-7, abs=1e-7)
