"""scikit-learn's kernels that need not be positive definite. No search offers them, and no project holds them."""

from dataclasses import dataclass

from svr_lab.engine.kernels.expression import S, expm1, minimum, symbol
from svr_lab.engine.kernels.kernel import DOT_PRODUCT, Term
from svr_lab.engine.kernels.polynomial import Polynomial

# Beyond 20, tanh is 1 in double precision, and the exponential is on its way to overflowing.
_GROWTH = expm1(2 * minimum(S + symbol("coef0"), 20))


@dataclass(frozen=True)
class Sigmoid(Term):
    """tanh(γ x·z + coef0)"""

    name, label = "sigmoid", "Sigmoid"
    pair, profile = DOT_PRODUCT, _GROWTH / (_GROWTH + 2)

    gamma: float
    coef0: float


@dataclass(frozen=True)
class AnyPolynomial(Term):
    """(γ x·z + coef0)^degree, of any degree and with a coef0 of either sign"""

    name, label = "any poly", "Polynomial"
    pair, profile = DOT_PRODUCT, Polynomial.profile

    gamma: float
    coef0: float
    degree: int


INDEFINITE: tuple[type[Term], ...] = (Sigmoid, AnyPolynomial)
