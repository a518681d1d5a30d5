"""A small plot for each of several fits, to be seen side by side."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from svr_lab.engine.arrays import thin
from svr_lab.engine.batches.overview import Entry
from svr_lab.engine.figures.extent import extent, off_axis
from svr_lab.engine.figures.figure import Figure, Layer, Line, Points
from svr_lab.engine.insight.calibration import is_curve
from svr_lab.engine.insight.fit_figures import FEW_ROWS, axis, input_axis, target_axis
from svr_lab.engine.insight.holdout_marks import held_points
from svr_lab.engine.insight.row_marks import Kind, row_points, special_kinds
from svr_lab.engine.insight.slices import slice_along
from svr_lab.engine.progress import Progress

MOST_POINTS = 1_000
POINT_SIZE = 5


def small_figures(entries: Sequence[Entry], progress: Progress) -> list[Figure]:
    """A curve with its rows, or with several inputs predicted against measured. A target's plots share their axes."""
    figures, alike = list[Figure](), dict[object, list[int]]()
    for place, entry in enumerate(entries):
        progress.report(place / len(entries), "Drawing")
        figure = _curve(entry) if is_curve(entry.result.fit.samples) else _agreement(entry)
        figures.append(replace(figure, layers=tuple(map(_small, figure.layers))))
        alike.setdefault((figure.x.label, figure.x.log, figure.y.label, figure.y.log), []).append(place)
    for places in alike.values():
        first = figures[places[0]]
        knees = [min((getattr(figures[i], side).knee or np.inf) for i in places) for side in "xy"]
        x, y = (
            replace(own, knee=knee if knee < np.inf else 0.0)
            for own, knee in zip((first.x, first.y), knees, strict=True)
        )
        spans = extent(Figure(x, y, tuple(layer for i in places for layer in figures[i].layers)))
        x, y = (
            replace(own, limits=(off_axis(low, own), off_axis(high, own)))
            for own, (low, high) in zip((x, y), spans, strict=True)
        )
        for place in places:
            figures[place] = replace(figures[place], x=x, y=y)
    return figures


def small_caption(entries: Sequence[Entry]) -> str:
    curves = all(is_curve(entry.result.fit.samples) for entry in entries)
    unseen = " from fits that had not seen them" if all(entry.result.validation for entry in entries) else ""
    text = "Each curve with its rows." if curves else f"The rows' predictions{unseen}, against what was measured."
    return text + " Green squares are test rows." * any(entry.score for entry in entries)


def _curve(entry: Entry) -> Figure:
    result, samples = entry.result, entry.result.fit.samples
    x_axis = input_axis(result, 0)
    cut = slice_along(result.fit, 0, None, x_axis)
    rows = row_points(samples.x[:, 0], samples.y, samples.rows, POINT_SIZE, [Kind(), *special_kinds(result.fit)])
    curve, points = (
        Line(cut.x, np.where(cut.beyond, np.nan, cut.middle), tone="blue"),
        (*rows, *held_points(entry.dataset)),
    )
    layers = (curve, *points) if len(samples) <= FEW_ROWS else (*points, curve)
    return Figure(x_axis, target_axis(result), layers, entry.title)


def _agreement(entry: Entry) -> Figure:
    result, samples = entry.result, entry.result.fit.samples
    values, ends = result.validation.held_out if result.validation else result.fit.fitted, np.sort(samples.y)[[0, -1]]
    kinds = [Kind(), *special_kinds(result.fit, sideways=True)]
    rows = row_points(samples.y, values, samples.rows, POINT_SIZE, kinds, np.isfinite(values))
    layers = (*rows, *held_points(entry.dataset, result.fit), Line(ends, ends, width=1.5, tone="blue"))
    predicted = replace(axis(samples.target), label="Predicted" if result.validation else "Fitted")
    return Figure(axis(samples.target, "Measured "), predicted, layers, entry.title)


def _small(layer: Layer) -> Layer:
    if not isinstance(layer, Points):
        return layer
    some = thin(len(layer.x), MOST_POINTS)
    return replace(layer, x=layer.x[some], y=layer.y[some], rows=None, label="")
