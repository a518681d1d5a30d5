"""Fits of a fixed plan that serve only to measure its error."""

from dataclasses import replace

import numpy as np

from svr_lab.engine.arrays import Floats, root_mean_square
from svr_lab.engine.data.folds import Folds
from svr_lab.engine.data.samples import Samples
from svr_lab.engine.progress import Progress
from svr_lab.engine.solvers.solve import DEFAULT_TOLERANCE
from svr_lab.engine.svr.fit import Fit
from svr_lab.engine.svr.fitting import fit_plan
from svr_lab.engine.svr.plan import Plan

# As shares of the noise and of the target's spread. A violation within both leaves an error's first digits alone.
SCORING_TOLERANCES = 0.2, 0.01


def fit_to_score(samples: Samples, plan: Plan, start: Fit | None, progress: Progress) -> Fit:
    """Solved only as closely as its held-out errors can show."""
    spread = float(plan.target.forward(samples.y).std())
    tol = float(np.multiply(SCORING_TOLERANCES, (plan.noise.sigma / plan.target.step, spread)).min())
    is_looser = plan.tol is None and plan.noise.profile is None and tol > DEFAULT_TOLERANCE * spread
    return fit_plan(samples, replace(plan, tol=tol) if is_looser else plan, start, progress)


def held_out(samples: Samples, plan: Plan, folds: Folds, progress: Progress | None = None) -> Floats:
    """Each row's prediction by a plan that is refitted, but not tuned again, for each fold."""
    predicted, fit = np.full(len(samples), np.nan), None
    for train, test in folds.splits():
        fit = fit_plan(samples.take(train), plan, fit, progress)
        predicted[test] = fit.model.predict(samples.x[test])
    return predicted


def cross_validated_error(samples: Samples, plan: Plan, folds: Folds, progress: Progress | None = None) -> float:
    predicted = held_out(samples, plan, folds, progress)
    scored = np.flatnonzero(samples.tells_against(predicted))
    part = samples.take(scored)
    return root_mean_square(part.y - predicted[scored], part.weights) if len(scored) else 0.0
