import numpy as np
import pytest
from sklearn.gaussian_process.kernels import Matern
from sklearn.metrics import pairwise

from svr_lab.engine.kernels import named
from svr_lab.engine.kernels.spline import Spline
from svr_lab.engine.progress import Progress
from svr_lab.engine.solvers import threads
from svr_lab.engine.solvers.evaluation import own_sums, padded_matrix
from svr_lab.engine.solvers.expansion import Expansion
from tests.engine.solvers.reference import KERNELS, wavy

GAMMA = 0.3


@pytest.mark.parametrize(
    ("kernel", "independent"),
    [
        (named("rbf", gamma=GAMMA), lambda a, b: pairwise.rbf_kernel(a, b, GAMMA)),
        (named("laplacian", gamma=GAMMA), lambda a, b: pairwise.laplacian_kernel(a, b, GAMMA)),
        (named("linear"), pairwise.linear_kernel),
        (named("poly", gamma=GAMMA, degree=4, coef0=0.7), lambda a, b: pairwise.polynomial_kernel(a, b, 4, GAMMA, 0.7)),
        (named("matern32", gamma=GAMMA), Matern((2 * GAMMA) ** -0.5, nu=1.5)),
        (named("matern52", gamma=GAMMA), Matern((2 * GAMMA) ** -0.5, nu=2.5)),
    ],
)
def test_kernels_are_scikit_learns(kernel, independent):
    x, _ = wavy(30, 3)
    assert kernel.matrix(x[:10], x) == pytest.approx(independent(x[:10], x), abs=1e-12)


def test_the_spline_is_a_product_of_sums_over_powers_and_knots():
    kernel = Spline(degree=2, knots=3, spans=((0, 1), (0, 2)))
    first = 1 + 0.48 + 0.48**2 + 0.48**2 + (0.1 * 0.3) ** 2
    second = 1 + 0.75 + 0.75**2 + 0.75**2
    assert kernel.matrix(np.array([[0.6, 0.5]]), np.array([[0.8, 1.5]])) == pytest.approx(first * second)


def test_infinitely_many_knots_are_the_limit_of_many():
    x, knots = np.linspace(0, 1, 9)[:, None], 2000
    finite, infinite = (Spline(degree=1, knots=count).spanning(x).matrix(x, x) for count in (knots, 0))
    line = 1 + x * x.T
    assert line + (finite - line) / knots == pytest.approx(infinite, abs=1e-3)


@pytest.mark.parametrize("inputs", [1, 2, 7])
@pytest.mark.parametrize("kernel", KERNELS.values(), ids=KERNELS)
def test_the_fast_sums_and_matrices_are_the_plain_kernel(kernel, inputs):
    x, weights = wavy(701, inputs)
    x[100], x[200] = 9, x[201]  # one too far out for dot products, and a duplicate
    kernel, centres = kernel.spanning(x[300:]), x[:555]
    plain = kernel.matrix(centres, x)
    close = {"rtol": 1e-12, "atol": 1e-12 * np.abs(plain).max()}
    np.testing.assert_allclose(padded_matrix(kernel, centres, x, Progress())[:, : len(x)], plain, **close)
    np.testing.assert_allclose(Expansion(kernel, centres, weights[:555], 2.0)(x), weights[:555] @ plain + 2, **close)
    np.testing.assert_allclose(kernel.diagonal(centres), plain.diagonal(), **close)
    if not kernel.has_basis:
        sums = own_sums(kernel, centres, weights[:555], Progress())
        np.testing.assert_allclose(sums, weights[:555] @ plain[:, :555], **close)


@pytest.mark.parametrize("name", ["rbf", "matern52"])
def test_rows_far_from_the_origin_keep_their_digits(name):
    x, weights = wavy(100, 4)
    kernel, x = named(name, gamma=GAMMA), x + 1.7e9
    assert Expansion(kernel, x, weights, 0.0)(x) == pytest.approx(kernel.matrix(x, x) @ weights, abs=1e-11)


def test_sums_do_not_depend_on_the_threads(monkeypatch):
    x, weights = wavy(2000, 5)
    shared = Expansion(named("rbf"), x, weights, 0.0)(x), own_sums(named("rbf"), x, weights, Progress())
    monkeypatch.setattr(threads, "HELPERS", 0)
    alone = Expansion(named("rbf"), x, weights, 0.0)(x), own_sums(named("rbf"), x, weights, Progress())
    assert np.array_equal(shared, alone)
