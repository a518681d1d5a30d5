"""The things that can be asked of a fit, each answered with a table, a summary and figures."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from svr_lab.engine.arrays import Bools, Floats
from svr_lab.engine.data.edits import parse_cell
from svr_lab.engine.data.reading.numbers import split_limit
from svr_lab.engine.data.table import Column, Heading, Table
from svr_lab.engine.errors import Refusal
from svr_lab.engine.figures.figure import Figure
from svr_lab.engine.insight.answer_figures import (
    prediction_figure,
    readings_figure,
    recovery_figure,
    slope_figure,
    slope_unit,
)
from svr_lab.engine.insight.backwards import solve_table
from svr_lab.engine.insight.calibration import require_curve, slope
from svr_lab.engine.insight.prediction import Predictions, output_table, predict_table
from svr_lab.engine.insight.recovery import performance_of
from svr_lab.engine.insight.scoring import scored_remark
from svr_lab.engine.progress import Progress
from svr_lab.engine.validation.result import Result

MOST_GRID_POINTS = 100_000
_MOST_LEADING_LABELS = 2


@dataclass(frozen=True, eq=False)
class Answer:
    """The table's first `given` columns repeat the question, and `notes` are on how that was read.

    `others` are the question's remaining columns, which a saved answer ends with. A table that is `in_order` is shown
    with the question first, however wide, and one with `texts` is shown as those. `verdict` leads the answer.
    Replicates could be averaged by any of the columns in `names`, and were by `named_by`.
    """

    table: Table
    given: int
    summary: str
    figures: tuple[Figure, ...]
    notes: tuple[str, ...] = ()
    others: tuple[Column, ...] = ()
    in_order: bool = False
    texts: Sequence[Sequence[str]] = ()
    verdict: str = ""
    names: tuple[str, ...] = ()
    named_by: str = ""
    predictions: Predictions | None = None


@dataclass(frozen=True, eq=False)
class TypedTable(Table):
    """`mistyped` marks the cells that couldn't be read. They wait to be corrected, and are not filled."""

    mistyped: Bools | None = None


def predict_rows(
    result: Result, table: Table, level: float | None, progress: Progress | None = None, explain: bool = False
) -> Answer:
    mistyped = table.mistyped if isinstance(table, TypedTable) else None
    found = predict_table(result, table, level, progress, mistyped, explain)
    figure, given = prediction_figure(result, found), (*_labels(result, table), *found.inputs)
    others = _others(table, given)
    answer = Answer(replace(found, inputs=given).table(), len(given), found.summary(), (figure,), table.notes, others)
    return replace(answer, verdict=scored_remark(result, table, found), predictions=found)


def curve_on_grid(
    result: Result, start: float, end: float, points: int, level: float | None, progress: Progress | None = None
) -> Answer:
    """The curve and its slope at evenly spaced values of the one input."""
    require_curve(result.fit.samples)
    if not 2 <= points <= MOST_GRID_POINTS:
        raise Refusal(f"The grid needs from 2 to {MOST_GRID_POINTS:,} points, not {points:,}.")
    if not (start < end and np.isfinite(end - start)):
        raise Refusal("The grid's start must be below its end.")
    x = np.linspace(start, end, points)
    grid = Table((Column(result.fit.model.inputs[0], x),), np.arange(1, points + 1))
    name, per = slope_unit(result.fit)
    found = replace(predict_table(result, grid, level, progress), slope=slope(result.fit, x) * per, slope_unit=name)
    curve = prediction_figure(result, found, marked=False)
    figures = (curve, slope_figure(result, (start, end), curve.x))
    return Answer(found.table(), 1, found.summary(), figures)


def inputs_for(
    result: Result, table: Table, level: float | None, progress: Progress | None = None, average: str | bool = True
) -> Answer:
    """Every value of the one input that gives each measured target in the table, with replicates averaged."""
    solved = solve_table(result, table, level, progress, average)
    naming = {solved.named_by} if solved.named_by else {column.name for column in _labels(result, table)}
    shown = [column for column in solved.others if column.name in naming]
    value, *added = solved.found(solved.heading.name, level is not None)
    given = output_table(shown, [*solved.given, value]).columns
    figure = readings_figure(result, solved.readings, level, solved.limits)
    others = tuple(column for column in solved.others if column.name not in naming)
    answer = Answer(output_table(given, added), len(given) - 1, solved.summary, (figure,), table.notes, others)
    names = tuple(column.name for column in solved.others)
    return replace(answer, in_order=len(shown) <= _MOST_LEADING_LABELS, names=names, named_by=solved.named_by)


def standards_of(result: Result, progress: Progress | None = None) -> Answer:
    """A calibration's recoveries and limits."""
    found = performance_of(result, progress)
    limits = found.limits
    verdict = " ".join((limits.summary(), *limits.notes) if limits.methods() else limits.notes)
    summary = " ".join((found.summary, *limits.methods()))
    return Answer(
        found.table(), 1, summary, (recovery_figure(result, found),), verdict=verdict, texts=found.texts()[1:]
    )


def _others(table: Table, shown: Sequence[Column]) -> tuple[Column, ...]:
    names = {column.name for column in shown}
    return tuple(column for column in table.columns if column.name not in names)


def _labels(result: Result, table: Table) -> list[Column]:
    """What tells the rows apart, such as samples' names: a first column or text that the model doesn't use."""
    used = {heading.name for heading in (*result.fit.model.inputs, result.fit.model.target)}
    return [
        column
        for place, column in enumerate(table.columns)
        if column.name not in used and (place == 0 or column.heading.kind == "category")
    ]


def typed_table(
    headings: Sequence[Heading], rows: Sequence[Sequence[str]], like: Floats | None = None, limits: bool = False
) -> Table:
    """Typed cells as the reader would give them: unreadable ones empty, and new categories after the known ones.

    `like` holds fitted rows, whose sizes settle whether a comma marks thousands. With `limits`, <0.5 is read as one.
    """
    columns, problems, mistyped = [], [], np.zeros((len(rows), len(headings)), bool)
    for index, heading in enumerate(headings):
        texts = [row[index].strip() for row in rows]
        if heading.kind == "category":
            heading = replace(heading, levels=tuple(dict.fromkeys((*heading.levels, *filter(None, texts)))))
        values: Floats = np.full(len(rows), np.nan)
        sides = np.zeros(len(rows), np.int64)
        for row, text in enumerate(texts):
            if limits and (limit := split_limit(text))[0]:
                sides[row], text = limit
            try:
                values[row] = parse_cell(heading, text, None if like is None else like[:, index])
            except Refusal as refusal:
                problems.append(str(refusal))
                mistyped[row, index] = True
        columns.append(Column(heading, values).with_cells(values, sides * np.isfinite(values)))
    return TypedTable(tuple(columns), np.arange(1, len(rows) + 1), notes=tuple(problems[:1]), mistyped=mistyped)
