import numpy as np
import pytest
from scipy import sparse
from sklearn import config_context, svm
from sklearn.gaussian_process.kernels import Matern, RationalQuadratic
from sklearn.metrics import pairwise

import svr_lab
from tests.engine.library.made import split, words

KERNELS = {
    "default": {},
    "rbf auto": {"gamma": "auto", "C": 10},
    "rbf flat": {"gamma": 0},
    "linear": {"kernel": "linear", "C": 0.3},
    "poly": {"kernel": "poly"},
    "poly with a constant": {"kernel": "poly", "degree": 2, "coef0": 1.5, "gamma": 0.2},
    "poly of degree 0": {"kernel": "poly", "degree": 0},
    "poly of degree 1, negative": {"kernel": "poly", "degree": 1, "coef0": -2.0},
    "poly of degree 22": {"kernel": "poly", "degree": 22, "gamma": 0.004, "coef0": 1.0},
    "poly, negative": {"kernel": "poly", "coef0": -1.0},
    "sigmoid": {"kernel": "sigmoid"},
    "sigmoid, unshrunk": {"kernel": "sigmoid", "coef0": -1.0, "C": 3, "shrinking": False},
}
FORMULATIONS = {
    "epsilon": ("SVR", {}),
    "no tube": ("SVR", {"epsilon": 0}),
    "wide tube": ("SVR", {"epsilon": 1.5}),
    "nu": ("NuSVR", {"nu": 0.37}),
}


def dense(values):
    return values.toarray() if sparse.issparse(values) else values


def both(name, x, y, weights=None, **parameters):
    return [getattr(home, name)(tol=1e-6, **parameters).fit(x, y, weights) for home in (svr_lab, svm)]


def assert_alike(ours, theirs, new):
    """LIBSVM rounds the kernel to single precision, which limits the agreement."""
    expected = theirs.predict(new)
    close = 2e-4 * max(np.abs(expected).max(), 1)
    np.testing.assert_allclose(ours.predict(new), expected, atol=close)
    np.testing.assert_allclose(ours.intercept_, theirs.intercept_, atol=close)
    np.testing.assert_array_equal(ours.support_, theirs.support_)
    np.testing.assert_array_equal(dense(ours.support_vectors_), dense(theirs.support_vectors_))
    np.testing.assert_allclose(dense(ours.dual_coef_), dense(theirs.dual_coef_), atol=0.02 * ours.C)


@pytest.mark.parametrize("weighted", [False, True])
@pytest.mark.parametrize("formulation", FORMULATIONS)
@pytest.mark.parametrize("kernel", KERNELS)
def test_the_fit_is_scikit_learns(kernel, formulation, weighted):
    (name, tube), (x, y, new) = FORMULATIONS[formulation], split(121, seed=list(KERNELS).index(kernel))
    weights = np.random.default_rng(1).uniform(0.2, 3, len(y)) if weighted else None
    assert_alike(*both(name, x, y, weights, **KERNELS[kernel], **tube), new)


@pytest.mark.parametrize("name", ["SVR", "NuSVR"])
@pytest.mark.parametrize(("kernel", "inputs"), [("rbf", 1), ("rbf", 6), ("linear", 6), ("poly", 3), ("sigmoid", 6)])
def test_so_is_that_of_a_taller_table_whatever_it_is_stored_on(name, kernel, inputs):
    x, y, new = split(1301, inputs)
    ours, theirs = both(name, x, y, kernel=kernel, C=0.5)
    assert_alike(ours, theirs, new)
    values = pairwise.pairwise_kernels(new, x[ours.support_], kernel, filter_params=True, gamma=theirs._gamma, coef0=0)
    np.testing.assert_allclose(ours.predict(new), values @ ours.dual_coef_[0] + ours.intercept_, atol=1e-6)


@pytest.mark.parametrize("name", ["SVR", "NuSVR"])
def test_parameters_and_attributes_have_the_same_names_shapes_and_types(name):
    theirs = getattr(svm, name)().get_params()
    assert {key: getattr(svr_lab, name)().get_params()[key] for key in theirs} == theirs
    ours, theirs = both(name, *split(30)[:2], kernel="linear")
    for attribute in [key for key in dir(theirs) if key.endswith("_") and not key.startswith("_")]:
        if hasattr(theirs, attribute):
            own, expected = getattr(ours, attribute), getattr(theirs, attribute)
            assert (type(own), np.shape(own)) == (type(expected), np.shape(expected)), attribute
            assert np.asarray(own).dtype == np.asarray(expected).dtype, attribute
    assert (ours.shape_fit_, ours.fit_status_, ours.n_support_) == (theirs.shape_fit_, 0, theirs.n_support_)
    np.testing.assert_allclose(ours.coef_, theirs.coef_, atol=1e-4)
    assert not ours.coef_.flags.writeable
    assert not hasattr(ours.set_params(kernel="rbf"), "coef_")


@pytest.mark.parametrize("name", ["SVR", "NuSVR"])
@pytest.mark.parametrize("rows", [81, 701])
@pytest.mark.parametrize("kernel", [pairwise.rbf_kernel, pairwise.linear_kernel, pairwise.sigmoid_kernel])
def test_a_kernel_may_be_precomputed_or_callable(kernel, rows, name):
    x, y, new = split(rows)
    ours, theirs = both(name, kernel(x, x), y, kernel="precomputed", C=0.2)
    assert_alike(ours, theirs, kernel(new, x))
    called = getattr(svr_lab, name)(kernel=kernel, C=0.2, tol=1e-6).fit(x, y)
    np.testing.assert_allclose(called.predict(new), ours.predict(kernel(new, x)), atol=1e-5)


def test_a_callable_kernel_takes_any_objects():
    def shared_letters(some, others):
        return [[len(set(one) & set(other)) for other in others] for one in some]

    texts, lengths = ["tube", "margin", "slack", "kernel", "dual", "vector", "offset"], [4, 6, 5, 6, 4, 6, 6]
    ours, theirs = both("SVR", texts, lengths, kernel=shared_letters)
    assert_alike(ours, theirs, ["support", "bound"])
    assert ours.shape_fit_ == theirs.shape_fit_


@pytest.mark.parametrize("name", ["SVR", "NuSVR"])
@pytest.mark.parametrize("columns", [40, 50_000])
@pytest.mark.parametrize("kernel", ["rbf", "linear", "poly", "sigmoid"])
def test_rows_may_be_sparse(kernel, columns, name):
    x, y, new = words(151, columns)
    ours, theirs = both(name, x, y, kernel=kernel)
    assert_alike(ours, theirs, new)
    np.testing.assert_allclose(ours.predict(new[:3].toarray()), ours.predict(new.tocsc())[:3])
    for attribute in ("support_vectors_", "dual_coef_", *["coef_"] * (kernel == "linear")):
        assert type(getattr(ours, attribute)) is type(getattr(theirs, attribute))


def test_sparse_results_follow_scikit_learns_choice_of_interface():
    with config_context(sparse_interface="sparray"):
        ours, theirs = both("SVR", *words(30, 500)[:2])
    assert type(ours.dual_coef_) is type(theirs.dual_coef_) is type(ours.support_vectors_) is sparse.csr_array


@pytest.mark.parametrize(
    ("kernel", "independent"),
    [
        ("laplacian", lambda a, b: pairwise.laplacian_kernel(a, b, 0.3)),
        ("matern32", Matern(0.6**-0.5, nu=1.5)),
        ("matern52", Matern(0.6**-0.5, nu=2.5)),
        ("rq", RationalQuadratic(0.6**-0.5, alpha=1)),
    ],
)
def test_the_added_kernels_fit_as_their_matrices_do(kernel, independent):
    x, y, new = words(90, 600)
    rows = x.toarray()
    theirs = svm.SVR(kernel="precomputed", tol=1e-6).fit(independent(rows, rows), y)
    for given in (x, rows):
        ours = svr_lab.SVR(kernel=kernel, gamma=0.3).fit(given, y)
        np.testing.assert_allclose(ours.predict(new), theirs.predict(independent(new.toarray(), rows)), atol=1e-4)


@pytest.mark.parametrize("name", ["SVR", "NuSVR"])
@pytest.mark.parametrize("y", [[3.5], [1.0, 4.0], [2.0] * 9], ids=["one row", "two rows", "constant"])
@pytest.mark.parametrize("form", [np.asarray, sparse.csr_matrix])
def test_the_smallest_problems(name, y, form):
    x, _, new = split(len(y))
    ours, theirs = both(name, form(x), y)
    np.testing.assert_allclose(ours.predict(new), theirs.predict(new), atol=1e-6)
    assert ours.dual_coef_.shape == theirs.dual_coef_.shape


@pytest.mark.parametrize("rows", [60, 600])
def test_an_infinite_c_allows_no_slack(rows):
    x, y, new = split(rows)
    ours, theirs = both("SVR", x, y, C=np.inf, gamma=1.0, epsilon=0.5)
    np.testing.assert_allclose(ours.predict(new), theirs.predict(new), atol=1e-3)


@pytest.mark.parametrize("name", ["SVR", "NuSVR"])
@pytest.mark.parametrize("rows", [200, 700])
def test_weights_may_fall_away_to_almost_nothing(name, rows):
    x, y, new = split(rows)
    ours, theirs = both(name, x, y, 0.85 ** np.arange(rows))
    np.testing.assert_allclose(ours.predict(new), theirs.predict(new), atol=1e-4)
