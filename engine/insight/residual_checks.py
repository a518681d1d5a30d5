"""Whether the errors look like the noise that the fit assumes, and which rows don't."""

from dataclasses import dataclass, replace

import numpy as np

from svr_lab.engine.arrays import Floats, Ints
from svr_lab.engine.data.dataset import Dataset
from svr_lab.engine.data.folds import outermost
from svr_lab.engine.data.table import Heading
from svr_lab.engine.figures.figure import Axis, Figure, Line, Rule
from svr_lab.engine.insight.findings import specimens_of
from svr_lab.engine.insight.fit_figures import axis, input_axis, predicted_against_measured
from svr_lab.engine.insight.row_marks import ABOVE, BELOW, SET_ASIDE, Kind, row_points, special_kinds
from svr_lab.engine.insight.tube import levelled_at
from svr_lab.engine.theory.noise import noise_model
from svr_lab.engine.theory.noise_spec import NoiseSpec
from svr_lab.engine.validation.result import Result
from svr_lab.engine.wording import count

# The chance that a table with nothing but Gaussian noise has a suspect row, were its σ known exactly.
FALSE_ALARM = 0.01
MOST_LISTED = 500


@dataclass(frozen=True, eq=False)
class RowList:
    """Rows by their numbers in the table. `scores` are errors in local standard deviations, NaN for a row left out.

    `sides` is −1 or +1 where what was measured is only a limit.
    """

    rows: Ints
    measured: Floats
    expected: Floats
    scores: Floats
    sides: Ints
    summary: str


def fair_predictions(result: Result) -> tuple[Floats, bool]:
    """What to judge each row against, and whether that comes from fits that didn't see the row.

    A fit bends towards its own rows, and a tube piles their residuals up at ±ε, so held-out predictions are
    better. Not so when whole specimens, groups or blocks were held out, whose errors are about those and not the row.
    The ends of a short curve are never held out, and are judged against the fit.
    """
    held_out = _held_out(result)
    if held_out is None or not specimens_of(result).are_rows or result.fit.samples.times is not None:
        return result.fit.fitted, False
    return np.where(np.isnan(held_out), result.fit.fitted, held_out), True


def find_suspects(result: Result) -> RowList:
    """The rows that the fit set aside, and those outside the tube that miss by more than Gaussian noise would in a
    table of this size. The worst come first.
    """
    fit, samples, gaussian = result.fit, result.fit.samples, NoiseSpec()
    # On a short curve, a held-out error tells more of the gap that the row leaves than of the row.
    is_short = result.validation is not None and np.isnan(result.validation.held_out).any()
    predicted = fit.fitted if is_short else fair_predictions(result)[0]
    scores = _standard_scores(result, predicted, gaussian, least_sigma=fit.model.plan.noise.sigma)
    threshold = float(noise_model(gaussian).half_width(FALSE_ALARM / len(scores)))
    known = samples.tells_against(predicted)
    aside = known & np.isin(samples.rows, fit.model.plan.set_aside)
    far = known & ~aside & fit.outside & (np.abs(scores) > threshold)
    found = np.flatnonzero(far | aside)
    other = "other " if aside.any() else ""
    who = count(int(far.sum()), f"{other}row misses", f"{other}rows miss")
    who = who if far.any() else f"No {other}row outside the tube misses"
    cut = f"; the worst {MOST_LISTED} are listed" if len(found) > MOST_LISTED else ""
    summary = f"{who} by more than {threshold:.1f}σ{cut}."
    if aside.any():
        summary = f"The fit has set {count(int(aside.sum()), 'row')} aside. {summary}"
    if len(found) and fit.model.plan.noise.lopsided:
        summary += " The noise is lopsided, so a large error on its long side may be ordinary."
    elif is_crowd(len(found), len(samples)):
        summary += " With so many, the fit may be at fault and not the rows."
    found = found[np.argsort(-np.abs(scores[found]), kind="stable")[:MOST_LISTED]]
    sides = np.zeros(len(found), np.int64) if samples.censoring is None else samples.censoring[found]
    return RowList(samples.rows[found], samples.y[found], predicted[found], scores[found], sides, summary)


def is_crowd(suspects: int, rows: int) -> bool:
    """Whether they are too many to blame on the rows."""
    return suspects > max(5, 0.05 * rows)


def rows_to_review(result: Result, dataset: Dataset) -> RowList:
    """The suspects, and then the rows that the user has left out, with what the fit expects of them."""
    suspects, table, model = find_suspects(result), dataset.table, result.fit.model
    left_out = np.flatnonzero(dataset.left_out_mask() & ~np.isin(table.row_numbers, suspects.rows))
    if not len(left_out):
        return suspects
    listed = left_out[:MOST_LISTED]
    x = np.column_stack([table.column(heading.name).values[listed] for heading in model.inputs])
    expected, complete = np.full(len(listed), np.nan), np.isfinite(x).all(axis=1)
    expected[complete] = model.predict(x[complete])
    return RowList(
        np.r_[suspects.rows, table.row_numbers[listed]],
        np.r_[suspects.measured, table.column(model.target.name).values[listed]],
        np.r_[suspects.expected, expected],
        np.r_[suspects.scores, np.full(len(listed), np.nan)],
        np.r_[suspects.sides, table.column(model.target.name).sides[listed]],
        f"{suspects.summary} {count(len(left_out), 'row is', 'rows are')} left out.",
    )


def agreement_figure(result: Result) -> Figure:
    held_out = _held_out(result)
    title = "Predicted against measured" + ("" if held_out is None else ", held out")
    figure = predicted_against_measured(result.fit, result.fit.fitted if held_out is None else held_out, title)
    layers = (each if each.label in (BELOW, ABOVE, SET_ASIDE) else replace(each, label="") for each in figure.layers)
    return replace(figure, layers=tuple(layers))


def residual_figure(result: Result, along: int | None) -> Figure:
    """Against one input, or with None against the prediction. A limit that the prediction keeps to has no residual."""
    samples, (predicted, held_out) = result.fit.samples, fair_predictions(result)
    x = predicted if along is None else samples.x[:, along]
    x_axis = axis(samples.target, "Predicted ") if along is None else input_axis(result, along)
    kinds, known = [Kind()], samples.tells_against(predicted)
    if held_out and result.validation and (ends := np.isnan(result.validation.held_out)).any():
        kinds.append(Kind(ends, "Never held out", hollow=True))
    points = row_points(x, samples.y - predicted, samples.rows, 5, [*kinds, *special_kinds(result.fit)], known)
    y_axis = axis(Heading(_error_name(held_out), unit=samples.target.unit))
    return Figure(x_axis, y_axis, (*(each for each in points if len(each.x)), Rule(0, False, "solid", tone="blue")))


def quantile_figure(result: Result) -> Figure:
    """The Q–Q plot of the errors against the fit's noise model. A limit has no error of known size, and is left out."""
    samples, level, (predicted, held_out) = result.fit.samples, result.fit.model.plan.noise, fair_predictions(result)
    noise, scores = noise_model(level.spec), _standard_scores(result, predicted, level.spec)
    order = np.argsort(scores)
    order = order[samples.measured[order]]
    expected = noise.quantile((np.arange(len(order)) + 0.5) / len(order))
    layers = (
        *row_points(expected, scores[order], samples.rows[order], 5, [Kind()]),
        Line(expected[[0, -1]], expected[[0, -1]], width=1.5, tone="blue"),
    )
    title = f"Q–Q plot: lopsided, not {noise.label}" if level.lopsided else "Q–Q plot"
    return Figure(Axis(f"{noise.label} quantile (σ)"), Axis(f"{_error_name(held_out)} (σ)"), layers, title)


def _held_out(result: Result) -> Floats | None:
    """The held-out predictions, if every row has one but for the ends of a short curve."""
    if result.validation is None:
        return None
    missing = np.isnan(held_out := result.validation.held_out)
    if missing.any() and (missing & ~outermost(replace(result.fit.samples, specimens=specimens_of(result)))).any():
        return None
    return held_out


def _error_name(held_out: bool) -> str:
    return "Held-out error" if held_out else "Residual"


def _standard_scores(result: Result, predicted: Floats, spec: NoiseSpec, least_sigma: float = 0.0) -> Floats:
    """Errors over the local noise. σ comes from their median size, which wild rows can't inflate."""
    samples = result.fit.samples
    errors = levelled_at(result.fit, predicted, slice(None))
    sigma = float(np.median(np.abs(errors[samples.measured])) / noise_model(spec).half_width(0.5))
    # What the solver's tolerance leaves of exact data is not noise.
    spread = float(np.ptp(np.quantile(samples.y, [0.1, 0.9])) or np.ptp(samples.y))
    return errors / (max(sigma, least_sigma, 1e-5 * spread) or 1.0)
