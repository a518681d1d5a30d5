import numpy as np
import pytest

from svr_lab.engine.errors import Refusal, Stopped
from svr_lab.engine.insight.calibration import read_backwards, slope
from svr_lab.engine.progress import Progress
from svr_lab.engine.validation.intervals import interval


@pytest.fixture(scope="module")
def line(fitted):
    x = np.linspace(0, 10, 150)
    return fitted(x, 2 + 3 * x + np.random.default_rng(0).normal(0, 0.3, 150), kernel="linear", validated=True)


def test_the_slope_is_the_derivative(noisy_sine):
    x = np.linspace(1, 8, 30)
    assert slope(noisy_sine.fit, x) == pytest.approx(np.cos(x), abs=0.1)


@pytest.mark.parametrize("offset", [0, 1.7e9, 1e15])
def test_the_slope_survives_a_large_offset(fitted, offset):
    x = offset + np.arange(10.0)
    assert slope(fitted(x, 4 * np.arange(10.0), kernel="linear").fit, x) == pytest.approx(4, rel=1e-3)


def test_every_solution_is_found(noisy_sine):
    found = np.array([reading.x for reading in read_backwards(noisy_sine, np.array([0.5]))])
    assert found == pytest.approx(np.pi * np.array([1, 5, 13, 17]) / 6, abs=0.05)
    assert noisy_sine.fit.model.predict(found[:, None]) == pytest.approx(0.5, abs=1e-9)


def test_an_interval_ends_where_the_prediction_interval_meets_the_measured_value(line):
    (reading,) = read_backwards(line, np.array([17.0]), 0.95)
    lower, upper = interval(line, np.array([[reading.lower], [reading.upper]]), 0.95)
    assert (upper[0], lower[1]) == pytest.approx((17, 17))
    assert reading.upper - reading.lower == pytest.approx(2 * 1.96 * 0.3 / 3, rel=0.25)


def test_the_intervals_hold_the_true_input(line):
    rng = np.random.default_rng(1)
    x = rng.uniform(0, 10, 300)
    readings = read_backwards(line, 2 + 3 * x + rng.normal(0, 0.3, 300), 0.9)
    assert 0.82 <= np.mean([r.lower <= true <= r.upper for r, true in zip(readings, x, strict=True)]) <= 0.97


def test_a_value_just_above_a_peak_has_an_interval_and_no_solution(noisy_sine):
    peak = noisy_sine.fit.fitted.max()
    readings = read_backwards(noisy_sine, np.array([peak + 0.02]), 0.95)
    assert [np.isnan(reading.x) for reading in readings] == [True, True]
    assert readings[0].lower < np.pi / 2 < readings[0].upper < readings[1].lower < 2.5 * np.pi < readings[1].upper


def test_values_beyond_the_data_are_marked_and_each_gets_an_answer(line):
    near, far, missing = read_backwards(line, np.array([35.0, 1e6, np.nan]), 0.95)
    assert near.x == pytest.approx(11, abs=0.1)
    assert near.extrapolated
    assert near.note.startswith("Extrapolation")
    assert "doesn't reach" in far.note
    assert "missing" in missing.note


def test_an_interval_that_the_data_does_not_bound_is_open(fitted):
    x = np.linspace(0, 10, 120)
    saturating = fitted(x, np.tanh(x) + np.random.default_rng(0).normal(0, 0.05, 120), validated=True)
    reading = read_backwards(saturating, np.array([0.97]), 0.95)[0]
    assert reading.lower > 0.5
    assert reading.upper == np.inf


def test_exact_data_is_read_back_at_its_ends(fitted):
    x = np.arange(11.0)
    readings = read_backwards(fitted(x, 2 * x, kernel="linear"), np.array([0.0, 7.0, 20.0]))
    assert [reading.x for reading in readings] == pytest.approx([0, 3.5, 10], abs=1e-3)
    assert not any(reading.extrapolated for reading in readings)


def test_a_flat_curve_says_so(fitted):
    (reading,) = read_backwards(fitted(np.arange(5.0), np.full(5, 3.0)), np.array([3.0]))
    assert np.isnan(reading.x)
    assert "flat" in reading.note


def test_several_inputs_are_refused(plane):
    with pytest.raises(Refusal, match="one input"):
        read_backwards(plane, np.zeros(1))


def test_it_can_be_stopped(line):
    with pytest.raises(Stopped):
        read_backwards(line, np.zeros(3), progress=(progress := Progress(lambda *_: progress.stop())))
