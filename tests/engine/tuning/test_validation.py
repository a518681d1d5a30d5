from dataclasses import replace

import numpy as np
import pytest

from svr_lab.engine.data.folds import split
from svr_lab.engine.data.samples import Samples
from svr_lab.engine.errors import Refusal
from svr_lab.engine.noise import serial
from svr_lab.engine.svr.refits import cross_validated_error
from svr_lab.engine.svr.settings import Settings
from svr_lab.engine.tuning.automatic import auto_fit
from svr_lab.engine.validation.intervals import interval
from svr_lab.engine.validation.remoteness import Remoteness
from tests.engine.tuning.made import inputs, noisy, validated, wave


def wandering(rows, memory, seed):
    """AR(1) noise of standard deviation 1."""
    noise = np.random.default_rng(seed).normal(size=rows)
    for row in range(1, rows):
        noise[row] = memory * noise[row - 1] + np.sqrt(1 - memory**2) * noise[row]
    return noise


def inside(result, new, level=0.95):
    lower, upper = interval(result, new.x, level)
    return (lower <= new.y) & (new.y <= upper)


def test_copies_of_a_row_share_a_fold():
    labels = split(noisy(rows=40).take(np.tile(np.arange(40), 2))).labels
    assert np.array_equal(labels[:40], labels[40:])
    assert np.bincount(labels).tolist() == [16] * 5


def test_folds_keep_groups_whole_and_times_in_order():
    samples, groups, times = noisy(rows=60), np.arange(60.0) % 7, np.random.default_rng(0).permutation(60) // 2.0
    by_group, by_time = split(replace(samples, groups=groups)).labels, split(replace(samples, times=times)).labels
    assert len(set(zip(groups, by_group, strict=True))) == 7
    assert by_time[np.argsort(times)].tolist() == np.repeat(range(5), 12).tolist()


@pytest.mark.parametrize("role", ["groups", "times"])
def test_one_group_or_time_is_refused(role):
    with pytest.raises(Refusal, match="at least 2"):
        split(replace(noisy(rows=10), **{role: np.ones(10)}))


def test_the_figures_follow_from_the_held_out_predictions():
    result = validated(noisy(lambda x: 1000 + wave(x)))
    found, y = result.validation, result.fit.samples.y
    errors = y - found.held_out
    assert (found.rmse, found.mae) == pytest.approx((np.sqrt(np.mean(errors**2)), np.abs(errors).mean()))
    assert found.r2 == pytest.approx(1 - np.mean(errors**2) / y.var())
    assert found.rmse == pytest.approx(0.1, rel=0.2)
    assert found.linear_rmse > 0.5
    assert (found.block_rmse, found.notes) == (None, ())
    folds = split(result.fit.samples)
    assert cross_validated_error(result.fit.samples, result.fit.model.plan, folds) == pytest.approx(0.1, rel=0.2)


def test_tuning_on_many_useless_inputs_does_not_flatter():
    results = [validated(noisy(lambda x: 0 * x[:, 0], 50, 30, 1.0, seed)) for seed in range(3)]
    assert np.mean([result.validation.r2 for result in results]) < 0.05


def test_folds_by_group_show_what_a_new_group_costs():
    groups = np.repeat(np.arange(15.0), 8)
    rng = np.random.default_rng(0)
    samples = Samples.of_arrays(inputs(15, 3)[groups.astype(int)], np.repeat(rng.normal(size=15), 8))
    samples = replace(samples, y=samples.y + 0.05 * rng.normal(size=120))
    assert validated(samples, Settings(specimens="rows")).validation.rmse < 0.1
    by_group = validated(replace(samples, groups=groups))
    assert by_group.validation.rmse > 0.5
    assert by_group.validation.notes == ()
    lower, upper = interval(by_group, inputs(20, 3, seed=9), 0.95)
    assert np.median(upper - lower) < 6 * by_group.validation.rmse


def test_correlated_noise_is_noticed_unasked():
    x = np.linspace(-1, 1, 300)[:, None]
    found = validated(Samples.of_arrays(x, wave(x) + 0.3 * wandering(300, 0.9, 0))).validation
    assert found.rmse < 0.2 < found.block_rmse
    assert "serially correlated" in found.notes[0]
    assert "intervals assume" in found.notes[0]


def test_drift_in_the_order_of_the_file_is_noticed():
    x = inputs(250, 2)
    assert validated(Samples.of_arrays(x, wave(x) + 0.3 * wandering(250, 0.9, 0))).validation.block_rmse


@pytest.mark.parametrize("shape", [lambda t: np.sin(4 * t), np.sign, lambda t: np.sin(15 * t), lambda t: 50 * t])
def test_only_correlated_noise_wanders(shape):
    def share(memory):
        times = [np.sort(inputs(300, seed=seed)[:, 0]) for seed in range(20)]
        return np.mean([serial.wanders(t, shape(t) + 0.2 * wandering(300, memory, s)) for s, t in enumerate(times)])

    assert share(0) <= 0.05
    assert share(0.8) >= 0.8


def test_intervals_cover_what_they_promise_and_the_tube_does_not():
    new, results = noisy(rows=2000, seed=99), [validated(noisy(rows=201, seed=seed)) for seed in range(8)]
    assert 0.93 <= np.mean([inside(result, new) for result in results]) <= 0.97
    assert 0.45 <= np.mean([inside(result, new, 0.5) for result in results]) <= 0.55
    lower, _, upper = results[0].fit.model.tube(new.x)
    assert np.mean((lower <= new.y) & (new.y <= upper)) < 0.6


def test_intervals_follow_noise_that_grows_tenfold():
    def sigma(x):
        return 0.03 + 0.135 * (x[:, 0] + 1)

    new = noisy(rows=3000, sigma=sigma, seed=99)
    covered = np.mean([inside(validated(noisy(rows=250, sigma=sigma, seed=seed)), new) for seed in range(6)], axis=0)
    for third in range(3):
        assert 0.9 <= covered[np.digitize(new.x[:, 0], [-1 / 3, 1 / 3]) == third].mean() <= 0.98


def test_sentinels_do_not_widen_the_intervals():
    samples = noisy(rows=100)
    samples.y[::12] = 9999
    result = validated(samples)
    lower, upper = interval(result, np.zeros((1, 1)), 0.95)
    assert upper - lower < 0.8
    assert "9 wild values" in result.validation.notes[0]


def test_too_few_rows_for_an_interval_is_said():
    result = validated(noisy(rows=2))
    with pytest.raises(Refusal, match="at least 3 validated rows"):
        interval(result, result.fit.samples.x, 0.95)


def test_a_level_beyond_the_scores_is_at_least_as_wide_as_the_largest():
    result = validated(noisy(rows=60))
    widths = [np.subtract(*interval(result, np.zeros((1, 1)), level)[::-1])[0] for level in (0.9, 0.95, 0.99, 0.999)]
    assert widths == sorted(set(widths))
    assert widths[-1] >= 2 * np.abs(result.fit.samples.y - result.validation.held_out).max()


@pytest.mark.parametrize("y", [[0, 1], [2, 2, 2]], ids=str)
def test_the_smallest_tables_validate(y):
    assert validated(Samples.of_arrays(np.arange(len(y)), np.array(y))).validation.rmse == pytest.approx(np.ptp(y))


def test_intervals_widen_beyond_the_data_and_in_a_gap():
    samples = noisy(rows=300)
    result = validated(samples.take(np.flatnonzero(np.abs(samples.x[:, 0]) > 0.5)))
    at = np.array([[0.75], [0.0], [1.5], [3.0]])
    lower, upper = interval(result, at, 0.95)
    among, *away = upper - lower
    assert among == pytest.approx(2 * 1.96 * 0.1, rel=0.25)
    assert min(away) > 1.3 * among
    assert ((lower < wave(at)) & (wave(at) < upper)).all()


def test_intervals_among_the_rows_of_a_tall_table_are_not_widened():
    fit = auto_fit(noisy(lambda x: np.sin(40 * (x[:, 0] + 1.5) ** 2), rows=4000), Settings())
    factors = Remoteness.of(fit)(fit.model.scaled(np.append(inputs(500, seed=9), [[1.2]], axis=0)))
    assert factors[:-1].mean() < 1.02
    assert factors[-1] > 3
