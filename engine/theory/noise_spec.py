"""The name of a noise model, as settings and projects hold it."""

from dataclasses import dataclass


@dataclass(frozen=True)
class NoiseSpec:
    """`shape` is p, the degrees of freedom or a mixture's share; None takes the model's default."""

    name: str = "gaussian"
    shape: float | None = None
    formula: str = ""
