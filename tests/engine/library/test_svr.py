import tracemalloc
import warnings

import numpy as np
import pandas as pd
import pytest
from scipy import sparse
from sklearn import svm
from sklearn.exceptions import ConvergenceWarning, NotFittedError
from sklearn.metrics.pairwise import rbf_kernel

from svr_lab import SVR, NuSVR
from svr_lab.engine.kernels.spline import Spline
from svr_lab.engine.solvers import strategy
from tests.engine.library.made import split, words

X, Y, NEW = split(60)


def with_cell(values, cell):
    changed = values.astype(object if cell is None or isinstance(cell, str) else float)
    changed.flat[3] = cell
    return changed


@pytest.mark.parametrize(
    ("parameters", "arguments", "cause"),
    [
        ({}, (X, with_cell(Y, np.nan)), "y contains NaN"),
        ({}, (X, with_cell(Y, None)), "y contains NaN"),
        ({}, (X, with_cell(Y, "many")), "y must be numbers"),
        ({}, (X, np.arange(60).astype("M8[D]")), "dates"),
        ({}, (X, np.c_[Y, Y]), "1d array"),
        ({}, (X, Y[1:]), "inconsistent numbers of samples"),
        ({}, (with_cell(X, np.inf), Y), "X contains infinity"),
        ({}, (X[:, 0], Y), "2D array"),
        ({}, (X * 1e200, Y), "too large"),
        ({}, (X, Y, with_cell(Y, np.nan)), "sample_weight contains NaN"),
        ({}, (X, Y, Y[1:]), "sample_weight must have"),
        ({}, (X, Y, 0 * Y), "zero or negative weights"),
        ({"C": 0}, (X, Y), "'C'"),
        ({"slack": 3}, (X, Y), "'slack'"),
        ({"kernel": "gauss"}, (X, Y), "'kernel'"),
        ({"kernel": "spline", "knots": 0}, (X, Y), "degree 1"),
        ({"kernel": "spline"}, words(60, 2**20)[:2], "dense rows"),
        ({"kernel": "precomputed"}, (X, Y), "square"),
        ({"kernel": lambda a, b: np.full((len(a), len(b)), np.nan)}, (X, Y), "kernel matrix contains NaN"),
        ({"kernel": "poly", "gamma": 1}, (X * 1e100, Y), "too large"),
    ],
)
def test_bad_input_names_its_cause_and_leaves_no_model(parameters, arguments, cause):
    model = SVR().fit(X[:, :2], Y).set_params(**parameters)
    with pytest.raises(ValueError, match=cause):
        model.fit(*arguments)
    if not cause.startswith("'"):
        with pytest.raises(NotFittedError):
            model.predict(X)


def test_new_rows_must_be_like_the_fitted_ones():
    frame = pd.DataFrame(X, columns=list("abcd"))
    with pytest.raises(ValueError, match="4 features, but SVR is expecting 2"):
        SVR().fit(X[:, :2], Y).predict(X)
    with pytest.raises(ValueError, match="same order"):
        SVR().fit(frame, Y).predict(frame[list("dcba")])
    with pytest.raises(ValueError, match="expecting 60"):
        SVR(kernel="precomputed").fit(rbf_kernel(X), Y).predict(rbf_kernel(NEW))


@pytest.mark.parametrize("kind", [SVR, NuSVR])
@pytest.mark.parametrize("precomputed", [False, True])
def test_rows_of_no_weight_are_left_out_and_the_support_counts_every_row(kind, precomputed):
    kept = np.arange(60) % 3 > 0
    x, new = (rbf_kernel(rows, X, 0.2) if precomputed else rows for rows in (X, NEW))
    ours = kind(kernel="precomputed" if precomputed else "rbf", gamma=0.2).fit(x, Y, kept * 2.0)
    theirs = getattr(svm, kind.__name__)(gamma=0.2, C=2, tol=1e-6).fit(X[kept], Y[kept])
    np.testing.assert_allclose(ours.predict(new), theirs.predict(NEW), atol=1e-4)
    np.testing.assert_array_equal(ours.support_, np.flatnonzero(kept)[theirs.support_])


def test_a_negative_weight_counts_as_none_with_a_warning():
    with pytest.warns(UserWarning, match="of negative weight"):
        ours = SVR().fit(X, Y, Y - 5)
    np.testing.assert_allclose(ours.predict(NEW), svm.SVR(tol=1e-6).fit(X, Y, Y - 5).predict(NEW), atol=1e-4)


@pytest.mark.parametrize("kind", [SVR, NuSVR])
@pytest.mark.parametrize("rows", [60, 700])
def test_max_iter_cuts_a_fit_short_where_scikit_learn_does(kind, rows):
    x, y, _ = split(rows)
    with pytest.warns(ConvergenceWarning, match="max_iter=7"):
        ours = kind(max_iter=7).fit(x, y)
    with pytest.warns(ConvergenceWarning):
        theirs = getattr(svm, kind.__name__)(max_iter=7).fit(x, y)
    assert (ours.n_iter_, ours.fit_status_) == (7, 1)
    np.testing.assert_allclose(ours.dual_coef_, theirs.dual_coef_, atol=1e-5)

    whole = kind().fit(x, y)
    enough = kind(max_iter=whole.n_iter_).fit(x, y)
    assert enough.fit_status_ == 0
    np.testing.assert_array_equal(enough.dual_coef_, whole.dual_coef_)


def test_a_fit_that_double_precision_cannot_finish_says_so():
    years = np.linspace(1960, 2000, 300)[:, None]
    y = (years[:, 0] - 1950) ** 2 / 40 + np.random.default_rng(0).normal(size=300)
    with pytest.warns(ConvergenceWarning, match="no closer"):
        model = SVR(kernel="poly", C=10).fit(years, y)
    assert model.fit_status_ == 1
    assert model.score(years, y) > 0.9


def test_two_norm_slack_without_a_tube_is_ridge_regression_with_an_offset():
    system = np.block([[rbf_kernel(X, gamma=0.2) + np.eye(60) / 6, np.ones((60, 1))], [np.ones(60), 0]])
    *beta, offset = np.linalg.solve(system, np.r_[Y, 0])
    model = SVR(slack=2, epsilon=0, C=3, gamma=0.2).fit(X, Y)
    np.testing.assert_allclose(model.dual_coef_[0], beta, atol=1e-6)
    assert model.intercept_[0] == pytest.approx(offset)


def test_the_spline_spans_the_fitted_rows():
    x, new = X[:, :1], NEW[:, :1]
    matrix = Spline(degree=1, knots=10, spans=((x.min(), x.max()),)).matrix
    theirs = svm.SVR(kernel="precomputed", tol=1e-6).fit(matrix(x, x), Y).predict(matrix(new, x))
    np.testing.assert_allclose(SVR(kernel="spline", degree=1, knots=10).fit(x, Y).predict(new), theirs, atol=2e-3)


def test_nu_finds_the_tube_that_gives_the_same_fit():
    found = NuSVR(nu=0.4).fit(X, Y)
    expected = svm.SVR(epsilon=found.epsilon_, tol=1e-6).fit(X, Y).predict(NEW)
    np.testing.assert_allclose(found.predict(NEW), expected, atol=1e-4)


@pytest.mark.parametrize(("unit", "origin"), [(1e-9, 0), (1e12, 0), (1, 1e10)])
def test_the_targets_unit_and_origin_change_nothing(unit, origin):
    x, y, new = split(600)
    with warnings.catch_warnings(action="error"):
        moved = SVR(C=unit, epsilon=0.1 * unit).fit(x, y * unit + origin)
    np.testing.assert_allclose((moved.predict(new) - origin) / unit, svm.SVR().fit(x, y).predict(new), atol=0.03)


def test_the_callers_arrays_are_neither_changed_nor_kept():
    x, y, weights = np.asfortranarray(X, np.float32), Y.astype(np.float32), np.ones(60)
    for array in (x, y, weights):
        array.flags.writeable = False
    expected = SVR().fit(x, y, weights).predict(NEW)
    x = x.astype(float, order="C")
    model = SVR().fit(x, y)
    x[:] = 0
    np.testing.assert_array_equal(model.predict(NEW), expected)


def test_a_cell_that_a_sparse_matrix_lists_twice_is_their_sum():
    x, y, new = words(50, 5000)
    halves = sparse.csr_matrix((np.repeat(x.data / 2, 2), np.repeat(x.indices, 2), 2 * x.indptr), x.shape)
    np.testing.assert_allclose(SVR().fit(halves, y).predict(new), SVR().fit(x, y).predict(new))
    assert halves.nnz == 2 * x.nnz


def test_wide_sparse_rows_are_fitted_without_a_dense_copy_or_the_whole_matrix(monkeypatch):
    monkeypatch.setattr(strategy, "MAX_STORED_ROWS", 0)
    x, y, new = words(900, 2**20)
    expected = svm.SVR(tol=1e-4).fit(x, y).predict(new)
    SVR().fit(x[:600], y[:600])  # loads the compiled code
    tracemalloc.start()
    try:
        predicted, peak = SVR(tol=1e-4).fit(x, y).predict(new), tracemalloc.get_traced_memory()[1]
    finally:
        tracemalloc.stop()
    np.testing.assert_allclose(predicted, expected, atol=1e-3)
    assert peak < 0.01 * 8 * np.prod(x.shape)


def test_a_small_cache_gives_the_same_fit():
    x, y, _ = split(700)
    roomy, cramped = (SVR(kernel="sigmoid", cache_size=size).fit(x, y) for size in (200, 0.01))
    np.testing.assert_allclose(cramped.dual_coef_, roomy.dual_coef_, atol=1e-9)


def test_only_verbose_prints(capsys):
    steps = SVR().fit(X, Y).n_iter_
    assert capsys.readouterr().out == ""
    SVR(verbose=True).fit(X, Y)
    assert f"{steps} steps" in capsys.readouterr().out
