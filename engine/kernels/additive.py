"""Kernels that add up an effect for each input. A scale is then the variance of that input's effect."""

import math
from dataclasses import dataclass

from svr_lab.engine.kernels.expression import X, Z, greater, maximum, square, symbol
from svr_lab.engine.kernels.kernel import Term

_R = abs(X - Z) * (1 / symbol("reach"))
_LEFT = maximum(1 - _R, 0)


@dataclass(frozen=True)
class Levels(Term):
    """γ · the number of inputs in which x and z agree, for inputs that hold the codes of levels."""

    name, label = "levels", "Levels"
    pair = 1 - greater(abs(X - Z), 0)
    stationary = True

    gamma: float = 1.0

    def own_low_rank(self, inputs: int, most: int) -> bool:
        return True


@dataclass(frozen=True)
class Bends(Term):
    """γ Σ (1 − r)₊³ (1 + 3r), with r = |x − z| / reach: Wendland's function, about as smooth as Matérn 3/2."""

    name, label = "bends", "Bends"
    pair = square(_LEFT) * _LEFT * (1 + 3 * _R)
    stationary = True
    tunable = {"reach": 1.0}  # noqa: RUF012

    gamma: float = 1.0
    reach: float = 1.0

    def __post_init__(self) -> None:
        super().__post_init__()
        if not 0 < self.reach < math.inf:
            raise ValueError("the reach of an input's effect must be above 0")

    @property
    def window(self) -> tuple[float, tuple[float, ...]]:
        return self.reach, (1, 0, -6, 8, -3)
