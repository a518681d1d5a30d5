"""The Matérn kernels of half-integer order: a polynomial in r times exp(−r), where r is in step with the distance."""

import math
from dataclasses import dataclass
from typing import ClassVar

from svr_lab.engine.kernels.distance import DistanceTerm
from svr_lab.engine.kernels.expression import ZERO, S, exp, sqrt
from svr_lab.engine.kernels.kernel import ABSOLUTE_DISTANCE


@dataclass(frozen=True)
class Matern(DistanceTerm):
    """r is (stretch · S) to the power 1/`power`, and `polynomial` lists the coefficients from the constant up."""

    stretch: ClassVar[float]
    polynomial: ClassVar[tuple[float, ...]]

    def __init_subclass__(cls) -> None:
        r, value = sqrt(cls.stretch * S) if cls.power == 2 else cls.stretch * S, ZERO
        for coefficient in reversed(cls.polynomial):
            value = value * r + coefficient
        cls.profile = value * exp(-r)

    @property
    def recurrence(self) -> tuple[float, tuple[float, ...]]:
        return math.pow(self.stretch * self.weights(1)[0], 1 / self.power), self.polynomial


@dataclass(frozen=True)
class Matern52(Matern):
    """(1 + r + r²/3) exp(−r), with r = √(10γ) ‖x − z‖"""

    name, label, suited_to = "matern52", "Matérn 5/2", "a fairly smooth function"
    stretch, polynomial = 10, (1, 1, 1 / 3)


@dataclass(frozen=True)
class Matern32(Matern):
    """(1 + r) exp(−r), with r = √(6γ) ‖x − z‖"""

    name, label, suited_to = "matern32", "Matérn 3/2", "a function with sharp bends"
    stretch, polynomial = 6, (1, 1)
    log_sharpness = -0.5


@dataclass(frozen=True)
class Laplacian(Matern):
    """exp(−γ ‖x − z‖₁)"""

    name, label, suited_to = "laplacian", "Laplacian", "a rough function"
    stretch, polynomial = 1, (1,)
    pair, power, log_sharpness = ABSOLUTE_DISTANCE, 1, -2.0
