"""Other methods for tables, each on one core. Each takes training samples and test inputs, and gives predictions."""

from functools import partial

import numpy as np
from sklearn.cross_decomposition import PLSRegression
from sklearn.ensemble import ExtraTreesRegressor
from sklearn.linear_model import LassoCV, RidgeCV
from sklearn.model_selection import KFold

from tests.benchmarks import structure_gp

FOLDS = KFold(10, shuffle=True, random_state=0)
MOST_COMPONENTS = 25


def coded(train, x):
    """Features for the training rows and for the test rows, and for each feature the input that it belongs to.

    A category gets a column for each level, and one for empty cells. A number is standardised, with its median in
    empty cells and a mark on them, which counts as an input of its own.
    """
    blocks, fitted = [], slice(len(train))
    for heading, values in zip(train.inputs, np.vstack([train.x, x]).T, strict=True):
        empty = np.isnan(values)
        if heading.kind == "category":
            values = np.where(empty, -1, values)
            blocks.append(values[:, None] == np.unique(values[fitted]))
        elif not empty[fitted].all():
            values = np.where(empty, np.nanmedian(values[fitted]), values)
            blocks += [(values[:, None] - values[fitted].mean()) / (values[fitted].std() or 1), empty[:, None]]
    features = np.hstack(blocks, dtype=float)
    owners = np.repeat(np.arange(len(blocks)), [block.shape[1] for block in blocks])
    varies = np.ptp(features[fitted], axis=0) > 0
    return features[fitted, varies], features[len(train) :, varies], np.unique(owners[varies], return_inverse=True)[1]


def catboost(train, x):
    import pandas as pd
    from catboost import CatBoostRegressor

    categories = [index for index, heading in enumerate(train.inputs) if heading.kind == "category"]

    def native(rows):
        return pd.DataFrame(rows).fillna(dict.fromkeys(categories, -1)).astype(dict.fromkeys(categories, int))

    model = CatBoostRegressor(cat_features=categories, thread_count=1, verbose=False, allow_writing_files=False)
    return model.fit(native(train.x), train.y).predict(native(x), thread_count=1)


def extra_trees(train, x, trees=500):
    fitted, new, _ = coded(train, x)
    return ExtraTreesRegressor(trees, random_state=0).fit(fitted, train.y).predict(new)


def gaussian_process(train, x):
    fitted, new, owners = coded(train, x)
    return structure_gp.predictions(fitted, train.y, new, owners)


def ridge(train, x):
    fitted, new, _ = coded(train, x)
    return RidgeCV(np.logspace(-4, 5, 46)).fit(fitted, train.y).predict(new)


def lasso(train, x):
    fitted, new, _ = coded(train, x)
    return LassoCV(eps=1e-4, cv=FOLDS, max_iter=5000).fit(fitted, train.y).predict(new)


def pls(train, x):
    fitted, new, _ = coded(train, x)
    return tuned_pls(fitted, train.y, new)


def tuned_pls(x, y, new):
    """With the number of components that cross-validates best."""
    squares = sum(
        np.sum((_pls_path(x[fitted], y[fitted], x[held]) - y[held, None]) ** 2, axis=0)
        for fitted, held in FOLDS.split(x)
    )
    return _pls_path(x, y, new)[:, np.argmin(squares)]


def _pls_path(x, y, new):
    """The predictions of 1, 2, … components. They are nested, so one fit gives them all."""
    count = min(MOST_COMPONENTS, np.linalg.matrix_rank(x - x.mean(axis=0)))
    model = PLSRegression(count, scale=False).fit(x, y)
    path = y.mean() + np.cumsum(model.transform(new) * model.y_loadings_[0], axis=1)
    return np.pad(path, ((0, 0), (0, MOST_COMPONENTS - count)), mode="edge")


FOR_SHORT_TABLES = {
    "CatBoost": catboost,
    "extra trees": extra_trees,
    "Gaussian process": gaussian_process,
    "ridge": ridge,
    "lasso": lasso,
    "PLS": pls,
}
FOR_TALL_TABLES = {"CatBoost": catboost, "extra trees": partial(extra_trees, trees=200)}
