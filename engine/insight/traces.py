"""The prediction for one row, and how it changes along each input: a profiler."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from svr_lab.engine.arrays import Bools, Floats, thin
from svr_lab.engine.data.edits import format_cell, parse_cell
from svr_lab.engine.errors import Refusal
from svr_lab.engine.figures.extent import even_values, on_axis
from svr_lab.engine.figures.figure import Axis, Figure, Layer, Line, Points, Stems
from svr_lab.engine.insight.derived_inputs import DerivedInputs
from svr_lab.engine.insight.domain import Domain
from svr_lab.engine.insight.fit_figures import input_axis, target_axis
from svr_lab.engine.insight.importance import leading_inputs
from svr_lab.engine.insight.scoring import USUAL_LEVEL, possible_level
from svr_lab.engine.insight.slices import central_row, points_for_cycles
from svr_lab.engine.insight.spectra import channels_of
from svr_lab.engine.insight.value_words import rounded, short_text
from svr_lab.engine.validation.intervals import predict_with_interval
from svr_lab.engine.validation.result import Result
from svr_lab.engine.wording import listed

# The points that the traces on show share, and the fewest and most for one.
POINTS, FEWEST_POINTS, MOST_POINTS = 300, 25, 1_200
MOST_MARKS, MOST_KEPT_GRIDS = 120, 500
# Up to so many inputs fit on a screen, and keep the table's order.
FEW_INPUTS = 10
FEW_CHANNELS = 8

Texts = tuple[tuple[str, str], ...]


@dataclass(frozen=True, eq=False)
class Trace:
    """`inside` marks the points that lie among the data. `marks` are some fitted values of the input."""

    axis: Axis
    x: Floats
    middle: Floats
    lower: Floats
    upper: Floats
    inside: Bools
    marks: Floats


@dataclass(frozen=True, eq=False)
class Profile:
    """The bounds are NaN for a fit without intervals. `caveat` says why the row lies outside the data, if it does."""

    row: Floats
    value: float
    lower: float
    upper: float
    caveat: str
    traces: dict[int, Trace]
    y: Axis


@dataclass(frozen=True)
class Move:
    input: int
    value: float


class Profiler:
    """Making one takes a moment, and then each profile is quick."""

    def __init__(self, result: Result) -> None:
        self.result, fit = result, result.fit
        self.inputs, self.domain, self.derived = fit.samples.inputs, Domain.of(fit), DerivedInputs(fit.samples.inputs)
        self.level, self.widths = possible_level(result, USUAL_LEVEL), self.domain.high - self.domain.low
        self.centre, channels = self.derived(central_row(fit)[None])[0], channels_of(fit)
        single = sorted(set(range(len(self.inputs))).difference(channels))
        leading = leading_inputs(fit) if len(single) > FEW_INPUTS else single
        self._single, self._channels = [index for index in leading if index not in channels[:1]], channels
        self._axes: dict[int, Axis] = {}
        self._grids: dict[tuple[int, float, int], Floats] = {}
        self._marks = self.domain.rows[thin(len(self.domain.rows), MOST_MARKS)]
        self._y = target_axis(result)
        self._readings = np.r_[np.quantile(fit.samples.y, [0.001, 0.999]), self._predicted(self.centre[None])[1:, 0]]

    def inputs_named(self, sought: str) -> list[int]:
        """Of many inputs the weightiest come first. Until some are sought, a few channels stand for a spectrum."""
        sought, channels = sought.strip().casefold(), self._channels
        if not sought and len(channels) > FEW_CHANNELS:
            channels = tuple(channels[round(place)] for place in np.linspace(0, len(channels) - 1, FEW_CHANNELS))
        return [index for index in (*self._single, *channels) if sought in self.inputs[index].label.casefold()]

    def text(self, index: int, value: float) -> str:
        return short_text(self.inputs[index], value, self.widths[index])

    def texts(self, row: Floats) -> Texts:
        return tuple((each.name, format_cell(each, value)) for each, value in zip(self.inputs, row, strict=True))

    def row_from(self, texts: Texts) -> Floats:
        """An input that is not among the texts, or that they no longer suit, is typical."""
        if not texts:
            return self.centre
        row, given = self.centre.copy(), dict(texts)
        for index, heading in enumerate(self.inputs):
            try:
                row[index] = parse_cell(heading, given[heading.name])
            except (KeyError, Refusal):
                continue
        return (
            self.derived(row[None])[0] if self.result.fit.model.plan.preparation.covers(row[None])[0] else self.centre
        )

    def dragged_to(self, index: int, value: float) -> Move:
        """A value of the input's kind, with no more digits than a hand can give."""
        if index in self.domain.levels:
            return Move(index, min(self.domain.levels[index].tolist(), key=lambda level: abs(level - value)))
        row = np.where(np.arange(len(self.inputs)) == index, rounded(value, self.widths[index], 3), 0)
        ends = min(self.domain.low[index], value), max(self.domain.high[index], value)
        return Move(index, float(self.domain.in_kind(row.clip(*ends))[index]))

    def after(self, start: Floats, move: Move, follow: bool) -> Floats:
        return self._along(start, move.input, np.array([move.value]), follow)[0]

    def profile(self, start: Floats, shown: Sequence[int], follow: bool, move: Move | None = None) -> Profile:
        """Of the row after the move, whose own trace still comes from the start, so it stays still under the hand."""
        row = self.after(start, move, follow) if move else start
        origins = {index: start if move and move.input == index else row for index in shown}
        grids = {index: self._grid(index, origins[index][index], POINTS // len(shown)) for index in shown}
        rows = np.vstack([row, *(self._along(origins[index], index, grids[index], follow) for index in shown)])
        found, inside = self._predicted(rows), self.domain.holds(rows)
        traces, first = {}, 1
        for index, x in grids.items():
            own, axis = slice(first, first := first + len(x)), self._axis(index, x[0])
            middle, lower, upper = found[:, own]
            traces[index] = Trace(axis, x, middle, lower, upper, inside[own], self._marks[:, index])
        value, lower, upper = found[:, 0].tolist()
        caveat = "" if inside[0] else self._caveat(row)
        return Profile(row, value, lower, upper, caveat, traces, self._y_axis(found[:, 0]))

    def headline(self, profile: Profile) -> str:
        target, ends = self.result.fit.samples.target, (profile.lower, profile.upper)
        if not np.isfinite(profile.value):
            return f"No prediction of {target.name}"
        width = (
            profile.upper - profile.lower if self.level else float(np.nanmax(self._readings) - self._readings[0]) / 10
        )
        value, *bounds = (short_text(target, each, width, 3) for each in (profile.value, *ends))
        within = f"   ({self.level:.0%} interval: {' to '.join(bounds)})" if self.level else ""
        return f"{target.name} = {value} {target.unit * (target.unit not in target.name)}".rstrip() + within

    def _along(self, start: Floats, index: int, values: Floats, follow: bool) -> Floats:
        if follow:
            return self.derived(self.domain.moved(start, [index], values))
        return self.derived(np.where(np.arange(len(start)) == index, values[:, None], start))

    def _predicted(self, rows: Floats) -> Floats:
        """A row of predictions, and one for each of their bounds."""
        found = np.full((3, len(rows)), np.nan)
        with np.errstate(over="ignore", invalid="ignore"):
            if self.level and (usable := self.result.fit.model.plan.preparation.covers(rows)).any():
                found[:, usable] = predict_with_interval(self.result, rows[usable], self.level)
            else:
                found[0] = self.result.fit.model.predict(rows)
        return np.where(np.isfinite(found) & np.isfinite(found[0]), found, np.nan)

    def _axis(self, index: int, lowest: float) -> Axis:
        if index not in self._axes:
            self._axes[index] = input_axis(self.result, index, (self.domain.low[index], self.domain.high[index]))
        axis = self._axes[index]
        return Axis(axis.label) if axis.log and not axis.knee and lowest <= 0 else axis

    def _grid(self, index: int, value: float, points: int) -> Floats:
        """A drag leaves most values as they were, so their grids are kept."""
        if len(self._grids) > MOST_KEPT_GRIDS:
            self._grids.clear()
        if (key := (index, value, points)) not in self._grids:
            self._grids[key] = self._new_grid(*key)
        return self._grids[key]

    def _new_grid(self, index: int, value: float, points: int) -> Floats:
        """Over the data's range and out to the value, through the data's ends."""
        if index in self.domain.levels:
            return self.domain.levels[index]
        if index in self.derived.indices:
            return np.array([value])
        ends = self.domain.low[index], self.domain.high[index]
        low, high = np.nanmin([*ends, value]), np.nanmax([*ends, value])
        points = max(points, FEWEST_POINTS, points_for_cycles(self.result.fit.model, index, high - low) // 3)
        even = even_values(low, high, min(points, MOST_POINTS), self._axis(index, low))
        if step := self.domain.steps[index]:
            even = (np.round(even / step) * step).clip(low, high)
        return np.unique(np.r_[even, ends, [] if np.isnan(value) else value])

    def _y_axis(self, predicted: Floats) -> Axis:
        """It spans the readings, so that it stays still while the row moves among them."""
        values = np.r_[self._readings, predicted]
        axis = self._y if np.isfinite(on_axis(values[~np.isnan(values)], self._y)).all() else Axis(self._y.label)
        return Axis(axis.label, axis.log, axis.date, (np.nanmin(values), np.nanmax(values)), knee=axis.knee)

    def _caveat(self, row: Floats) -> str:
        beyond = np.flatnonzero((row < self.domain.low) | (row > self.domain.high))
        if not len(beyond):
            return "Outside the data: no fitted row combines its inputs like this."
        return f"Outside the data in {listed([f'“{self.inputs[index].name}”' for index in beyond], 3)}."


def trace_figure(profile: Profile, index: int) -> Figure:
    """One trace, for export."""
    trace, label = profile.traces[index], f"{USUAL_LEVEL:.0%} prediction interval"
    layers: list[Layer]
    if trace.axis.categories:
        layers = [Stems(trace.x, trace.lower, trace.upper, label=label, tone="purple")]
        layers.append(Points(trace.x, trace.middle, "square", label="Prediction", tone="blue"))
    else:
        layers = [
            Line(trace.x, bound, "dashed", 1.5, label=label, tone="purple") for bound in (trace.lower, trace.upper)
        ]
        layers.append(
            Line(trace.x, trace.middle, "dotted", label="Outside the data" * (~trace.inside).any().item(), tone="blue")
        )
        layers.append(Line(trace.x, np.where(trace.inside, trace.middle, np.nan), label="Prediction", tone="blue"))
    here = Points(profile.row[[index]], np.array([profile.value]), "diamond", 10, label="This row", tone="green")
    return Figure(trace.axis, Axis(profile.y.label, profile.y.log, knee=profile.y.knee), (*layers, here))
