"""What cross-validation found out about a fit."""

from dataclasses import dataclass

from svr_lab.engine.arrays import Floats
from svr_lab.engine.solvers.expansion import Expansion


@dataclass(frozen=True, eq=False)
class Validation:
    """Errors on rows that neither the fit nor its tuning saw, in the target's units.

    `held_out` is each sample's out-of-fold prediction, NaN where a large table was only sampled.
    `scores` are the sorted conformal scores from which prediction intervals are made: errors on the model's scaled
    target, each divided by exp(`log_spread`) of its scaled inputs where the errors' size varies.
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
    log_spread: Expansion | None = None
