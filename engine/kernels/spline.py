"""The paper's spline kernel, which is a product with one factor for each input."""

import math
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Self

from svr_lab.engine.arrays import Floats
from svr_lab.engine.errors import Refusal
from svr_lab.engine.kernels.expression import INDEX, X, Z, greater, inner, maximum, minimum, symbol
from svr_lab.engine.kernels.kernel import Term
from svr_lab.engine.kernels.polynomial import HIGHEST_DEGREE

MOST_KNOTS = 2000

_LOW, _HIGH, _DEGREE, _KNOTS = map(symbol, ("low", "high", "degree", "knots"))
_GAPS = maximum(_KNOTS - 1, 1)
_EVEN = _LOW + INDEX * ((_HIGH - _LOW) / _GAPS)
# The last knot is the span's end to the last digit, since at degree 0 the kernel jumps there.
_KNOT = _EVEN + greater(INDEX, _GAPS - 0.5) * (_HIGH - _EVEN)
# 0⁰ is 1, which a spreadsheet would not know.
_POWERS = (X * greater(INDEX, 0) + greater(1, INDEX)) ** INDEX
_U, _V = ((value - _LOW) * (1 / (_HIGH - _LOW)) for value in (X, Z))
_M = maximum(minimum(minimum(_U, _V), 1), 0)


@dataclass(frozen=True)
class EvenKnots(Term):
    """Σ_{p ≤ degree} (xz)^p + Σ_s (x − t_s)₊^degree (z − t_s)₊^degree, for even knots t from `low` to `high`"""

    name, label = "knots", "Spline"
    pair = inner(_DEGREE + 1, _POWERS) + inner(_KNOTS, greater(X, _KNOT) * (X - _KNOT) ** _DEGREE)
    rough = False

    low: float
    high: float
    degree: int
    knots: int


@dataclass(frozen=True)
class InfiniteKnots(Term):
    """1 + uv + uvm − (u + v)m²/2 + m³/3, for x and z mapped to u and v in [0, 1], and m = min(u, v) clipped to it"""

    name, label = "infinite knots", "Spline"
    pair = 1 + _U * _V * (1 + _M) + _M * _M * (_M * (1 / 3) - (_U + _V) * 0.5)
    rough = False

    low: float
    high: float


@dataclass(frozen=True)
class Spline(Term):
    """`spans` has a (low, high) for each input. 0 `knots` means infinitely many, which needs degree 1."""

    name, label = "spline", "Spline"
    settings = ("degree", "knots")

    degree: int = 1
    knots: int = 100
    spans: tuple[tuple[float, float], ...] = ()

    def __post_init__(self) -> None:
        super().__post_init__()
        spanned = all(-math.inf < low < high < math.inf for low, high in self.spans)
        if not (0 <= self.degree <= HIGHEST_DEGREE and 0 <= self.knots <= MOST_KNOTS and spanned) or self.scales:
            raise ValueError("the spline kernel's degree, knots or spans are out of range")
        if self.knots == 0 and self.degree != 1:
            raise Refusal("The spline kernel with infinitely many knots must have degree 1.")

    @classmethod
    def parts(cls) -> tuple[type[Term], ...]:
        return EvenKnots, InfiniteKnots

    @classmethod
    def parameters(cls) -> tuple[str, ...]:
        return ()

    @cached_property
    def factors(self) -> tuple[Term, ...]:
        kind, rest = (EvenKnots, (self.degree, self.knots)) if self.knots else (InfiniteKnots, ())
        return tuple(
            kind(*span, *rest, columns=(int(column),), amplitude=1.0 if place else self.amplitude)
            for place, (column, span) in enumerate(zip(self.indices(len(self.spans)), self.spans, strict=True))
        )

    def suits(self, inputs: int) -> bool:
        return super().suits(inputs) and len(self.spans) == self.width(inputs)

    def fitted_to(self, x: Floats) -> Self:
        """A constant input gets a span of length 1."""
        if self.spans:
            return self
        x = x[:, self.indices(x.shape[1])]
        ends = zip(x.min(axis=0).tolist(), x.max(axis=0).tolist(), strict=True)
        return replace(self, spans=tuple((low, high if high > low else low + max(1, abs(low))) for low, high in ends))

    def own_low_rank(self, inputs: int, most: int) -> bool:
        return self.knots > 0 and (inputs == 1 or (self.knots + self.degree) ** min(inputs, 12) < 2 * most)
