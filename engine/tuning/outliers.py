"""Setting aside the rows that would mislead the tuning. The final fit still has them, and 1-norm slack limits them."""

import numpy as np

from svr_lab.engine.arrays import Floats
from svr_lab.engine.noise.shape import FEWEST_ROWS, OUTLIER_DISTANCE, robust_size
from svr_lab.engine.progress import Progress
from svr_lab.engine.tuning.fixed_kernels import FixedKernel
from svr_lab.engine.tuning.folds import root_mean_square
from svr_lab.engine.tuning.proposal import SET_ASIDE, Proposal

ROWS_THAT_HIDE_AN_OUTLIER = range(6, 31)
OUTLIERS_SHARE_OF_ERROR = 0.3


def standard_residuals(proposal: Proposal, variances: Floats) -> Floats:
    """The residuals in units of what would be expected of each row if its own noise had these variances."""
    own = proposal.sigma**2 * variances
    from_others = np.maximum(proposal.deviations**2 - proposal.sigma**2 * proposal.variances, 0)
    return proposal.residuals / np.sqrt(own + from_others)


def without_outliers(proposal: Proposal, progress: Progress) -> Proposal:
    """Where a few rows hold much of the error, set them aside. Each round judges every row afresh."""
    if proposal.study.settings.slack == 2:
        return proposal  # that fit feels every row in full, so its tuning must too
    stated = proposal.study.variances
    # Where coarse readings mostly tie, one that is a single step off is no outlier.
    coarseness = 1.5 * _reading_step(proposal.study.samples.y)
    current, marked = proposal, proposal.variances > stated
    for _ in range(4 if len(stated) >= FEWEST_ROWS / 2 else 0):
        residuals = standard_residuals(current, stated)
        size = robust_size(residuals)
        far = (np.abs(residuals) > OUTLIER_DISTANCE * size) & (np.abs(current.errors) > coarseness)
        excess = np.sum(residuals[far] ** 2) / np.sum(residuals**2) if size else 0.0
        if np.array_equal(far, marked) or excess < OUTLIERS_SHARE_OF_ERROR:
            break
        current, marked = current.reweighted(np.where(far, SET_ASIDE * stated, stated), progress), far
    if current is not proposal and current.advantage(proposal, 0.5) > 0:
        return current
    return proposal if proposal.has_outliers else _without_a_lone_outlier(proposal, coarseness, progress)


def _without_a_lone_outlier(proposal: Proposal, coarseness: float, progress: Progress) -> Proposal:
    """Among few rows, an outlier tilts a line and hides in its residuals. So the worst row is tried without."""
    stated = proposal.study.variances
    if len(stated) not in ROWS_THAT_HIDE_AN_OUTLIER or not isinstance(proposal, FixedKernel):
        return proposal
    worst, variances = int(np.abs(standard_residuals(proposal, stated)).argmax()), stated.copy()
    variances[worst] *= SET_ASIDE
    trial = proposal.reweighted(variances, progress)
    sizes = np.abs(standard_residuals(trial, stated))
    # The others' size is itself in doubt, so the limit is higher for fewer rows.
    limit = OUTLIER_DISTANCE * (1 + 12 / len(stated)) * root_mean_square(np.delete(sizes, worst))
    return trial if sizes[worst] > limit and abs(trial.errors[worst]) > coarseness else proposal


def _reading_step(y: Floats) -> float:
    """The least difference between targets, if they take few values."""
    values = np.unique(y)
    return float(np.diff(values).min()) if 1 < len(values) <= len(y) / 4 else 0.0
