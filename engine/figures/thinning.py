"""Fewer marks that look the same: one for each occupied cell of a grid, so that no outlier is lost."""

from dataclasses import replace

import numpy as np

from svr_lab.engine.arrays import Floats, Ints
from svr_lab.engine.figures.extent import Span, extent, on_axis
from svr_lab.engine.figures.figure import Band, Figure, Layer, Line, Points, Stems

MOST_UNTHINNED = 4000


def is_crowded(figure: Figure) -> bool:
    return any(_is_crowded(layer) for layer in figure.layers)


def thinned(figure: Figure, view: tuple[Span, Span] | None = None, cells: tuple[int, int] = (200, 130)) -> Figure:
    """`view` is the visible part, as positions on the axes; the default is all of the figure."""
    if not is_crowded(figure):
        return figure
    x_span, y_span = view or extent(figure)

    def column(x: Floats, how_many: int = cells[0]) -> Ints:
        return _cell(on_axis(x, figure.x), x_span, how_many)

    def one_per_cell(x: Floats, y: Floats) -> Ints:
        owner = np.full((cells[0] + 2) * (cells[1] + 2), -1)
        owner[column(x) * (cells[1] + 2) + _cell(on_axis(y, figure.y), y_span, cells[1])] = np.arange(len(x))
        return np.sort(owner[owner >= 0])

    def thin(layer: Layer) -> Layer:
        if isinstance(layer, Points):
            kept = one_per_cell(layer.x, layer.y)
            rows = None if layer.rows is None else layer.rows[kept]
            return replace(layer, x=layer.x[kept], y=layer.y[kept], rows=rows)
        if isinstance(layer, Stems):
            kept = _outermost(column(layer.x, 2 * cells[0]), layer.start, layer.end)
            return replace(layer, x=layer.x[kept], start=layer.start[kept], end=layer.end[kept])
        if isinstance(layer, Band):
            kept = _run_extremes(column(layer.x, 4 * cells[0]), layer.low, layer.high)
            return replace(layer, x=layer.x[kept], low=layer.low[kept], high=layer.high[kept])
        assert isinstance(layer, Line)
        kept = _run_extremes(column(layer.x, 4 * cells[0]), layer.y)
        return replace(layer, x=layer.x[kept], y=layer.y[kept])

    return replace(figure, layers=tuple(thin(layer) if _is_crowded(layer) else layer for layer in figure.layers))


def _is_crowded(layer: Layer) -> bool:
    return isinstance(layer, Points | Stems | Line | Band) and len(layer.x) > MOST_UNTHINNED


def _cell(positions: Floats, span: Span, cells: int) -> Ints:
    """Cells 1 to `cells` cover the span; the two beside them take whatever is out of view."""
    scaled = (positions - span[0]) * (cells / (span[1] - span[0])) + 1
    return np.fmin(np.fmax(scaled, 0), cells + 1).astype(np.int64)


def _outermost(groups: Ints, *series: Floats) -> Ints:
    """The indices of each group's least and greatest value in each series."""
    owners = []
    for values in series:
        for choose in (np.fmin, np.fmax):
            best = np.full(groups.max() + 1, np.nan)
            choose.at(best, groups, values)
            owner = np.full(len(best), -1)
            winners = np.flatnonzero(values == best[groups])
            owner[groups[winners]] = winners
            owners.append(owner[owner >= 0])
    return np.unique(np.concatenate(owners))


def _run_extremes(columns: Ints, *series: Floats) -> Ints:
    """For each stay of a curve in one column: where it enters, leaves, and is lowest and highest."""
    starts = np.r_[True, (np.diff(columns) != 0) | (np.diff(np.isnan(series[0])))]
    ends = np.r_[starts[1:], True]
    return np.union1d(_outermost(np.cumsum(starts), *series), np.flatnonzero(starts | ends))
