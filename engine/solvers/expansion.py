"""A function written as a sum of kernels."""

from dataclasses import dataclass

import numpy as np

from engine.arrays import Floats
from engine.solvers.kernels import Kernel


@dataclass(frozen=True, eq=False)
class Expansion:
    """f(z) = Σ coefficientᵢ k(centreᵢ, z) + offset."""

    kernel: Kernel
    centres: Floats
    coefficients: Floats
    offset: float

    def __call__(self, z: Floats) -> Floats:
        values = np.empty(len(z))
        step = max(1, 2**17 // max(len(self.centres), 1))
        for first in range(0, len(z), step):
            values[first : first + step] = self.kernel.matrix(z[first : first + step], self.centres) @ self.coefficients
        return values + self.offset
