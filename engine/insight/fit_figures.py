"""The plots of a fit: the curve or a slice of it, the residuals, and predicted against measured."""

from dataclasses import dataclass, replace

import numpy as np

from svr_lab.engine.arrays import Bools, Floats
from svr_lab.engine.data.dataset import Dataset
from svr_lab.engine.data.samples import Samples
from svr_lab.engine.data.synthetic import true_function
from svr_lab.engine.data.table import Heading
from svr_lab.engine.errors import Refusal
from svr_lab.engine.figures.figure import Axis, Band, Figure, Layer, Line, Points, Rule, Stems
from svr_lab.engine.figures.spacing import is_dilution_series, knee_for_blank
from svr_lab.engine.insight.holdout_marks import held_points
from svr_lab.engine.insight.row_marks import Kind, limit_kinds, row_points, special_kinds
from svr_lab.engine.insight.slices import Slice, slice_along
from svr_lab.engine.insight.spectra import channels_of, spectra_figure
from svr_lab.engine.svr.fit import Fit
from svr_lab.engine.validation.intervals import interval
from svr_lab.engine.validation.result import Result

TUBE_HANDLE, POINT_HANDLE = "tube", "point"
INTERVAL_LEVEL = 0.95
FEW_ROWS = 300
# By their fields in FitFigures. A project keeps each plot's styling under its name.
PLOT_NAMES = {
    "curve": "The fit",
    "residuals": "Residuals",
    "agreement": "Predicted against measured",
    "held_out": "Held-out against measured",
}


@dataclass(frozen=True)
class Shown:
    """What the plots hold. `along` is the input on the x axis, and `span` the part of it that is in view.

    With `log_x` None, that axis has the scale that suits the input. The curve goes on for `ahead` past the last row,
    as a forecast with its interval.
    """

    along: int = 0
    span: tuple[float, float] | None = None
    log_x: bool | None = None
    tube: bool = True
    support: bool = True
    slacks: bool = True
    truth: bool = True
    interval: bool = False
    movable_points: bool = False
    ahead: float = 0.0

    @staticmethod
    def usual(dataset: Dataset) -> "Shown":
        """Generated data shows how SVR works. On measured data a support vector would pass for an outlier."""
        return Shown() if dataset.recipe else Shown(tube=False, support=False, slacks=False, interval=True)


@dataclass(frozen=True, eq=False)
class FitFigures:
    """`curve` is a slice where there are several inputs, and only then are there the two other plots.

    Along a spectrum it shows the spectra, and there is no slice.
    """

    curve: Figure
    residuals: Figure
    agreement: Figure | None
    held_out: Figure | None
    slice: Slice | None
    notes: tuple[str, ...]
    along: int


def axis(heading: Heading, prefix: str = "") -> Axis:
    return Axis(prefix + heading.label, date=heading.kind == "date", categories=heading.levels)


def scaled_axis(heading: Heading, values: Floats, log: bool | None = None) -> Axis:
    """Unless `log` says otherwise, a dilution series gets a logarithmic axis. A blank has a place on that."""
    if heading.kind != "number":
        return axis(heading)
    knee = knee_for_blank(values) if np.fmin.reduce(values, initial=np.inf) == 0 else 0.0
    return Axis(heading.label, is_dilution_series(values) if log is None else log, knee=knee)


def input_axis(result: Result, along: int, span: tuple[float, float] | None = None) -> Axis:
    """For any plot along an input: logarithmic if the user gave it such a scale, or if it is a dilution series."""
    heading, values = result.fit.samples.inputs[along], result.fit.samples.known(along)
    made = scaled_axis(heading, values, True if heading.name in result.settings.log else None)
    return replace(made, knee=knee_for_blank(values)) if made.log and span and span[0] <= 0 else made


def target_axis(result: Result) -> Axis:
    samples = result.fit.samples
    return (
        scaled_axis(samples.target, samples.y, True)
        if samples.target.name in result.settings.log
        else axis(samples.target)
    )


def fit_figures(result: Result, dataset: Dataset | None = None, shown: Shown | None = None) -> FitFigures:
    """The dataset adds its true function and the rows that are left out or kept for testing."""
    fit, shown = result.fit, shown or Shown()
    if shown.along in channels_of(fit):
        return _spectrum_figures(result, dataset, shown.support)
    samples, several = fit.samples, len(fit.samples.inputs) > 1
    x, x_axis = samples.x[:, shown.along], input_axis(result, shown.along, shown.span)
    x_axis = x_axis if shown.log_x is None else replace(x_axis, log=shown.log_x)
    last = float(np.nanmax(x))
    span = shown.span or ((float(np.nanmin(x)), last + shown.ahead) if shown.ahead else None)
    tested = [] if several else held_points(dataset)
    if tested and not shown.span:  # so that the curve can be judged against them
        reach = np.r_[span or (np.nanmin(x), last), tested[0].x[(tested[0].x > 0) | (not x_axis.log)]]
        span = (float(reach.min()), float(reach.max()))
    cut = slice_along(fit, shown.along, span, x_axis)
    future = (cut.x > last) & bool(shown.ahead)
    bounds, notes = _interval(result, cut, future | shown.interval)
    shade = _shade(bounds) if not (shown.tube or cut.discrete) else []

    layers = _tube(cut, 0.0, "ε-tube", TUBE_HANDLE, ~future) if shown.tube else []
    if several:
        moved = np.interp(x, cut.x, cut.middle) + fit.residuals
        kinds = [Kind(label="Rows, moved to the slice"), *special_kinds(fit)]
        layers += row_points(x, moved, samples.rows, _point_size(samples) - 1, kinds)
    else:
        layers += _strokes(fit, x, shown)
        handle = POINT_HANDLE if shown.movable_points else ""
        layers += row_points(x, samples.y, samples.rows, _point_size(samples), _kinds(fit, shown.support), None, handle)
        layers += (left_out := [*_left_out(dataset), *tested])
        if any((each.x == 0).any() for each in left_out):
            x_axis = replace(x_axis, knee=knee_for_blank(x))
    layers += _truth(dataset, cut) if shown.truth else []
    title = "Slice, with other inputs near typical values" if several else ""
    # A curve is lost under a crowd of points, and a few close points are lost under the curve.
    over = [layer for layer in layers if isinstance(layer, Points) and len(samples) <= FEW_ROWS]
    under = [layer for layer in layers if layer not in over]
    y_axis = axis(samples.target) if several else target_axis(result)  # a moved row can be negative
    curve = Figure(x_axis, y_axis, (*shade, *under, *bounds, *_curve(cut, future), *over), title)

    around = _tube(cut, cut.middle, "", "", ~future) if shown.tube and not several else []
    unlabelled = [replace(kind, label="") for kind in _kinds(fit, shown.support)]
    known = None if samples.censoring is None else samples.tells_against(fit.fitted)
    scatter = row_points(x, fit.residuals, samples.rows, _point_size(samples), unlabelled, known)
    unit = samples.target.unit
    residuals = Figure(
        x_axis,
        Axis(f"Residual ({unit})" if unit else "Residual"),
        (*around, Line(cut.x, 0 * cut.x, width=1, tone="blue"), *scatter),
    )
    agreement, held_out = _agreements(result, dataset, shown.support) if several else (None, None)
    return FitFigures(curve, residuals, agreement, held_out, cut, notes, shown.along)


def _agreements(result: Result, dataset: Dataset | None, by_support: bool) -> tuple[Figure, Figure | None]:
    fit, validation = result.fit, result.validation
    held_out = predicted_against_measured(fit, validation.held_out, "When left out of the fit") if validation else None
    fitted, tested = predicted_against_measured(fit, None if by_support else fit.fitted), held_points(dataset, fit)
    if held_out and tested:
        held_out = replace(held_out, layers=(*held_out.layers, *tested))
    return replace(fitted, layers=(*fitted.layers, *tested)), held_out


def _spectrum_figures(result: Result, dataset: Dataset | None, by_support: bool) -> FitFigures:
    """A slice along one channel would leave the data, so the residuals go against the fitted values."""
    fit, samples = result.fit, result.fit.samples
    kinds, known = [replace(kind, label="") for kind in _kinds(fit, by_support)], samples.tells_against(fit.fitted)
    scatter = row_points(fit.fitted, fit.residuals, samples.rows, _point_size(samples), kinds, known)
    y_axis = axis(Heading("Residual", unit=samples.target.unit))
    residuals = Figure(axis(samples.target, "Predicted "), y_axis, (Rule(0, False, "solid", tone="blue"), *scatter))
    return FitFigures(
        spectra_figure(fit), residuals, *_agreements(result, dataset, by_support), None, (), channels_of(fit)[0]
    )


def predicted_against_measured(fit: Fit, predicted: Floats | None = None, title: str = "") -> Figure:
    """Of the fitted values, or of other predictions for the same rows, with NaN where there is none."""
    samples = fit.samples
    ends = np.array([samples.y.min(), samples.y.max()])
    kinds, values = _kinds(fit, predicted is None, sideways=True), fit.fitted if predicted is None else predicted
    points = row_points(samples.y, values, samples.rows, _point_size(samples), kinds, np.isfinite(values))
    points = points if predicted is None else [each for each in points if len(each.x)]
    diagonal = Line(ends, ends, width=1.5, label="Perfect fit", tone="blue")
    return Figure(axis(samples.target, "Measured "), axis(samples.target, "Predicted "), (*points, diagonal), title)


def data_figure(dataset: Dataset, along: int = 0) -> Figure:
    """The rows alone, for as long as there is no fit."""
    dataset = dataset.narrowed()
    x, y = dataset.table.column(dataset.roles.inputs[along]), dataset.table.column(dataset.roles.target)
    kinds = [Kind(label="Measured"), *limit_kinds(y.censoring)]
    points = row_points(x.values, y.values, dataset.table.row_numbers, 4, kinds)
    return Figure(scaled_axis(x.heading, x.values), axis(y.heading), tuple(points))


def _point_size(samples: Samples) -> float:
    return 7 if len(samples) <= FEW_ROWS else 5 if len(samples) <= 3000 else 4


def _kinds(fit: Fit, by_support: bool, sideways: bool = False) -> list[Kind]:
    if not by_support:
        return [Kind(label="Rows"), *special_kinds(fit, sideways)]
    return [
        Kind(None, "Inside the tube", growth=-1),
        Kind(fit.outside, "Support vector outside", "triangle", "orange"),
        Kind(fit.on_tube, "Support vector on the edge", "diamond", "red", 1),
        *special_kinds(fit, sideways),
    ]


def _strokes(fit: Fit, x: Floats, shown: Shown) -> list[Layer]:
    y, errors, outside = fit.samples.y, fit.samples.errors, fit.outside
    if aside := fit.model.plan.set_aside:
        outside = outside & ~np.isin(fit.samples.rows, aside)
    layers: list[Layer] = []
    if errors is not None:
        layers.append(Stems(x, y - errors, y + errors, of_rows=True, label="Error bar", tone="muted"))
    if shown.slacks:
        edge = np.clip(y, fit.lower, fit.upper)
        layers.append(Stems(x[outside], edge[outside], y[outside], of_rows=True, label="Slack ξ", tone="orange"))
    return layers


def _tube(cut: Slice, baseline: Floats | float, label: str, handle: str, where: Bools) -> list[Layer]:
    """It is left off a forecast, where it would pass for an interval."""
    x, lower, upper = cut.x[where], (cut.lower - baseline)[where], (cut.upper - baseline)[where]
    if cut.discrete:
        return [Stems(x, lower, upper, label=label, tone="blue")]
    edges = [Line(x, edge, width=1, tone="sky", handle=handle) for edge in (lower, upper) if handle]
    return [Band(x, lower, upper, label=label, tone="blue"), *edges] if len(x) else []


def _curve(cut: Slice, future: Bools) -> list[Layer]:
    if cut.discrete:
        return [Points(cut.x, cut.middle, "square", 9, label="Fit", tone="blue")]
    layers: list[Layer] = [Line(cut.x, _only(cut.middle, ~cut.beyond), label="Fit", tone="blue")]
    if (outside := cut.beyond & ~future).any():
        layers.append(Line(cut.x, _only(cut.middle, _joined(outside)), "dotted", label="Extrapolation", tone="blue"))
    if future.any():
        layers.append(Line(cut.x, _only(cut.middle, _joined(future)), label="Forecast", tone="green"))
    return layers


def _joined(stretch: Bools) -> Bools:
    """With a point more at each end, so that its line meets the next."""
    return np.convolve(stretch, np.ones(3), "same") > 0


def _only(values: Floats, where: Bools) -> Floats:
    return np.where(where, values, np.nan)


def _truth(dataset: Dataset | None, cut: Slice) -> list[Layer]:
    if dataset is None or dataset.recipe is None:
        return []
    function = true_function(dataset.recipe)
    if function.inputs != cut.rows.shape[1]:
        return []
    return [Line(cut.x, function(cut.rows), "dashed", 1.5, label="True function", tone="green")]


def _interval(result: Result, cut: Slice, where: Bools) -> tuple[list[Layer], tuple[str, ...]]:
    """Dashed lines, so that nobody takes it for the tube."""
    if result.validation is None or not where.any():
        return [], ()
    try:
        x, bounds = cut.x[where], interval(result, cut.rows[where], INTERVAL_LEVEL)
    except Refusal as refusal:
        return [], (str(refusal),)
    label = f"{INTERVAL_LEVEL:.0%} prediction interval"
    if cut.discrete:
        return [Points(x, bound, "cross", label=label, tone="purple") for bound in bounds], ()
    return [Line(x, bound, "dashed", 1.5, label=label, tone="purple", may_run_off=True) for bound in bounds], ()


def _shade(bounds: list[Layer]) -> list[Layer]:
    lines = [bound for bound in bounds if isinstance(bound, Line)]
    return [Band(lines[0].x, lines[0].y, lines[1].y, tone="purple", may_run_off=True)] if lines else []


def _left_out(dataset: Dataset | None) -> list[Points]:
    if dataset is None or not dataset.left_out:
        return []
    dataset = dataset.narrowed()
    table, out = dataset.table, dataset.left_out_mask()
    x, y = (table.column(name).values[out] for name in (dataset.roles.inputs[0], dataset.roles.target))
    return [Points(x, y, "cross", 8, rows=table.row_numbers[out], label="Left out")]
