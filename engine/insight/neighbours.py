"""How far a row is from the nearest fitted one, in ranks, so that neither skew nor a wild value sets the scale."""

import numpy as np

from svr_lab.engine.arrays import Bools, Floats, copy_labels, thin

# The squared distance between two levels of a category. That between a number's ends is 1.
OTHER_LEVEL = 0.25
# As multiples of the loneliest rows' distance, for bound and for even data, whose corners lie further from any row.
REACHES, LONELY_SHARE = (1.5, 1.75), 0.98
MOST_JUDGES, BLOCK = 500, 500


class Neighbours:
    def __init__(self, rows: Floats, is_category: Bools, evenness: float) -> None:
        """`evenness` is 1 for rows that fill their box, and near 0 for those that are bound together."""
        self._numbers, self._categories = np.flatnonzero(~is_category), np.flatnonzero(is_category)
        self._scales = [_mid_ranks(rows[:, index]) for index in self._numbers]
        rows = rows[np.unique(copy_labels(np.nan_to_num(rows, nan=-1)), return_index=True)[1]]
        self._ranks, self._codes = self._placed(rows)
        self._norms = np.square(self._ranks).sum(axis=1)
        judges = thin(len(rows), MOST_JUDGES)
        squares = self._squares(rows[judges])
        squares[np.arange(len(judges)), judges] = np.inf
        lonely = np.quantile(squares.min(axis=1), LONELY_SHARE) if len(rows) > 1 else 1.0
        # The middle of a designed grid's cell is half a step from a run, along every input.
        half_steps = sum(_usual_step(np.diff(ranks)) ** 2 / 4 for _, ranks in self._scales if len(ranks) > 1)
        self._reach = float(np.interp(evenness, (0, 1), REACHES) ** 2 * max(lonely, 0) + half_steps * 1.001) or 1.0

    def remoteness(self, x: Floats) -> Floats:
        """The distance to the nearest row, where 1 is the furthest that counts as among them."""
        nearest = [self._squares(x[first : first + BLOCK]).min(axis=1) for first in range(0, len(x), BLOCK)]
        return np.sqrt(np.maximum(np.concatenate([np.zeros(0), *nearest]), 0) / self._reach)

    def _placed(self, x: Floats) -> tuple[Floats, Floats]:
        ranks = np.empty((len(x), len(self._numbers)))
        for place, index in enumerate(self._numbers):
            ranks[:, place] = np.interp(x[:, index], *self._scales[place])
        return ranks, np.nan_to_num(x[:, self._categories], nan=-1)

    def _squares(self, x: Floats) -> Floats:
        ranks, codes = self._placed(x)
        squares = (-2 * ranks) @ self._ranks.T
        squares += self._norms
        squares += np.square(ranks).sum(axis=1, keepdims=True)
        for own, fitted in zip(codes.T, self._codes.T, strict=True):
            squares += OTHER_LEVEL * (own[:, None] != fitted)
        return squares


def _usual_step(steps: Floats) -> float:
    """That which a random place falls in."""
    return float(np.average(steps, weights=steps))


def _mid_ranks(values: Floats) -> tuple[Floats, Floats]:
    distinct, counts = np.unique(values, return_counts=True)
    return distinct, (np.cumsum(counts) - counts / 2) / len(values)
