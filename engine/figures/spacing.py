"""The scale of axis that suits a column's values."""

import numpy as np

from svr_lab.engine.arrays import Floats

MOST_JUDGED = 2000
FEWEST_LEVELS, MOST_LEVELS = 4, 30
# The highest positive value over the lowest: of a few levels, and of scattered values.
LEAST_SPAN, LEAST_SCATTERED_SPAN = 15, 300
CLEARLY_EVENER = 0.6


def is_dilution_series(values: Floats) -> bool:
    """Whether the values, apart from any blank, are spread far more evenly by ratio than by difference."""
    if not np.fmin.reduce(values, initial=np.inf) >= 0:
        return False
    some = values[:: len(values) // MOST_JUDGED + 1]
    levels = np.unique(some[(some > 0) & np.isfinite(some)])
    least_span = LEAST_SPAN if len(levels) <= MOST_LEVELS else LEAST_SCATTERED_SPAN
    if len(levels) < FEWEST_LEVELS or levels[-1] / least_span < levels[0]:
        return False
    return _unevenness(np.log(levels)) < CLEARLY_EVENER * _unevenness(levels)


def knee_for_blank(values: Floats) -> float:
    """The knee that puts 0 a little less than a decade before the lowest positive value."""
    lowest = float(values.min(initial=np.inf, where=values > 0))
    return lowest / 3 if np.isfinite(lowest) else 0.0


def _unevenness(ordered: Floats) -> float:
    return float(np.abs((ordered - ordered[0]) / np.ptp(ordered) - np.linspace(0, 1, len(ordered))).max())
