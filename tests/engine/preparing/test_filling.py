"""Filling empty cells, against the closed form of a Gaussian's conditional law."""

import pickle
from dataclasses import replace

import numpy as np
import pytest

from svr_lab.engine.data.samples import Samples
from svr_lab.engine.data.table import Heading
from svr_lab.engine.kernels import named
from svr_lab.engine.preparing.gap_errors import gap_variances, split_errors
from svr_lab.engine.preparing.imputation import gap_preparation
from svr_lab.engine.solvers.expansion import Expansion
from svr_lab.engine.svr.encoding import Feature
from svr_lab.engine.svr.model import Model
from svr_lab.engine.svr.noise_level import NoiseLevel
from svr_lab.engine.svr.plan import Plan
from svr_lab.engine.svr.transform import Transform

COVARIANCE = np.array([[1, 0.8, -0.5, 0], [0.8, 1, -0.2, 0], [-0.5, -0.2, 1, 0], [0, 0, 0, 1]])


def gaussian(rows, gaps=0.0):
    rng = np.random.default_rng(0)
    x = rng.multivariate_normal(np.zeros(4), COVARIANCE, rows)
    return np.where(rng.random(x.shape) < gaps, np.nan, x)


def learned(x):
    return gap_preparation(Samples.of_arrays(x, np.zeros(len(x))))


@pytest.mark.parametrize("gaps", [0.0, 0.3])
def test_a_gap_gets_its_conditional_mean(gaps):
    known = np.array([1.0, -0.5])
    expected = COVARIANCE[[0, 3]][:, 1:3] @ np.linalg.solve(COVARIANCE[1:3, 1:3], known)
    (row,) = learned(gaussian(5000, gaps))(np.array([[np.nan, *known, np.nan]]))
    assert row[[0, 3]] == pytest.approx(expected, abs=0.08)
    assert np.array_equal(row[1:3], known)


def test_the_error_that_gaps_add_to_a_line_is_its_conditional_variance():
    slopes, features = np.array([2.0, -1.0, 3.0, 0.5]), tuple(map(Feature, range(4)))
    plan = Plan(named("linear"), 1.0, 0.0, features, (Transform(),) * 4, Transform(), NoiseLevel(0.0))
    plan = replace(plan, preparation=learned(gaussian(5000)))
    model = Model((Heading("x"),) * 4, Heading("y"), plan, Expansion(plan.kernel, slopes[None], np.ones(1), 0.0))
    left = COVARIANCE[:2, :2] - np.outer(COVARIANCE[:2, 2], COVARIANCE[:2, 2])
    variances = gap_variances(model, np.array([[np.nan, np.nan, 0.3, 1.0], [0, 0, 0, 0]]))
    assert variances == pytest.approx([slopes[:2] @ left @ slopes[:2], 0], rel=0.15)


def test_errors_are_split_into_a_complete_rows_and_the_gaps():
    rng = np.random.default_rng(0)
    variances = rng.choice([0, 1, 4], 6000).astype(float)
    errors = rng.normal(size=6000) * np.sqrt(0.25 + 2 * variances)
    assert split_errors(errors, variances) == pytest.approx((0.25, 2), rel=0.15)


def test_skewed_inputs_are_filled_on_their_own_scale():
    (row,) = learned(np.exp(1.5 * gaussian(5000)[:, :2]))(np.array([[np.nan, np.exp(-1.5)]]))
    assert row[0] == pytest.approx(np.exp(-1.2), rel=0.25)


def test_wild_values_neither_spoil_the_filling_nor_inform_it():
    x = gaussian(2000)[:, :2]
    x[::50, 1] = 9999
    assert learned(x)(np.array([[np.nan, 1], [np.nan, 9999]]))[:, 0] == pytest.approx([0.8, 0], abs=0.1)


def test_unrelated_inputs_on_few_rows_are_filled_near_their_means():
    x = np.random.default_rng(0).normal(size=(40, 20))
    row = np.r_[np.nan, np.full(19, 1.5)]
    assert learned(x)(row[None])[0, 0] == pytest.approx(x[:, 0].mean(), abs=0.3)


def test_a_category_informs_the_filling_and_has_codes_for_empty_and_new():
    rng = np.random.default_rng(0)
    codes = np.r_[np.tile([0.0, 1.0], 100), np.full(50, np.nan)]
    x = np.column_stack([10 * np.nan_to_num(codes, nan=2) + rng.normal(size=250), codes])
    inputs = (Heading("size"), Heading("kind", "category", levels=("a", "b")))
    preparation = gap_preparation(Samples(inputs, Heading("y"), x, np.zeros(250), np.arange(250)))
    filled = preparation(np.column_stack([np.full(4, np.nan), [0, 1, np.nan, 2]]))
    assert filled[:, 0] == pytest.approx([0, 10, 20, x[:, 0].mean()], abs=0.4)
    assert filled[:, 1].tolist() == [0, 1, 2, -1]


def test_a_filling_that_was_never_used_survives_pickling_and_later_changes_to_the_rows():
    x = np.random.default_rng(0).normal(size=(400, 1)) + np.random.default_rng(1).normal(0, 0.05, (400, 2))
    preparation = gap_preparation(Samples.of_arrays(x, np.zeros(400)))
    x[:] = 0
    assert pickle.loads(pickle.dumps(preparation))(np.array([[1.0, np.nan]]))[0, 1] == pytest.approx(1, abs=0.05)
