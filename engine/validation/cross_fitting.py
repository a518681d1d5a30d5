"""Each row's prediction by a fit, and a tuning, that never saw its fold."""

from contextlib import suppress
from dataclasses import replace

import numpy as np

from svr_lab.engine.arrays import Floats, Ints
from svr_lab.engine.data.folds import Folds
from svr_lab.engine.data.samples import Samples
from svr_lab.engine.errors import Refusal
from svr_lab.engine.progress import Progress
from svr_lab.engine.svr.fit import Fit
from svr_lab.engine.svr.plan import Plan
from svr_lab.engine.svr.refits import fit_to_score
from svr_lab.engine.svr.settings import Settings
from svr_lab.engine.tuning import given, thresholds
from svr_lab.engine.tuning.automatic import auto_fit

# A sample of the rows would have had all of so few specimens.
FEWEST_SPECIMENS = 200


def cross_fitted(samples: Samples, settings: Settings, folds: Folds, progress: Progress) -> Floats:
    predicted, splits = np.full(len(samples), np.nan), folds.splits()
    # Every solver reaches the same optimum, so the folds take the fast one.
    settings = replace(settings, solver="auto")
    for group in _sharing_a_search(samples, settings, folds):
        stages = [progress.part(fold / len(splits), (fold + 1) / len(splits)) for fold in group]
        plan = None
        if len(group) > 1:
            plan = auto_fit(samples.take(_outside(folds, group)), settings, stages[0].part(0, 0.7)).model.plan
            stages[0] = stages[0].part(0.7, 1)
        for fold, stage in zip(group, stages, strict=True):
            train, test = splits[fold]
            fit = _fitted(samples.take(train), settings, plan, stage)
            predicted[test] = fit.model.predict(samples.x[test])
    return predicted


def _sharing_a_search(samples: Samples, settings: Settings, folds: Folds) -> list[Ints]:
    """The fewest groups of folds that each leave the search as large a sample as it would draw in any case.

    Along one input it may draw every row.
    """
    assert samples.specimens is not None
    every, labels = np.arange(int(folds.labels.max()) + 1), samples.specimens.labels
    shares = len(samples.inputs) > 1 and not given.leaves_nothing_open(settings)
    for count in range(2, len(every)) if shares else ():
        groups = np.array_split(every, count)
        left = [labels[_outside(folds, group)] for group in groups]
        if all(len(each) > thresholds.MOST_ROWS and len(np.unique(each)) >= FEWEST_SPECIMENS for each in left):
            return groups
    return list(every[:, None])


def _outside(folds: Folds, group: Ints) -> Ints:
    return np.flatnonzero(~np.isin(folds.labels, group))


def _fitted(train: Samples, settings: Settings, plan: Plan | None, progress: Progress) -> Fit:
    if plan:
        with suppress(Refusal):  # a search of its own can lower C
            return fit_to_score(train, plan, None, progress)
    return auto_fit(train, settings, progress)
