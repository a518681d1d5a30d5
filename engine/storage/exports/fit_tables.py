"""A fit's rows as columns for a CSV file."""

from dataclasses import replace

import numpy as np

from svr_lab.engine.arrays import Floats
from svr_lab.engine.data.dataset import Dataset
from svr_lab.engine.data.table import Column, Heading
from svr_lab.engine.svr.fit import Fit
from svr_lab.engine.validation.result import Result

PLACES = ("inside the tube", "on the tube", "outside the tube")


def predictions(result: Result) -> list[Column]:
    fit = result.fit
    return _beside_data(fit, _numbers(prediction=fit.fitted, tube_lower=fit.lower, tube_upper=fit.upper))


def residuals(result: Result) -> list[Column]:
    fit = result.fit
    added = _numbers(prediction=fit.fitted, residual=fit.residuals)
    if result.validation:
        held_out = result.validation.held_out
        added += _numbers(held_out_prediction=held_out, held_out_residual=fit.samples.y - held_out)
    return _beside_data(fit, [*added, _places(fit)])


def support_vectors(result: Result) -> list[Column]:
    fit = result.fit
    added = _numbers(prediction=fit.fitted, beta=fit.beta, slack=fit.xi + fit.xi_star)
    return [replace(column, values=column.values[fit.support]) for column in _beside_data(fit, [*added, _places(fit)])]


def edited_table(dataset: Dataset) -> list[Column]:
    """The table as edited, without the rows that the user left out."""
    kept = ~dataset.left_out_mask()
    return [replace(column, values=column.values[kept]) for column in dataset.table.columns]


def _numbers(**values: Floats) -> list[Column]:
    return [Column(Heading(name), column) for name, column in values.items()]


def _places(fit: Fit) -> Column:
    return Column(Heading("place", "category", levels=PLACES), np.where(fit.outside, 2.0, fit.support))


def _beside_data(fit: Fit, added: list[Column]) -> list[Column]:
    """The row number, inputs and target, and then these columns, under names that the data does not use."""
    samples = fit.samples
    data = [*map(Column, samples.inputs, samples.x.T), Column(samples.target, samples.y)]
    taken = {column.name for column in data}

    def distinct(column: Column) -> Column:
        name = column.name
        while name in taken:
            name = "svr_" + name
        return replace(column, heading=replace(column.heading, name=name))

    return [distinct(Column(Heading("row"), samples.rows.astype(float))), *data, *map(distinct, added)]
