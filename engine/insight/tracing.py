"""Where a curve of one input is searched for a value, and the search, for many values at once."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from svr_lab.engine.arrays import Bools, Floats, Ints, thin
from svr_lab.engine.svr.fit import Fit
from svr_lab.engine.svr.monotone import MARGIN
from svr_lab.engine.svr.transform import Transform

Curve = Callable[[Floats], Floats]

_GRID, _REFINEMENTS, _ROWS_FOR_DIRECTION = 1000, 5, 2000
# A smaller turn than this share of a curve's range is rounding.
_LEAST_TURN = 1e-9
# An amount is taken to start from zero if the highest standard is at least this many times the lowest.
_LEAST_SPAN = 2.0


@dataclass(frozen=True, eq=False)
class Reach:
    """The standards run from `low` to `high`, and the `grid` a little further, but never from positive to negative.

    `direction` is +1 or −1 for a curve that only rises or falls over the grid, and otherwise 0.
    """

    low: float
    high: float
    grid: Floats
    direction: int
    from_zero: bool

    @staticmethod
    def of(fit: Fit) -> Reach:
        x, is_number = fit.samples.x[:, 0], fit.samples.inputs[0].kind == "number"
        low, high, is_amount = float(x.min()), float(x.max()), bool(is_number and x.min() >= 0)
        grid = _grid(x, fit.model.plan.inputs[0], is_amount)
        values, inside = unclipped(fit)(grid), np.flatnonzero((grid >= low) & (grid <= high))
        direction = apparent_direction(fit)
        if np.ptp(values[inside]) <= 1e-13 * np.abs(values[inside]).max():
            direction = 0
        elif direction and not fit.model.plan.monotone:
            turns = np.flatnonzero(direction * np.diff(values) < -_LEAST_TURN * np.ptp(values[inside]))
            before, after = turns[turns < inside[0]], turns[turns >= inside[-1]]
            if len(before) + len(after) < len(turns):
                direction = 0
            else:
                grid = grid[before.max(initial=-1) + 1 : after.min(initial=len(grid)) + 1]
        return Reach(low, high, grid, direction, is_amount and high >= _LEAST_SPAN * low)

    def holds(self, x: Floats) -> Bools:
        slack = 1e-9 * min(self.high - self.low, abs(self.low) or np.inf)
        return (x >= self.low - slack) & (x <= self.high + 1e-9 * (self.high - self.low))


def apparent_direction(fit: Fit) -> int:
    """That to which the curve is held, or which it keeps from row to row. This is quick, and evaluates no kernel."""
    if fit.model.plan.monotone:
        return fit.model.plan.monotone[0][1]
    some = thin(len(fit.samples), _ROWS_FOR_DIRECTION)
    fitted = fit.fitted[some][np.argsort(fit.samples.x[some, 0])]
    direction = int(np.sign(fitted[-1] - fitted[0]))
    return direction if (direction * np.diff(fitted) >= -_LEAST_TURN * np.ptp(fitted)).all() else 0


def unclipped(fit: Fit) -> Curve:
    """The curve without the target's range, at whose ends it would be flat."""
    model = fit.model
    return lambda x: model.plan.target.backward(model.function(model.scaled(x[:, None])))


def _grid(x: Floats, transform: Transform, is_amount: bool) -> Floats:
    """Even on the input's own axis, with more detail where the rows crowd and in each decade of an amount."""
    axis = transform.axis if transform.gain else Transform()
    low, high = x.min(), x.max()
    lowest = x[x > 0].min() if is_amount else low
    # On a logarithmic axis a blank lies at an arbitrary depth, which says nothing about the range.
    first, start, end = axis.forward(np.array([lowest if axis.knee and lowest < high else low, low, high]))
    margin = MARGIN * (end - first)
    even = axis.backward(np.linspace(start - margin, end + margin, _GRID))
    parts = [even, np.quantile(x, np.linspace(0, 1, _GRID // 2))]
    if not is_amount:
        return np.unique(np.concatenate(parts))
    grid = np.concatenate([*parts, np.geomspace(lowest / 1000, high, _GRID // 2)])
    floor = 0.0 if even[0] < 1e-9 * lowest else min(even[0], low)
    return np.unique(np.maximum(grid, floor))


class Traced:
    """A curve with its values on a grid, which show where to look for a crossing."""

    def __init__(self, curve: Curve, grid: Floats) -> None:
        self.curve, self.grid, self.values = curve, grid, curve(grid)

    def crossings(self, y: Floats) -> list[Floats]:
        """For each y, every x at which the curve passes it, in order."""
        above = self.values > y[:, None]
        which, cells = np.nonzero(above[:, :-1] != above[:, 1:])
        return np.split(self._refined(y[which], cells), np.searchsorted(which, np.arange(1, len(y))))

    def passing(self, y: Floats, last: bool = False) -> Floats:
        """The first or `last` x at which the curve rises through each y. It is infinite if that is off the grid."""
        rising = np.minimum.accumulate(self.values[::-1])[::-1] if last else np.maximum.accumulate(self.values)
        found = np.where(y < rising[0], -np.inf, np.inf)
        within = (y >= rising[0]) & (y <= rising[-1])
        found[within] = self._refined(y[within], np.maximum(np.searchsorted(rising, y[within]) - 1, 0))
        return found

    def _refined(self, y: Floats, cells: Ints) -> Floats:
        """By false position. A cell is so nearly straight that each step gains about three digits."""
        ends = np.array([self.grid[cells], self.grid[cells + 1]])
        misses, each = np.array([self.values[cells], self.values[cells + 1]]) - y, np.arange(len(y))

        def guess() -> Floats:
            share = np.divide(misses[0], misses[0] - misses[1], np.zeros(len(y)), where=misses[0] != misses[1])
            return ends[0] + np.clip(share, 0, 1) * (ends[1] - ends[0])

        for _ in range(_REFINEMENTS if len(y) else 0):
            miss = self.curve(x := guess()) - y
            replaced = (np.sign(miss) != np.sign(misses[0])).astype(int)
            ends[replaced, each], misses[replaced, each] = x, miss
        return guess()
