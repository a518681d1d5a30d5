"""Splitting rows into folds, and the error of a fixed plan on them."""

from dataclasses import dataclass

import numpy as np

from svr_lab.engine.arrays import Floats, Ints
from svr_lab.engine.data.samples import Samples
from svr_lab.engine.errors import Refusal
from svr_lab.engine.progress import Progress
from svr_lab.engine.svr.fitting import fit_plan
from svr_lab.engine.svr.plan import Plan


@dataclass(frozen=True, eq=False)
class Folds:
    """`labels` holds the fold, from 0, in which each row is held out."""

    labels: Ints
    description: str

    def splits(self) -> list[tuple[Ints, Ints]]:
        """For each fold, the indices of the rows to fit and of the rows to predict."""
        held_out = (self.labels == fold for fold in range(int(self.labels.max()) + 1))
        return [(np.flatnonzero(~held), np.flatnonzero(held)) for held in held_out]


def split(samples: Samples, count: int = 5, seed: int = 0) -> Folds:
    """Folds by group or by time where the samples have those, and otherwise shuffled. Copies of a row stay together."""
    if samples.groups is not None:
        units = _ranks(samples.groups)
        if units.max() == 0:
            raise Refusal("Folds by group need at least 2 groups, and the group column has one.")
        return _deal(units, count, seed, "folds by group")
    if samples.times is not None:
        if np.ptp(samples.times) == 0:
            raise Refusal("Folds by time need at least 2 different times, and the time column has one.")
        return blocks(samples.times, count)
    copies = copy_labels(samples.x, samples.y)
    return _deal(copies if copies.max() > 0 else np.arange(len(samples)), count, seed, "shuffled folds")


def blocks(times: Floats, count: int) -> Folds:
    """Consecutive stretches of about equal size. Rows of the same time stay together."""
    rows_before = np.searchsorted(np.sort(times), times)
    labels = _ranks(rows_before * count // len(times)) if len(np.unique(times)) > count else _ranks(times)
    if labels.max() == 0:
        labels = (times == times.max()).astype(np.int64)
    return Folds(labels, f"{labels.max() + 1} blocks in time")


def copy_labels(*columns: Floats) -> Ints:
    """A label for each row, counted in order of first appearance, which only its exact copies share."""
    rows = np.ascontiguousarray(np.column_stack(columns) + 0.0)  # adding zero makes −0 and 0 the same bytes
    as_bytes = rows.view(np.dtype((np.void, rows.itemsize * rows.shape[1]))).ravel()
    _, first, labels = np.unique(as_bytes, return_index=True, return_inverse=True)
    return _ranks(first)[labels]


def thin(total: int, limit: int, seed: int = 0) -> Ints:
    """The indices, in order, of a random choice of at most `limit` rows."""
    if total <= limit:
        return np.arange(total)
    return np.sort(np.random.default_rng(seed).choice(total, limit, replace=False))


def held_out(samples: Samples, plan: Plan, folds: Folds, progress: Progress | None = None) -> Floats:
    """Each row's prediction by a plan that is refitted, but not tuned again, for each fold."""
    predicted, fit = np.empty(len(samples)), None
    for train, test in folds.splits():
        fit = fit_plan(samples.take(train), plan, fit, progress)
        predicted[test] = fit.model.predict(samples.x[test])
    return predicted


def cross_validated_error(samples: Samples, plan: Plan, folds: Folds, progress: Progress | None = None) -> float:
    return root_mean_square(samples.y - held_out(samples, plan, folds, progress), samples.weights)


def root_mean_square(errors: Floats, weights: Floats | None = None) -> float:
    size = float(np.abs(errors).max()) or 1.0  # so that squares neither overflow nor vanish
    return size * float(np.sqrt(np.average((errors / size) ** 2, weights=weights)))


def _ranks(values: Floats | Ints) -> Ints:
    return np.unique(values, return_inverse=True)[1]


def _deal(units: Ints, count: int, seed: int, kind: str) -> Folds:
    """Shuffle the units and deal them out in turn, the largest first so that the folds end up about even."""
    sizes = np.bincount(units)
    shuffled = np.random.default_rng(seed).permutation(len(sizes))
    count = min(count, len(sizes))
    fold_of_unit = np.empty(len(sizes), np.int64)
    fold_of_unit[shuffled[np.argsort(-sizes[shuffled], kind="stable")]] = np.arange(len(sizes)) % count
    return Folds(fold_of_unit[units], f"{count} {kind}")
