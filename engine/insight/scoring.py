"""How well a fit predicts rows that it never saw: its test set, or any table that holds the target."""

from dataclasses import dataclass, replace

import numpy as np

from svr_lab.engine.arrays import Floats, Ints, copy_labels, root_mean_square
from svr_lab.engine.data.dataset import Dataset
from svr_lab.engine.data.samples import Samples
from svr_lab.engine.data.table import Column, Table
from svr_lab.engine.errors import Refusal
from svr_lab.engine.insight.prediction import Predictions, input_columns, predict_table, refuse_other_scale
from svr_lab.engine.progress import Progress
from svr_lab.engine.validation.intervals import checked_validation
from svr_lab.engine.validation.result import Result
from svr_lab.engine.wording import count, number, r_squared

USUAL_LEVEL = 0.95


@dataclass(frozen=True, eq=False)
class Score:
    """Of the scored rows, whose numbers are `row_numbers`. R² is against their own mean, and NaN if they are all equal.

    `coverage` is the share of them inside their intervals at `level`. `notes` say what was not scored or flatters.
    """

    row_numbers: Ints
    measured: Floats
    predicted: Floats
    rmse: float
    mae: float
    r2: float
    unit: str
    level: float | None = None
    coverage: float | None = None
    notes: tuple[str, ...] = ()

    @property
    def rows(self) -> int:
        return len(self.row_numbers)

    def sentence(self, noun: str = "test row") -> str:
        r2 = f", R² {r_squared(self.r2)}" if np.isfinite(self.r2) else ""
        inside = "" if self.coverage is None else f"; {self.coverage:.0%} lie within their {self.level:.0%} intervals"
        errors = f"RMSE {number(self.rmse, self.unit)}, MAE {number(self.mae, self.unit)}"
        return f"On {count(self.rows, noun)}: {errors}{r2}{inside}."


def possible_level(result: Result, level: float | None) -> float | None:
    """The level, or None for a fit that has no intervals."""
    try:
        return level if level is not None and checked_validation(result, level) else None
    except Refusal:
        return None


def score_test_set(result: Result, dataset: Dataset, progress: Progress | None = None) -> Score | None:
    """None without a test set, or if none of its rows can be scored. It predicts, so it belongs in a worker."""
    if not dataset.test_rows or not len(table := dataset.test_table()):
        return None
    found, roles = predict_table(result, table, possible_level(result, USUAL_LEVEL), progress), dataset.roles
    weights = table.column(roles.weights).values if roles.weights else None
    weights = weights if weights is not None and np.isfinite(weights).all() and (weights >= 0).all() else None
    if (score := _score(result, table, table.column(result.fit.samples.target.name), found, weights)) is None:
        return None
    groups = result.fit.samples.groups
    if roles.group and groups is not None and (shared := int(np.isin(table.column(roles.group).values, groups).sum())):
        note = (
            f"{shared:,} of them share a “{roles.group}” with fitted rows, so the score flatters the fit on new ones."
        )
        return replace(score, notes=(*score.notes, note))
    return score


def describe_test_set(result: Result, dataset: Dataset, score: Score | None) -> str:
    """The score with its notes, or why there is none. Empty without a test set."""
    if score:
        return " ".join((score.sentence(), *score.notes))
    target = result.fit.samples.target.name
    return f"No test row has both its inputs and “{target}”, so there is no test score." if dataset.test_rows else ""


def scored_remark(result: Result, table: Table, found: Predictions) -> str:
    """For a predicted table: its score if it holds the target, and else nothing."""
    samples = result.fit.samples
    if samples.target.name not in table.names or np.isnan(table.column(samples.target.name).values).all():
        return ""
    try:
        (measured,) = input_columns([samples.target], table)
        refuse_other_scale(measured, samples.target, samples.y)
    except Refusal as refusal:
        return f"The predictions were not scored. {refusal}"
    score = _score(result, table, measured, found, None)
    return f"Scored against “{measured.name}”. {' '.join((score.sentence('row'), *score.notes))}" if score else ""


def _score(result: Result, table: Table, measured: Column, found: Predictions, weights: Floats | None) -> Score | None:
    fitted, y, sides = result.fit.samples, measured.values, measured.sides
    usable = np.isfinite(y) & np.isfinite(found.values) & (True if weights is None else weights > 0)
    x = np.column_stack([column.values for column in found.inputs])
    rows = Samples(fitted.inputs, fitted.target, x, y, table.row_numbers, weights, censoring=sides)
    rows, predicted = rows.take(np.flatnonzero(usable)), found.values[usable]
    if not (scored := rows.tells_against(predicted)).any():
        return None
    coverage = None
    if found.bounds:  # a limit is held by an interval that reaches the values which it allows
        lower, upper = found.bounds
        coverage = float((((lower <= y) | (sides > 0)) & ((y <= upper) | (sides < 0)))[usable].mean())
    rows, predicted = rows.take(np.flatnonzero(scored)), predicted[scored]
    rmse = root_mean_square(rows.y - predicted, rows.weights)
    spread = root_mean_square(rows.y - np.average(rows.y, weights=rows.weights), rows.weights)
    notes = []
    if missed := len(table) - len(rows):
        notes.append(f"{count(missed, 'other row')} could not be scored, for lack of a value or a prediction.")
    if copies := _copies(fitted, rows):
        notes.append(f"{copies:,} of them also occur among the fitted rows, which flatters the score.")
    return Score(
        rows.rows,
        rows.y,
        predicted,
        rmse,
        float(np.average(np.abs(rows.y - predicted), weights=rows.weights)),
        1 - (rmse / spread) * (rmse / spread) if np.ptp(rows.y) else np.nan,
        fitted.target.unit,
        found.level,
        coverage,
        tuple(notes),
    )


def _copies(fitted: Samples, rows: Samples) -> int:
    """Where fitted rows repeat each other, as counts and ratings do, so many copies are expected and say nothing."""
    cells = np.nan_to_num(np.r_[np.c_[fitted.y, fitted.x], np.c_[rows.y, rows.x]], nan=np.inf)
    with np.errstate(invalid="ignore"):
        own, others = np.split(copy_labels(cells), [len(fitted)])
    copied, repeated = np.isin(others, own), (np.bincount(own)[own] > 1).mean()
    return int(copied.sum()) if copied.mean() > 2 * repeated else 0
