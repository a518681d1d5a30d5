"""Predictions and backward readings as figures. Intervals are lines, so that nobody takes one for the tube."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from svr_lab.engine.arrays import Bools, Floats, thin
from svr_lab.engine.data.table import Heading
from svr_lab.engine.data.time_spans import UNITS
from svr_lab.engine.figures.figure import Axis, Dash, Figure, Layer, Line, Points, Rule, Stems
from svr_lab.engine.insight.calibration import Reading, is_curve, slope
from svr_lab.engine.insight.detection import Limits
from svr_lab.engine.insight.fit_figures import Shown, axis, fit_figures
from svr_lab.engine.insight.prediction import Predictions
from svr_lab.engine.insight.recovery import ACCEPTED, Performance
from svr_lab.engine.insight.slices import slice_along
from svr_lab.engine.svr.fit import Fit
from svr_lab.engine.validation.intervals import interval
from svr_lab.engine.validation.result import Result

_MOST_RULES = 8
_TIME_UNITS, _FEW = ("year", "day", "hour", "minute"), 3
_MOST_NAMED_ROWS, _MOST_READINGS = 12, 300


def prediction_figure(result: Result, found: Predictions, marked: bool = True) -> Figure:
    """On the curve if the fit has one input, and otherwise in the order of the rows."""
    samples, predicted = result.fit.samples, np.isfinite(found.values)
    if is_curve(samples):
        x = found.inputs[0].values
        figure = _curve_figure(result, x[predicted], found.level)
    else:
        x = np.arange(1.0, len(found.values) + 1)
        figure = Figure(Axis("Row", limits=(0.5, len(x) + 0.5)), axis(samples.target), ())
        if len(x) <= _MOST_NAMED_ROWS:  # a few predictions mean little without the readings beside them
            y, rows = samples.y[thin(len(samples), _MOST_READINGS)], ("Data", *map(str, range(1, len(x) + 1)))
            readings = Points(np.random.default_rng(0).uniform(-0.3, 0.3, len(y)), y, size=4, tone="muted")
            figure = replace(figure, x=Axis("Row", limits=(-0.5, len(x) + 0.5), categories=rows), layers=(readings,))
    if not marked:
        return figure
    layers: list[Layer] = []
    if found.bounds:
        label = "" if is_curve(samples) else _interval_label(found.level)
        layers.append(Stems(x[predicted], *(bound[predicted] for bound in found.bounds), label=label, tone="purple"))
    layers += _marks(x, found.values, found.extrapolated, "Prediction")
    return replace(figure, layers=(*figure.layers, *layers))


def slope_unit(fit: Fit) -> tuple[str, float]:
    """Its name, and its length along the input. For dates it is the longest that the data holds a few times."""
    (heading,), per, length = fit.samples.inputs, fit.samples.inputs[0].unit, 1.0
    if heading.kind == "date":
        per = next((name for name in _TIME_UNITS if np.ptp(fit.samples.x) >= _FEW * UNITS[name]), "second")
        length = UNITS[per]
    return f"{fit.samples.target.unit} per {per}".strip() if per else "", length


def slope_figure(result: Result, span: tuple[float, float], along: Axis) -> Figure:
    """Drawn as finely as the curve, however coarse the table's grid is on this axis."""
    drawn, (unit, per) = slice_along(result.fit, 0, span, along), slope_unit(result.fit)
    slopes = slope(result.fit, drawn.x) * per
    layers = (
        Rule(0, False, "solid", tone="muted"),
        Line(drawn.x, slopes, "dotted", tone="blue"),
        Line(drawn.x, np.where(drawn.beyond, np.nan, slopes), tone="blue"),
    )
    return Figure(along, Axis(Heading("Slope", unit=unit).label), layers)


def readings_figure(result: Result, readings: Sequence[Reading], level: float | None, limits: Limits | None) -> Figure:
    y, x, lower, upper = (
        np.array([getattr(reading, field) for reading in readings], float)
        for field in ("measured", "x", "lower", "upper")
    )
    reached, fitted = np.r_[x, lower, upper], result.fit.samples.x
    reached = np.r_[reached[np.isfinite(reached)], fitted.min(), fitted.max()]
    figure = _curve_figure(result, reached, level)
    measured = np.unique(y[np.isfinite(y)]).tolist()
    layers: list[Layer] = [Rule(value, False, tone="muted") for value in measured if len(measured) <= _MOST_RULES]
    if level is not None:
        ends = np.column_stack([lower, upper, np.full(len(y), np.nan)]).clip(reached.min(), reached.max())
        layers.append(Line(ends.ravel(), np.repeat(y, 3), width=3, label="Interval of the input", tone="green"))
    layers += _marks(x, y, np.array([reading.extrapolated for reading in readings], bool), "Solution")
    return replace(figure, layers=(*figure.layers, *_limit_rules(limits), *layers))


def recovery_figure(result: Result, found: Performance) -> Figure:
    """Where there are no recoveries, the curve carries the limits."""
    nominal, recovery, cv = (
        np.array([getattr(each, field) for each in found.standards if np.isfinite(each.recovery)], float)
        for field in ("nominal", "recovery", "cv")
    )
    curve = _curve_figure(result, nominal, None)
    if not len(nominal):
        return replace(curve, layers=(*curve.layers, *_limit_rules(found.limits)))
    scatter, good = np.nan_to_num(recovery * cv / 100), (recovery >= ACCEPTED[0]) & (recovery <= ACCEPTED[1])
    layers: list[Layer] = [
        Rule(100, False, "solid", tone="muted"),
        *(Line(nominal[[0, -1]], np.full(2, end), "dotted", 1.5, tone="muted") for end in ACCEPTED),
        *_limit_rules(found.limits),
        Stems(nominal, recovery - scatter, recovery + scatter, label="± 1 SD" * bool(scatter.any()), tone="blue"),
        Points(nominal[good], recovery[good], size=9, label="Standard", tone="blue"),
    ]
    if not good.all():
        label = f"Outside {ACCEPTED[0]:g} to {ACCEPTED[1]:g}%"
        layers.append(Points(nominal[~good], recovery[~good], "triangle", 10, label=label, tone="red"))
    return Figure(curve.x, Axis("Recovery (%)"), tuple(layers))


def _limit_rules(limits: Limits | None) -> list[Layer]:
    if limits is None:
        return []
    rules: tuple[tuple[float, Dash, str], ...] = (
        (limits.detection, "dotted", "LOD"),
        (limits.quantification, "dashed", "LOQ"),
        (limits.ceiling, "dashed", "Upper LOQ"),
    )
    return [Rule(place, True, dash, label=label, tone="orange") for place, dash, label in rules if place > 0]


def _curve_figure(result: Result, x: Floats, level: float | None) -> Figure:
    """The data and the curve, over a span that also holds `x`."""
    reach = np.r_[result.fit.samples.x[:, 0], x]
    drawn = fit_figures(result, None, Shown(span=(reach.min(), reach.max()), tube=False, support=False, slacks=False))
    assert drawn.slice is not None
    bounds = interval(result, drawn.slice.rows, level) if level is not None else ()
    lines = [Line(drawn.slice.x, bound, "dashed", 1.5, label=_interval_label(level), tone="purple") for bound in bounds]
    return replace(drawn.curve, layers=(*lines, *drawn.curve.layers))


def _marks(x: Floats, y: Floats, extrapolated: Bools, label: str) -> list[Layer]:
    size, inside = 10 if len(x) <= 100 else 6, np.isfinite(x) & np.isfinite(y) & ~extrapolated
    marks: list[Layer] = [Points(x[inside], y[inside], "diamond", size, label=label, tone="green")]
    if extrapolated.any():
        marks.append(Points(x[extrapolated], y[extrapolated], "triangle", size + 1, label="Extrapolated", tone="red"))
    return marks


def _interval_label(level: float | None) -> str:
    return "" if level is None else f"{100 * level:g}% prediction interval"
