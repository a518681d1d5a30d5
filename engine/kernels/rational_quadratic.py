import math
from dataclasses import dataclass

from svr_lab.engine.kernels.distance import DistanceTerm
from svr_lab.engine.kernels.expression import S, exp, log1p, symbol


@dataclass(frozen=True)
class RationalQuadratic(DistanceTerm):
    """(1 + γ ‖x − z‖² / α)^−α: a mixture of RBF kernels of many widths, which narrows to one as α grows"""

    name, label, suited_to = "rq", "Rational quadratic", "a smooth function with detail of many sizes"
    profile = exp(-symbol("alpha") * log1p(S / symbol("alpha")))
    tunable = {"alpha": 1.5}  # noqa: RUF012

    alpha: float = 1.0

    def __post_init__(self) -> None:
        super().__post_init__()
        if not 0 < self.alpha < math.inf:
            raise ValueError("the rational quadratic kernel's α must be above 0")
