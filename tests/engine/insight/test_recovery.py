"""Recoveries, and the limits against their closed forms for a straight line."""

import numpy as np
import pytest
from scipy.optimize import brentq
from scipy.stats import t

from svr_lab.engine.errors import Refusal
from svr_lab.engine.insight.answers import standards_of
from svr_lab.engine.insight.detection import limits_of
from svr_lab.engine.insight.recovery import performance_of

X = np.arange(0.0, 12)


def noise(seed, size, count):
    return np.random.default_rng(seed).normal(0, size, count)


def least_squares_limits(x, y):
    """Hubaux and Vos's limit of detection, and DIN 32645's of quantification."""
    (slope, intercept), freedom = np.polyfit(x, y, 1), len(x) - 2
    scatter = np.sqrt(np.sum((y - slope * x - intercept) ** 2) / freedom) / abs(slope)

    def half_width(at, share):
        leverage = 1 / len(x) + (at - x.mean()) ** 2 / np.sum((x - x.mean()) ** 2)
        return t.ppf(share, freedom) * scatter * np.sqrt(1 + leverage)

    detection = brentq(lambda at: at - half_width(at, 0.95) - half_width(0, 0.95), 0, x.max())
    return detection, brentq(lambda at: at - 3 * half_width(at, 0.975), 0, x.max())


@pytest.mark.parametrize("slope", [3, -3])
@pytest.mark.parametrize("x", [X, X + 1], ids=["blank", "no blank"])
def test_a_straight_lines_limits_are_the_closed_forms(fitted, x, slope):
    for seed in range(3):
        y = 50 + slope * x + noise(seed, 0.3, len(x))
        limits = limits_of(fitted(x, y, validated=True, kernel="linear", slack=2, epsilon=0.0, proportional=False))
        assert (limits.detection, limits.quantification) == pytest.approx(least_squares_limits(x, y), rel=0.04)


def test_the_limits_follow_the_noise_near_the_blank_and_not_the_typical_noise(fitted):
    x = np.repeat([0, 1, 3, 10, 30, 100, 300, 1000], 4)
    found = [
        limits_of(fitted(x, (10 + x) * (1 + noise(seed, 0.03, len(x))), validated=True)).detection for seed in range(5)
    ]
    assert np.median(found) == pytest.approx(3.29 * 0.3, rel=0.5)


def test_quantification_ends_where_the_curve_flattens(fitted):
    x = np.repeat([0, 0.5, 1, 2, 5, 10, 20, 50, 200], 3)
    limits = limits_of(fitted(x, x / (2 + x) + noise(0, 0.01, len(x)), validated=True))
    # The slope is 2/(2 + x)², so the interval's half is a third of x near 25.
    assert limits.detection < limits.quantification < 0.5 < 12 < limits.ceiling < 45
    assert "below the lowest standard (0.5)" in limits.notes[0]


def test_without_a_blank_a_dilution_series_has_a_cautious_limit(fitted):
    x = np.repeat(np.geomspace(0.1, 1000, 9), 2)
    limits = limits_of(fitted(x, np.log(x) + noise(0, 0.02, len(x)), validated=True))
    assert "LOD): at most" in limits.summary()
    assert "No blank" in limits.notes[-1]
    assert 0.009 < limits.detection < 0.1


@pytest.mark.parametrize(
    ("x", "size", "validated", "cause"),
    [
        (X - 3, 0.1, True, "negative values"),
        (X + 300, 0.1, True, "no standard near zero"),
        (X, 0.1, False, "not been validated"),
        (X, 6, True, "not surely told from a blank"),
    ],
)
def test_a_limit_that_cannot_be_had_says_why(fitted, x, size, validated, cause):
    result = fitted(x, x + noise(0, size, len(x)), validated=validated, kernel="linear", C=100)
    assert np.isnan(limits_of(result).detection)
    assert cause in standards_of(result).verdict


def test_recovery_is_the_value_read_back_over_the_nominal_one(fitted):
    x = np.repeat([0.0, 1, 2, 4, 6, 8, 10], 2)
    y = 1 + 2 * x
    y[2:4] = 1 + 2 * np.array([1.2, 1.4])
    found = performance_of(fitted(x, y, kernel="linear", slack=1, epsilon=0.0, C=1000))
    blank, off, *others = found.standards
    assert np.isnan(blank.recovery)
    assert (off.readings, off.found, off.recovery, off.cv) == pytest.approx((2, 1.3, 130, 100 * 0.02**0.5 / 1.3))
    assert off.note.startswith("Outside 80 to 120%")
    assert [each.recovery for each in others] == pytest.approx([100] * 5)
    assert found.summary.startswith("5 of 6 standards")


def test_only_a_calibration_has_them(noisy_sine, plane):
    for result in (noisy_sine, plane):
        with pytest.raises(Refusal, match="only rises or only falls"):
            performance_of(result)
