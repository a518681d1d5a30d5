"""A fit of one input read forwards, as a curve with its slope, and backwards, from a measured y to x."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass, replace

import numpy as np

from svr_lab.engine.arrays import Floats
from svr_lab.engine.data.samples import Samples
from svr_lab.engine.errors import Refusal
from svr_lab.engine.progress import Progress
from svr_lab.engine.svr.fit import Fit
from svr_lab.engine.validation.intervals import interval
from svr_lab.engine.validation.result import Result

Curve = Callable[[Floats], Floats]

# The search goes this share of the range past each end, so that a reading near an end still gets its interval.
_MARGIN = 0.25
_GRID = 1500
_SECTIONS = 32
_REFINEMENTS = 7
_UNBOUNDED = "The data doesn't bound the interval at one end or both."


@dataclass(frozen=True)
class Reading:
    """One x that gives the measured y, and the stretch of x whose prediction interval holds that y.

    `x` is NaN where the curve doesn't reach y. An end is infinite where the data doesn't bound it, and NaN
    where no interval was asked for. `place` is the position of y among those asked about.
    """

    measured: float
    x: float
    lower: float = np.nan
    upper: float = np.nan
    note: str = ""
    extrapolated: bool = False
    place: int = 0


def is_curve(samples: Samples) -> bool:
    """Whether the fit has just one input, and that a number or a date."""
    return len(samples.inputs) == 1 and samples.inputs[0].kind != "category"


def require_curve(samples: Samples) -> None:
    if not is_curve(samples):
        raise Refusal("This needs a fit with just one input, which holds numbers or dates.")
    if np.ptp(samples.x) == 0:
        raise Refusal(f"The fit has no curve, because “{samples.inputs[0].name}” is the same in every row.")


def slope(fit: Fit, x: Floats) -> Floats:
    """df/dx of a fit of one input, by central differences that follow the input's warp."""
    model, transform = fit.model, fit.model.plan.inputs[0].axis
    scaled, step = transform.forward(x), 1e-5 * np.ptp(transform.forward(fit.samples.x))
    if step == 0:
        return np.zeros(len(x))
    # Far from zero a small step can vanish in rounding, so step by at least one representable number.
    left = np.minimum(transform.backward(scaled - step), np.nextafter(x, -np.inf))
    right = np.maximum(transform.backward(scaled + step), np.nextafter(x, np.inf))
    return (model.predict(right[:, None]) - model.predict(left[:, None])) / (right - left)


def read_backwards(
    result: Result, measured: Floats, level: float | None = None, progress: Progress | None = None
) -> list[Reading]:
    """Every x at which the curve gives each measured y: at least one reading for each y, in order.

    The intervals invert the prediction intervals, so together they hold the true x as often as those hold y.
    """
    require_curve(result.fit.samples)
    search, progress = _Search(result, level), progress or Progress()
    readings: list[Reading] = []
    for done, y in enumerate(measured):
        progress.report(done / len(measured), "Reading backwards")
        readings += [replace(reading, place=done) for reading in search.read(float(y))]
    return readings


class _Traced:
    """A curve with its values on a grid, which show where to look for a crossing."""

    def __init__(self, curve: Curve, grid: Floats) -> None:
        self.curve, self.grid, self.values = curve, grid, curve(grid)

    def crossings(self, y: float) -> Floats:
        above = self.values > y
        cells = np.flatnonzero(above[:-1] != above[1:])
        left, right, rows = self.grid[cells], self.grid[cells + 1], np.arange(len(cells))
        for _ in range(_REFINEMENTS if len(cells) else 0):
            points = np.linspace(left, right, _SECTIONS + 1, axis=1)
            crossed = (self.curve(points.ravel()).reshape(points.shape) > y) != above[cells, None]
            crossed[:, 0], crossed[:, -1] = False, True
            first = crossed.argmax(axis=1)
            left, right = points[rows, first - 1], points[rows, first]
        return (left + right) / 2


class _Search:
    def __init__(self, result: Result, level: float | None) -> None:
        x, model = result.fit.samples.x[:, 0], result.fit.model
        self.low, self.high = float(x.min()), float(x.max())
        margin = _MARGIN * (self.high - self.low)
        # The quantiles add detail where the rows crowd, as they do in a series of dilutions.
        grid = np.union1d(
            np.linspace(self.low - margin, self.high + margin, _GRID), np.quantile(x, np.linspace(0, 1, _GRID // 3))
        )
        self.middle = _Traced(lambda at: model.predict(at[:, None]), grid)
        self.edges = [] if level is None else [self._edge(result, level, side) for side in (0, 1)]

    def _edge(self, result: Result, level: float, side: int) -> _Traced:
        return _Traced(lambda at: interval(result, at[:, None], level)[side], self.middle.grid)

    def read(self, y: float) -> list[Reading]:
        if not np.isfinite(y):
            return [Reading(y, np.nan, note="The measured value is missing.")]
        if np.ptp(self.middle.values) <= 1e-13 * np.abs(self.middle.values).max():
            return [Reading(y, np.nan, note="The curve is flat, so a measured value says nothing about the input.")]
        roots = self.middle.crossings(y)
        slack = 1e-9 * (self.high - self.low)
        inside = (roots >= self.low - slack) & (roots <= self.high + slack)
        stretches = self._stretches(y)
        # Past the data a kernel curve turns back, so a root out there is only of use when there is no other.
        found = roots[inside] if inside.any() else roots
        readings = [self._at_root(y, root, stretches, not inside.any()) for root in found.tolist()]
        for start, end in stretches:
            if start <= self.high and end >= self.low and not ((found >= start) & (found <= end)).any():
                note = "The curve doesn't reach this value here, but it comes within the noise."
                note += f" {_UNBOUNDED}" if np.isinf(end - start) else ""
                readings.append(Reading(y, np.nan, start, end, note))
        readings.sort(key=lambda reading: reading.lower if np.isnan(reading.x) else reading.x)
        return readings or [Reading(y, np.nan, note="The curve doesn't reach this value in or near the fitted range.")]

    def _at_root(self, y: float, root: float, stretches: list[tuple[float, float]], outside: bool) -> Reading:
        # Without noise the interval has no width, and rounding can leave the root just outside it.
        alone = (root, root) if self.edges else (np.nan, np.nan)
        start, end = next(((start, end) for start, end in stretches if start <= root <= end), alone)
        notes = ["Extrapolation: this lies outside the fitted range."] if outside else []
        if np.isinf(end - start):
            notes.append(_UNBOUNDED)
        elif not outside and (start < self.low or end > self.high):
            notes.append("The interval reaches past the fitted range.")
        return Reading(y, root, start, end, " ".join(notes), outside)

    def _stretches(self, y: float) -> list[tuple[float, float]]:
        """The stretches of x whose prediction interval holds y."""
        if not self.edges:
            return []
        lower, upper = self.edges
        cuts = np.unique(np.concatenate([lower.grid[[0, -1]], lower.crossings(y), upper.crossings(y)]))
        middles = (cuts[:-1] + cuts[1:]) / 2
        holds = (lower.curve(middles) <= y) & (y <= upper.curve(middles))
        cuts[0], cuts[-1] = -np.inf, np.inf
        changes = cuts[np.flatnonzero(np.diff(holds, prepend=False, append=False))].tolist()
        return list(zip(changes[::2], changes[1::2], strict=True))
