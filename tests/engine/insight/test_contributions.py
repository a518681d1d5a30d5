from itertools import permutations

import numpy as np
import pytest

from svr_lab.engine.insight.contributions import contribution_figure, contributions


def test_a_linear_effect_is_the_coefficient_times_the_distance_from_the_mean(plane):
    x = plane.fit.samples.x
    found = contributions(plane.fit, x[:4])
    assert found.effects == pytest.approx((x[:4] - x.mean(axis=0)) * [3, -1, 0], abs=0.02)
    assert found.baseline == pytest.approx(plane.fit.fitted.mean())


def test_they_are_shapley_values_and_add_up(fitted):
    x = np.random.default_rng(0).uniform(0, 1, (120, 3))
    fit, row = fitted(x, np.exp(2 * x.prod(axis=1) + x[:, 0])).fit, np.array([0.9, 0.8, 0.7])
    exact = np.zeros(3)
    for order in permutations(range(3)):
        rows = x.copy()
        for index in order:
            before, rows[:, index] = fit.model.predict(rows).mean(), row[index]
            exact[index] += (fit.model.predict(rows).mean() - before) / 6
    found = contributions(fit, np.array([row, np.full(3, np.nan)]))
    assert found.effects[0] == pytest.approx(exact, rel=0.05)
    assert found.baseline + found.effects[0].sum() == pytest.approx(fit.model.predict(row[None])[0], abs=1e-12)
    assert np.isnan(found.effects[1]).all()


def test_the_bars_add_up_when_the_smallest_are_joined(plane):
    row = plane.fit.samples.x[0]
    figure = contribution_figure(plane.fit, row, most=2)
    total = sum(bars.lengths.sum() for bars in figure.layers[:2])
    assert figure.y.categories[0] == "2 others"
    assert total == pytest.approx(plane.fit.fitted[0] - plane.fit.fitted.mean())
