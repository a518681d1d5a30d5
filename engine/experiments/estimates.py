"""Estimates from trials, with 95% intervals. From a single trial there is no interval, and its ends are NaN."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from svr_lab.engine.arrays import Floats

RESAMPLES = 1000
_FINE_POINTS = 301


@dataclass(frozen=True, eq=False)
class Estimate:
    value: Floats
    low: Floats
    high: Floats

    def mapped(self, function: Callable[[Floats], Floats]) -> "Estimate":
        """The estimate of a monotonic function of this quantity."""
        ends = function(self.low), function(self.high)
        return Estimate(function(self.value), np.minimum(*ends), np.maximum(*ends))


def mean_of(trials: Floats) -> Estimate:
    """The mean over the first axis."""
    mean, freedom = trials.mean(0), len(trials) - 1
    if not freedom:
        return Estimate(mean, mean * np.nan, mean * np.nan)
    from scipy.special import stdtrit

    margin = stdtrit(freedom, 0.975) * trials.std(0) / np.sqrt(freedom)
    return Estimate(mean, mean - margin, mean + margin)


def bootstrap(trials: Floats, statistic: Callable[[Floats], Floats], seed: int) -> Estimate:
    """A percentile interval for a statistic of the mean over the first axis. The statistic maps a stack of means."""
    value, count = statistic(trials.mean(0)[None])[0], len(trials)
    if count < 2:
        return Estimate(value, value * np.nan, value * np.nan)
    rng = np.random.default_rng(seed)
    shares = np.array([np.bincount(rng.integers(count, size=count), minlength=count) for _ in range(RESAMPLES)]) / count
    low, high = np.quantile(statistic(np.tensordot(shares, trials, 1)), [0.025, 0.975], axis=0)
    return Estimate(value, low, high)


def smoothed(taus: Floats, errors: Floats) -> tuple[Floats, Floats]:
    """A finer grid of τ, and on it the least-squares cubic of each curve along the last axis."""
    fine = np.linspace(taus[0], taus[-1], _FINE_POINTS)
    return fine, errors @ np.linalg.pinv(np.vander(taus, 4)).T @ np.vander(fine, 4).T


def lowest_point(taus: Floats, errors: Floats) -> Floats:
    """The τ at which the smoothed curve is lowest. The minimum is flat, so the lowest grid point is too noisy."""
    fine, curves = smoothed(taus, errors)
    return fine[curves.argmin(-1)]
