"""How far a time lies from a series' fitted ones, and how wide that makes its interval."""

from weakref import WeakKeyDictionary

import numpy as np

from svr_lab.engine.arrays import Floats
from svr_lab.engine.svr.fit import Fit
from svr_lab.engine.validation.forecasts import Forecasts

# Cross-validation already allows for gaps as long as those that this share of the rows leave when held out.
ORDINARY_SHARE = 0.95
# Beyond the horizons that were tried, the error grows at least as a random walk's, and at most as its integral's.
SLOWEST_GROWTH, FASTEST_GROWTH = 0.5, 1.5

_known: WeakKeyDictionary[Fit, tuple[Floats, float]] = WeakKeyDictionary()


def horizons_of(fit: Fit, index: int, times: Floats) -> Floats:
    """The distance beyond either end, or in a long gap the horizon at which a random walk is as uncertain."""
    if fit not in _known:
        fitted = np.unique(fit.samples.x[:, index])
        gaps = np.diff(fitted := fitted[np.isfinite(fitted)])
        _known[fit] = fitted, float(np.quantile(_bridged(gaps[:-1], gaps[1:]), ORDINARY_SHARE))
    fitted, ordinary = _known[fit]
    inside = np.clip(times, fitted[0], fitted[-1])
    after = np.searchsorted(fitted, inside).clip(1, len(fitted) - 1)
    in_a_gap = np.maximum(_bridged(inside - fitted[after - 1], fitted[after] - inside) - ordinary, 0)
    return np.nan_to_num(np.abs(times - inside) + in_a_gap)


def _bridged(before: Floats, after: Floats) -> Floats:
    return before * (after / (before + after))


def forecast_half_width(forecasts: Forecasts, horizons: Floats, level: float, among_rows: float) -> Floats:
    """On the scale of the conformal scores. It rises from the half-width `among_rows`, at a horizon of 0."""
    from scipy.special import stdtrit

    tail = float(np.quantile(forecasts.scores, level))
    factors = np.maximum(stdtrit(forecasts.freedoms, (1 + level) / 2), tail)
    widths, reaches = np.maximum(forecasts.sizes * factors, among_rows), forecasts.reaches
    tried = np.interp(horizons, np.r_[0, reaches], np.r_[among_rows, widths])
    further = np.maximum(horizons / reaches[-1], 1) ** _growth(forecasts)
    return np.hypot(tried, np.sqrt((widths[-1] ** 2 - among_rows**2) * (further - 1) * (further + 1)))


def _growth(forecasts: Forecasts) -> float:
    """The power of the horizon that the errors followed over the last bands."""
    reaches, sizes = forecasts.reaches[-3:], forecasts.sizes[-3:]
    if len(sizes) < 2 or not sizes[0]:
        return SLOWEST_GROWTH
    power = np.log(sizes[-1] / sizes[0]) / np.log(reaches[-1] / reaches[0])
    return float(np.clip(power, SLOWEST_GROWTH, FASTEST_GROWTH))
