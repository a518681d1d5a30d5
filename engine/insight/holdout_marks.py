"""A test set's rows in a plot, drawn unlike any fitted row."""

import numpy as np

from svr_lab.engine.arrays import thin
from svr_lab.engine.data.dataset import Dataset
from svr_lab.engine.figures.figure import Points
from svr_lab.engine.svr.fit import Fit

LABEL = "Test set"
MOST_PREDICTED = 2_000


def held_points(dataset: Dataset | None, fit: Fit | None = None) -> list[Points]:
    """The target against the one input or, given the fit, its predictions against the target."""
    if dataset is None or not dataset.test_rows:
        return []
    table, roles = dataset.test_table(), dataset.roles
    y, rows = table.column(roles.target).values, table.row_numbers
    if fit is None:
        x = table.column(roles.inputs[0]).values
    elif (fit.samples.target.name, *(each.name for each in fit.samples.inputs)) != (roles.target, *roles.inputs):
        return []
    else:
        some = thin(len(table), MOST_PREDICTED)
        inputs = np.column_stack([table.column(name).values[some] for name in roles.inputs])
        usable = fit.model.plan.preparation.covers(inputs) & ~np.isinf(inputs).any(axis=1)
        with np.errstate(over="ignore", invalid="ignore"):
            x, y, rows = y[some][usable], fit.model.predict(inputs[usable]), rows[some][usable]
    shown = np.isfinite(x) & np.isfinite(y)
    marks = Points(x[shown], y[shown], "square", 7, True, rows[shown], label=LABEL, tone="green")
    return [marks] if shown.any() else []
