import math
from dataclasses import dataclass
from functools import partial

import numpy as np

from svr_lab.engine.arrays import Floats
from svr_lab.engine.kernels.expression import S, X, Z, exp, greater
from svr_lab.engine.kernels.kernel import FeatureMap, Term

# At this γ the kernel is 1 for rows of the same level and, to rounding, 0 for all others.
UNRELATED = 50.0


@dataclass(frozen=True)
class Category(Term):
    """exp(−γ · the number of inputs in which x and z differ), for inputs that hold the codes of levels."""

    name, label = "category", "Category"
    pair, profile = greater(abs(X - Z), 0), exp(-S)
    stationary = separates = True

    gamma: float = UNRELATED

    def own_low_rank(self, inputs: int, most: int) -> bool:
        return inputs == 1

    def feature_maps(self, seen: Floats, most: int) -> list[FeatureMap] | None:
        """What all levels share, and a mark for each."""
        levels, shared = np.unique(seen).tolist(), self.amplitude * math.exp(-self.weights(1)[0])
        marks: list[FeatureMap] = [partial(_mark, math.sqrt(self.amplitude - shared), level) for level in levels]
        return (
            [partial(np.full_like, fill_value=math.sqrt(shared), dtype=float), *marks] if len(levels) < most else None
        )


def _mark(size: float, level: float, x: Floats) -> Floats:
    return size * (x == level)
