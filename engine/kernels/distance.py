"""What the kernels that fall off with distance have in common."""

from dataclasses import dataclass
from typing import ClassVar

from svr_lab.engine.kernels.kernel import SQUARED_DISTANCE, Term


@dataclass(frozen=True)
class DistanceTerm(Term):
    """With a length scale ℓ, γ is 1/(power · ℓ^power). The search gives such a kernel a length for each input."""

    pair = SQUARED_DISTANCE
    stationary = True
    settings = ("gamma",)
    power: ClassVar[int] = 2
    # About the log of 1/ℓ at which it fits the same function as Matérn 5/2 does at ℓ = 1.
    log_sharpness: ClassVar[float] = 0.0
    # The functions that it suits, in plain words.
    suited_to: ClassVar[str]

    gamma: float = 1.0
