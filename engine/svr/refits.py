"""The error of a fixed plan on folds."""

import numpy as np

from svr_lab.engine.arrays import Floats, root_mean_square
from svr_lab.engine.data.folds import Folds
from svr_lab.engine.data.samples import Samples
from svr_lab.engine.progress import Progress
from svr_lab.engine.svr.fitting import fit_plan
from svr_lab.engine.svr.plan import Plan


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
