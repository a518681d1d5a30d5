"""A function written as a sum of kernels."""

from dataclasses import dataclass

import numpy as np

from svr_lab.engine.arrays import Floats
from svr_lab.engine.progress import Progress
from svr_lab.engine.solvers.kernels import Kernel


@dataclass(frozen=True, eq=False)
class Expansion:
    """f(z) = Σ coefficientᵢ k(centreᵢ, z) + offset."""

    kernel: Kernel
    centres: Floats
    coefficients: Floats
    offset: float

    def __call__(self, z: Floats, progress: Progress | None = None) -> Floats:
        from svr_lab.engine.solvers.evaluation import add_sums

        values = np.zeros(len(z))
        if len(self.centres):
            arrays = (np.ascontiguousarray(array, float) for array in (self.centres, self.coefficients, z))
            centres, coefficients, targets = arrays
            add_sums(self.kernel, centres, coefficients, targets, values, progress or Progress())
        return values + self.offset
