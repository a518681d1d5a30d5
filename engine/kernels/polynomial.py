import math
from dataclasses import dataclass

from svr_lab.engine.kernels.expression import S, symbol
from svr_lab.engine.kernels.kernel import DOT_PRODUCT, Term

HIGHEST_DEGREE = 20


@dataclass(frozen=True)
class Polynomial(Term):
    """(γ x·z + coef0)^degree"""

    name, label = "poly", "Polynomial"
    pair, profile = DOT_PRODUCT, (S + symbol("coef0")) ** symbol("degree")
    settings = ("gamma", "degree", "coef0")

    gamma: float = 1.0
    degree: int = 3
    coef0: float = 0.0

    def __post_init__(self) -> None:
        super().__post_init__()
        if not (0 <= self.degree <= HIGHEST_DEGREE and 0 <= self.coef0 < math.inf):
            raise ValueError("the polynomial kernel's degree or coef0 is out of range")

    def own_dimension(self, inputs: int) -> float:
        return math.comb(inputs + self.degree - (self.coef0 == 0), self.degree)

    def own_low_rank(self, inputs: int, most: int) -> bool:
        return inputs <= 3 or super().own_low_rank(inputs, most)
