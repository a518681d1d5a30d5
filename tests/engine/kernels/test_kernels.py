from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace

import numpy as np
import pytest
from sklearn.gaussian_process.kernels import ExpSineSquared, Matern
from sklearn.gaussian_process.kernels import RationalQuadratic as PeerQuadratic
from sklearn.metrics import pairwise

from svr_lab.engine.kernels import KINDS, named
from svr_lab.engine.kernels.additive import Bends, Levels
from svr_lab.engine.kernels.category import Category
from svr_lab.engine.kernels.linear import Linear
from svr_lab.engine.kernels.on_arrays import value_of
from svr_lab.engine.kernels.periodic import Periodic
from svr_lab.engine.kernels.rational_quadratic import RationalQuadratic
from svr_lab.engine.kernels.rbf import RBF
from svr_lab.engine.kernels.spline import Spline
from svr_lab.engine.progress import Progress
from svr_lab.engine.solvers import threads
from svr_lab.engine.solvers.evaluation import add_own_sums, padded_matrix
from svr_lab.engine.solvers.expansion import Expansion
from svr_lab.engine.solvers.gram import Gram
from tests.engine.kernels.made import random_kernel, rows
from tests.engine.solvers.reference import KERNELS, wavy

GAMMA = 0.3


def own_sums(kernel, x, weights):
    """At every row of x, from its first rows."""
    sums = np.zeros(len(x))
    add_own_sums(kernel, x, np.arange(len(weights)), weights, sums, Progress())
    return sums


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
    np.testing.assert_allclose(own_sums(kernel, x, weights[:555]), weights[:555] @ plain, **close)
    np.testing.assert_allclose(padded_matrix(kernel, centres, centres, Progress())[:, :555], plain[:, :555], **close)


@pytest.mark.parametrize("name", ["rbf", "matern52", "laplacian"])
def test_rows_far_from_the_origin_keep_their_digits(name):
    x, weights = wavy(100, 4)
    kernel, x = named(name, gamma=GAMMA), x + 1.7e9
    assert Expansion(kernel, x, weights, 0.0)(x) == pytest.approx(kernel.matrix(x, x) @ weights, abs=1e-11)


def test_sums_do_not_depend_on_the_threads(monkeypatch):
    x, weights = wavy(2000, 5)
    shared = Expansion(named("rbf"), x, weights, 0.0)(x), own_sums(named("rbf"), x, weights)
    monkeypatch.setattr(threads, "HELPERS", 0)
    alone = Expansion(named("rbf"), x, weights, 0.0)(x), own_sums(named("rbf"), x, weights)
    assert np.array_equal(shared, alone)


def test_the_further_kinds_are_scikit_learns():
    x = np.linspace(-3, 3, 25)[:, None]
    assert Periodic(2 / 0.7**2, 1.3).matrix(x, x) == pytest.approx(ExpSineSquared(0.7, 1.3)(x), abs=1e-12)
    assert RationalQuadratic(0.5 / 0.7**2, 2.5).matrix(x, x) == pytest.approx(PeerQuadratic(0.7, 2.5)(x), abs=1e-12)
    assert Category().matrix(x.round(), x.round()) == pytest.approx(1.0 * (x.round() == x.round().T), abs=1e-20)


def test_terms_add_and_multiply_on_their_own_inputs_and_scales():
    x = rows(20)
    smooth, line, cycle = RBF(0.5, columns=(0, 2), scales=(4.0, 1.0)), Linear(columns=(1,)), Periodic(columns=(0,))
    plain = pairwise.rbf_kernel(x[:, [0, 2]] * [2, 1], gamma=0.5), np.outer(x[:, 1], x[:, 1]), cycle.matrix(x, x)
    assert ((smooth + 3 * line) * cycle).matrix(x, x) == pytest.approx((plain[0] + 3 * plain[1]) * plain[2])


@pytest.mark.parametrize("seed", range(33))
def test_the_compiled_loops_give_any_sum_of_products(seed):
    kernel, x, weights = random_kernel(seed), rows(700, seed), np.random.default_rng(seed).normal(size=600)
    plain = kernel.matrix(x[:600], x)
    close = {"rtol": 1e-12, "atol": 1e-12 * np.abs(plain).max()}
    assert np.linalg.eigvalsh(plain[:, :600])[0] > -1e-10 * plain.trace()
    np.testing.assert_allclose(padded_matrix(kernel, x[:600], x, Progress())[:, :700], plain, **close)
    np.testing.assert_allclose(own_sums(kernel, x, weights), weights @ plain, **close)
    np.testing.assert_allclose(kernel.diagonal(x[:600]), plain.diagonal(), **close)
    for size in (1.0, 1e7):  # the second sums k − 1
        np.testing.assert_allclose(Expansion(kernel, x[:600], size * weights, 0.0)(x) / size, weights @ plain, **close)


@pytest.mark.parametrize("kind", [kind for kind in KINDS.values() if kind.stationary], ids=lambda kind: kind.name)
def test_a_profile_less_its_peak_is_the_same_function(kind):
    term, s = kind(), np.geomspace(1e-3, 30, 40)
    whole, less = (value_of(each, s=s, **term.numbers) for each in (kind.profile, kind.profile_less_peak()))
    assert less + term.peak == pytest.approx(whole, abs=1e-15)


def test_summing_k_less_one_keeps_the_digits_of_a_wide_kernel():
    """The second difference of exp(−γ d²) at 0 is −2γ, to first order."""
    function = Expansion(RBF(1e-12), np.array([[-1.0], [0.0], [1.0]]), np.array([1e12, -2e12, 1e12]), 0.0)
    assert function(np.zeros((1, 1))) == pytest.approx(-2, rel=1e-10)


CYCLE = Periodic(3.0, 0.013, columns=(0,), amplitude=0.7)


@pytest.mark.parametrize(
    "kernel",
    [
        CYCLE,
        Periodic(1e6, 0.3, columns=(0,)),
        CYCLE * replace(named("laplacian", gamma=0.4), columns=(0,)) + Linear(columns=(0,)),
        Category(0.8, columns=(1,), amplitude=2.0) * Periodic(0.1, 0.2, columns=(0,)),
    ],
)
def test_cycles_on_many_rows_are_summed_and_rounded_as_the_plain_kernel_is(kernel):
    rng = np.random.default_rng(0)
    sources, targets = (
        np.column_stack([rng.normal(size=n), rng.integers(k, size=n)]) for n, k in ((2000, 3), (2100, 4))
    )
    weights, matrix = rng.normal(size=2000), kernel.matrix(targets, sources)
    assert Expansion(kernel, sources, weights, 0.0)(targets) == pytest.approx(matrix @ weights, abs=1e-8)
    if kernel.terms[0].rate < 100:
        rounded = Gram(kernel, sources[:99]).whole(np.float32, Progress())[:, :99]
        assert rounded == pytest.approx(kernel.matrix(sources[:99], sources[:99]), abs=1e-5)


@pytest.mark.parametrize("reach", [0.003, 0.4, 50.0])
def test_bends_on_many_rows_are_summed_as_the_plain_kernel_is(reach):
    rng = np.random.default_rng(0)
    x = np.column_stack([rng.standard_t(2, 2500), rng.integers(5, size=2500) * reach, 1.7e9 + rng.normal(size=2500)])
    kernel, weights = Bends(0.3, reach, scales=(1.0, 2.0, 0.5), amplitude=0.7), rng.normal(size=900)
    x[-1, 0] = 1e200
    assert Expansion(kernel, x[:900], weights, 0.0)(x) == pytest.approx(kernel.matrix(x, x[:900]) @ weights, abs=1e-9)


def test_repeated_rows_and_labels_change_no_product():
    rng = np.random.default_rng(0)
    x = np.column_stack([rng.integers(9, size=(2100, 2)) / 4, rng.integers(3, size=(2100, 2))])
    kernel = RBF(columns=(0, 1)) * Category(0.4, columns=(2, 3)) + Levels(columns=(3,)) + Linear(columns=(1,))
    some, weights = np.arange(0, 2100, 2), rng.normal(size=1050)
    for gram in (Gram(kernel, x), Gram(kernel, x).merging_repeats()):
        gram.add_product(some, weights, sums := np.zeros(2100), Progress())
        assert sums == pytest.approx(kernel.matrix(x, x[some]) @ weights, abs=1e-10)


def test_callers_on_many_threads_each_get_their_own_sums():
    x, weights = wavy(900, 4)
    functions = [Expansion(RBF(0.1 * k), x, weights, 0.0) for k in range(1, 5)]
    with ThreadPoolExecutor(4) as pool:
        together = list(pool.map(lambda function: function(x), functions * 25))
    assert np.array_equal(together, [function(x) for function in functions] * 25)
