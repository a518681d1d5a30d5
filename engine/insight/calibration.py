"""A fit of one input read forwards, as a curve with its slope, and backwards, from a measured y to x."""

from __future__ import annotations

import math
from dataclasses import dataclass, replace

import numpy as np

from svr_lab.engine.arrays import Floats, Ints
from svr_lab.engine.data.edits import format_cell
from svr_lab.engine.data.samples import Samples
from svr_lab.engine.data.table import Heading
from svr_lab.engine.errors import Refusal
from svr_lab.engine.insight.tracing import Reach, Traced, apparent_direction, unclipped
from svr_lab.engine.progress import Progress
from svr_lab.engine.svr.fit import Fit
from svr_lab.engine.validation.intervals import interval
from svr_lab.engine.validation.result import Result
from svr_lab.engine.wording import listed, number

_BLOCK = 1_000
_UNBOUNDED = "The data doesn't bound the interval at one end or both."


@dataclass(frozen=True)
class Reading:
    """One x that gives the measured y, and the stretch of x whose prediction interval holds that y.

    `x` is NaN where the curve doesn't reach y, or y is only a limit. An end is infinite where the data doesn't bound
    it, and NaN where no interval was asked for. `place` is the position of y among those asked about.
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
    return samples.is_curve


def looks_like_calibration(fit: Fit) -> bool:
    """As `is_calibration`, but at once, and blind to a turn between the rows."""
    return [heading.kind for heading in fit.samples.inputs] == ["number"] and apparent_direction(fit) != 0


def is_calibration(fit: Fit) -> bool:
    """Whether the fit is a curve of one numeric input that only rises or only falls."""
    return looks_like_calibration(fit) and bool(np.ptp(fit.samples.x)) and Reach.of(fit).direction != 0


def require_curve(samples: Samples) -> None:
    if not is_curve(samples):
        names = listed([f"“{heading.name}”" for heading in samples.inputs], 4)
        raise Refusal(f"This needs a fit with just one input, which holds numbers or dates, but this one has {names}.")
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


def amount(heading: Heading, value: float) -> str:
    """A value of the input, as a note gives it."""
    if heading.kind == "date":
        return format_cell(heading, round(value))
    return number(value, heading.unit, 4)


def read_backwards(
    result: Result,
    measured: Floats,
    level: float | None = None,
    progress: Progress | None = None,
    counts: Ints | None = None,
    sides: Ints | None = None,
) -> list[Reading]:
    """Every x at which the curve gives each measured y: at least one reading for each y, in order.

    Each y is the mean of `counts` readings, and where `sides` is −1 or +1 it is only known to be at most or at least
    that. The intervals invert the prediction intervals, so together they hold the true x as often as those hold y.
    """
    require_curve(result.fit.samples)
    reach, progress = Reach.of(result.fit), progress or Progress()
    counts = np.ones(len(measured), np.int64) if counts is None else counts
    sides = np.zeros(len(measured), np.int64) if sides is None else sides
    known, done = np.isfinite(measured), 0
    found = [[Reading(y, np.nan, note="The measured value is missing.")] for y in measured.tolist()]
    for readings in np.unique(counts[known]).tolist():
        search = (MonotoneSearch if reach.direction else _TurningSearch)(result, reach, level, readings)
        alike = np.flatnonzero(known & (counts == readings))
        for places in np.split(alike, np.arange(_BLOCK, len(alike), _BLOCK)):
            progress.report(done / len(measured), "Reading backwards")
            for place, solutions in zip(places.tolist(), search.read(measured[places], sides[places]), strict=True):
                found[place] = solutions
            done += len(places)
    progress.check()
    return [replace(reading, place=place) for place, solutions in enumerate(found) for reading in solutions]


class _Search:
    """The curve and the lower and upper edge of its prediction interval, upside down if it only falls."""

    def __init__(self, result: Result, reach: Reach, level: float | None, readings: int = 1) -> None:
        self.reach, self.heading, self.sign = reach, result.fit.samples.inputs[0], reach.direction or 1
        curve = unclipped(result.fit)
        self.middle = Traced(lambda x: self.sign * curve(x), reach.grid)

        def edge(side: int, level: float) -> Traced:
            return Traced(lambda x: self.sign * interval(result, x[:, None], level, readings, False)[side], reach.grid)

        self.edges = [] if level is None else [edge(side, level) for side in (0, 1)[:: self.sign]]
        self.least = 0.0 if reach.from_zero else -np.inf

    def _on_interval(self, start: float, end: float, outside: bool) -> list[str]:
        if math.isinf(end - start):
            return [_UNBOUNDED]
        past = start < self.reach.low or end > self.reach.high
        return ["The interval reaches past the fitted range."] if past and not outside else []


class MonotoneSearch(_Search):
    """One value and one interval for each reading."""

    def solve(self, y: Floats) -> tuple[Floats, Floats, Floats]:
        """x, which is infinite on the side where the curve doesn't reach y, and its limits."""
        y, values = self.sign * y, self.middle.values
        x = self.middle.passing(y)
        if not self.edges:
            return x, np.full(len(y), np.nan), np.full(len(y), np.nan)
        # A reading past the curve's end says no more than one at its end, so an interval never shrinks to nothing.
        y = np.clip(y, values[0], values.max())
        lower, upper = self.edges[1].passing(y, last=True), self.edges[0].passing(y)
        grid = self.reach.grid
        lower, upper = np.clip(lower, self.least, grid[-1]), np.maximum(upper, grid[0])
        return x, np.minimum(lower, np.maximum(x, self.least)), np.maximum(upper, x)

    def read(self, y: Floats, sides: Ints) -> list[list[Reading]]:
        x, lower, upper = self.solve(y)
        columns = (y, x, lower, upper, self.sign * sides, self.reach.holds(x))
        return [[self._reading(*each)] for each in zip(*(column.tolist() for column in columns), strict=True)]

    def _reading(self, y: float, x: float, lower: float, upper: float, side: int, inside: bool) -> Reading:
        reach = self.reach
        if side:
            return self._bound(y, x, lower if side > 0 else upper, side)
        if x == -np.inf and reach.grid[0] == 0 and reach.from_zero:
            note = "The reading lies beyond a blank's, so the value is given as 0."
            note = f"Extrapolation: {self._beyond(x)}. {note}" if reach.low else note
            return Reading(y, 0.0, lower, upper, note + f" {_UNBOUNDED}" * math.isinf(upper), reach.low > 0)
        if math.isinf(x):
            return Reading(y, np.nan, lower, upper, f"The curve doesn't reach this value: {self._beyond(x)}.")
        notes = [] if inside else [f"Extrapolation: {self._beyond(x)}."]
        return Reading(y, x, lower, upper, " ".join(notes + self._on_interval(lower, upper, not inside)), not inside)

    def _beyond(self, x: float) -> str:
        where, end = (
            ("below the lowest", self.reach.low) if x < self.reach.low else ("above the highest", self.reach.high)
        )
        return f"it lies {where} standard ({amount(self.heading, end)})"

    def _bound(self, y: float, x: float, limit: float, side: int) -> Reading:
        """The far end of the interval at the limit, since a reading just short of the limit could have come from it."""
        grid = self.reach.grid
        bound = limit if self.edges else min(x, grid[-1]) if side > 0 else max(x, grid[0])
        if math.isinf(bound) or (side > 0 and bound <= self.least):
            return Reading(y, np.nan, note="The reading is only a limit, which doesn't bound the input.")
        note = f"The reading is only a limit, so the value is at {'least' if side > 0 else 'most'}"
        lower, upper = (np.nan, np.nan) if not self.edges else (bound, np.inf) if side > 0 else (self.least, bound)
        return Reading(y, np.nan, lower, upper, f"{note} {amount(self.heading, bound)}.")


class _TurningSearch(_Search):
    def read(self, y: Floats, sides: Ints) -> list[list[Reading]]:
        if np.ptp(self.middle.values) <= 1e-13 * np.abs(self.middle.values).max():
            flat = "The curve is flat, so a measured value says nothing about the input."
            return [[Reading(value, np.nan, note=flat)] for value in y.tolist()]
        vague = "The reading is only a limit, which doesn't bound the input on a curve that turns."
        return [
            [Reading(value, np.nan, note=vague)] if side else self._readings(value, roots, stretches)
            for value, side, roots, stretches in zip(
                y.tolist(), sides, self.middle.crossings(y), self._stretches(y), strict=True
            )
        ]

    def _readings(self, y: float, roots: Floats, stretches: list[tuple[float, float]]) -> list[Reading]:
        inside = self.reach.holds(roots)
        # Past the data a kernel curve turns back, so a root out there is only of use when there is no other.
        found = (roots[inside] if inside.any() else roots).tolist()
        readings = [self._at_root(y, root, stretches, not inside.any()) for root in found]
        for start, end in stretches:
            if start <= self.reach.high and end >= self.reach.low and not any(start <= x <= end for x in found):
                note = "The curve doesn't reach this value here, but it comes within the noise."
                readings.append(Reading(y, np.nan, start, end, note + f" {_UNBOUNDED}" * math.isinf(end - start)))
        readings.sort(key=lambda reading: reading.lower if math.isnan(reading.x) else reading.x)
        return readings or [Reading(y, np.nan, note="The curve doesn't reach this value in or near the fitted range.")]

    def _at_root(self, y: float, root: float, stretches: list[tuple[float, float]], outside: bool) -> Reading:
        # Without noise the interval has no width, and rounding can leave the root just outside it.
        alone = (root, root) if self.edges else (np.nan, np.nan)
        start, end = next(((start, end) for start, end in stretches if start <= root <= end), alone)
        notes = ["Extrapolation: this lies outside the fitted range."] if outside else []
        return Reading(y, root, start, end, " ".join(notes + self._on_interval(start, end, outside)), outside)

    def _stretches(self, y: Floats) -> list[list[tuple[float, float]]]:
        """For each y, the stretches of x whose prediction interval holds it. An edge's crossings bound them."""
        if not self.edges:
            return [[] for _ in y]
        lower, upper = self.edges
        found = []
        at_start = (lower.values[0] <= y) & (y < upper.values[0])
        for held, *crossings in zip(at_start.tolist(), lower.crossings(y), upper.crossings(y), strict=True):
            cuts = [self.least] * held + np.sort(np.concatenate(crossings)).tolist() + [np.inf]
            found.append(list(zip(cuts[::2], cuts[1::2], strict=False)))
        return found
