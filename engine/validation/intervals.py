"""Conformal prediction intervals that follow the local size of the errors, and widen away from the data."""

import math

import numpy as np

from svr_lab.engine.arrays import Floats
from svr_lab.engine.errors import Refusal
from svr_lab.engine.noise.heteroscedastic import fit_spread
from svr_lab.engine.solvers.expansion import Expansion
from svr_lab.engine.svr.model import Model
from svr_lab.engine.validation.remoteness import Remoteness
from svr_lab.engine.validation.result import Result
from svr_lab.engine.wording import count

# The log-likelihood that a varying size must win. With less, the width would follow chance.
LEAST_GAIN = 4.0
# Undoing a warp is exponential, and a wider interval than this would overflow.
WIDEST_WARPED = 20.0


def calibrate(model: Model, x: Floats, y: Floats, held_out: Floats) -> tuple[Floats, Expansion | None]:
    """The sorted conformal scores of out-of-fold predictions, and the log of the local size that divides them."""
    errors = model.plan.target.forward(y) - model.plan.target.forward(held_out)
    spread = fit_spread(model.scaled(x), errors, LEAST_GAIN)
    if spread is None:
        return np.sort(np.abs(errors)), None
    return np.sort(np.abs(errors) * np.exp(-spread.held_out)), spread.log_ratio


def score_at(result: Result, level: float) -> float:
    """The conformal score that an interval at this level reaches, or a Refusal that says why there is none."""
    if not 0 < level < 1:
        raise Refusal(f"The level of an interval must lie between 0 and 1, such as 0.95, not {level:g}.")
    if (validation := result.validation) is None:
        raise Refusal("Prediction intervals come from validation, and this fit has not been validated.")
    rows = len(validation.scores)
    rank = max(math.ceil((rows + 1) * level - 1e-9), 1)
    if rank > rows:
        needed = count(math.ceil(level / (1 - level) - 1e-9), "validated row")
        raise Refusal(f"A {100 * level:g}% interval needs at least {needed}, and this fit has {rows:,}.")
    return float(validation.scores[rank - 1])


def interval(result: Result, x: Floats, level: float) -> tuple[Floats, Floats]:
    """Bounds, in the target's units, that hold a new measurement at each raw row with probability `level`."""
    half_width, validation = np.full(len(x), score_at(result, level)), result.validation
    model, samples, remoteness = result.fit.model, result.fit.samples, Remoteness.of(result.fit)
    scaled = model.scaled(x)
    middle = model.function(scaled)
    # Scores from whole groups or blocks of time are already those of rows far from the fitted ones.
    if samples.groups is None and samples.times is None:
        half_width *= remoteness(scaled)
    if validation and validation.log_spread:
        # A trend in the errors is not followed beyond the rows that showed it.
        half_width *= np.exp(validation.log_spread(np.clip(scaled, remoteness.low, remoteness.high)))
    if model.plan.target.knee:
        half_width = np.minimum(half_width, WIDEST_WARPED)
    return model.plan.target.backward(middle - half_width), model.plan.target.backward(middle + half_width)
