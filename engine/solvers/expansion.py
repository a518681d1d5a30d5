"""A function written as a sum of kernels."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from svr_lab.engine.arrays import Floats
from svr_lab.engine.kernels.kernel import Kernel
from svr_lab.engine.progress import Progress

# On a scaled target, coefficients of this length leave errors of about 1e-10.
LARGE_TERMS = 1e5


@dataclass(frozen=True, eq=False)
class Expansion:
    """f(z) = Σ coefficientᵢ k(centreᵢ, z) + offset."""

    kernel: Kernel
    centres: Floats
    coefficients: Floats
    offset: float

    @cached_property
    def cancels(self) -> bool:
        """Whether its terms are so large that rounding shows, unless k − 1 is summed in place of k."""
        size = float(np.abs(self.coefficients).max(initial=0)) * len(self.coefficients) ** 0.5
        return size > LARGE_TERMS and any(term.stationary for term in self.kernel.terms)

    def __call__(self, z: Floats, progress: Progress | None = None) -> Floats:
        from svr_lab.engine.solvers.evaluation import add_sums

        values = np.zeros(len(z))
        if len(self.centres):
            arrays = (np.ascontiguousarray(array, float) for array in (self.centres, self.coefficients, z))
            centres, coefficients, targets = arrays
            add_sums(self.kernel, centres, coefficients, targets, values, progress or Progress(), self.cancels)
        return values + self.offset
