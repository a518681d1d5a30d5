"""Cross-validation of the whole automatic fit: no held-out row takes part in the tuning that predicts it."""

from dataclasses import replace

import numpy as np

from svr_lab.engine.arrays import Floats, Ints, group_means, root_mean_square
from svr_lab.engine.data.design import time_blocks, with_specimens
from svr_lab.engine.data.folds import Folds, split
from svr_lab.engine.data.samples import Samples
from svr_lab.engine.errors import Refusal
from svr_lab.engine.noise import serial
from svr_lab.engine.noise.wild_values import wild_targets
from svr_lab.engine.progress import Progress
from svr_lab.engine.svr.fit import Fit
from svr_lab.engine.svr.settings import Settings
from svr_lab.engine.tuning.study import whole_specimens
from svr_lab.engine.validation.conformal import calibrate
from svr_lab.engine.validation.cross_fitting import cross_fitted
from svr_lab.engine.validation.forecasting import ends_of, forecasts_of
from svr_lab.engine.validation.forecasts import Forecasts
from svr_lab.engine.validation.gaps import gap_notes, without_gap_errors
from svr_lab.engine.validation.linear import held_out_linear
from svr_lab.engine.validation.remoteness import has_wild_input
from svr_lab.engine.validation.result import Result
from svr_lab.engine.validation.scores import Validation
from svr_lab.engine.wording import count, number

MOST_ROWS = 10_000
# A small table misses the rows that are held out more, so it gets more folds.
SMALL_TABLE = 200
# Between these numbers of levels, a curve's intervals pass from the model's own variance to the held-out errors.
FEW_LEVELS, MANY_LEVELS = 14, 26


def with_validation(result: Result, progress: Progress) -> Result:
    """Too few rows to validate leave the fit itself good, with a note."""
    try:
        return replace(result, validation=validate(result.fit, result.settings, progress))
    except Refusal as refusal:
        return replace(result, fit=replace(result.fit, notes=tuple(dict.fromkeys((*result.fit.notes, str(refusal))))))


def validation_folds(fit: Fit, settings: Settings) -> tuple[Samples, Ints, Folds]:
    """The fit's rows with their specimens, the places of those that are used, and the folds of those."""
    table = with_specimens(fit.samples, settings.specimens)
    used = whole_specimens(table, MOST_ROWS, settings.seed)
    return table, used, split(table.take(used), 10 if len(used) <= SMALL_TABLE else 5, settings.seed)


def validate(fit: Fit, settings: Settings, progress: Progress | None = None) -> Validation:
    progress, (table, used, folds) = progress or Progress(), validation_folds(fit, settings)
    samples, unit = table.take(used), table.target.unit
    predicted = cross_fitted(samples, settings, folds, progress.part(0, 0.7, "Validating"))
    linear = held_out_linear(samples, folds, progress)
    notes = []
    if len(samples) < len(table):
        notes.append(f"Validated on {count(len(samples), 'row')} of {len(table):,}, so the fit may be better.")

    scored = samples.tells_against(predicted)
    if not scored.any():
        raise Refusal("The fit can't be validated, since every row that could be held out gives only a limit.")
    wild = wild_targets(lambda: fit.model.scaled(samples.x), samples.y) | has_wild_input(fit.model, samples.x)
    wild |= np.isin(samples.rows, fit.model.plan.set_aside)
    tame = np.flatnonzero(scored & ~wild if (scored & ~wild).any() else scored)
    if len(tame) < scored.sum():
        notes.append(
            f"Without the {count(int(scored.sum()) - len(tame), 'wild value')}, which the intervals don't allow for, "
            f"the validated RMSE is {number(root_mean_square((samples.y - predicted)[tame]), unit)}."
        )
    gap_factor, as_if_complete = without_gap_errors(fit.model, samples.take(tame), predicted[tame])
    scores, log_sizes, freedom = calibrate(fit.model, samples.take(tame), as_if_complete)
    notes += gap_notes(samples, predicted)

    block_rmse, stage = None, progress.part(0.7, 1, "Forecasting the past")
    is_tame, model_share = np.isin(np.arange(len(samples)), tame), _model_share(fit, table)
    forecasts = forecasts_of(fit, samples, settings, is_tame, log_sizes, stage)
    ends = () if forecasts or model_share else ends_of(fit, samples, settings, is_tame, log_sizes, stage)
    if (times := _correlated_along(samples.take(tame), predicted[tame], linear[tame])) is not None:
        if samples.times is None and forecasts:
            block_rmse = forecasts.overall_rmse
        elif samples.times is None:
            part, blocks = samples.take(tame), Folds(time_blocks(times), "blocks")
            in_blocks = cross_fitted(part, settings, blocks, progress.part(0.7, 1, "Validating in blocks"))
            block_rmse = held_out_rmse(part, in_blocks)
        notes.append(_correlation_note(block_rmse, unit, forecasts))

    held_out = np.full(len(table), np.nan)
    held_out[used] = predicted
    rmse, weights = held_out_rmse(samples, predicted), None if samples.weights is None else samples.weights[scored]
    return Validation(
        rmse,
        float(np.average(np.abs(samples.y - predicted)[scored], weights=weights)),
        _r2(samples, predicted),
        held_out_rmse(samples, linear),
        folds.description,
        held_out,
        scores,
        block_rmse,
        tuple(notes),
        log_sizes,
        freedom,
        model_share,
        int(scored.sum()) - len(tame),
        _r2(samples.take(tame), predicted[tame]),
        gap_factor=gap_factor,
        forecasts=forecasts,
        ends=ends,
    )


def held_out_rmse(samples: Samples, predicted: Floats) -> float:
    scored = samples.tells_against(predicted)
    weights = None if samples.weights is None else samples.weights[scored]
    return root_mean_square((samples.y - predicted)[scored], weights) if scored.any() else 0.0


def _r2(samples: Samples, predicted: Floats) -> float:
    spread = held_out_rmse(samples, np.full(len(samples), np.average(samples.y, weights=samples.weights)))
    return 1 - (held_out_rmse(samples, predicted) / spread) ** 2 if np.ptp(samples.y) and spread else 1.0


def _model_share(fit: Fit, table: Samples) -> float:
    specimens, is_curve = table.specimens, table.is_curve
    if not (specimens and specimens.share_inputs and is_curve and fit.model.plan.noise.sigma) or len(table) < 4:
        return 0.0
    return float(np.clip((MANY_LEVELS - len(specimens)) / (MANY_LEVELS - FEW_LEVELS), 0, 1))


def _correlated_along(samples: Samples, predicted: Floats, linear: Floats) -> Floats | None:
    """The order along which the noise is correlated, if there is one: that of a series, or else that of the file."""
    specimens, errors = samples.specimens, samples.y - predicted
    assert specimens is not None
    if specimens.kind in ("groups", "runs"):
        return None

    def follow_each_other(order: Floats) -> bool:
        """A specimen's readings are known to err together, and are held out together."""
        labels = np.arange(len(errors)) if specimens.kind == "times" else specimens.labels
        return serial.follow_each_other(
            group_means(labels, errors)[np.argsort(group_means(labels, order), kind="stable")]
        )

    if (times := serial.series_order(samples)) is not None:
        # With other inputs beside time, their straight-line share is taken out first.
        series = samples.y if len(samples.inputs) == 1 and samples.times is None else samples.y - linear
        if serial.wanders(times, series) or follow_each_other(times):
            return times
    places = samples.rows.astype(float)
    return places if samples.times is None and follow_each_other(places) else None


def _correlation_note(block_rmse: float | None, unit: str, forecasts: Forecasts | None) -> str:
    if forecasts and block_rmse is not None:
        return (
            "The noise looks serially correlated, so shuffled folds give the error only among the measured times. "
            "Beyond them and in long gaps, the intervals assume errors like those of the forecasts of the past."
        )
    if block_rmse is None:
        return "The noise is serially correlated. The intervals assume a new stretch of time like the blocks held out."
    return (
        "The noise looks serially correlated, so shuffled folds flatter the fit: on held-out blocks of neighbouring "
        f"rows the RMSE is {number(block_rmse, unit)}. The intervals assume that a new point lies among the measured "
        "ones; for a new stretch, validate by time."
    )
