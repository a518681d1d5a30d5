"""The three things that can be asked of a fit, each answered with a table, a summary and figures."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from svr_lab.engine.arrays import Floats
from svr_lab.engine.data.edits import parse_cell
from svr_lab.engine.data.table import Column, Heading, Table
from svr_lab.engine.errors import Refusal
from svr_lab.engine.figures.figure import Figure
from svr_lab.engine.insight.answer_figures import prediction_figure, readings_figure, slope_figure
from svr_lab.engine.insight.calibration import read_backwards, require_curve, slope
from svr_lab.engine.insight.prediction import input_columns, note_column, output_table, predict_table
from svr_lab.engine.progress import Progress
from svr_lab.engine.validation.result import Result
from svr_lab.engine.wording import count

MOST_GRID_POINTS = 100_000
MOST_READINGS = 10_000


@dataclass(frozen=True, eq=False)
class Answer:
    """The table's first `given` columns repeat the question, and `notes` are on how that was read.

    `others` are the question's remaining columns, which a saved answer ends with.
    """

    table: Table
    given: int
    summary: str
    figures: tuple[Figure, ...]
    notes: tuple[str, ...] = ()
    others: tuple[Column, ...] = ()


def predict_rows(result: Result, table: Table, level: float | None, progress: Progress | None = None) -> Answer:
    found = predict_table(result, table, level, progress)
    figure, given = prediction_figure(result, found), (*_labels(result, table), *found.inputs)
    others = _others(table, given)
    return Answer(replace(found, inputs=given).table(), len(given), found.summary(), (figure,), table.notes, others)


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
    found = replace(predict_table(result, grid, level, progress), slope=slope(result.fit, x))
    figures = (prediction_figure(result, found, marked=False), slope_figure(result, found))
    return Answer(found.table(), 1, found.summary(), figures)


def inputs_for(result: Result, table: Table, level: float | None, progress: Progress | None = None) -> Answer:
    """Every value of the one input that gives each measured target in the table."""
    model = result.fit.model
    (measured,) = input_columns([model.target], table)
    if len(table) > MOST_READINGS:
        raise Refusal(f"At most {MOST_READINGS:,} values can be read backwards at once, not {len(table):,}.")
    readings = read_backwards(result, measured.values, level, progress)

    def column(heading: Heading, field: str) -> Column:
        return Column(heading, np.array([getattr(reading, field) for reading in readings], float))

    ends = [column(replace(model.inputs[0], name=end), end) for end in ("lower", "upper") if level is not None]
    # An end that the data doesn't bound is left empty, and the note says so.
    ends = [Column(end.heading, np.where(np.isinf(end.values), np.nan, end.values)) for end in ends]
    places = np.array([reading.place for reading in readings], int)
    labels = [label.take(places) for label in _labels(result, table)]
    own = [*labels, column(model.target, "measured"), column(model.inputs[0], "x")]
    answered = output_table(own, [*ends, note_column([reading.note for reading in readings])])
    solutions = count(int(np.isfinite(own[-1].values).sum()), "solution")
    summary = f"{solutions} for {count(len(table), 'measured value')}."
    others = tuple(other.take(places) for other in _others(table, [*labels, measured]))
    return Answer(answered, len(own) - 1, summary, (readings_figure(result, readings, level),), table.notes, others)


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


def typed_table(headings: Sequence[Heading], rows: Sequence[Sequence[str]], like: Floats | None = None) -> Table:
    """Typed cells as the reader would give them: unreadable ones empty, and new categories after the known ones.

    `like` holds fitted rows, whose sizes settle whether a comma marks thousands.
    """
    columns, problems = [], []
    for index, heading in enumerate(headings):
        texts = [row[index].strip() for row in rows]
        if heading.kind == "category":
            heading = replace(heading, levels=tuple(dict.fromkeys((*heading.levels, *filter(None, texts)))))
        values: Floats = np.full(len(rows), np.nan)
        for row, text in enumerate(texts):
            try:
                values[row] = parse_cell(heading, text, None if like is None else like[:, index])
            except Refusal as refusal:
                problems.append(str(refusal))
        columns.append(Column(heading, values))
    return Table(tuple(columns), np.arange(1, len(rows) + 1), notes=tuple(problems[:1]))
