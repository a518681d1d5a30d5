from dataclasses import replace

import numpy as np
import pytest
from sklearn.svm import SVR

from svr_lab.engine.data.samples import Samples
from svr_lab.engine.errors import Refusal, Stopped
from svr_lab.engine.kernels import KERNEL_NAMES
from svr_lab.engine.progress import Progress
from svr_lab.engine.svr.settings import Settings
from svr_lab.engine.theory.noise_spec import NoiseSpec
from svr_lab.engine.tuning.automatic import auto_fit
from tests.engine.tuning.made import fitted, inputs, miss, noisy


@pytest.mark.parametrize(("factor", "offset"), [(1e-3, 0), (1, 1000), (1e150, 0), (1e-150, 0)])
def test_results_do_not_depend_on_units_or_offsets(factor, offset):
    samples = noisy(rows=80, columns=2)
    plain = auto_fit(samples, Settings())
    moved = fitted(samples.x * [factor, 7] + offset, samples.y * factor + offset)
    assert (moved.fitted - offset) / factor == pytest.approx(plain.fitted, abs=2e-3)
    assert moved.model.plan.epsilon / factor == pytest.approx(plain.model.plan.epsilon, rel=1e-4)


def test_a_tiny_exact_sine_is_the_scaled_fit_of_the_sine():
    x, between = np.linspace(0, 5, 40), np.linspace(0.1, 4.9, 33)[:, None]
    small, large = (fitted(x, np.sin(x) * factor).model.predict(between) for factor in (1e-3, 1))
    assert 1000 * small == pytest.approx(large, abs=1e-4)
    assert large == pytest.approx(np.sin(between[:, 0]), abs=1e-3)


def test_a_tube_that_holds_all_the_data_gives_a_constant_and_says_so():
    fit = fitted([1, 2, 3, 4, 5], [1.01, 1.02, 1.03, 1.04, 1.05], epsilon=0.1)
    assert fit.fitted == pytest.approx(1.03)
    assert "smaller ε" in " ".join(fit.notes)


def test_a_line_in_thousands_is_interpolated():
    x = np.arange(0, 10_000, 1000.0)
    assert fitted(x, 10 * x).model.predict(np.array([[4500.0]])) == pytest.approx(45_000, rel=1e-5)


def test_no_noise_means_no_tube():
    fit = fitted(np.arange(11), np.arange(11))
    assert fit.model.plan.epsilon == 0
    assert fit.rmse < 1e-5
    assert "no noise" in fit.model.plan.reasons[0]


@pytest.mark.parametrize(
    ("y", "settings", "level"), [([0.04, 0.04, 0.1, 0.16], {"epsilon": 0.1}, 0.1), ([0.7] * 4, {}, 0.7)]
)
def test_a_fit_may_have_no_support_vectors(y, settings, level):
    fit = fitted(range(4), y, **settings)
    assert not fit.support.any()
    assert np.ptp(y) or fit.model.plan.noise.sigma == 0
    assert fit.model.predict(np.array([[9.0]])) == pytest.approx(level)


def test_a_constant_column_is_named_and_the_other_still_scaled():
    fit = fitted([[1, 99999], [2, 99999]], [0, 1], kernel="poly")
    assert "“x2” is constant" in fit.notes[0]
    assert fit.fitted == pytest.approx([0, 1], abs=0.01)


def test_inputs_that_never_change_give_a_constant():
    assert fitted([2] * 5, [1, 2, 3, 4, 5]).fitted == pytest.approx(3)


def test_time_stamps_fit_well():
    x, y = 1.7e9 + np.arange(10), np.sin(np.arange(10) / 2)
    assert fitted(x, y).model.predict(np.array([[1.7e9 + 4.5]])) == pytest.approx(np.sin(2.25), abs=0.01)


def test_the_same_seed_gives_the_same_model_whether_or_not_it_is_watched():
    samples, shown = noisy(rows=2500), []
    watched, again = auto_fit(samples, Settings(seed=3), on_fit=shown.append), auto_fit(samples, Settings(seed=3))
    assert np.array_equal(watched.fitted, again.fitted)
    assert shown[-1] is watched
    assert miss(shown[0]) < 0.05
    assert "early fit" in shown[0].notes[0]
    assert auto_fit(samples, Settings(seed=4)).model.plan.C != again.model.plan.C


def test_stop_ends_the_search_and_leaves_the_fit_shown_so_far():
    progress, shown = Progress(), []
    with pytest.raises(Stopped):
        auto_fit(noisy(), Settings(), progress, lambda fit: (shown.append(fit), progress.stop()))
    assert len(shown) == 1
    assert miss(shown[0]) < 0.06


def test_gaussian_noise_gets_the_theory_s_tube_and_a_reason():
    plan = auto_fit(noisy(rows=300, sigma=0.2), Settings()).model.plan
    assert plan.noise.sigma == pytest.approx(0.2, rel=0.12)
    assert plan.epsilon / plan.noise.sigma == pytest.approx(0.612, abs=1e-3)
    assert " ".join(plan.reasons[0].split()).startswith("Noise looks Gaussian, σ ≈ 0.")


@pytest.mark.parametrize(
    "given",
    [{"C": 0.7}, {"epsilon": 0.25}, {"nu": 0.3}, {"slack": 2}, {"slack": 1}, {"solver": "qp"}, {"tol": 1e-7}],
    ids=str,
)
def test_a_given_setting_is_kept_and_the_rest_still_fit(given):
    fit = auto_fit(noisy(), Settings(**given))
    assert {name: getattr(fit.model.plan, name) for name in given} == given
    assert miss(fit) < 0.1


@pytest.mark.parametrize(
    ("given", "kernels"),
    [
        ({"gamma": 2.5}, {"rbf", "matern32", "matern52", "laplacian"}),
        ({"degree": 7}, {"poly"}),
        ({"coef0": 2.0}, {"poly"}),
        ({"knots": 30, "degree": 2}, {"spline"}),
    ],
    ids=str,
)
def test_a_kernel_setting_implies_a_kernel_that_has_it(given, kernels):
    kernel = auto_fit(noisy(), Settings(**given)).model.plan.kernel
    assert kernel.name in kernels
    assert {name: getattr(kernel, name) for name in given} == given


@pytest.mark.parametrize("given", [{"kernel": "linear", "gamma": 1.0}, {"coef0": 1.0, "knots": 5}], ids=str)
def test_a_kernel_setting_that_would_be_ignored_is_refused(given):
    with pytest.raises(Refusal, match="kernel"):
        auto_fit(noisy(), Settings(**given))


@pytest.mark.parametrize("scale", [True, False])
@pytest.mark.parametrize("kernel", KERNEL_NAMES)
def test_every_kernel_is_tuned(kernel, scale):
    def function(x):
        return x[:, 0] + (kernel != "linear") * x[:, 0] ** 2

    fit = auto_fit(noisy(function), Settings(kernel=kernel, scale=scale, coef0=1.0 if kernel == "poly" else None))
    assert fit.model.plan.kernel.name == kernel
    assert miss(fit, function) < 0.07


def test_a_given_noise_model_sets_the_tube():
    plan = auto_fit(noisy(), Settings(noise=NoiseSpec("logistic"))).model.plan
    assert plan.epsilon / plan.noise.sigma == pytest.approx(0.382152, abs=1e-4)


@pytest.mark.parametrize("scale", [True, False])
@pytest.mark.parametrize("gamma", [0.8, None])
def test_kernel_cost_and_tube_given_is_the_textbook_fit(scale, gamma):
    samples = noisy(lambda x: np.exp(2 * x[:, 0]), columns=2, sigma=lambda x: 0.05 * np.exp(2 * x[:, 0]))
    fit = auto_fit(samples, Settings(kernel="rbf", gamma=gamma, C=3, epsilon=0.1, scale=scale, tol=1e-6))
    x = (samples.x - samples.x.mean(0)) / samples.x.std(0) if scale else samples.x
    centre, spread = (samples.y.mean(), samples.y.std()) if scale else (0, 1)
    peer = SVR(gamma=gamma or fit.model.plan.kernel.gamma, C=3, epsilon=0.1 / spread, tol=1e-8)
    assert fit.fitted == pytest.approx(
        peer.fit(x, (samples.y - centre) / spread).predict(x) * spread + centre, abs=1e-3
    )


def test_the_noise_is_measured_even_when_nothing_is_searched():
    fit = auto_fit(noisy(rows=400), Settings(kernel="rbf", gamma=1, C=10, epsilon=0.05))
    assert fit.model.plan.noise.sigma == pytest.approx(0.1, rel=0.15)


def test_the_tube_follows_noise_that_grows():
    def sigma(x):
        return 0.03 + 0.135 * (x[:, 0] + 1)

    fit, at = auto_fit(noisy(rows=500, sigma=sigma), Settings()), np.array([[-0.8], [0.0], [0.8]])
    _, middle, upper = fit.model.tube(at)
    assert upper - middle == pytest.approx(0.612 * sigma(at), rel=0.35)


@pytest.mark.parametrize("overstated", [1, 10])
def test_error_bars_set_each_row_s_tube_and_weight(overstated):
    errors = np.random.default_rng(5).choice([0.02, 0.1, 0.6], 200)
    samples = noisy(rows=200, sigma=lambda x: errors)
    fit = auto_fit(replace(samples, errors=errors * overstated), Settings())
    assert fit.upper - fit.fitted == pytest.approx(0.612 * errors, rel=1e-3 if overstated == 1 else 0.2)
    assert miss(fit) < miss(auto_fit(samples, Settings())) / 1.5


def test_the_size_of_the_weights_does_not_matter():
    samples, weights = noisy(), np.random.default_rng(1).uniform(0.5, 2, 150)
    light, heavy = (auto_fit(replace(samples, weights=weights * factor), Settings()) for factor in (1, 1e4))
    assert heavy.fitted == pytest.approx(light.fitted, abs=2e-3)


def test_squared_slack_is_chosen_where_it_predicts_better():
    def function(x):
        return np.sin(2 * x).sum(axis=1)

    ratios = []
    for seed in range(8):
        samples = noisy(function, 120, 5, seed=seed)
        fit = auto_fit(samples, Settings(kernel="rbf"))
        if fit.model.plan.slack == 2:
            one, two = fit.model.plan.record.about("slack").trials
            assert two.error < one.error
            ratios.append(miss(fit, function) / miss(auto_fit(samples, Settings(kernel="rbf", slack=1)), function))
    assert len(ratios) >= 2
    assert np.mean(ratios) < 1


def test_a_sum_of_curves_gets_the_laplacian_kernel():
    def function(x):
        return np.sin(2 * x).sum(axis=1)

    samples = noisy(function, 120, 5)
    assert miss(auto_fit(samples, Settings()), function) < 0.7 * miss(
        auto_fit(samples, Settings(kernel="rbf")), function
    )


@pytest.mark.parametrize("rows", [2, 3, 4, 5, 8])
def test_very_few_rows_are_fitted(rows):
    """A constant would miss them by their standard deviation."""
    x = inputs(rows)
    y = 3 * x[:, 0] + 0.01 * np.random.default_rng(rows).normal(size=rows)
    fit = auto_fit(Samples.of_arrays(x, y), Settings())
    assert fit.rmse < y.std() / 20
    assert miss(fit, lambda x: 3 * x[:, 0], np.linspace(x.min(), x.max(), 9)[:, None]) < 0.03


def test_an_exact_root_is_followed_between_its_points():
    x = np.linspace(0, 6, 150)
    assert miss(fitted(x, np.sqrt(x)), lambda x: np.sqrt(x[:, 0]), x[5:, None] - 0.02) < 1e-3


def test_replicates_that_disagree_with_sigma_are_reported():
    samples = noisy(sigma=0.02).take(np.append(np.arange(150), np.arange(8)))
    samples.y[150:] += 0.6 * (-1) ** np.arange(8)
    assert "by more than σ: by 0.42" in " ".join(auto_fit(samples, Settings()).model.plan.reasons)
