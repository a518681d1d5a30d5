"""Levels of two categories that don't go together, such as a model and another maker."""

from itertools import permutations

import numpy as np

from svr_lab.engine.arrays import Bools, Floats, Ints

# A pair that no row has is ruled out if, by Good and Turing's estimate, new rows bring new pairs less often than this.
NOVEL_SHARE = 0.02
MOST_CELLS = 250_000


class LevelPairs:
    def __init__(self, x: Floats, levels: dict[int, Floats]) -> None:
        self._sizes = {index: int(codes.max(initial=0)) + 1 for index, codes in levels.items()}
        codes = {index: self._codes(x, index) for index in levels}
        self._seen: dict[tuple[int, int], Bools] = {}
        self._commonest: dict[tuple[int, int], Ints] = {}
        for one, other in permutations(levels, 2):
            shape = self._sizes[one] + 1, self._sizes[other] + 1
            if shape[0] * shape[1] > MOST_CELLS:
                continue
            counts = np.bincount(codes[one] * shape[1] + codes[other], minlength=shape[0] * shape[1]).reshape(shape)
            seen, counts = counts > 0, counts[:, :-1]
            seen[-1], seen[:, -1] = True, True  # an empty cell or a new level says nothing
            if not seen.all() and np.count_nonzero(counts == 1) < NOVEL_SHARE * len(x):
                self._seen[one, other], self._commonest[one, other] = seen, counts.argmax(axis=1)

    def clashes(self, x: Floats) -> Ints:
        """How many such pairs each row has."""
        codes, found = {index: self._codes(x, index) for index in self._sizes}, np.zeros(len(x), np.int64)
        for (one, other), seen in self._seen.items():
            if one < other:
                found += ~seen[codes[one], codes[other]]
        return found

    def reconciled(self, x: Floats, moved: list[int]) -> Floats:
        """Where another category clashes with a moved one, it takes the level that most often goes with that."""
        for (one, other), seen in self._seen.items():
            if one in moved and other not in moved:
                codes, x = self._codes(x, one), x.copy()
                clash = ~seen[codes, self._codes(x, other)]
                x[clash, other] = self._commonest[one, other][codes[clash]]
        return x

    def _codes(self, x: Floats, index: int) -> Ints:
        return np.fmin(x[:, index], self._sizes[index]).astype(np.int64)
