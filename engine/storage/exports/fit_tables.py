"""A fit's rows as columns for a CSV file."""

from dataclasses import replace

import numpy as np

from svr_lab.engine.arrays import Floats, Ints
from svr_lab.engine.data.table import Column, Heading, Table
from svr_lab.engine.progress import Progress
from svr_lab.engine.storage.columns import followed_by
from svr_lab.engine.svr.fit import Fit
from svr_lab.engine.validation.result import Result

PLACES = ("inside the tube", "on the tube", "outside the tube")
ROWS_AT_A_TIME = 2_000


def predictions(result: Result, table: Table, progress: Progress) -> list[Column]:
    """Every row of the table, whether or not it was fitted."""
    from svr_lab.engine.insight.prediction import predict_table

    fit, fitted = result.fit, _positions(result.fit, table)
    was_fitted = np.zeros(len(table))
    was_fitted[fitted] = 1
    others = np.flatnonzero(was_fitted == 0)
    inputs = tuple(table.column(heading.name).take(others) for heading in fit.samples.inputs)
    found = predict_table(result, Table(inputs, table.row_numbers[others]), None, progress.part(0, 0.5))

    lower, middle, upper, notes = np.full((4, len(table)), np.nan)
    lower[fitted], middle[fitted], upper[fitted] = fit.lower, fit.fitted, fit.upper
    middle[others], notes[others] = found.values, found.notes.values
    predicted = np.flatnonzero(np.isfinite(found.values))
    for start in range(0, len(predicted), ROWS_AT_A_TIME):
        progress.report(0.5 + 0.5 * start / len(predicted), "Predicting")
        rows = predicted[start : start + ROWS_AT_A_TIME]
        x = np.column_stack([column.values[rows] for column in inputs])
        lower[others[rows]], _, upper[others[rows]] = fit.model.tube(x)

    added = _numbers(prediction=middle, tube_lower=lower, tube_upper=upper)
    added += [
        Column(Heading("fitted", "category", levels=("no", "yes")), was_fitted),
        Column(found.notes.heading, notes),
    ]
    return _beside_data(fit, table, np.arange(len(table)), added)


def residuals(result: Result, table: Table) -> list[Column]:
    fit = result.fit
    added = _numbers(prediction=fit.fitted, residual=_misses(fit, fit.fitted))
    if result.validation:
        held_out = result.validation.held_out
        added += _numbers(held_out_prediction=held_out, held_out_residual=_misses(fit, held_out))
    return _beside_data(fit, table, _positions(fit, table), [*added, _places(fit)])


def support_vectors(result: Result, table: Table) -> list[Column]:
    fit = result.fit
    added = [*_numbers(prediction=fit.fitted, beta=fit.beta, slack=fit.xi + fit.xi_star), _places(fit)]
    return [column.take(fit.support) for column in _beside_data(fit, table, _positions(fit, table), added)]


def _misses(fit: Fit, predicted: Floats) -> Floats:
    """A limit that the prediction keeps to has no residual."""
    return np.where(fit.samples.tells_against(predicted), fit.samples.y - predicted, np.nan)


def _positions(fit: Fit, table: Table) -> Ints:
    """Where each fitted row is in the table."""
    order = np.argsort(table.row_numbers, kind="stable")
    return order[np.searchsorted(table.row_numbers, fit.samples.rows, sorter=order)]


def _numbers(**values: Floats) -> list[Column]:
    return [Column(Heading(name), column) for name, column in values.items()]


def _places(fit: Fit) -> Column:
    return Column(Heading("place", "category", levels=PLACES), np.where(fit.outside, 2.0, fit.support))


def _beside_data(fit: Fit, table: Table, positions: Ints, added: list[Column]) -> list[Column]:
    """The row number, inputs and target, these columns under names that those don't have, and all the others."""
    others = {column.name: column.take(positions) for column in table.columns}
    used = [others.pop(heading.name) for heading in (*fit.samples.inputs, fit.samples.target)]
    taken = {column.name for column in used}

    def distinct(column: Column) -> Column:
        name = column.name
        while name in taken:
            name = "svr_" + name
        return replace(column, heading=replace(column.heading, name=name))

    row = Column(Heading("row"), table.row_numbers[positions].astype(float))
    return followed_by([distinct(row), *used, *map(distinct, added)], list(others.values()))
