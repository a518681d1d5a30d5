"""The one problem that every formulation becomes, and its solution.

    minimise  ½ βᵀ(K + D)β − yᵀβ + Σ εᵢ|βᵢ|    subject to  Σ βᵢ = 0,  |βᵢ| ≤ Uᵢ

For ν-SVR a budget Σ|βᵢ| ≤ ν ΣUᵢ takes the place of the ε term, and ε is its multiplier.
"""

from dataclasses import dataclass

import numpy as np

from svr_lab.engine.arrays import Floats
from svr_lab.engine.solvers.expansion import Expansion
from svr_lab.engine.solvers.kernels import Kernel


@dataclass(frozen=True, eq=False)
class DualProblem:
    kernel: Kernel
    x: Floats
    y: Floats
    epsilon: Floats
    bound: Floats
    diagonal: Floats
    budget: float | None = None

    @property
    def spread(self) -> float:
        """The targets' standard deviation, but no less than their rounding error, and never 0."""
        mean = float(self.y.sum()) / len(self.y)
        return max(float(np.sqrt(np.square(self.y - mean).sum() / len(self.y))), 1e-12 * abs(mean)) or 1.0


@dataclass(frozen=True, eq=False)
class Solution:
    """A certified optimum. `epsilon` is each row's half-width, which for ν is found by the solver."""

    beta: Floats
    function: Expansion
    fitted: Floats
    epsilon: Floats
    primal: float
    dual: float
    solver: str
    violation: float
