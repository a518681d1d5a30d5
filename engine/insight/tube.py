"""A fit as the efficiency theory sees it: one noise model, one σ and one τ = ε/σ."""

import math
from dataclasses import dataclass

import numpy as np

from svr_lab.engine.arrays import Floats, Ints
from svr_lab.engine.svr.fit import Fit
from svr_lab.engine.svr.settings import Settings
from svr_lab.engine.theory.noise import noise_model
from svr_lab.engine.theory.noise_model import NoiseModel
from svr_lab.engine.theory.noise_spec import NoiseSpec
from svr_lab.engine.validation.result import Result

MOST_ROWS = 2_000
# A σ below this share of the target is rounding error, not noise.
ROUNDING = 1e-14
LOPSIDED = "The noise is lopsided, and the theory gives an efficiency only for symmetric noise."


@dataclass(frozen=True, eq=False)
class Tube:
    """`tau` is None while there is no fit, and for data without noise. `sigma` is in the target's `unit`.

    `lopsided` noise doesn't follow `spec`, and the theory, which needs symmetry, gives it no efficiency.
    """

    spec: NoiseSpec
    slack: int
    sigma: float = 0.0
    tau: float | None = None
    unit: str = ""
    lopsided: bool = False

    @property
    def noise(self) -> NoiseModel:
        return noise_model(self.spec)

    @property
    def label(self) -> str:
        return "lopsided" if self.lopsided else self.noise.label


def tube_of(result: Result | None, settings: Settings) -> Tube:
    """What the user has fixed comes first, so that a dragged marker never waits for a slow fit."""
    if result is None:
        return Tube(settings.noise or NoiseSpec(), settings.slack or 1)
    plan = result.fit.model.plan
    sigma, epsilon = plan.noise.sigma, plan.epsilon if settings.epsilon is None else settings.epsilon
    if sigma <= ROUNDING * abs(result.fit.samples.y[0]):
        sigma = 0.0
    tau = epsilon / sigma if sigma else None
    unit, lopsided = result.fit.samples.target.unit, plan.noise.lopsided and settings.noise is None
    return Tube(settings.noise or plan.noise.spec, settings.slack or plan.slack, sigma, tau, unit, lopsided)


def levelled_errors(fit: Fit, predictions: Floats, most_rows: int = MOST_ROWS) -> Floats:
    """A picture of the noise: the errors of the rows that are values and not limits. A large table is sampled."""
    rows = np.flatnonzero(fit.samples.measured)
    return levelled_at(fit, predictions, rows[:: math.ceil(len(rows) / most_rows) or 1])


def levelled_at(fit: Fit, predictions: Floats, rows: Ints | slice) -> Floats:
    """Errors in the target's units, as if every row had the typical noise."""
    samples, model, target = fit.samples, fit.model, fit.model.plan.target
    errors = (target.forward(samples.y[rows]) - target.forward(predictions[rows])) * target.step
    if samples.errors is None:
        return errors / model.plan.noise.ratio(model.scaled(samples.x[rows]))
    return errors * np.median(samples.errors) / samples.errors[rows]
