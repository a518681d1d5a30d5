"""Every choice that a fit needs, with nothing left open."""

from dataclasses import dataclass

from svr_lab.engine.solvers.kernels import Kernel
from svr_lab.engine.svr.noise_level import NoiseLevel
from svr_lab.engine.svr.settings import SolverName
from svr_lab.engine.svr.transform import Transform


@dataclass(frozen=True, eq=False)
class Plan:
    """`inputs` has a transform for each feature. `epsilon` is the typical half-width in the target's units.

    `reasons` say in plain words why these values were chosen.
    """

    kernel: Kernel
    C: float
    epsilon: float
    inputs: tuple[Transform, ...]
    target: Transform
    noise: NoiseLevel
    nu: float | None = None
    slack: int = 1
    solver: SolverName = "auto"
    tol: float | None = None
    reasons: tuple[str, ...] = ()
