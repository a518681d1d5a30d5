"""The prediction as a map over two inputs."""

import numpy as np

from svr_lab.engine.arrays import Floats
from svr_lab.engine.errors import Refusal
from svr_lab.engine.figures.extent import even_values
from svr_lab.engine.figures.figure import Axis, Figure, Heatmap, Layer, Line, Points
from svr_lab.engine.insight.domain import Domain
from svr_lab.engine.insight.fit_figures import scaled_axis
from svr_lab.engine.insight.slices import central_row
from svr_lab.engine.progress import Progress
from svr_lab.engine.svr.fit import Fit
from svr_lab.engine.wording import number

_CELLS = 72
_MOST_LEVELS = 12


def contour_figure(fit: Fit, across: int, up: int, progress: Progress | None = None) -> Figure:
    """`across` and `up` are indices of inputs. The map is blank where no plausible row has the two values."""
    samples, progress = fit.samples, progress or Progress()
    if across == up:
        raise Refusal("A contour map needs two different inputs.")
    x_axis, y_axis = (scaled_axis(samples.inputs[index], samples.known(index)) for index in (across, up))
    xs, ys = _grid(fit, across, x_axis), _grid(fit, up, y_axis)
    domain, start = Domain.of(fit), central_row(fit)
    values = np.empty((len(ys), len(xs)))
    for row, y in enumerate(ys):
        progress.report(row / len(ys), "Mapping the fit")
        line = domain.moved(start, [across, up], np.column_stack([xs, np.full(len(xs), y)]))
        values[row] = np.where(domain.holds(line), fit.model.predict(line), np.nan)
    known = values[np.isfinite(values)]

    layers: list[Layer] = [Heatmap(xs, ys, values, label=samples.target.label)]
    headings = samples.inputs[across], samples.inputs[up]
    # Between two categories there is nothing for a contour to pass through.
    varies = len(known) > 0 and np.ptp(known) > 1e-9 * np.abs(known).max()
    if varies and "category" not in {heading.kind for heading in headings}:
        layers.append(_contours(xs, ys, values, samples.target.unit))
    placed = samples.take(np.flatnonzero(~np.isnan(samples.x[:, [across, up]]).any(axis=1)))
    layers.append(Points(placed.x[:, across], placed.x[:, up], size=4, rows=placed.rows, label="Rows", tone="red"))
    return Figure(x_axis, y_axis, tuple(layers), "Contour map")


def _grid(fit: Fit, index: int, axis: Axis) -> Floats:
    heading, values = fit.samples.inputs[index], fit.samples.known(index)
    if heading.kind == "category":
        return np.arange(len(heading.levels), dtype=float)
    return even_values(values.min(), values.max(), _CELLS if np.ptp(values) else 1, axis)


def _contours(xs: Floats, ys: Floats, values: Floats, unit: str) -> Line:
    from contourpy import contour_generator

    lowest, highest = np.nanmin(values), np.nanmax(values)
    least = (highest - lowest) / _MOST_LEVELS
    decade = 10 ** np.floor(np.log10(least))
    step = float(decade * next(factor for factor in (1, 2, 5, 10) if factor * decade >= least))
    levels = step * np.arange(np.ceil(lowest / step), highest / step)
    gap = np.full((1, 2), np.nan)
    pieces = [gap]
    if min(values.shape) > 1:
        tracer = contour_generator(xs, ys, values)
        pieces += [part for level in levels for curve in tracer.lines(level) for part in (np.asarray(curve), gap)]
    x, y = np.vstack(pieces).T
    return Line(x, y, width=1, label=f"Every {number(step, unit)}", tone="muted")
