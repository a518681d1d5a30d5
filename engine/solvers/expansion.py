"""A function written as a sum of kernels."""

from dataclasses import dataclass

from engine.arrays import Floats
from engine.solvers.kernels import Kernel


@dataclass(frozen=True, eq=False)
class Expansion:
    """f(z) = Σ coefficientᵢ k(centreᵢ, z) + offset."""

    kernel: Kernel
    centres: Floats
    coefficients: Floats
    offset: float
