import math
from dataclasses import dataclass

from svr_lab.engine.kernels.expression import S, X, Z, exp, square, symbol
from svr_lab.engine.kernels.kernel import Term

_CENTRE, _FADING = symbol("centre"), symbol("fading")


@dataclass(frozen=True)
class Local(Term):
    """exp(−γ ((x − z)² + fading · ((x − centre)² + (z − centre)²))): an RBF kernel that acts only near one place"""

    name, label = "local", "Local"
    pair, profile = square(X - Z) + _FADING * (square(X - _CENTRE) + square(Z - _CENTRE)), exp(-S)
    rough = False
    tunable = {"fading": 1.0}  # noqa: RUF012

    gamma: float = 1.0
    centre: float = 0.0
    fading: float = 1.0

    def __post_init__(self) -> None:
        super().__post_init__()
        if not (0 < self.fading < math.inf and math.isfinite(self.centre)):
            raise ValueError("the local kernel's centre or fading is out of range")

    def own_low_rank(self, inputs: int, most: int) -> bool:
        return inputs == 1
