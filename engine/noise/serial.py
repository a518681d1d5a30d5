"""Noticing noise that neighbouring rows share, which shuffled folds mistake for signal."""

import math

import numpy as np

from svr_lab.engine.arrays import Floats
from svr_lab.engine.data.samples import Samples
from svr_lab.engine.noise.shape import robust_size

FEWEST_ROWS = 40
MOST_ROWS = 20_000
MOST_TIES = 0.2
# In standard errors.
SIGNIFICANCE = 3.5


def series_order(samples: Samples) -> Floats | None:
    """Each row's place in time: the time column, or else an input that is a date, only rises, or stands alone."""
    if samples.times is not None:
        return samples.times
    for heading, values in zip(samples.inputs, samples.x.T, strict=True):
        steps = np.diff(values)
        rising = (steps >= 0).all() or (steps <= 0).all()
        timelike = heading.kind == "date" or (heading.kind == "number" and (rising or len(samples.inputs) == 1))
        if timelike and not np.isnan(values).any() and len(np.unique(values)) > len(values) / 2:
            return values
    return None


def follow_each_other(errors: Floats) -> bool:
    """Whether held-out errors, in the order given, are like the one before."""
    if len(errors) < FEWEST_ROWS or not errors.any():
        return False
    # Not by ranks, under which the tiny errors of rows that tie would count as much as the real ones.
    errors = np.clip(errors, *np.quantile(errors, (0.02, 0.98))) / np.abs(errors).max()
    errors -= errors.mean()
    correlation = errors[1:] @ errors[:-1] / (errors @ errors or 1.0)
    return bool(correlation > max(0.25, SIGNIFICANCE / math.sqrt(len(errors))))


def wanders(times: Floats, y: Floats) -> bool:
    """Whether the series has correlated noise, which a flexible fit would follow and so hide from its errors.

    The roughness at lag h is the same at every h for white noise, grows as h⁴ for a smooth curve, and at most as h
    for correlated noise.
    """
    times, first = np.unique(times, return_index=True)
    times, y = times[:MOST_ROWS], y[first[:MOST_ROWS]]
    # Rounded readings tie in stretches whatever their noise is like.
    if len(y) < FEWEST_ROWS or np.mean(y[1:] == y[:-1]) > MOST_TIES:
        return False
    near, middle, far = (roughness(times, y, lag) for lag in (1, 2, 4))
    if near <= (1e-9 * np.ptp(y)) ** 2 or far > 3.2 * middle:
        return False
    rise = (middle - near - max(far - middle, 0) / 16) / near
    return rise > max(0.25, SIGNIFICANCE * 1.6 / math.sqrt(len(y)))


def roughness(times: Floats, y: Floats, lag: int) -> float:
    """The mean square distance of each value from the line through its neighbours `lag` rows away."""
    before, at, after = slice(None, -2 * lag), slice(lag, -lag), slice(2 * lag, None)
    share = (times[at] - times[before]) / (times[after] - times[before])
    off_line = (y[at] - (1 - share) * y[before] - share * y[after]) / np.sqrt(1 + share**2 + (1 - share) ** 2)
    # Clipped, so that a step or an outlier doesn't count as roughness everywhere.
    return float(np.mean(np.minimum(np.abs(off_line), 2.5 * robust_size(off_line)) ** 2))
