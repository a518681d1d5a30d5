"""The model along one input, with the others as near to typical values as is plausible."""

import sys
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from svr_lab.engine.arrays import Bools, Floats
from svr_lab.engine.data.samples import Samples
from svr_lab.engine.data.time_spans import period_unit
from svr_lab.engine.figures.extent import even_values
from svr_lab.engine.figures.figure import Axis
from svr_lab.engine.insight.domain import Domain
from svr_lab.engine.insight.spectra import channels_of
from svr_lab.engine.svr.cycles import cycles_of
from svr_lab.engine.svr.fit import Fit
from svr_lab.engine.svr.model import Model

GRID_SIZES = (301, 901, 2701)
SMOOTH_ENOUGH = 0.01  # the second differences of the curve, over the target's range
POINTS_TO_A_CYCLE, MOST_POINTS = 24, 8001
OWN_GRID_SIZE = JUDGED_POINTS = 101
ROWS_FOR_TYPICAL = 20_000


@dataclass(frozen=True, eq=False)
class Slice:
    """`rows` are the raw inputs at each `x`, and `beyond` marks those outside the data."""

    x: Floats
    rows: Floats
    lower: Floats
    middle: Floats
    upper: Floats
    ratio: Floats
    beyond: Bools
    discrete: bool

    def epsilon_through(self, x: float, y: float) -> float:
        """The ε that puts the tube's edge through this point."""
        return float(abs(y - np.interp(x, self.x, self.middle)) / np.interp(x, self.x, self.ratio))


def typical_row(samples: Samples, channels: Sequence[int] = ()) -> Floats:
    """The median of each number or date, the commonest level of each category, and the mean spectrum."""
    some = samples.take(np.arange(0, len(samples), max(len(samples) // ROWS_FOR_TYPICAL, 1)))
    row = np.full(len(samples.inputs), np.nan)
    for index, heading in enumerate(samples.inputs):
        if len(values := some.known(index)):
            row[index] = np.bincount(values.astype(int)).argmax() if heading.kind == "category" else np.median(values)
    if channels:  # medians would be pieced together from different rows
        row[list(channels)] = _spectra(some, channels).mean(axis=0)
    return row


def central_row(fit: Fit) -> Floats:
    """The typical row, or where medians make an implausible one, the fitted row that is nearest to it."""
    row = typical_row(fit.samples, channels_of(fit))
    if len(row) == 1:
        return row
    domain = Domain.of(fit)
    row = domain.in_kind(row)
    if domain.holds(row[None])[0]:
        return row
    gaps = np.abs(domain.rows - row) / np.where(domain.high > domain.low, domain.high - domain.low, 1)
    return domain.rows[np.where(domain.is_category, gaps != 0, gaps).sum(axis=1).argmin()].copy()


def rows_along(fit: Fit, along: int, values: Floats) -> Floats:
    """The central row with these values of one input, which correlated inputs follow."""
    if len(fit.samples.inputs) == 1:
        return values[:, None].astype(float)
    return Domain.of(fit).moved(central_row(fit), [along], values)


def _spectra(samples: Samples, channels: Sequence[int]) -> Floats:
    """A gap takes the value of the channel before it, or else of the first that is there."""
    spectra = samples.x[:, channels][~np.isnan(samples.x[:, channels]).all(axis=1)]
    known = ~np.isnan(spectra)
    places = np.maximum.accumulate(np.where(known, np.arange(len(channels)), known.argmax(axis=1)[:, None]), axis=1)
    return np.take_along_axis(spectra, places, axis=1)


def slice_along(fit: Fit, along: int = 0, span: tuple[float, float] | None = None, axis: Axis | None = None) -> Slice:
    """Over `span`, or else the data's range, on a grid that is even on the axis and shows every wiggle."""
    samples, model = fit.samples, fit.model
    values = samples.known(along)
    low, high = values.min(), values.max()
    discrete = samples.inputs[along].kind == "category"
    start, end = span or (low, high)
    axis = axis or Axis()
    if axis.log and not axis.knee and start <= 0:
        start, axis = (values[values > 0].min(), axis) if min(end, high) > 0 else (start, Axis())
    further = np.empty(0) if discrete or along in channels_of(fit) else _own_grid(fit, along, start, end)
    needed = points_for_cycles(fit.model, along, end - start)
    for size in [size for size in GRID_SIZES if size >= needed] or [needed]:
        even = np.unique(values) if discrete else _even_grid(start, end, size, axis)
        x = np.union1d(even, further) if len(further) else even
        rows = rows_along(fit, along, x)
        lower, middle, upper = model.tube(rows)
        steps = middle[np.searchsorted(x, even)] if len(further) else middle
        if discrete or np.abs(np.diff(steps, 2)).max() <= SMOOTH_ENOUGH * np.ptp(samples.y):
            break

    ratio = model.plan.noise.ratio(model.scaled(rows))
    if samples.errors is not None and len(samples.inputs) == 1 and model.plan.nu is None:
        order = np.argsort(values)  # each row has a width of its own, which the tube joins up
        ratio = np.interp(x, values[order], samples.errors[order]) / np.median(samples.errors)
        lower, upper = middle - model.plan.epsilon * ratio, middle + model.plan.epsilon * ratio
    beyond = (x < low) | (x > high)
    if len(samples.inputs) > 1:
        judged = np.unique(np.linspace(0, len(x) - 1, JUDGED_POINTS).astype(int))
        beyond |= np.interp(x, x[judged], Domain.of(fit).strangeness(rows[judged])) > 0
    return Slice(x, rows, lower, middle, upper, ratio, beyond, discrete)


def points_for_cycles(model: Model, along: int, length: float) -> int:
    """How many even points it takes to show every cycle over this length of an input."""
    periods = [part.period for part in cycles_of(model) if part.inputs == (along,)]
    turns = length / (min(periods) * period_unit(model.inputs[along])) if periods else 0
    return int(min(POINTS_TO_A_CYCLE * turns, sys.maxsize)) + 1


def _even_grid(start: float, end: float, size: int, axis: Axis) -> Floats:
    """With too many cycles to draw, the points are scattered over the phases, or they would trace a false slow wave."""
    grid = even_values(start, end, min(size, MOST_POINTS), axis)
    if size > MOST_POINTS:
        grid[1:-1] += np.diff(grid)[1:] * np.random.default_rng(0).uniform(size=len(grid) - 2)
    return grid


def _own_grid(fit: Fit, along: int, start: float, end: float) -> Floats:
    """Places that are even on the model's logarithm-like scale for the input, whose bends another axis may crowd."""
    own = fit.model.plan.inputs[fit.model.plan.place_of(along)].axis
    if own.knee is None or not own.gain or not start < end:
        return np.empty(0)
    first, last = own.forward(np.array([start, end]))
    return own.backward(np.linspace(first, last, OWN_GRID_SIZE)[1:-1]).clip(start, end)
