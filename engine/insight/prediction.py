"""Predictions for new rows, each with a note where it can't be made or shouldn't be trusted."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cache

import numpy as np

from svr_lab.engine.arrays import Bools, Floats, Ints
from svr_lab.engine.data.derived import measured_headings, refuse_other_column
from svr_lab.engine.data.edits import format_cell
from svr_lab.engine.data.samples import Samples
from svr_lab.engine.data.table import Column, Heading, Table
from svr_lab.engine.errors import Refusal
from svr_lab.engine.insight.contributions import contribution_columns, contributions
from svr_lab.engine.insight.extrapolation import beyond_range, checked_inputs, unlike_fitted_rows
from svr_lab.engine.progress import Progress
from svr_lab.engine.svr.fit import Fit
from svr_lab.engine.validation.intervals import predict_with_interval
from svr_lab.engine.validation.result import Result
from svr_lab.engine.wording import count, listed

ADDED_COLUMNS = ("prediction", "lower", "upper", "slope", "note")
_BLOCK = 2_000
_MOST_NAMED = 3


@dataclass(frozen=True, eq=False)
class Predictions:
    """One entry for each row asked about, in order. A value that couldn't be predicted is NaN."""

    inputs: tuple[Column, ...]
    values: Floats
    extrapolated: Bools
    notes: Column
    level: float | None = None
    bounds: tuple[Floats, Floats] | None = None
    slope: Floats | None = None
    unit: str = ""
    slope_unit: str = ""
    # How many of the predicted rows have an empty cell.
    gappy: int = 0
    # The baseline and each input's effect, if they were asked for.
    effects: tuple[Column, ...] = ()

    def table(self) -> Table:
        """The input columns, then `prediction`, `lower`, `upper`, `slope` `note` and the effects, if any."""
        lower, upper = self.bounds or (None, None)
        numbers = zip(ADDED_COLUMNS, (self.values, lower, upper, self.slope), strict=False)
        added = [
            Column(Heading(name, unit=self.slope_unit if name == "slope" else self.unit), values)
            for name, values in numbers
            if values is not None
        ]
        return output_table(self.inputs, [*added, self.notes, *self.effects])

    def summary(self) -> str:
        failed, extrapolated = int(np.isnan(self.values).sum()), int(self.extrapolated.sum())
        parts = [f"{count(len(self.values) - failed, 'row')} predicted"]
        parts += [f"{extrapolated:,} of them by extrapolation"] if extrapolated else []
        parts += [f"{self.gappy:,} despite empty cells"] if self.gappy else []
        parts += [f"{count(failed, 'row')} left empty"] if failed else []
        return ", ".join(parts) + "."


def predict_table(
    result: Result,
    table: Table,
    level: float | None = None,
    progress: Progress | None = None,
    mistyped: Bools | None = None,
    explain: bool = False,
) -> Predictions:
    """Columns are matched by name. The table must have been read with the model's inputs as its `known` columns.

    A row gets no prediction if one of its inputs is marked as `mistyped`.
    """
    samples, whole = result.fit.samples, progress or Progress()
    progress = whole.part(0, 0.1 if explain else 1)
    inputs = input_columns(samples.inputs, table)
    for index, (column, heading) in enumerate(zip(inputs, samples.inputs, strict=True)):
        refuse_other_scale(column, heading, samples.known(index))
    x = np.column_stack([column.values for column in inputs])
    covered = result.fit.model.plan.preparation.covers(x)
    if mistyped is not None:
        covered &= ~mistyped.any(axis=1)
    unusable = np.isinf(x) | (np.isnan(x) & ~covered[:, None])
    usable = np.flatnonzero(~unusable.any(axis=1))

    values, lower, upper = np.full((3, len(x)), np.nan)
    # With no usable row this still runs once, so that a level that can't be given is always refused.
    for start in range(0, max(len(usable), 1), _BLOCK):
        progress.report(start / max(len(usable), 1), "Predicting")
        rows = usable[start : start + _BLOCK]
        with np.errstate(over="ignore", invalid="ignore"):
            if level is None:
                values[rows] = result.fit.model.predict(x[rows])
            else:
                values[rows], lower[rows], upper[rows] = predict_with_interval(result, x[rows], level)
    overflowed = usable[~np.isfinite(values[usable])]
    values[overflowed] = lower[overflowed] = upper[overflowed] = np.nan

    predicted = np.flatnonzero(np.isfinite(values))
    notes = _extrapolation_notes(result.fit, inputs, x, predicted, progress)
    extrapolated = np.isin(np.arange(len(x)), np.fromiter(notes, np.int64))
    gaps = _gap_notes(samples, x, predicted, progress)
    notes |= {row: f"{notes.get(row, '')} {note}".lstrip() for row, note in gaps.items()}
    notes |= dict.fromkeys(overflowed.tolist(), "No prediction: the row is too far outside the fitted range.")
    for row in np.flatnonzero(unusable.any(axis=1)).tolist():
        causes = [_why_unusable(inputs[index], row) for index in np.flatnonzero(unusable[row])]
        blank = len(inputs) > 1 and np.isnan(x[row]).all()
        notes[row] = f"No prediction: {'every input is empty' if blank else listed(causes, _MOST_NAMED)}."
    all_notes = note_column([notes.get(row, "") for row in range(len(x))])
    bounds = None if level is None else (lower, upper)
    found = Predictions(
        inputs, values, extrapolated, all_notes, level, bounds, unit=samples.target.unit, gappy=len(gaps)
    )
    if not explain:
        return found
    parts = contributions(result.fit, np.where(np.isnan(values)[:, None], np.nan, x), whole.part(0.1, 1))
    return replace(found, effects=tuple(contribution_columns(result.fit, parts)))


def note_column(notes: Sequence[str]) -> Column:
    levels = {note: index for index, note in enumerate(dict.fromkeys(notes))}
    return Column(Heading("note", "category", levels=tuple(levels)), np.array([levels[note] for note in notes], float))


def output_table(own: Sequence[Column], added: Sequence[Column]) -> Table:
    """The user's columns and then ours. One of theirs that has the name of one of ours is told apart."""
    taken = {column.name for column in added}
    kept = [replace(c, heading=replace(c.heading, name=f"{c.name} (data)")) if c.name in taken else c for c in own]
    return Table((*kept, *added), np.arange(1, len(added[0].values) + 1))


def input_columns(wanted: Sequence[Heading], table: Table) -> tuple[Column, ...]:
    """The table's column for each of a model's inputs."""
    found = {column.name: column for column in table.columns}
    if lacking := [heading for heading in wanted if heading.name not in found]:
        missing = [f"“{each.name}”" for each in measured_headings(lacking) if each.name not in found]
        missing = missing or [f"“{heading.name}”" for heading in lacking]
        present = listed([f"“{name}”" for name in table.names], 12)
        noun = "column" if len(missing) == 1 else "columns"
        raise Refusal(f"The model needs the {noun} {listed(missing, 12)}, but the table has only {present}.")
    for heading in wanted:
        refuse_other_column(found[heading.name].heading, heading)
    return tuple(found[heading.name] for heading in wanted)


def refuse_other_scale(given: Column, heading: Heading, fitted: Floats) -> None:
    """45% and 0.45 are the same, so a column that fits the model's range only at 100 times its size is refused."""
    present = given.values[np.isfinite(given.values)]
    if {given.heading.unit, heading.unit} != {"%", ""} or not (len(present) and len(fitted)):
        return
    middle, factor = np.median(present), 100 if heading.unit else 0.01
    if fitted.min() <= middle * factor <= fitted.max() and not fitted.min() <= middle <= fitted.max():
        ours, theirs = ("percentages", "fractions") if heading.unit else ("fractions", "percentages")
        raise Refusal(f"Column “{heading.name}” holds {theirs}, but the model was fitted to {ours}.")


def _why_unusable(column: Column, row: int) -> str:
    return f"“{column.name}” is {'empty or unreadable' if np.isnan(column.values[row]) else 'infinite'}"


def _gap_notes(samples: Samples, x: Floats, rows: Ints, progress: Progress) -> dict[int, str]:
    empty, notes = np.isnan(x[rows]), {}
    is_category = np.array([heading.kind == "category" for heading in samples.inputs])
    is_level = is_category & np.isnan(samples.x).any(axis=0)
    outcomes = (
        (~is_category, "filled from the other inputs"),
        (is_level, "taken as a level of its own"),
        (is_category & ~is_level, "taken as a new level"),
    )

    @cache
    def worded(indices: tuple[int, ...]) -> str:
        parts = (([f"“{samples.inputs[i].name}”" for i in indices if among[i]], how) for among, how in outcomes)
        said = "; ".join(f"{listed(names, _MOST_NAMED)}, {how}" for names, how in parts if names)
        return f"Empty or unreadable: {said}."

    for place in np.flatnonzero(empty.any(axis=1)):
        progress.check()
        notes[int(rows[place])] = worded(tuple(np.flatnonzero(empty[place]).tolist()))
    return notes


def _extrapolation_notes(
    fit: Fit, inputs: Sequence[Column], x: Floats, rows: Ints, progress: Progress
) -> dict[int, str]:
    samples = fit.samples
    beyond = beyond_range(samples, x[rows]) & checked_inputs(fit)
    inside = rows[~beyond.any(axis=1)]
    unlike = inside[unlike_fitted_rows(samples, x[inside], fit.model.plan.preparation)]
    notes = dict.fromkeys(unlike.tolist(), "Extrapolation: no fitted row combines its inputs like this.")
    ranges = cache(lambda index: _why_beyond(samples.inputs[index], samples.known(index)))

    def cause(index: int, row: int) -> str:
        if (heading := inputs[index].heading).kind != "category":
            return ranges(index)
        return f"“{format_cell(heading, x[row, index])}” is a new level of “{heading.name}”"

    for place in np.flatnonzero(beyond.any(axis=1)):
        progress.check()
        row, indices = int(rows[place]), np.flatnonzero(beyond[place]).tolist()
        why = listed([cause(index, row) for index in indices[: _MOST_NAMED + 1]], _MOST_NAMED, total=len(indices))
        notes[row] = f"Extrapolation: {why}."
    return notes


def _why_beyond(heading: Heading, fitted: Floats) -> str:
    low, high = fitted.min(), fitted.max()
    # Enough digits to tell the ends apart, however far from zero they are.
    digits = 4 + int(np.log10(max(abs(low), abs(high)) / (high - low)) + 0.5) if high > low else 12
    ends = (format_cell(heading, end if heading.kind == "date" else float(f"{end:.{digits}g}")) for end in (low, high))
    return f"“{heading.name}” is outside the fitted range ({' to '.join(ends)})"
