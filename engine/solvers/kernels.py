"""The kernels. With d = ‖x − z‖ and r = d √(2γ):

rbf        exp(−γ d²)
matern32   (1 + √3 r) exp(−√3 r)
matern52   (1 + √5 r + 5r²/3) exp(−√5 r)
laplacian  exp(−γ ‖x − z‖₁)
linear     x·z
poly       (γ x·z + coef0)^degree
spline     Π over inputs of  Σ_{p ≤ degree} (xz)^p + Σ_s (x − t_s)₊^degree (z − t_s)₊^degree
"""

from dataclasses import dataclass
from typing import Literal, get_args

KernelName = Literal["rbf", "matern32", "matern52", "laplacian", "linear", "poly", "spline"]
KERNEL_NAMES: tuple[KernelName, ...] = get_args(KernelName)


@dataclass(frozen=True)
class Kernel:
    """The spline's knots are even over `spans`, one (low, high) for each input; 0 knots means infinitely many."""

    name: KernelName = "rbf"
    gamma: float = 1.0
    degree: int = 3
    coef0: float = 0.0
    knots: int = 100
    spans: tuple[tuple[float, float], ...] = ()
