"""What cross-validation found out about a fit."""

import math
from dataclasses import dataclass

from svr_lab.engine.arrays import Floats
from svr_lab.engine.solvers.expansion import Expansion
from svr_lab.engine.validation.forecasts import Forecasts


@dataclass(frozen=True, eq=False)
class Validation:
    """Errors on specimens that neither the fit nor its tuning saw, in the target's units.

    `held_out` is each sample's out-of-fold prediction, NaN for a row that was never held out.
    `scores` are the sorted conformal scores: errors on the model's scaled target, each divided by its local size.
    That is the plan's noise profile times the exponential of each of `log_sizes`. Since a specimen's readings err
    together, the scores are worth as much as `freedom` independent ones.
    """

    rmse: float
    mae: float
    r2: float
    linear_rmse: float
    folds: str
    held_out: Floats
    scores: Floats
    block_rmse: float | None = None
    notes: tuple[str, ...] = ()
    log_sizes: tuple[Expansion, ...] = ()
    freedom: float = math.inf
    # How far the intervals rest on the model's own variance, from 0 to 1, and not on the scores.
    model_share: float = 0.0
    # How many of the scored rows are wild or set aside, and the R² of the others.
    wild_values: int = 0
    tame_r2: float = 0.0
    # The error variance that filled cells add to a row, as a multiple of what the model expects of them.
    gap_factor: float = 1.0
    # For a series. All else is about rows that lie among the fitted ones.
    forecasts: Forecasts | None = None
    # For a curve that is no series, the same beyond its low and its high end.
    ends: tuple[Forecasts, ...] = ()
