"""The plots of a fit: the curve or a slice of it, the residuals, and predicted against measured."""

from dataclasses import dataclass

import numpy as np

from svr_lab.engine.arrays import Bools, Floats
from svr_lab.engine.data.dataset import Dataset
from svr_lab.engine.data.samples import Samples
from svr_lab.engine.data.synthetic import true_function
from svr_lab.engine.data.table import Heading
from svr_lab.engine.errors import Refusal
from svr_lab.engine.figures.figure import Axis, Band, Figure, Layer, Line, Marker, Points, Stems
from svr_lab.engine.figures.palette import Tone
from svr_lab.engine.insight.slices import Slice, slice_along
from svr_lab.engine.svr.fit import Fit
from svr_lab.engine.validation.intervals import interval
from svr_lab.engine.validation.result import Result

TUBE_HANDLE, POINT_HANDLE = "tube", "point"
INTERVAL_LEVEL = 0.95
FEW_ROWS = 300


@dataclass(frozen=True)
class Shown:
    """What the plots hold. `along` is the input on the x axis, and `span` the part of it that is in view."""

    along: int = 0
    span: tuple[float, float] | None = None
    log_x: bool = False
    tube: bool = True
    support: bool = True
    slacks: bool = True
    truth: bool = True
    interval: bool = False
    movable_points: bool = False


@dataclass(frozen=True, eq=False)
class FitFigures:
    """`curve` is a slice where there are several inputs, and only then are there the two other plots."""

    curve: Figure
    residuals: Figure
    agreement: Figure | None
    held_out: Figure | None
    slice: Slice
    notes: tuple[str, ...]
    along: int


def axis(heading: Heading, prefix: str = "") -> Axis:
    return Axis(prefix + heading.label, date=heading.kind == "date", categories=heading.levels)


def fit_figures(result: Result, dataset: Dataset | None = None, shown: Shown | None = None) -> FitFigures:
    """The dataset adds its true function and the rows that are left out."""
    fit, shown = result.fit, shown or Shown()
    samples, several = fit.samples, len(fit.samples.inputs) > 1
    cut = slice_along(fit, shown.along, shown.span, shown.log_x)
    x, x_axis = samples.x[:, shown.along], axis(samples.inputs[shown.along])
    bounds, notes = _interval(result, cut) if shown.interval else ([], ())

    layers = _tube(cut, 0.0, "ε-tube", TUBE_HANDLE) if shown.tube else []
    if several:
        moved = np.interp(x, cut.x, cut.middle) + fit.residuals
        size = _point_size(samples) - 1
        layers.append(Points(x, moved, size=size, rows=samples.rows, label="Rows, moved to the slice", tone="muted"))
    else:
        layers += _strokes(fit, x, shown)
        layers += _classes(fit, x, samples.y, shown.support, POINT_HANDLE if shown.movable_points else "")
        layers += _left_out(dataset)
    layers += _truth(dataset, cut) if shown.truth else []
    title = "Slice, with other inputs at typical values" if several else ""
    # A curve is lost under a crowd of points, and a few close points are lost under the curve.
    over = [layer for layer in layers if isinstance(layer, Points) and len(samples) <= FEW_ROWS]
    under = [layer for layer in layers if layer not in over]
    curve = Figure(x_axis, axis(samples.target), (*under, *bounds, *_curve(cut), *over), title)

    around = _tube(cut, cut.middle, "", "") if shown.tube and not several else []
    scatter = _classes(fit, x, fit.residuals, shown.support, labelled=False)
    unit = samples.target.unit
    residuals = Figure(
        x_axis,
        Axis(f"Residual ({unit})" if unit else "Residual"),
        (*around, Line(cut.x, 0 * cut.x, width=1, tone="blue"), *scatter),
    )
    agreement = predicted_against_measured(fit) if several else None
    validation = result.validation if several else None
    held_out = predicted_against_measured(fit, validation.held_out, "When left out of the fit") if validation else None
    return FitFigures(curve, residuals, agreement, held_out, cut, notes, shown.along)


def predicted_against_measured(fit: Fit, predicted: Floats | None = None, title: str = "") -> Figure:
    """Of the fitted values, or of other predictions for the same rows."""
    samples = fit.samples
    ends = np.array([samples.y.min(), samples.y.max()])
    points = _classes(fit, samples.y, fit.fitted if predicted is None else predicted, by_kind=predicted is None)
    diagonal = Line(ends, ends, width=1.5, label="Perfect fit", tone="blue")
    return Figure(axis(samples.target, "Measured "), axis(samples.target, "Predicted "), (*points, diagonal), title)


def data_figure(dataset: Dataset, along: int = 0) -> Figure:
    """The rows alone, for as long as there is no fit."""
    x, y = dataset.table.column(dataset.roles.inputs[along]), dataset.table.column(dataset.roles.target)
    points = Points(x.values, y.values, size=4, rows=dataset.table.row_numbers, label="Measured", tone="muted")
    return Figure(axis(x.heading), axis(y.heading), (points,))


def _point_size(samples: Samples) -> float:
    return 7 if len(samples) <= FEW_ROWS else 5 if len(samples) <= 3000 else 4


def _classes(fit: Fit, x: Floats, y: Floats, by_kind: bool, handle: str = "", labelled: bool = True) -> list[Layer]:
    rows, size = fit.samples.rows, _point_size(fit.samples)
    if not by_kind:
        return [Points(x, y, size=size, rows=rows, label="Rows" * labelled, tone="muted", handle=handle)]
    kinds: tuple[tuple[Bools, str, Marker, Tone, float], ...] = (
        (~fit.support, "Inside the tube", "circle", "muted", size - 1),
        (fit.outside, "Support vector outside", "triangle", "orange", size),
        (fit.on_tube, "Support vector on the edge", "diamond", "red", size + 1),
    )
    return [
        Points(x[among], y[among], marker, size, rows=rows[among], label=label * labelled, tone=tone, handle=handle)
        for among, label, marker, tone, size in kinds
    ]


def _strokes(fit: Fit, x: Floats, shown: Shown) -> list[Layer]:
    y, errors, outside = fit.samples.y, fit.samples.errors, fit.outside
    layers: list[Layer] = []
    if errors is not None:
        layers.append(Stems(x, y - errors, y + errors, label="Error bar", tone="muted"))
    if shown.slacks:
        edge = np.clip(y, fit.lower, fit.upper)
        layers.append(Stems(x[outside], edge[outside], y[outside], label="Slack ξ", tone="orange"))
    return layers


def _tube(cut: Slice, baseline: Floats | float, label: str, handle: str) -> list[Layer]:
    lower, upper = cut.lower - baseline, cut.upper - baseline
    if cut.discrete:
        return [Stems(cut.x, lower, upper, label=label, tone="blue")]
    edges = [Line(cut.x, edge, width=1, tone="sky", handle=handle) for edge in (lower, upper) if handle]
    return [Band(cut.x, lower, upper, label=label, tone="blue"), *edges]


def _curve(cut: Slice) -> list[Layer]:
    if cut.discrete:
        return [Points(cut.x, cut.middle, "square", 9, label="Fit", tone="blue")]
    layers: list[Layer] = [Line(cut.x, _only(cut.middle, ~cut.beyond), label="Fit", tone="blue")]
    if cut.beyond.any():
        joined = np.convolve(cut.beyond, np.ones(3), "same") > 0
        layers.append(Line(cut.x, _only(cut.middle, joined), "dotted", label="Extrapolation", tone="blue"))
    return layers


def _only(values: Floats, where: Bools) -> Floats:
    return np.where(where, values, np.nan)


def _truth(dataset: Dataset | None, cut: Slice) -> list[Layer]:
    if dataset is None or dataset.recipe is None:
        return []
    function = true_function(dataset.recipe)
    if function.inputs != cut.rows.shape[1]:
        return []
    return [Line(cut.x, function(cut.rows), "dashed", 1.5, label="True function", tone="green")]


def _interval(result: Result, cut: Slice) -> tuple[list[Layer], tuple[str, ...]]:
    """Lines and no shading, so that nobody takes it for the tube."""
    if result.validation is None:
        return [], ()
    try:
        bounds = interval(result, cut.rows, INTERVAL_LEVEL)
    except Refusal as refusal:
        return [], (str(refusal),)
    label = f"{INTERVAL_LEVEL:.0%} prediction interval"
    if cut.discrete:
        return [Points(cut.x, bound, "cross", label=label, tone="purple") for bound in bounds], ()
    return [Line(cut.x, bound, "dashed", 1.5, label=label, tone="purple") for bound in bounds], ()


def _left_out(dataset: Dataset | None) -> list[Layer]:
    if dataset is None or not dataset.left_out:
        return []
    table, out = dataset.table, dataset.left_out_mask()
    x, y = (table.column(name).values[out] for name in (dataset.roles.inputs[0], dataset.roles.target))
    return [Points(x, y, "cross", 8, rows=table.row_numbers[out], label="Left out")]
