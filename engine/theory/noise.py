"""The noise models by name, each scaled to unit variance."""

import math
from dataclasses import dataclass
from functools import lru_cache

import numpy as np

from svr_lab.engine.arrays import Floats
from svr_lab.engine.errors import Refusal
from svr_lab.engine.theory.noise_model import NoiseModel
from svr_lab.engine.theory.noise_spec import NoiseSpec
from svr_lab.engine.theory.quadrature import fisher_information

NOISE_LABELS = {
    "gaussian": "Gaussian",
    "laplace": "Laplace",
    "polynomial": "Polynomial",
    "student-t": "Student t",
    "logistic": "Logistic",
    "uniform": "Uniform",
    "mixture": "Gaussian mixture",
    "formula": "Own formula",
}
NOISE_NAMES = tuple(NOISE_LABELS)

# How many times wider a mixture's contaminating part is than the rest.
CONTAMINATION_WIDTH = 3.0


@dataclass(frozen=True)
class Shape:
    """The one parameter of a family of noise models."""

    label: str
    meaning: str
    default: float
    low: float
    high: float


SHAPES = {
    "polynomial": Shape("p", "The exponent p of polynomial noise", 3.0, 0.2, 100.0),
    "student-t": Shape("d.f.", "The number of degrees of freedom of Student t noise", 5.0, 2.1, 1000.0),
    "mixture": Shape("Share", "The contaminated share of a Gaussian mixture", 0.1, 0.001, 0.5),
}


@lru_cache(maxsize=256)
def noise_model(spec: NoiseSpec) -> NoiseModel:
    if spec.name not in NOISE_NAMES:
        raise Refusal(f"There is no noise model named “{spec.name}”; choose from {', '.join(NOISE_NAMES)}.")
    if spec.name == "formula":
        from svr_lab.engine.theory.own_density import typed_noise

        return typed_noise(spec.formula)
    if spec.name not in SHAPES:
        return {"gaussian": _gaussian, "laplace": _laplace, "logistic": _logistic, "uniform": _uniform}[spec.name]()
    shape = SHAPES[spec.name]
    value = shape.default if spec.shape is None else spec.shape
    if not shape.low <= value <= shape.high:
        raise Refusal(f"{shape.meaning} must be from {shape.low:g} to {shape.high:g}, not {value:g}.")
    return {"polynomial": _polynomial, "student-t": _student, "mixture": _mixture}[spec.name](value)


def _log_normal(xi: Floats, sigma: float = 1.0) -> Floats:
    return -0.5 * (xi / sigma) ** 2 - math.log(sigma * math.sqrt(2 * math.pi))


def _gaussian() -> NoiseModel:
    return NoiseModel("Gaussian", _log_normal, 1.0, sampler=lambda rng, size: rng.standard_normal(size))


def _laplace() -> NoiseModel:
    scale = math.sqrt(0.5)
    return NoiseModel(
        "Laplace",
        lambda xi: -xi / scale - math.log(2 * scale),
        fisher=2.0,
        slope_at_zero=-1.0,
        sampler=lambda rng, size: rng.laplace(0, scale, size),
    )


def _logistic() -> NoiseModel:
    scale = math.sqrt(3) / math.pi
    return NoiseModel(
        "Logistic",
        lambda xi: -xi / scale - 2 * np.log1p(np.exp(-xi / scale)) - math.log(scale),
        fisher=1 / (3 * scale**2),
        sampler=lambda rng, size: rng.logistic(0, scale, size),
    )


def _uniform() -> NoiseModel:
    reach = math.sqrt(3)
    return NoiseModel(
        "Uniform",
        lambda xi: np.full_like(xi, -math.log(2 * reach)),
        fisher=None,
        sampler=lambda rng, size: rng.uniform(-reach, reach, size),
        reach=reach,
    )


def _polynomial(p: float) -> NoiseModel:
    """φ ∝ exp(−|ξ/β|ᵖ)."""
    beta = math.sqrt(math.gamma(1 / p) / math.gamma(3 / p))
    peak = p / (2 * beta * math.gamma(1 / p))

    def sampler(rng: np.random.Generator, size: int) -> Floats:
        # A gamma variate of shape 1/p underflows for large p; this mixture of uniforms has the same law.
        return beta * rng.gamma(1 + 1 / p, size=size) ** (1 / p) * rng.uniform(-1, 1, size)

    return NoiseModel(
        f"Polynomial, p = {p:.3g}",
        lambda xi: math.log(peak) - (xi / beta) ** p,
        fisher=(p / beta) ** 2 * math.gamma(2 - 1 / p) / math.gamma(1 / p) if p > 0.5 else None,
        slope_at_zero=0.0 if p > 1 else -peak / beta if p == 1 else -math.inf,
        sampler=sampler,
    )


def _student(freedom: float) -> NoiseModel:
    spread = freedom - 2
    log_peak = math.lgamma((freedom + 1) / 2) - math.lgamma(freedom / 2) - math.log(math.pi * spread) / 2
    return NoiseModel(
        f"Student t, {freedom:.3g} d.f.",
        lambda xi: log_peak - (freedom + 1) / 2 * np.log1p(xi**2 / spread),
        fisher=freedom * (freedom + 1) / (spread * (freedom + 3)),
        sampler=lambda rng, size: rng.standard_t(freedom, size) * math.sqrt(spread / freedom),
    )


def _mixture(share: float) -> NoiseModel:
    narrow = 1 / math.sqrt(1 - share + share * CONTAMINATION_WIDTH**2)
    wide = narrow * CONTAMINATION_WIDTH

    def log_profile(xi: Floats) -> Floats:
        return np.logaddexp(math.log1p(-share) + _log_normal(xi, narrow), math.log(share) + _log_normal(xi, wide))

    return NoiseModel(
        f"Gaussian mixture, {100 * share:.3g}% wide",
        log_profile,
        fisher=fisher_information(log_profile),
        sampler=lambda rng, size: rng.standard_normal(size) * np.where(rng.random(size) < share, wide, narrow),
    )
