"""How far a row lies beyond the fitted ones of a series or a curve, and how wide that makes its interval."""

from weakref import WeakKeyDictionary

import numpy as np

from svr_lab.engine.arrays import Floats
from svr_lab.engine.svr.encoding import Feature
from svr_lab.engine.svr.fit import Fit
from svr_lab.engine.validation.forecasts import Forecasts
from svr_lab.engine.validation.scores import Validation

# Cross-validation already allows for gaps as long as those that this share of the rows leave when held out.
ORDINARY_SHARE = 0.95
# Beyond the horizons that were tried, the error grows at least as a random walk's, and at most as its integral's.
SLOWEST_GROWTH, FASTEST_GROWTH = 0.5, 1.5

_known: WeakKeyDictionary[Fit, tuple[Floats, float]] = WeakKeyDictionary()


def reaches_beyond(fit: Fit, validation: Validation, x: Floats) -> list[tuple[Forecasts, Floats]]:
    """Each record of errors away from the fitted rows, with the horizon in it of each of these raw rows."""
    if (forecasts := validation.forecasts) and forecasts.input is not None:
        return [(forecasts, _horizons(fit, forecasts.input, x[:, forecasts.input]))]
    if not validation.ends or (places := curve_places(fit, np.vstack([fit.samples.ends, x]))) is None:
        return []
    beyond = places[0] - places[2:], places[2:] - places[1]
    return [(end, np.fmax(each, 0)) for end, each in zip(validation.ends, beyond, strict=True)]


def curve_places(fit: Fit, x: Floats) -> Floats | None:
    """Raw rows on the linear or logarithm-like scale of a curve's input. None if the fit is no curve."""
    plan = fit.model.plan
    return plan.inputs[0].axis.forward(x[:, 0]) if x.shape[1] == 1 and plan.features == (Feature(0),) else None


def fitted_times(fit: Fit, index: int) -> tuple[Floats, float]:
    """The distinct times, and the horizon within a gap that cross-validation already allows for."""
    if fit not in _known:
        fitted = np.unique(fit.samples.x[:, index])
        gaps = np.diff(fitted := fitted[np.isfinite(fitted)])
        _known[fit] = fitted, float(np.quantile(_bridged(gaps[:-1], gaps[1:]), ORDINARY_SHARE))
    return _known[fit]


def _horizons(fit: Fit, index: int, times: Floats) -> Floats:
    """The distance beyond either end, or in a long gap the horizon at which a random walk is as uncertain."""
    fitted, ordinary = fitted_times(fit, index)
    inside = np.clip(times, fitted[0], fitted[-1])
    after = np.searchsorted(fitted, inside).clip(1, len(fitted) - 1)
    in_a_gap = np.maximum(_bridged(inside - fitted[after - 1], fitted[after] - inside) - ordinary, 0)
    return np.nan_to_num(np.abs(times - inside) + in_a_gap)


def _bridged(before: Floats, after: Floats) -> Floats:
    return before * (after / (before + after))


def band_half_widths(forecasts: Forecasts, level: float, among_rows: float) -> Floats:
    from scipy.special import stdtrit

    tail = float(np.quantile(forecasts.scores, level))
    return np.maximum(forecasts.sizes * np.maximum(stdtrit(forecasts.freedoms, (1 + level) / 2), tail), among_rows)


def forecast_half_width(forecasts: Forecasts, horizons: Floats, level: float, among_rows: float) -> Floats:
    """On the scale of the conformal scores. It rises from the half-width `among_rows`, at a horizon of 0."""
    widths, reaches = band_half_widths(forecasts, level, among_rows), forecasts.reaches
    tried = np.interp(horizons, np.r_[0, reaches], np.r_[among_rows, widths])
    further = np.maximum(horizons / reaches[-1], 1) ** growth(forecasts)
    return np.hypot(tried, np.sqrt((widths[-1] ** 2 - among_rows**2) * (further - 1) * (further + 1)))


def growth(forecasts: Forecasts) -> float:
    """The power of the horizon that the errors followed over the last bands."""
    reaches, sizes = forecasts.reaches[-3:], forecasts.sizes[-3:]
    if len(sizes) < 2 or not sizes[0]:
        return SLOWEST_GROWTH
    power = np.log(sizes[-1] / sizes[0]) / np.log(reaches[-1] / reaches[0])
    return float(np.clip(power, SLOWEST_GROWTH, FASTEST_GROWTH))
