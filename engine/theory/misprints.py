"""The paper's printed results, and where they differ from what its definitions give."""

import math
from dataclasses import dataclass

from svr_lab.engine.theory.efficiency import analyse, optimum
from svr_lab.engine.theory.noise import noise_model
from svr_lab.engine.theory.noise_spec import NoiseSpec

PRINTED_TAU = 0.6166
PRINTED_BEST_EPSILON = 0.18


@dataclass(frozen=True)
class Misprint:
    place: str
    printed: str
    right: str
    remark: str


def misprints() -> tuple[Misprint, ...]:
    gaussian = noise_model(NoiseSpec())
    best = optimum(gaussian)
    lost = 1 / best.variance - 1 / analyse(gaussian, PRINTED_TAU).variance
    return (
        Misprint("Gaussian optimum", f"ε/σ = {PRINTED_TAU}", f"ε/σ = {best.tau:.6f}", f"e differs by only {lost:.5f}"),
        Misprint(
            "Eq. 11",
            f"factor 2π, so e = {1 / best.variance / 4:.4f}",
            f"factor π/2, so e = {1 / best.variance:.4f}",
            f"at ε = 0 this gives the median's 2/π = {2 / math.pi:.4f}",
        ),
        Misprint("Eq. 12", "factor 4", "factor p", "p = 2 then agrees with the Gaussian"),
        Misprint("Polynomial density", "exp(−(ξ/β)ᵖ)", "exp(−|ξ/β|ᵖ)", "needed for ξ < 0"),
        Misprint("Eq. 14, middle term", "φ(τ)", "φ(τ)²", "the last term is right"),
        Misprint("Opening of section 3", "ε ∝ variance", "ε ∝ standard deviation", "e depends on ε/σ alone"),
        Misprint("Laplacian case", "σ", "σ/√2", "its σ is the scale, not the standard deviation"),
    )
