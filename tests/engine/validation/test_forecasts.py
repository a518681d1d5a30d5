from dataclasses import replace

import numpy as np
import pytest

from svr_lab.engine.data.dataset import Dataset
from svr_lab.engine.data.reading import read_table
from svr_lab.engine.data.roles import guess_roles
from svr_lab.engine.data.samples import Samples
from svr_lab.engine.data.table import Heading
from svr_lab.engine.insight import summary
from svr_lab.engine.progress import Progress
from svr_lab.engine.svr.settings import Settings
from svr_lab.engine.tuning.automatic import auto_fit
from svr_lab.engine.validation.cross_validation import validate
from svr_lab.engine.validation.intervals import interval
from svr_lab.engine.validation.result import Result
from svr_lab.engine.validation.rolling_origin import hindcasts
from svr_lab.resources.packaging import ROOT

AUTO = Settings()


def series(y, times=None, name="day"):
    times = np.arange(len(y), dtype=float) if times is None else times
    return replace(Samples.of_arrays(times, y), inputs=(Heading(name),))


def validated(samples, settings=AUTO):
    fit = auto_fit(samples, settings)
    return Result(fit, settings, validate(fit, settings))


def walk(rows, seed=0):
    return np.random.default_rng(seed).normal(size=rows).cumsum()


def half_widths(result, times):
    lower, upper = interval(result, np.array(times, float)[:, None], 0.95)
    return (upper - lower) / 2


@pytest.fixture(scope="module")
def gapped():
    """A random walk of unit steps, with nothing from day 60 to day 99."""
    times = np.r_[0:60, 100:340]
    return validated(series(walk(340)[times], times.astype(float)))


def test_no_forecast_depends_on_what_came_later():
    y, times = walk(60), np.arange(60.0)
    before, after = (hindcasts(series(each), times, AUTO, Progress()) for each in (y, y + 50 * (times > 44)))
    early = before.origins <= 44
    assert (times[before.rows] > before.origins).all()
    assert 0 < early.sum() < len(early)
    np.testing.assert_array_equal(before.predicted[early], after.predicted[early])
    assert (np.abs(before.predicted - after.predicted)[before.origins > 46] > 1).any()


def test_the_errors_of_a_line_that_is_forecast_by_its_last_value():
    forecasts = validated(series(3 * np.arange(48.0)), Settings(kernel="linear")).validation.forecasts
    assert forecasts.horizons.tolist() == [1, 2, 5, 10, 16]
    assert forecasts.naive_rmse[:2] == pytest.approx([3, 6])
    assert forecasts.rmse.max() < 0.3


def test_a_random_walk_errs_as_the_root_of_the_horizon(gapped):
    forecasts = gapped.validation.forecasts
    assert forecasts.rmse[:5] / np.sqrt(forecasts.reaches[:5]) == pytest.approx(1, rel=0.45)
    assert summary.accuracy(gapped).startswith(f"Forecasts of the past: RMSE {forecasts.rmse[0]:.3g} up to 1 day ahead")
    assert gapped.validation.block_rmse == forecasts.overall_rmse > 3 * gapped.validation.rmse


def test_the_interval_widens_with_the_horizon_without_a_jump(gapped):
    ahead = np.array([0, 1e-3, 1, 4, 16, 64, 256, 1024])
    widths = half_widths(gapped, 339 + ahead)
    assert widths[1] == pytest.approx(widths[0], rel=0.01)
    assert (np.diff(widths) > 0).all()
    against_the_truth = widths[2:] / (1.96 * np.sqrt(ahead[2:]))
    assert against_the_truth.min() > 0.7
    assert against_the_truth[:4].max() < 2.5


def test_a_long_gap_is_as_uncertain_as_a_bridge(gapped):
    among, edge, middle = half_widths(gapped, [200.5, 59.001, 79.5])
    assert edge < 2 * among
    assert middle == pytest.approx(1.96 * np.sqrt(41 / 4), rel=0.5)


def test_a_time_column_that_is_no_input_counts_in_steps():
    x = np.random.default_rng(0).uniform(size=60)
    samples = replace(Samples.of_arrays(x, x + 0.05 * walk(60)), times=10.0 * np.arange(60))
    result = validated(samples, Settings(kernel="linear"))
    assert result.validation.forecasts.input is None
    assert "up to 1 step ahead" in summary.accuracy(result)


def test_a_curve_is_no_series():
    x, noise = np.random.default_rng(0).normal(size=(2, 60))
    assert validated(series(np.sin(x) + 0.1 * noise, x, "dose")).validation.forecasts is None


@pytest.mark.parametrize("name", ["x", "time"])
@pytest.mark.parametrize("truth", [lambda x: 2 * x + 10, lambda x: (x - 3) ** 2], ids=["line", "parabola"])
def test_a_little_beyond_its_ends_a_curve_stays_in_a_widening_interval(truth, name):
    beyond, held = np.array([10, 10.3, 10.6, 11, 0, -0.3, -0.6, -1]), []
    for random in map(np.random.default_rng, range(3)):
        x = np.sort(random.uniform(0, 10, 80))
        result = validated(series(truth(x) + random.normal(0, 0.5, 80), x, name))
        lower, upper = interval(result, beyond[:, None], 0.95)
        held.append((lower < truth(beyond)) & (truth(beyond) < upper))
        assert (np.diff((upper - lower).reshape(2, 4)) > 0).all()
        assert (upper - lower).max() < np.ptp(truth(x)) / 2
    assert np.mean(held) >= 0.95


@pytest.mark.parametrize("side", [-1, 1])
def test_the_interval_keeps_up_with_exponential_growth_for_a_tenth_of_the_range(side):
    beyond, held = np.array([10.25, 10.5, 10.75, 11]), []
    for random in map(np.random.default_rng, range(20, 28)):
        x = random.uniform(0, 10, 200)
        result = validated(series(np.exp(0.4 * x) + random.normal(0, 0.5, 200), side * x, "dose"))
        lower, upper = interval(result, side * beyond[:, None], 0.95)
        held.append((lower < np.exp(0.4 * beyond)) & (np.exp(0.4 * beyond) < upper))
        assert (upper - lower < np.exp(0.4 * beyond)).all()
    assert np.mean(held) >= 0.9


def test_the_carbon_dioxide_of_two_years_later_is_in_its_interval():
    table = read_table(ROOT / "resources/samples/mauna-loa-co2.csv")
    result = validated(Dataset(table, guess_roles(table)).samples())
    (lower,), (upper,) = interval(result, np.array([[np.datetime64("2003-11-15", "s").astype(float)]]), 0.95)
    assert 367 < lower < 374.7 < upper < 378
