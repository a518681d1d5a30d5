"""Prediction intervals at any size.

With many specimens they are conformal. With fewer, Student's t takes over from the scores' own quantile. On a curve of
few levels, where holding one out doubles a gap, the model's own variance takes over from the scores. Beyond the
ends of a curve, and in a series' long gaps, they are at least as wide as forecasts from within the data call for.
"""

import math
from collections.abc import Iterator
from contextlib import contextmanager

import numpy as np

from svr_lab.engine.arrays import Floats, Ints, root_mean_square
from svr_lab.engine.data.samples import Samples
from svr_lab.engine.errors import Refusal
from svr_lab.engine.validation.conformal import described, local_size
from svr_lab.engine.validation.gaps import widened_for_gaps
from svr_lab.engine.validation.horizons import forecast_half_width, reaches_beyond
from svr_lab.engine.validation.posterior import Posterior
from svr_lab.engine.validation.remoteness import Remoteness
from svr_lab.engine.validation.result import Result
from svr_lab.engine.validation.scores import Validation

# Undoing a warp is exponential, and a wider interval than this would overflow.
WIDEST_WARPED = 20.0
FEWEST_SCORES = 3
# From so many scores, the largest says more about the tails than Student's t does.
TAILS_SHOW = 19


def checked_validation(result: Result, level: float) -> Validation:
    """The validation that intervals at this level come from, or a Refusal that says why there are none."""
    if not 0 < level < 1:
        raise Refusal(f"The level of an interval must lie between 0 and 1, such as 0.95, not {level:g}.")
    if (validation := result.validation) is None:
        raise Refusal("Prediction intervals come from validation, and this fit has not been validated.")
    if len(validation.scores) < FEWEST_SCORES and validation.model_share < 1:
        raise Refusal(
            f"An interval needs at least {FEWEST_SCORES} validated rows, and this fit has {len(validation.scores)}."
        )
    return validation


@contextmanager
def refusing_absurd_fits() -> Iterator[None]:
    """A project that was edited by hand may hold numbers that are each allowed, and yet overflow together."""
    try:
        yield
    except (ArithmeticError, np.linalg.LinAlgError) as error:
        raise Refusal("This fit holds numbers too large or too small to give an interval, so fit it again.") from error


def interval(
    result: Result, x: Floats, level: float, readings: Ints | int = 1, bounded: bool = True
) -> tuple[Floats, Floats]:
    """Bounds, in the target's units, that hold a new specimen's reading at each raw row with probability `level`.

    With more `readings`, they hold the mean of so many. Unless `bounded`, they may leave the target's range.
    """
    return predict_with_interval(result, x, level, readings, bounded)[1:]


@refusing_absurd_fits()
def predict_with_interval(
    result: Result, x: Floats, level: float, readings: Ints | int = 1, bounded: bool = True
) -> tuple[Floats, Floats, Floats]:
    """The prediction and its `interval`, from one pass over the support vectors."""
    validation, model = checked_validation(result, level), result.fit.model
    scaled, share = model.scaled(x), validation.model_share
    middle, half_width = model.function(scaled), np.ones(len(x))
    if share > 0:
        posterior = Posterior.of(result.fit)
        half_width *= (student(posterior.doubtful_freedom, level) * posterior.deviation(x, readings)) ** share
    if share < 1:
        half_width *= _from_scores(result, validation, described(model, x, scaled, middle), level, readings) ** (
            1 - share
        )
    for forecasts, horizons in reaches_beyond(result.fit, validation, x):
        if len(away := np.flatnonzero(horizons)):
            rows = described(model, x[away], scaled[away], middle[away])
            widths = forecast_half_width(forecasts, horizons[away], level, score_at(validation, level))
            half_width[away] = np.maximum(half_width[away], widths * _local_size(result, validation, rows))
    half_width = widened_for_gaps(model, x, half_width, level, validation.gap_factor)
    if model.plan.target.knee:
        half_width = np.minimum(half_width, WIDEST_WARPED)
    target, predicted = model.plan.target, model.in_units(middle)
    if bounded:  # a prediction that is held at an end of the range is as uncertain as any
        middle = np.clip(middle, *target.forward(np.array(model.plan.range)))
    in_units = model.in_units if bounded else target.backward
    highest_lower, lowest_upper = limits_of_measurement(result.fit.samples)
    lower, upper = in_units(middle - half_width), in_units(middle + half_width)
    return predicted, np.minimum(lower, highest_lower), np.maximum(upper, lowest_upper)


def limits_of_measurement(samples: Samples) -> tuple[float, float]:
    """The highest lower bound and the lowest upper one. Beyond a limit, rows say only that a reading lies beyond it."""
    if samples.censoring is None:
        return math.inf, -math.inf
    below, above = (samples.y[samples.censoring == side] for side in (-1, 1))
    return float(above.max()) if len(above) else math.inf, float(below.min()) if len(below) else -math.inf


def widens_when_remote(samples: Samples) -> bool:
    """Scores from whole groups or blocks of time are already those of rows far from the fitted ones."""
    return samples.groups is None and samples.times is None


def _from_scores(result: Result, validation: Validation, rows: Floats, level: float, readings: Ints | int) -> Floats:
    model, samples, remoteness = result.fit.model, result.fit.samples, Remoteness.of(result.fit)
    features, factors = len(model.plan.inputs), np.ones(len(rows))
    if widens_when_remote(samples):
        factors = remoteness(rows[:, :features])
    own = min(model.plan.noise.within / model.plan.target.step / (root_mean_square(validation.scores) or 1.0), 1.0)
    factors = np.sqrt(factors**2 - own**2 * (1 - 1 / readings))
    return score_at(validation, level) * factors * _local_size(result, validation, rows)


def _local_size(result: Result, validation: Validation, rows: Floats) -> Floats:
    """A trend in the errors is not followed beyond the rows that showed it."""
    remoteness, rows = Remoteness.of(result.fit), rows.copy()
    rows[:, : len(remoteness.low)] = np.clip(rows[:, : len(remoteness.low)], remoteness.low, remoteness.high)
    return local_size(result.fit.model, validation.log_sizes, rows)


def score_at(validation: Validation, level: float) -> float:
    scores, freedom = validation.scores, validation.freedom
    rank = max(math.ceil(len(scores) * (1 + 1 / min(freedom, len(scores))) * level - 1e-9), 1)
    conformal, needed = float(scores[min(rank, len(scores)) - 1]), level / (1 - level)
    trust = min(max(freedom / needed - 1, 0.0), 1.0) * (rank <= len(scores))
    if trust == 1:
        return conformal
    from_student = student(min(freedom, len(scores)), level) * root_mean_square(scores)
    if rank > len(scores) and freedom >= TAILS_SHOW:
        return max(from_student, conformal)
    return trust * conformal + (1 - trust) * from_student


def student(freedom: float, level: float) -> float:
    from scipy.special import stdtrit

    return float(stdtrit(freedom, (1 + level) / 2))
