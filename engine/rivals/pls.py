"""Partial least squares. Inner folds choose the number of components, the scaling, and SNV for a spectrum."""

import warnings
from contextlib import suppress

import numpy as np

from svr_lab.engine.arrays import Floats, Ints
from svr_lab.engine.rivals.features import Task
from svr_lab.engine.svr.encoding import encode, one_hot
from svr_lab.engine.svr.transform import standardising

MOST_COMPONENTS, INNER_FOLDS = 25, 5


def predict_pls(task: Task) -> Floats:
    versions, splits = _versions(task), task.inner_splits(INNER_FOLDS)
    losses = np.zeros((len(versions), MOST_COMPONENTS))
    for place, z in enumerate(versions):
        for train, test in splits:
            task.progress.check()
            losses[place] += task.losses(_by_components(z, task.y, train, test), test)
    version, components = np.unravel_index(np.nan_to_num(losses, nan=np.inf).argmin(), losses.shape)
    return _by_components(versions[version], task.y, *task.final_split)[components]


def _versions(task: Task) -> list[Floats]:
    features, known, tables = one_hot(task.known.inputs), len(task.known), [task.x]
    if task.channels:
        spectra, corrected = task.x[:, task.channels], task.x
        spreads = spectra.std(axis=1, keepdims=True)
        corrected[:, task.channels] = (spectra - spectra.mean(axis=1, keepdims=True)) / np.where(spreads, spreads, 1)
        tables.append(corrected)
    versions = []
    for x in tables:
        plain = encode(features, x)
        versions.append(encode(features, x, standardising(plain[:known])))
        if len(features) > 1:
            centred = plain - plain[:known].mean(axis=0)
            versions.append(centred / (np.abs(centred[:known]).max() or 1.0))
    return versions


def _by_components(z: Floats, y: Floats, train: Ints, test: Ints) -> Floats:
    """A row of predictions for each number of components. Beyond the rank of the rows, they stay the same."""
    from sklearn.cross_decomposition import PLSRegression

    centre, mean = z[train].mean(axis=0), y[train].mean()
    parts = np.zeros((MOST_COMPONENTS, len(test)))
    # A few random mixtures of many columns show the rank as far as it matters.
    mixing = np.linalg.qr(np.random.default_rng(0).normal(size=(z.shape[1], MOST_COMPONENTS)))[0]
    if np.ptp(y[train]) and (count := int(np.linalg.matrix_rank((z[train] - centre) @ mixing))):
        # It warns, or divides by zero, once nothing is left to explain.
        with warnings.catch_warnings(action="ignore"), np.errstate(all="ignore"), suppress(ValueError):
            model = PLSRegression(count, scale=False).fit(z[train], y[train])
            parts[:count] = ((z[test] - centre) @ model.x_rotations_ * model.y_loadings_).T
    return mean + parts.cumsum(axis=0)
