"""Cross-validation of the whole automatic fit: every fold is tuned afresh, so the tuning can't flatter it."""

from dataclasses import replace

import numpy as np

from svr_lab.engine.arrays import Floats
from svr_lab.engine.data.samples import Samples
from svr_lab.engine.errors import Refusal
from svr_lab.engine.gp.spectrum import Spectrum
from svr_lab.engine.noise import serial
from svr_lab.engine.noise.wild_values import wild_targets
from svr_lab.engine.progress import Progress
from svr_lab.engine.svr.encoding import encode
from svr_lab.engine.svr.fit import Fit
from svr_lab.engine.svr.settings import Settings
from svr_lab.engine.tuning.automatic import auto_fit
from svr_lab.engine.tuning.folds import Folds, blocks, root_mean_square, split, thin
from svr_lab.engine.tuning.given import standardising
from svr_lab.engine.validation.intervals import calibrate
from svr_lab.engine.validation.result import Result
from svr_lab.engine.validation.scores import Validation
from svr_lab.engine.wording import count, number

MOST_ROWS = 10_000
# A small table misses the rows that are held out more, so it gets more folds.
SMALL_TABLE = 200


def with_validation(result: Result, progress: Progress) -> Result:
    """Too few rows to validate leave the fit itself good, with a note."""
    try:
        return replace(result, validation=validate(result.fit, result.settings, progress))
    except Refusal as refusal:
        return replace(result, fit=replace(result.fit, notes=tuple(dict.fromkeys((*result.fit.notes, str(refusal))))))


def validate(fit: Fit, settings: Settings, progress: Progress | None = None) -> Validation:
    progress = progress or Progress()
    used = thin(len(fit.samples), MOST_ROWS, settings.seed)
    samples, unit = fit.samples.take(used), fit.samples.target.unit
    folds = split(samples, 10 if len(samples) <= SMALL_TABLE and samples.times is None else 5, settings.seed)
    predicted = _held_out(samples, settings, folds, progress.part(0, 0.8, "Validating"))
    errors, linear_errors = samples.y - predicted, samples.y - _held_out_linear(samples, folds)
    notes = []
    if len(samples) < len(fit.samples):
        notes.append(f"Validated on {count(len(samples), 'row')} of {len(fit.samples):,}, so the fit may be better.")

    tame = ~wild_targets(fit.model.scaled(samples.x), samples.y)
    if not tame.all():
        notes.append(
            f"Without the {count(int((~tame).sum()), 'wild value')}, which the intervals don't allow for, "
            f"the validated RMSE is {number(root_mean_square(errors[tame]), unit)}."
        )
    scores, log_spread = calibrate(fit.model, samples.x[tame], samples.y[tame], predicted[tame])

    block_rmse = None
    if (times := _correlated_along(samples, errors, linear_errors)) is not None:
        if samples.times is None:
            in_blocks = _held_out(samples, settings, blocks(times, 5), progress.part(0.8, 1, "Validating in blocks"))
            block_rmse = root_mean_square(samples.y - in_blocks, samples.weights)
        notes.append(_correlation_note(block_rmse, unit))

    held_out = np.full(len(fit.samples), np.nan)
    held_out[used] = predicted
    rmse = root_mean_square(errors, samples.weights)
    spread = root_mean_square(samples.y - np.average(samples.y, weights=samples.weights), samples.weights)
    return Validation(
        rmse,
        float(np.average(np.abs(errors), weights=samples.weights)),
        1 - (rmse / spread) ** 2 if np.ptp(samples.y) else 1.0,
        root_mean_square(linear_errors, samples.weights),
        folds.description,
        held_out,
        scores,
        block_rmse,
        tuple(notes),
        log_spread,
    )


def _held_out(samples: Samples, settings: Settings, folds: Folds, progress: Progress) -> Floats:
    predicted, splits = np.empty(len(samples)), folds.splits()
    # Every solver reaches the same optimum, so the folds take the fast one.
    settings = replace(settings, solver="auto")
    for fold, (train, test) in enumerate(splits):
        stage = progress.part(fold / len(splits), (fold + 1) / len(splits))
        predicted[test] = auto_fit(samples.take(train), settings, stage).model.predict(samples.x[test])
    return predicted


def _held_out_linear(samples: Samples, folds: Folds) -> Floats:
    predicted, features = np.empty(len(samples)), encode(samples.inputs, samples.x)
    weights = np.ones(len(samples)) if samples.weights is None else samples.weights
    y = samples.y / (size := float(np.abs(samples.y).max()) or 1.0)
    for train, test in folds.splits():
        z = encode(samples.inputs, samples.x, standardising(features[train]))
        z -= np.average(z[train], axis=0, weights=weights[train])
        ridge = Spectrum.of_features(z[train], weights[train]).best_ridge(y[train])
        predicted[test] = np.average(y[train], weights=weights[train]) + z[test] @ (ridge.dual @ z[train])
    return predicted * size


def _correlated_along(samples: Samples, errors: Floats, linear_errors: Floats) -> Floats | None:
    """The order along which the noise is correlated, if there is one: that of a series, or else that of the file."""
    if samples.groups is not None:
        return None
    if (times := serial.series_order(samples)) is not None:
        # With other inputs beside time, their straight-line share is taken out first.
        series = samples.y if len(samples.inputs) == 1 and samples.times is None else linear_errors
        if serial.wanders(times, series) or serial.follow_each_other(errors[np.argsort(times, kind="stable")]):
            return times
    in_file_order = samples.times is None and serial.follow_each_other(errors)
    return samples.rows.astype(float) if in_file_order else None


def _correlation_note(block_rmse: float | None, unit: str) -> str:
    if block_rmse is None:
        return "The noise is serially correlated. The intervals assume a new stretch of time like the blocks held out."
    return (
        "The noise looks serially correlated, so shuffled folds flatter the fit: on held-out blocks of neighbouring "
        f"rows the RMSE is {number(block_rmse, unit)}. The intervals assume that a new point lies among the measured "
        "ones; for a new stretch, validate by time."
    )
