"""What the user has fixed. A setting that is None is chosen from the data."""

import math
from dataclasses import dataclass
from typing import Literal

from svr_lab.engine.errors import Refusal
from svr_lab.engine.solvers.kernels import KERNEL_NAMES, KernelName
from svr_lab.engine.theory.noise_spec import NoiseSpec

SolverName = Literal["auto", "qp"]

# field: (its name in a message, lowest, highest, whether the lowest is allowed)
RANGES: dict[str, tuple[str, float, float, bool]] = {
    "epsilon": ("ε", 0, math.inf, True),
    "nu": ("ν", 0, 1, False),
    "C": ("C", 0, math.inf, False),
    "gamma": ("γ", 0, math.inf, False),
    "degree": ("The degree", 0, 20, True),
    "coef0": ("coef0", 0, math.inf, True),
    "knots": ("The number of knots", 0, 2000, True),
    "slack": ("The slack norm", 1, 2, True),
    "tol": ("The tolerance", 0, 1, False),
    "seed": ("The seed", 0, math.inf, True),
}


@dataclass(frozen=True)
class Settings:
    """ε is in the target's units. C and γ apply to the standardised data, unless `scale` is off."""

    kernel: KernelName | None = None
    gamma: float | None = None
    degree: int | None = None
    coef0: float | None = None
    knots: int | None = None
    C: float | None = None
    epsilon: float | None = None
    nu: float | None = None
    slack: int | None = None
    noise: NoiseSpec | None = None
    scale: bool = True
    solver: SolverName = "auto"
    tol: float | None = None
    seed: int = 0

    def __post_init__(self) -> None:
        for field, (name, low, high, closed) in RANGES.items():
            value = getattr(self, field)
            if value is None or (math.isfinite(value) and low <= value <= high and (closed or value > low)):
                continue
            lower = f"at least {low:g}" if closed else f"above {low:g}"
            upper = f" and at most {high:g}" if high < math.inf else ""
            raise Refusal(f"{name} must be a number {lower}{upper}, not {value:g}.")
        if self.kernel is not None and self.kernel not in KERNEL_NAMES:
            raise Refusal(f"There is no kernel named “{self.kernel}”.")
        if self.nu is not None and self.epsilon is not None:
            raise Refusal("Give either ε or ν, since ν-SVR finds its own ε.")
        if self.nu is not None and self.slack == 2:
            raise Refusal("ν-SVR works only with 1-norm slack.")
