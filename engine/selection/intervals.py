"""Conformal prediction intervals that follow the local size of the errors."""

import math

import numpy as np

from engine.arrays import Floats
from engine.errors import Refusal
from engine.selection.result import Result
from engine.selection.spread import fit_spread
from engine.solvers.expansion import Expansion
from engine.svr.model import Model
from engine.wording import count

# An interval loses little by following a weak trend in the errors, so little evidence is asked for.
LEAST_GAIN = 2.0


def calibrate(model: Model, x: Floats, y: Floats, held_out: Floats) -> tuple[Floats, Expansion | None]:
    """The sorted conformal scores of out-of-fold predictions, and the log of the local size that divides them."""
    errors = model.plan.target.forward(y) - model.plan.target.forward(held_out)
    spread = fit_spread(model.scaled(x), errors, LEAST_GAIN)
    if spread is None:
        return np.sort(np.abs(errors)), None
    return np.sort(np.abs(errors) * np.exp(-spread.held_out)), spread.log_ratio


def interval(result: Result, x: Floats, level: float) -> tuple[Floats, Floats]:
    """Bounds, in the target's units, that hold a new measurement at each raw row with probability `level`."""
    if not 0 < level < 1:
        raise Refusal(f"The level of an interval must lie between 0 and 1, such as 0.95, not {level:g}.")
    if (validation := result.validation) is None:
        raise Refusal("Prediction intervals come from validation, and this fit has not been validated.")
    rows = len(validation.scores)
    rank = max(math.ceil((rows + 1) * level - 1e-9), 1)
    if rank > rows:
        needed = count(math.ceil(level / (1 - level) - 1e-9), "validated row")
        raise Refusal(f"A {100 * level:g}% interval needs at least {needed}, and this fit has {rows:,}.")

    model = result.fit.model
    scaled = model.scaled(x)
    middle = model.function(scaled)
    half_width = validation.scores[rank - 1] * (np.exp(validation.log_spread(scaled)) if validation.log_spread else 1)
    return model.plan.target.backward(middle - half_width), model.plan.target.backward(middle + half_width)
