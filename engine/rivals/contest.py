"""Scoring the rivals on the rows and folds of a fit's validation, and testing each against the SVR."""

from collections.abc import Callable
from dataclasses import replace

import numpy as np

from svr_lab.engine.arrays import Floats, Ints, ranks
from svr_lab.engine.data.design import time_blocks
from svr_lab.engine.data.folds import Folds
from svr_lab.engine.data.samples import Samples
from svr_lab.engine.progress import Progress
from svr_lab.engine.rivals.features import Task, completed
from svr_lab.engine.rivals.logistic import predict_logistic
from svr_lab.engine.rivals.pls import predict_pls
from svr_lab.engine.rivals.trees import predict_trees
from svr_lab.engine.svr.transform import standardising
from svr_lab.engine.validation.cross_validation import held_out_rmse, validation_folds
from svr_lab.engine.validation.linear import held_out_linear
from svr_lab.engine.validation.result import Result, Rival
from svr_lab.engine.validation.series import time_input

LINE, PLS, TREES, LOGISTIC = "straight line", "PLS", "tree ensemble", "four-parameter logistic"
# The chance that any of the rivals is said to differ from the SVR when none does.
FALSE_ALARM = 0.05
# As a share of the target's spread. Errors that differ by less differ by the solvers' tolerances.
RESOLUTION = 1e-4

Method = Callable[[Task], Floats]


def with_rivals(result: Result, progress: Progress) -> Result:
    """A fit that could not be validated has no folds, and so no rivals."""
    if result.validation is None:
        return result
    fit = result.fit
    table, used, folds = validation_folds(fit, result.settings)
    samples, own = table.take(used), result.validation.held_out[used]
    methods: dict[str, Method] = {PLS: predict_pls, TREES: predict_trees}
    if samples.is_curve:
        methods[LOGISTIC] = predict_logistic
    predictions = {LINE: held_out_linear(samples, folds, progress)}
    predictions |= _held_out(result, samples, folds, methods, progress)
    units, rivals = _independent_units(result, samples), []
    for name, predicted in predictions.items():
        rmse = held_out_rmse(samples, predicted)
        gain, chance = paired_test(samples, own, predicted, units)
        margin = result.validation.rmse - rmse
        is_clear = chance < FALSE_ALARM / len(predictions) and abs(margin) > RESOLUTION * samples.y.std()
        is_clear = is_clear and gain * margin > 0
        rivals.append(Rival(name, rmse, chance, "tie" if not is_clear else "better" if gain > 0 else "worse"))
    return replace(result, rivals=tuple(rivals))


def _held_out(
    result: Result, samples: Samples, folds: Folds, methods: dict[str, Method], progress: Progress
) -> dict[str, Floats]:
    spectrum, splits = result.fit.model.plan.preparation.spectrum, folds.splits()
    predictions = {name: np.full(len(samples), np.nan) for name in methods}
    channels = spectrum.channels if spectrum else ()
    for fold, (train, test) in enumerate(splits):
        complete, (scale,) = completed(samples, train, channels), standardising(samples.y[train, None])
        y = scale.forward(samples.y[train])
        task = Task(complete.take(train), complete.x[test], y, channels, result.settings.seed % 2**32, progress)
        for done, (name, method) in enumerate(methods.items()):
            progress.report((fold + done / len(methods)) / len(splits), "Scoring other methods")
            predictions[name][test] = scale.backward(method(task)) if scale.gain else scale.centre
    return predictions


def _independent_units(result: Result, samples: Samples) -> Ints:
    """Specimens, or where neighbours err together, stretches of them."""
    assert samples.specimens and result.validation
    if result.validation.block_rmse is None:
        return samples.specimens.labels
    index = time_input(result.fit)
    return time_blocks(samples.rows.astype(float) if index is None else np.nan_to_num(samples.x[:, index]))


def paired_test(samples: Samples, own: Floats, other: Floats, units: Ints) -> tuple[float, float]:
    """How much smaller the other's error is on a unit, and the two-sided p of Student's paired t test.

    A unit's error is the root of its sum of squares, since squares themselves are too skewed for a t test.
    """
    from scipy.special import stdtr

    held = np.isfinite(own)
    errors = samples.y - np.array([own, other])
    if samples.censoring is not None:  # a limit is missed only from the wrong side
        errors = np.where(samples.measured, errors, np.maximum(samples.censoring * errors, 0))
    squares = np.square(errors[:, held] / (np.abs(errors[:, held]).max() or 1.0))
    weights = 1.0 if samples.weights is None else samples.weights[held]
    own_errors, other_errors = (np.sqrt(np.bincount(ranks(units[held]), each * weights)) for each in squares)
    gains = own_errors - other_errors
    if len(gains) < 2 or not (spread := gains.std(ddof=1)):
        return float(gains.mean()), 1.0
    return float(gains.mean()), 2 * float(stdtr(len(gains) - 1, -abs(gains.mean()) / spread * len(gains) ** 0.5))
