import math
from dataclasses import dataclass

from svr_lab.engine.kernels.expression import S, X, Z, exp, sinpi, square, symbol
from svr_lab.engine.kernels.kernel import Term


@dataclass(frozen=True)
class Periodic(Term):
    """exp(−γ Σ sin²(π (x − z) / period)). A larger γ allows a cycle with sharper detail."""

    name, label = "periodic", "Periodic"
    pair, profile = square(sinpi((X - Z) * (1 / symbol("period")))), exp(-S)
    stationary, rough = True, False
    tunable = {"period": 0.1}  # noqa: RUF012

    gamma: float = 1.0
    period: float = 1.0

    def __post_init__(self) -> None:
        super().__post_init__()
        if not 0 < self.period < math.inf:
            raise ValueError("the periodic kernel's period must be above 0")

    def own_low_rank(self, inputs: int, most: int) -> bool:
        return inputs == 1
