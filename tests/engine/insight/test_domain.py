from dataclasses import replace

import numpy as np
import pytest

from svr_lab.engine.data.samples import Samples
from svr_lab.engine.data.table import Heading
from svr_lab.engine.insight.contour import contour_figure
from svr_lab.engine.insight.domain import Domain
from svr_lab.engine.insight.importance import input_importance
from svr_lab.engine.insight.slices import slice_along


def domain(fitted, x, inputs=None):
    samples = Samples.of_arrays(x, np.random.default_rng(0).normal(size=len(x)))
    return Domain.of(fitted(replace(samples, inputs=inputs or samples.inputs), kernel="linear", C=1, epsilon=0.1).fit)


@pytest.fixture(scope="module")
def twins(fitted):
    """The target is the small difference between two large inputs."""
    rng = np.random.default_rng(1)
    common, y = rng.uniform(0, 100, 150), rng.uniform(0, 1, 150)
    return fitted(np.column_stack([common, common + y, rng.random(150)]), y, kernel="linear", C=1000, epsilon=0.01).fit


def test_slices_maps_and_importance_keep_to_the_size_of_the_target(twins):
    assert abs(twins.model.predict(np.array([[0, 50, 0.5]]))[0]) > 40
    assert np.abs(slice_along(twins, 0).middle - 0.5).max() < 1
    assert input_importance(twins).effects.max() < 1
    values = contour_figure(twins, 0, 1).layers[0].values
    assert np.nanmax(np.abs(values - 0.5)) < 1
    assert np.isnan(values[0, -1])


def test_independent_inputs_are_held_and_fill_their_box(fitted):
    even = domain(fitted, np.random.default_rng(2).random((200, 3)))
    start = np.full(3, 0.5)
    assert np.array_equal(even.moved(start, [0], np.array([0.02, 0.98]))[:, 1:], np.full((2, 2), 0.5))
    assert even.holds(np.array([even.low, even.high])).all()


def test_a_mixture_keeps_its_total(fitted):
    mixture = domain(fitted, np.random.default_rng(3).dirichlet([4, 4, 4], 100))
    rows = mixture.moved(np.full(3, 1 / 3), [0], np.array([0.15, 0.55]))
    assert rows.sum(axis=1) == pytest.approx(1, abs=1e-3)
    assert mixture.holds(np.vstack([rows, [0.4, 0.4, 0.4]])).tolist() == [True, True, False]


def test_the_hole_in_a_ring_is_outside_but_the_middle_of_a_design_is_not(fitted):
    angles = np.random.default_rng(4).uniform(0, 2 * np.pi, 200)
    ring = domain(fitted, np.column_stack([np.cos(angles), np.sin(angles)]))
    assert ring.holds(np.array([[0, 0], [0.6, 0.8]])).tolist() == [False, True]
    grid = np.array([(a, b) for a in (1.5, 2.5, 3.5) for b in np.linspace(0, 1, 40)])
    assert domain(fitted, grid).holds(np.array([[2.0, 0.3]])).all()


def test_a_nested_category_follows_and_is_never_mismatched(fitted):
    model = np.arange(120) % 6
    inputs = (Heading("maker", "category", levels=("a", "b")), Heading("model", "category", levels=tuple("uvwxyz")))
    cars = domain(fitted, np.column_stack([model // 3, model]).astype(float), inputs)
    assert cars.moved(np.zeros(2), [1], np.array([1.0, 4.0])).tolist() == [[0, 1], [1, 4]]
    assert cars.holds(np.array([[0.0, 4.0], [1.0, 4.0]])).tolist() == [False, True]


def test_numbers_follow_a_category_and_empty_cells_stay_empty(fitted):
    rng = np.random.default_rng(5)
    kind = rng.integers(2, size=120)
    x = np.column_stack([kind, 10 * kind + rng.normal(size=120), rng.random(120)])
    x[:5, 2] = np.nan
    sizes = domain(fitted, x, (Heading("kind", "category", levels=("small", "large")), Heading("a"), Heading("b")))
    (row,) = sizes.moved(np.array([0, 0, np.nan]), [0], np.array([1.0]))
    assert row[1] == pytest.approx(10, abs=2.5)
    assert np.isnan(row[2])
    assert sizes.holds(np.array([row, [1, 0, 0.5]])).tolist() == [True, False]
