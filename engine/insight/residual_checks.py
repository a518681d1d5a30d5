"""Whether the errors look like the noise that the fit assumes, and which rows don't."""

from dataclasses import dataclass, replace

import numpy as np

from svr_lab.engine.arrays import Floats, Ints
from svr_lab.engine.data.dataset import Dataset
from svr_lab.engine.data.table import Heading
from svr_lab.engine.figures.figure import Axis, Figure, Line, Points, Rule
from svr_lab.engine.insight.fit_figures import axis, predicted_against_measured
from svr_lab.engine.insight.tube import levelled_errors
from svr_lab.engine.theory.noise import noise_model
from svr_lab.engine.theory.noise_spec import NoiseSpec
from svr_lab.engine.validation.result import Result
from svr_lab.engine.wording import count

# The chance that a table with nothing but Gaussian noise has a suspect row, were its σ known exactly.
FALSE_ALARM = 0.01
MOST_LISTED = 500


@dataclass(frozen=True, eq=False)
class RowList:
    """Rows by their numbers in the table. `scores` are errors in local standard deviations, NaN for a row left out."""

    rows: Ints
    measured: Floats
    expected: Floats
    scores: Floats
    summary: str


def fair_predictions(result: Result) -> tuple[Floats, bool]:
    """What to judge each row against, and whether that comes from fits that didn't see the row.

    A fit bends towards its own rows, and a tube piles their residuals up at ±ε, so held-out predictions are
    better. Not so when whole groups or blocks were held out, whose errors are about the group and not the row.
    """
    validation, samples = result.validation, result.fit.samples
    if validation and samples.groups is None and samples.times is None and np.isfinite(validation.held_out).all():
        return validation.held_out, True
    return result.fit.fitted, False


def find_suspects(result: Result) -> RowList:
    """Rows outside the tube that miss by more than Gaussian noise would in a table of this size, the worst first."""
    fit, gaussian = result.fit, NoiseSpec()
    scores = _standard_scores(result, gaussian, least_sigma=fit.model.plan.noise.sigma)
    threshold = float(noise_model(gaussian).half_width(FALSE_ALARM / len(scores)))
    found = np.flatnonzero((np.abs(scores) > threshold) & fit.outside)
    who = count(len(found), "row misses", "rows miss") if len(found) else "No row outside the tube misses"
    cut = f"; the worst {MOST_LISTED} are listed" if len(found) > MOST_LISTED else ""
    samples, summary = fit.samples, f"{who} by more than {threshold:.1f}σ{cut}."
    if len(found) > max(5, 0.05 * len(samples)):
        summary += " With so many, the fit may be at fault and not the rows."
    found = found[np.argsort(-np.abs(scores[found]), kind="stable")[:MOST_LISTED]]
    return RowList(samples.rows[found], samples.y[found], fair_predictions(result)[0][found], scores[found], summary)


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
        f"{suspects.summary} {count(len(left_out), 'row is', 'rows are')} left out.",
    )


def agreement_figure(result: Result) -> Figure:
    predicted, held_out = fair_predictions(result)
    title = "Predicted against measured" + (", held out" if held_out else "")
    figure = predicted_against_measured(result.fit, predicted, title)
    return replace(figure, layers=tuple(replace(layer, label="") for layer in figure.layers))


def residual_figure(result: Result, along: int | None) -> Figure:
    """Against one input, or with None against the prediction."""
    samples, (predicted, _) = result.fit.samples, fair_predictions(result)
    x = predicted if along is None else samples.x[:, along]
    x_axis = axis(samples.target, "Predicted ") if along is None else axis(samples.inputs[along])
    points = Points(x, samples.y - predicted, size=5, rows=samples.rows, tone="muted")
    y_axis = axis(Heading(_error_name(result), unit=samples.target.unit))
    return Figure(x_axis, y_axis, (points, Rule(0, False, "solid", tone="blue")))


def quantile_figure(result: Result) -> Figure:
    """The Q–Q plot of the errors against the fit's noise model."""
    spec = result.fit.model.plan.noise.spec
    noise, scores = noise_model(spec), _standard_scores(result, spec)
    order = np.argsort(scores)
    expected = noise.quantile((np.arange(len(order)) + 0.5) / len(order))
    layers = (
        Points(expected, scores[order], size=5, rows=result.fit.samples.rows[order], tone="muted"),
        Line(expected[[0, -1]], expected[[0, -1]], width=1.5, tone="blue"),
    )
    return Figure(Axis(f"{noise.label} quantile (σ)"), Axis(f"{_error_name(result)} (σ)"), layers, "Q–Q plot")


def _error_name(result: Result) -> str:
    return "Held-out error" if fair_predictions(result)[1] else "Residual"


def _standard_scores(result: Result, spec: NoiseSpec, least_sigma: float = 0.0) -> Floats:
    """Errors over the local noise. σ comes from their median size, which wild rows can't inflate."""
    samples = result.fit.samples
    errors = levelled_errors(result.fit, fair_predictions(result)[0], len(samples))
    sigma = float(np.median(np.abs(errors)) / noise_model(spec).half_width(0.5))
    # What the solver's tolerance leaves of exact data is not noise.
    spread = float(np.ptp(np.quantile(samples.y, [0.1, 0.9])) or np.ptp(samples.y))
    return errors / (max(sigma, least_sigma, 1e-5 * spread) or 1.0)
