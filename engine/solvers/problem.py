"""The one problem that every formulation becomes, and its solution.

    minimise  ½ βᵀ(K + D)β − yᵀβ + Σ εᵢ|βᵢ|    subject to  Σ βᵢ = 0,  |βᵢ| ≤ Uᵢ

For ν-SVR a budget Σ|βᵢ| ≤ ν ΣUᵢ takes the place of the ε term, and ε is its multiplier.
"""

from dataclasses import dataclass

from engine.arrays import Floats
from engine.solvers.expansion import Expansion
from engine.solvers.kernels import Kernel


@dataclass(frozen=True, eq=False)
class DualProblem:
    kernel: Kernel
    x: Floats
    y: Floats
    epsilon: Floats
    bound: Floats
    diagonal: Floats
    budget: float | None = None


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
