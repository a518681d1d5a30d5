"""Where values lie on an axis, and how much of each axis a figure needs."""

import math
from collections.abc import Sequence

import numpy as np

from svr_lab.engine.arrays import Floats
from svr_lab.engine.figures.figure import Axis, Band, Bars, Figure, Heatmap, Layer, Line, Points, Rule, Stems

Span = tuple[float, float]
MARGIN = 0.04
MOST_ADDED = 2  # at each end, by layers that may run off, in spans of the others
LARGEST_EXPONENT = 300


def on_axis(values: Floats, axis: Axis) -> Floats:
    """Positions along the axis: the values, or their logarithms with NaN for those that have none."""
    values = np.asarray(values, float)
    if axis.log and axis.knee:  # far from 0 this is the logarithm
        return np.arcsinh(values / axis.knee) / math.log(10) + math.log10(axis.knee / 2)
    return np.log10(np.where(values > 0, values, np.nan)) if axis.log else values


def off_axis(position: float, axis: Axis) -> float:
    return float(values_at(np.array(position), axis))


def values_at(positions: Floats, axis: Axis) -> Floats:
    if not axis.log:
        return positions
    values = 10.0 ** np.minimum(positions, LARGEST_EXPONENT)
    if axis.knee:
        values -= 10.0 ** np.minimum(2 * math.log10(axis.knee / 2) - positions, LARGEST_EXPONENT)
    return values


def even_values(start: float, end: float, how_many: int, axis: Axis) -> Floats:
    """From `start` to exactly `end`, evenly spaced as the axis shows them."""
    first, last = on_axis(np.array([start, end]), axis)
    values = values_at(np.linspace(first, last, how_many), axis)
    values[[0, -1]] = start, end
    return values


def cell_edges(centres: Floats, axis: Axis) -> Span:
    """The outer edges of a heatmap's even cells."""
    positions = on_axis(centres, axis)
    half = (positions[-1] - positions[0]) / (2 * (len(positions) - 1)) if len(positions) > 1 else 0.5
    return float(positions[0] - half), float(positions[-1] + half)


def extent(figure: Figure) -> tuple[Span, Span]:
    """The spans of positions that show everything, with a margin, unless the axes have limits."""
    for layer in figure.layers:
        if isinstance(layer, Heatmap):
            x, y = (
                _span([], axis) if axis.limits else cell_edges(centres, axis)
                for centres, axis in ((layer.x, figure.x), (layer.y, figure.y))
            )
            return x, y
    xs: list[Floats] = []
    ys: dict[bool, list[Floats]] = {False: [], True: []}
    for layer in figure.layers:
        across, up = _reach(layer)
        xs += across
        ys[layer.may_run_off] += up
    return _span(xs, figure.x), _span(ys[False], figure.y, ys[True])


def _reach(layer: Layer) -> tuple[list[Floats], list[Floats]]:
    match layer:
        case Points() | Line():
            return [layer.x], [layer.y]
        case Band():
            return [layer.x], [layer.low, layer.high]
        case Stems():
            return [layer.x], [layer.start, layer.end]
        case Bars():
            across = [layer.positions - layer.thickness / 2, layer.positions + layer.thickness / 2]
            along = [layer.lengths, np.zeros(1)]
            return (along, across) if layer.horizontal else (across, along)
        case Rule():
            position = [np.array([layer.position])]
            return (position, []) if layer.vertical else ([], position)
    return [], []


def _ends(series: Sequence[Floats], axis: Axis) -> Span:
    low, high = np.inf, -np.inf
    for values in series:
        positions = on_axis(values, axis)
        finite = np.isfinite(positions)
        low = positions.min(initial=low, where=finite)
        high = positions.max(initial=high, where=finite)
    return low, high


def _span(series: Sequence[Floats], axis: Axis, running_off: Sequence[Floats] = ()) -> Span:
    if axis.limits:
        low, high = on_axis(np.array(axis.limits), axis)
        if low < high:
            return float(low), float(high)
    (low, high), (lowest, highest) = _ends(series, axis), _ends(running_off, axis)
    if high > low:
        room = MOST_ADDED * (high - low)
        lowest, highest = max(lowest, low - room), min(highest, high + room)
    low, high = min(low, lowest), max(high, highest)
    if low > high:
        return 0.0, 1.0
    size = max(abs(low), abs(high))
    margin = MARGIN * (high - low) if high - low > 1e-13 * size else 0.1 * size or 1.0
    if axis.categories:
        margin = max(margin, 0.1)
    return float(low - margin), float(high + margin)
