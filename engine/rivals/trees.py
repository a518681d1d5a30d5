"""A tree ensemble. Inner folds choose between two forests of extremely randomised trees and each length of boosting."""

import numpy as np

from svr_lab.engine.arrays import Floats, Ints
from svr_lab.engine.data.moments import DAY
from svr_lab.engine.rivals.features import Task
from svr_lab.engine.svr.encoding import Feature, coded, encode, one_hot
from svr_lab.engine.svr.transform import standardising, transformed

# The fewest rows in a leaf, and the share of the inputs that a split may choose from.
FORESTS = ((1, 1.0), (4, 0.5))
TREES_TO_TUNE, TREES, TREES_AT_A_TIME = 25, 100, 25
# From so many rows on, one inner fold is enough to choose by, and boosting has the rows for larger and more trees.
MANY_ROWS = 500
INNER_FOLDS, MOST_LEVEL_COLUMNS = 3, 200
YEAR = 365.2425 * DAY


def predict_trees(task: Task) -> Floats:
    z, is_large = _features(task), len(task.known) >= MANY_ROWS
    rounds = 300 if is_large else 80
    losses = np.zeros(len(FORESTS) + rounds)
    for train, test in task.inner_splits(INNER_FOLDS)[: 1 if is_large else None]:
        forests = [_forest(task, z, train, test, forest, TREES_TO_TUNE) for forest in FORESTS]
        losses += task.losses(np.vstack([*forests, _boosted(task, z, train, test, rounds)]), test)
    if (best := int(losses.argmin())) < len(FORESTS):
        return _forest(task, z, *task.final_split, FORESTS[best], TREES)
    return _boosted(task, z, *task.final_split, best - len(FORESTS) + 1)[-1]


def _features(task: Task) -> Floats:
    """Standardised, since trees work in single precision. A date also gives its weekday, hour and season."""
    inputs, x = task.known.inputs, task.x
    features = one_hot(inputs) if sum(len(each.levels) for each in inputs) <= MOST_LEVEL_COLUMNS else coded(inputs)
    dates = [index for index, heading in enumerate(inputs) if heading.kind == "date"]
    features += tuple(Feature(index, "weekday") for index in dates)
    z = np.hstack([encode(features, x), x[:, dates] % DAY, x[:, dates] % YEAR])
    return transformed(z, standardising(z[: len(task.known)]))


def _forest(task: Task, z: Floats, train: Ints, test: Ints, settings: tuple[int, float], trees: int) -> Floats:
    from sklearn.ensemble import ExtraTreesRegressor

    leaf, share = settings
    model = ExtraTreesRegressor(min_samples_leaf=leaf, max_features=share, warm_start=True, random_state=task.seed)
    for grown in range(TREES_AT_A_TIME, trees + 1, TREES_AT_A_TIME):
        task.progress.check()
        model.set_params(n_estimators=grown).fit(z[train], task.y[train], task.weights[train])
    return model.predict(z[test])


def _boosted(task: Task, z: Floats, train: Ints, test: Ints, rounds: int) -> Floats:
    """A row of predictions after each round."""
    from sklearn.ensemble import HistGradientBoostingRegressor
    from threadpoolctl import threadpool_limits

    task.progress.check()
    leaves, leaf = (16, 10) if len(task.known) >= MANY_ROWS else (4, 3)
    model = HistGradientBoostingRegressor(
        max_iter=rounds, max_leaf_nodes=leaves, min_samples_leaf=leaf, early_stopping=False, random_state=task.seed
    )
    weights = task.weights[train]
    with threadpool_limits(1, "openmp"):  # its threads spin, which is many times slower on a busy machine
        model.fit(z[train], task.y[train], weights if np.ptp(weights) else None)
        return np.array(list(model.staged_predict(z[test])))
