"""The kinds of data on which default settings usually fail."""

from dataclasses import replace

import numpy as np
import pytest

from svr_lab.engine.data.samples import Samples
from svr_lab.engine.data.table import Heading
from svr_lab.engine.svr.settings import Settings
from svr_lab.engine.tuning.automatic import auto_fit
from tests.engine.tuning.made import fitted, inputs, miss, noisy, wave

pytestmark = pytest.mark.parametrize("seed", range(3))


def test_irrelevant_inputs(seed):
    fit = auto_fit(noisy(rows=200, columns=15, seed=seed), Settings())
    assert miss(fit) < 0.07
    gains = [transform.gain for transform in fit.model.plan.inputs]
    assert gains[0] > 5 * max(gains[1:])


def test_collinear_inputs(seed):
    rng = np.random.default_rng(seed)
    hidden = inputs(500, 2, seed)
    x = hidden @ rng.normal(size=(2, 60)) + 1e-4 * rng.normal(size=(500, 60))
    truth = np.sin(2 * hidden[:, 0]) + hidden[:, 1]
    fit = fitted(x[:120], truth[:120] + 0.05 * rng.normal(size=120))
    assert miss(fit, lambda _: truth[120:], x[120:]) < 0.04


def test_heavily_skewed_inputs(seed):
    def function(x):
        return np.log(x[:, 0]) + np.sin(np.log(x[:, 1]))

    rng = np.random.default_rng(seed)
    x = np.exp(2 * rng.normal(size=(200, 2)))
    fit = fitted(x, function(x) + 0.1 * rng.normal(size=200))
    assert miss(fit, function, np.exp(3 * inputs(300, 2))) < 0.08


def test_a_skewed_target(seed):
    def function(x):
        return np.exp(3 * x[:, 0] + np.sin(3 * x[:, 1]))

    x, new = inputs(200, 2, seed), inputs(300, 2, 99) * 0.9
    fit = fitted(x, function(x) * np.exp(0.1 * np.random.default_rng(seed).normal(size=200)))
    assert np.median(np.abs(fit.model.predict(new) / function(new) - 1)) < 0.06


def test_replicates(seed):
    x = np.repeat(np.linspace(-1, 1, 12), 8)[:, None]
    fit = fitted(x, wave(x) + 0.1 * np.random.default_rng(seed).normal(size=len(x)))
    assert fit.model.plan.noise.sigma == pytest.approx(0.1, rel=0.25)
    assert miss(fit) < 0.06


def test_copied_rows_do_not_hide_the_noise(seed):
    fit = auto_fit(noisy(rows=80, seed=seed).take(np.tile(np.arange(80), 3)), Settings())
    assert fit.model.plan.noise.sigma == pytest.approx(0.1, rel=0.3)
    assert miss(fit) < 0.06


def test_a_calibration_line_with_almost_no_noise(seed):
    def line(x):
        return 3 + 2 * x[:, 0]

    fit = auto_fit(noisy(line, rows=20, sigma=1e-4, seed=seed), Settings())
    assert miss(fit, line) < 1e-4
    assert fit.model.plan.noise.sigma == pytest.approx(1e-4, rel=0.5)


@pytest.mark.parametrize("sigma", [1e-3, 1e-5, 0])
def test_a_curve_with_almost_no_noise(seed, sigma):
    assert miss(auto_fit(noisy(rows=100, sigma=sigma, seed=seed), Settings())) < max(sigma, 2e-4)


@pytest.mark.parametrize("rows", [[5, 40, 77], [20, 21, 22], [0]], ids=str)
def test_sentinels_in_the_target(seed, rows):
    samples = noisy(rows=100, seed=seed)
    samples = samples.take(np.argsort(samples.x[:, 0]))
    samples.y[rows] = 9999
    fit = auto_fit(samples, Settings())
    assert miss(fit) < 0.08
    assert fit.model.plan.noise.sigma == pytest.approx(0.1, rel=0.3)
    assert str(samples.rows[rows[0]]) in fit.notes[0]


def test_sentinels_in_an_input(seed):
    samples = noisy(columns=2, seed=seed)
    samples.x[[3, 50, 90], 0] = -9999
    assert miss(auto_fit(samples, Settings())) < 0.06


def test_outliers_on_one_side(seed):
    samples = noisy(rows=200, seed=seed)
    samples.y[::10] += np.random.default_rng(seed).uniform(1, 5, 20)
    fit = auto_fit(samples, Settings())
    assert miss(fit) < 0.07
    assert fit.model.plan.noise.sigma == pytest.approx(0.1, rel=0.25)
    assert fit.model.plan.slack == 1


def test_a_narrow_peak_is_not_taken_for_outliers(seed):
    def peak(x):
        return np.exp(-((x[:, 0] / 0.03) ** 2))

    x = np.linspace(-1, 1, 300)[:, None]
    fit = fitted(x, peak(x) + 0.005 * np.random.default_rng(seed).normal(size=300))
    assert fit.model.predict(np.zeros((1, 1))) == pytest.approx(1, abs=0.03)


def test_a_fine_cycle_on_a_strong_trend(seed):
    def function(x):
        return 10 * x[:, 0] ** 2 + np.sin(100 * x[:, 0])

    assert miss(auto_fit(noisy(function, rows=700, seed=seed), Settings()), function) < 0.1


def test_categories(seed):
    def function(x):
        return wave(x) + np.array([0, 2, -1])[x[:, 1].astype(int)]

    rng = np.random.default_rng(seed)
    x = np.column_stack([rng.uniform(-1, 1, 400), rng.integers(0, 3, 400)])
    samples = Samples.of_arrays(x[:200], function(x[:200]) + 0.1 * rng.normal(size=200))
    headings = (Heading("x"), Heading("kind", "category", levels=("a", "b", "c", "unused")))
    assert miss(auto_fit(replace(samples, inputs=headings), Settings()), function, x[200:]) < 0.08


def test_pure_noise_is_not_fitted(seed):
    def nothing(x):
        return np.zeros(len(x))

    fits = [auto_fit(noisy(nothing, 100, 5, 1.0, 8 * seed + table), Settings()) for table in range(8)]
    assert np.mean([miss(fit, nothing) for fit in fits]) < 0.3


@pytest.mark.parametrize(
    "draw",
    [
        lambda rng, mean: rng.exponential(mean),
        lambda rng, mean: rng.poisson(mean / 2) * 2,
        lambda rng, mean: (rng.random(len(mean)) < 0.2) * rng.gamma(2, 2.5 * mean),
    ],
    ids=["waiting times", "counts", "mostly zeros"],
)
def test_lopsided_noise_is_fitted_by_its_mean(seed, draw):
    x = inputs(600, 2, seed)
    y = draw(np.random.default_rng(seed), np.exp(x[:, 0]))
    fit = fitted(x, y)
    assert fit.fitted.mean() == pytest.approx(y.mean(), rel=0.08)
    assert miss(fit, lambda x: np.exp(x[:, 0])) < 0.6
    assert "lopsided" in fit.model.plan.reasons[0]


@pytest.mark.parametrize("sentinel", [99, 9999])
def test_sentinels_among_many_zeros(seed, sentinel):
    x = inputs(300, 1, seed)
    y = np.random.default_rng(seed).poisson(0.3 * np.exp(2 * x[:, 0])).astype(float)
    y[[10, 150, 200]] = sentinel
    fit = fitted(x, y)
    assert fit.fitted.max() < 3
    assert fit.model.plan.slack == 1


def test_coarse_readings_that_tie_are_not_taken_for_copies(seed):
    x = np.repeat(np.arange(5.0), 60)
    y = np.round(x + 0.4 * np.random.default_rng(seed).normal(size=len(x)))
    assert fitted(x, y).model.plan.noise.sigma == pytest.approx(np.std(y - x), rel=0.25)


def test_a_power_law_over_many_decades(seed):
    def law(x):
        return x[:, 0] ** 0.75 * x[:, 1] ** 0.5

    rng = np.random.default_rng(seed)
    x, new = np.exp(2 * rng.normal(size=(120, 2))), np.exp(2 * inputs(300, 2, 99) + 1)
    fit = fitted(x, law(x) * np.exp(0.2 * rng.normal(size=120)))
    assert np.median(np.abs(fit.model.predict(new) / law(new) - 1)) < 0.15


def test_one_bending_input_among_hundreds(seed):
    assert miss(auto_fit(noisy(rows=200, columns=200, seed=seed), Settings())) < 0.1


def test_a_category_with_many_levels_does_not_hide_a_curve(seed):
    rng = np.random.default_rng(seed)
    effects = rng.normal(size=40)

    def function(x):
        return wave(x) + effects[x[:, 1].astype(int)]

    x = np.column_stack([rng.uniform(-1, 1, 600), rng.integers(0, 40, 600)])
    samples = Samples.of_arrays(x[:300], function(x[:300]) + 0.3 * rng.normal(size=300))
    headings = (Heading("x"), Heading("site", "category", levels=tuple(map(str, range(40)))))
    assert miss(auto_fit(replace(samples, inputs=headings), Settings()), function, x[300:]) < 0.25


def test_six_points_are_enough_to_show_a_clear_curve(seed):
    def saturation(x):
        return 2 * x[:, 0] / (x[:, 0] + 0.5)

    x = np.linspace(0, 1, 6)[:, None]
    fit = fitted(x, saturation(x) + 0.02 * np.random.default_rng(seed).normal(size=6))
    assert miss(fit, saturation, np.linspace(0, 1, 50)[:, None]) < 0.04


def test_one_bad_reading_on_a_short_calibration_line(seed):
    x = np.linspace(-1, 1, 8)
    y = x + 0.02 * np.random.default_rng(seed).normal(size=8)
    y[2 + seed] += 2
    assert miss(fitted(x, y), lambda x: x[:, 0]) < 0.03
