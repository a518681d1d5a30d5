"""Splitting rows into folds that keep each specimen whole."""

from dataclasses import dataclass

import numpy as np

from svr_lab.engine.arrays import Bools, Ints, group_means, ranks
from svr_lab.engine.data.borrowing import with_borrowed_cells
from svr_lab.engine.data.design import with_specimens
from svr_lab.engine.data.samples import Samples
from svr_lab.engine.errors import Refusal

# From so many levels along one input, a new row is as likely to lie beyond the ends as their share suggests.
MANY_LEVELS = 30
NEVER = -1
_DESCRIPTIONS = {"replicates": "specimen", "scans": "specimen", "runs": "run", "groups": "group"}


@dataclass(frozen=True, eq=False)
class Folds:
    """`labels` holds the fold, from 0, in which each row is held out, or `NEVER`."""

    labels: Ints
    description: str

    def splits(self) -> list[tuple[Ints, Ints]]:
        """For each fold, the indices of the rows to fit and of the rows to predict."""
        held_out = (self.labels == fold for fold in range(int(self.labels.max()) + 1))
        return [(np.flatnonzero(~held), np.flatnonzero(held)) for held in held_out]


def split(samples: Samples, count: int = 5, seed: int = 0) -> Folds:
    specimens = (samples := with_specimens(samples)).specimens
    assert specimens is not None
    if len(specimens) == 1 and specimens.kind == "groups":
        raise Refusal("Folds by group need at least 2 groups, and the group column has one.")
    if specimens.kind == "times":
        if len(specimens) == 1:
            raise Refusal("Folds by time need at least 2 different times, and the time column has one.")
        return Folds(specimens.labels, f"{len(specimens)} blocks in time")
    labels, inner = np.full(len(samples), NEVER), ~outermost(samples)
    labels[inner] = _dealt(ranks(specimens.labels[inner]), count, seed)
    folds, noun = int(labels.max()) + 1, None if specimens.are_rows else _DESCRIPTIONS.get(specimens.kind)
    plural = "fold" if folds == 1 else "folds"
    return Folds(labels, f"{folds} {plural} by {noun}" if noun else f"{folds} shuffled {plural}")


def outermost(samples: Samples) -> Bools:
    """The rows at the lowest and highest of a few levels. Holding those out would test extrapolation."""
    specimens, none = samples.specimens, np.zeros(len(samples), bool)
    if specimens is None or specimens.kind in ("cells", "groups", "times"):
        return none
    inputs = specimens.settings or range(len(samples.inputs))
    if len(inputs) > 1 or samples.inputs[inputs[0]].kind == "category" or len(specimens) > MANY_LEVELS:
        return none
    values = with_borrowed_cells(samples)[:, inputs[0]]
    places = group_means(specimens.labels, values - values[0])
    ends = np.minimum(places - places.min(), places.max() - places) <= 1e-14 * np.ptp(places)
    return ends[specimens.labels] if (~ends).sum() >= (3 if specimens.are_rows else 1) else none


def _dealt(specimens: Ints, count: int, seed: int) -> Ints:
    """Shuffle the specimens and deal them out in turn, the largest first so that the folds end up about even."""
    sizes = np.bincount(specimens)
    shuffled = np.random.default_rng(seed).permutation(len(sizes))
    folds = np.empty(len(sizes), np.int64)
    folds[shuffled[np.argsort(-sizes[shuffled], kind="stable")]] = np.arange(len(sizes)) % count
    return folds[specimens]
