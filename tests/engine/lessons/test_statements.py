"""What the lessons state in general, for any controls and dragged points, against independent answers."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.optimize import approx_fprime
from sklearn.linear_model import Lasso, Ridge
from sklearn.svm import SVR

from svr_lab.engine.lessons import band, constraint, descent, duality, ridge, slack_norms
from svr_lab.engine.lessons.least_squares import LeastSquares
from svr_lab.engine.lessons.small_fits import line_without_signs, linear_svr


def between(low, high):
    return st.integers(0, 1000).map(lambda step: low + (high - low) * step / 1000)


heights = st.lists(between(-2, 2), min_size=12, max_size=12).map(np.array)
places = st.lists(between(-3, 3), min_size=2, max_size=2).map(np.array)
costs = between(-2, 2).map(lambda power: 10**power)
widths = between(0, 2)


def band_readouts(y, **controls):
    state = band.LESSON.start.changed({f"y{index}": value for index, value in enumerate(y)} | controls)
    return band.scene(state).readouts


@given(heights, widths, costs)
def test_the_bands_objective_is_libsvms_and_at_most_one_slack_is_positive(y, epsilon, C):
    found = band_readouts(y, epsilon=epsilon, C=C)
    peer = SVR(kernel="linear", C=C, epsilon=epsilon, tol=1e-8).fit(band.X[:, None], y)
    slack = np.maximum(np.abs(y - peer.predict(band.X[:, None])) - epsilon, 0).sum()
    assert found["objective"] == pytest.approx(peer.coef_.item() ** 2 / 2 + C * slack, rel=1e-4, abs=1e-4 * (1 + C))
    assert min(found["ξ of the ringed point"], found["its ξ*"]) == 0


@given(heights, widths, costs)
def test_without_signs_the_1_norm_slacks_add_to_minus_two_epsilon_whatever_the_data(y, epsilon, C):
    slope, _, slacks = line_without_signs(band.X, y, epsilon, C, slack=1)
    assert slope == pytest.approx(0, abs=1e-5)
    assert slacks.sum(axis=0) == pytest.approx(-2 * epsilon, abs=1e-5)


@given(heights, widths, costs)
def test_the_2_norm_needs_no_sign_constraints(y, epsilon, C):
    slope, _, slacks = line_without_signs(band.X, y, epsilon, C, slack=2)
    assert slacks.min() > -1e-4
    assert slope == pytest.approx(linear_svr(band.X, y, epsilon, C, slack=2)[0].item(), abs=1e-3)


@given(heights, widths, costs, st.sampled_from([1, 2]))
def test_a_point_outside_pulls_with_c_or_with_twice_c_times_its_slack(y, epsilon, C, slack):
    _, solution = linear_svr(slack_norms.X, y, epsilon, C, slack)
    beyond = np.abs(y - solution.fitted) - epsilon
    outside = beyond > 1e-5
    assert np.abs(solution.beta[outside]) == pytest.approx(C if slack == 1 else 2 * C * beyond[outside], abs=1e-5)


@given(heights, st.integers(1, 11), between(-4, 2))
def test_ridge_is_scikit_learns_and_is_svr_with_c_one_over_two_lambda(y, degree, power):
    penalty, features, grid = 10**power, ridge.powers(ridge.X, degree), ridge.powers(ridge.GRID, degree)
    peer = Ridge(penalty).fit(features, y).predict(grid)
    assert ridge.ridge_curve(ridge.X, y, degree, penalty, ridge.GRID) == pytest.approx(peer, abs=1e-6)
    assert linear_svr(features, y, 0, 1 / (2 * penalty), slack=2)[1].function(grid) == pytest.approx(peer, abs=1e-5)


def test_ridge_is_the_posteriors_peak_and_the_shading_is_its_spread():
    penalty, degree, y = 0.05, 6, ridge.truth(ridge.X) + ridge.NOISE
    design, grid = (np.vander(x, degree + 1, increasing=True) for x in (ridge.X, ridge.GRID))
    prior_variance = ridge.SIGMA**2 / penalty
    covariance = np.linalg.inv(design.T @ design / ridge.SIGMA**2 + np.diag([0] + [1 / prior_variance] * degree))
    peak = grid @ covariance @ design.T @ y / ridge.SIGMA**2
    assert ridge.ridge_curve(ridge.X, y, degree, penalty, ridge.GRID) == pytest.approx(peak)
    assert ridge.posterior_spread(ridge.X, degree, penalty) ** 2 == pytest.approx(np.diag(grid @ covariance @ grid.T))


@given(places, between(0.05, 10))
def test_the_lasso_is_scikit_learns(best, penalty):
    problem = LeastSquares.around(best, constraint.CORRELATION)
    peer = Lasso(penalty / 4, fit_intercept=False, tol=1e-12).fit(problem.design, problem.y)
    assert constraint.penalised(problem, penalty, 1) == pytest.approx(peer.coef_, abs=1e-6)


@given(places, between(0.1, 10), st.sampled_from([1, 2]))
def test_a_constraints_multiplier_is_its_penalty_and_the_rate_at_which_the_error_falls(best, budget, power):
    problem = LeastSquares.around(best, constraint.CORRELATION)
    w, multiplier = constraint.constrained(problem, budget, power)
    assert constraint.penalised(problem, multiplier, power) == pytest.approx(w, abs=2e-4)
    less, more = (problem.error(constraint.constrained(problem, budget + step, power)[0]) for step in (-1e-3, 1e-3))
    assert (less - more) / 2e-3 == pytest.approx(multiplier, rel=1e-2, abs=1e-2)


@given(heights, widths, costs, between(0.05, 50))
def test_the_dual_never_exceeds_the_primal_and_beta_tells_where_a_point_lies(y, epsilon, C, gamma):
    moved = {f"y{index}": value for index, value in enumerate(y)}
    state = duality.LESSON.start.changed(moved | {"epsilon": epsilon, "C": C, "gamma": gamma})
    problem, iterates = duality.iterated(state)
    solution = iterates[-1]
    assert max(each.dual for each in iterates) <= min(each.primal for each in iterates) + 1e-7 * (1 + C)
    assert solution.primal == pytest.approx(solution.dual, abs=1e-5 * (1 + C))
    fitted = np.exp(-gamma * (problem.x - problem.x.T) ** 2) @ solution.beta + solution.offset
    beyond = np.abs(problem.y - fitted) - epsilon
    assert not solution.beta[beyond < -1e-4].any()
    assert np.abs(solution.beta[beyond > 1e-4]) == pytest.approx(C)


def test_the_drawn_sum_of_kernels_is_libsvms_curve():
    start = duality.LESSON.start
    problem, _ = duality.iterated(start)
    peer = SVR(C=start["C"], epsilon=start["epsilon"], gamma=start["gamma"], tol=1e-9).fit(problem.x, problem.y)
    curve = next(layer for layer in duality.scene(start).figures[0].layers if layer.label == "their sum + b")
    assert curve.y == pytest.approx(peer.predict(curve.x[:, None]), abs=1e-5)


@given(places, st.sampled_from(list(descent.LANDSCAPES.values())))
def test_gradients_and_hessians_are_the_surfaces_derivatives_and_the_closed_form_is_lowest(w, landscape):
    assert landscape.gradient(w) == pytest.approx(approx_fprime(w, landscape.error), abs=1e-4)
    assert landscape.hessian(w) == pytest.approx(approx_fprime(w, landscape.gradient), abs=1e-4)
    assert landscape.error(landscape.closed_form()) <= landscape.error(w) + 1e-12


@pytest.mark.parametrize(("share", "converges"), [(0.98, True), (1.02, False)])
def test_descent_converges_only_below_two_over_the_greatest_curvature(share, converges):
    bowl, start = descent.LANDSCAPES["Least squares"], np.array([-2.0, 1.5])
    end = descent.descend(bowl, start, share * 2 / np.linalg.eigvalsh(bowl.hessian(start))[-1], 500)[-1]
    assert np.allclose(end, np.linalg.lstsq(bowl.design, bowl.y)[0]) == converges
