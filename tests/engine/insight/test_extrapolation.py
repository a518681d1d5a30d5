import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from svr_lab.engine.data.samples import Samples
from svr_lab.engine.insight.extrapolation import beyond_range, unlike_fitted_rows


def correlated(rows, seed):
    rng = np.random.default_rng(seed)
    first = rng.normal(size=rows)
    return np.column_stack([first, 1000 * (first + 0.1 * rng.normal(size=rows))])


def test_the_ends_of_the_range_are_inside():
    samples = Samples.of_arrays(np.array([-1.0, 0.3, 1.0]), np.zeros(3))
    assert beyond_range(samples, np.array([[-1.001], [-1], [1], [2]]))[:, 0].tolist() == [True, False, False, True]


def test_an_unseen_combination_of_usual_values_is_marked():
    samples, new = Samples.of_arrays(correlated(300, 0), np.zeros(300)), np.array([[1.0, 1000], [1.0, -1000]])
    assert not beyond_range(samples, new).any()
    assert unlike_fitted_rows(samples, new).tolist() == [False, True]


def test_fresh_rows_like_the_fitted_ones_are_seldom_marked():
    samples = Samples.of_arrays(correlated(300, 0), np.zeros(300))
    assert unlike_fitted_rows(samples, correlated(5000, 1)).mean() < 0.02


@given(st.integers(2, 30), st.integers(2, 12), st.integers(0, 100))
def test_no_row_in_the_convex_hull_is_marked(rows, inputs, seed):
    rng = np.random.default_rng(seed)
    x = rng.lognormal(size=(rows, inputs))
    mixtures = np.vstack([x, rng.dirichlet(np.full(rows, 0.2), 50) @ x])
    assert not unlike_fitted_rows(Samples.of_arrays(x, np.zeros(rows)), mixtures).any()
