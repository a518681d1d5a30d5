"""What the user has fixed. A setting that is None is chosen from the data."""

import math
from dataclasses import dataclass
from typing import Literal

from svr_lab.engine.errors import Refusal
from svr_lab.engine.kernels import KERNEL_NAMES
from svr_lab.engine.kernels.polynomial import HIGHEST_DEGREE
from svr_lab.engine.kernels.spline import MOST_KNOTS
from svr_lab.engine.theory.noise_spec import NoiseSpec

SolverName = Literal["auto", "qp"]
Direction = Literal["up", "down", "no"]
# A slope along every number; one input's own effect, of any shape; and what the inputs do together.
TermKind = Literal["line", "effect", "joint"]
UNBOUNDED = (-math.inf, math.inf)
# Squares and products of numbers up to this, and down to its inverse, can be worked with.
LARGEST_NUMBER = 1e200

# field: (its name in a message, lowest, highest, whether the lowest is allowed)
RANGES: dict[str, tuple[str, float, float, bool]] = {
    "epsilon": ("ε", 0, LARGEST_NUMBER, True),
    "nu": ("ν", 0, 1, False),
    "C": ("C", 0, math.inf, False),
    "gamma": ("γ", 0, math.inf, False),
    "degree": ("The degree", 0, HIGHEST_DEGREE, True),
    "coef0": ("coef0", 0, math.inf, True),
    "knots": ("The number of knots", 0, MOST_KNOTS, True),
    "slack": ("The slack norm", 1, 2, True),
    "tol": ("The tolerance", 0, 1, False),
    "seed": ("The seed", 0, math.inf, True),
}


@dataclass(frozen=True)
class Settings:
    """ε is in the target's units. C and γ apply to the standardised data, unless `scale` is off.

    `monotone` pairs the name of an input, or "" for every one, with a direction. `log` names the columns that get a
    logarithmic scale. The noise is `proportional` to the signal or not, and `range` bounds the target.
    `terms` has a kind of term, its input's name for an effect and else "", and whether the sum must have it or lack it.
    `periods` pairs the name of an input, or "" for the one that is time, with a cycle's length, or 0 for no cycle.
    A length is in the input's units, which for a date are days.
    `spectrum` names the inputs that are the channels of one spectrum, or is empty to say that none are.
    """

    kernel: str | None = None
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
    specimens: Literal["rows", "replicates"] | None = None
    monotone: tuple[tuple[str, Direction], ...] = ()
    log: tuple[str, ...] = ()
    proportional: bool | None = None
    range: tuple[float, float] | None = None
    terms: tuple[tuple[TermKind, str, bool], ...] = ()
    periods: tuple[tuple[str, float], ...] = ()
    spectrum: tuple[str, ...] | None = None

    def __post_init__(self) -> None:
        for field, (name, low, high, closed) in RANGES.items():
            value = getattr(self, field)
            if value is None or (math.isfinite(value) and low <= value <= high and (closed or value > low)):
                continue
            lower = f"at least {low:g}" if closed else f"above {low:g}"
            upper = f" and at most {high:g}" if high < LARGEST_NUMBER or value > high else ""
            raise Refusal(f"{name} must be a number {lower}{upper}, not {value:g}.")
        if self.kernel is not None and self.kernel not in KERNEL_NAMES:
            raise Refusal(f"There is no kernel named “{self.kernel}”.")
        if self.nu is not None and self.epsilon is not None:
            raise Refusal("Give either ε or ν, since ν-SVR finds its own ε.")
        if self.nu is not None and self.slack == 2:
            raise Refusal("ν-SVR works only with 1-norm slack.")
        for _, length in self.periods:
            if not 0 <= length < LARGEST_NUMBER:
                raise Refusal(f"The length of a cycle must be a number above 0, not {length:g}.")
        if self.range and not self.range[0] < self.range[1]:
            raise Refusal(
                f"The target's range must run from low to high, not from {self.range[0]:g} to {self.range[1]:g}."
            )
