"""What every rival is handed: complete rows of numbers, weights, and folds of its own on which to tune."""

from dataclasses import dataclass

import numpy as np

from svr_lab.engine.arrays import Floats, Ints
from svr_lab.engine.data.folds import split
from svr_lab.engine.data.samples import Samples
from svr_lab.engine.errors import Refusal
from svr_lab.engine.preparing.imputation import gap_preparation
from svr_lab.engine.progress import Progress


@dataclass(frozen=True, eq=False)
class Task:
    """One fold: the `known` rows, and the inputs that are `asked` about. Neither has an empty cell.

    `y` is the known target, standardised, and predictions are on that scale. `channels` are a spectrum's inputs.
    """

    known: Samples
    asked: Floats
    y: Floats
    channels: tuple[int, ...]
    seed: int
    progress: Progress

    @property
    def x(self) -> Floats:
        """The known rows and then the asked ones."""
        return np.vstack([self.known.x, self.asked])

    @property
    def weights(self) -> Floats:
        known = self.known
        weights = np.ones(len(known)) if known.weights is None else known.weights
        weights = weights if known.errors is None else weights * (known.errors.min() / known.errors) ** 2
        return weights / weights.mean()

    @property
    def final_split(self) -> tuple[Ints, Ints]:
        return np.arange(len(self.known)), len(self.known) + np.arange(len(self.asked))

    def inner_splits(self, count: int) -> list[tuple[Ints, Ints]]:
        """Of the known rows, by whole specimens. There are none if they can't be split."""
        try:
            return [(train, test) for train, test in split(self.known, count, self.seed).splits() if len(train) > 1]
        except Refusal:
            return []

    def losses(self, predictions: Floats, rows: Ints) -> Floats:
        """For each row of predictions of these known rows."""
        return np.square(predictions - self.y[rows]) @ self.weights[rows]


def completed(samples: Samples, train: Ints, channels: tuple[int, ...]) -> Samples:
    """Empty cells are filled as for the SVR, from the training rows alone."""
    return gap_preparation(samples.take(train), channels).samples(samples) if np.isnan(samples.x).any() else samples
