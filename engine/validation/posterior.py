"""The predictive variance of the Gaussian process that matches a curve, for when it has too few levels to hold out.

The noise is measured afresh from the fit's own residuals, so a poor fit gets a wide interval.
"""

from __future__ import annotations

from dataclasses import dataclass, replace
from weakref import WeakKeyDictionary

import numpy as np

from svr_lab.engine.arrays import Floats, Ints, ranks, thin
from svr_lab.engine.svr.fit import Fit
from svr_lab.engine.svr.loss import matching_ridge
from svr_lab.engine.svr.model import Model
from svr_lab.engine.svr.plan import Plan
from svr_lab.engine.svr.transform import Transform

MOST_ROWS = 600
# The prior variance of the intercept, in units of the kernel's; and of an S's middle, in widths, and its log width.
FREE_INTERCEPT, FREE_WARP = 30.0, 2.0
STEP, ROUNDING = 1e-5, 1e-12
WARP_MOVE = FREE_WARP**0.5 / (2 * STEP)
# The search's estimate of the noise counts for this many degrees of freedom, which matters where there are no others.
PRIOR_FREEDOM = 0.2
# With less, the doubt about the shape already allows for what Student's t would.
LEAST_FREEDOM = 2.5

_known: WeakKeyDictionary[Fit, Posterior] = WeakKeyDictionary()


@dataclass(frozen=True, eq=False)
class Posterior:
    """On the scaled target. A typical new reading has `variance`, of which `within` is its own and not its specimen's.

    The function is a sum of features with unit priors, in units of the typical noise: the kernel's at the `levels`,
    which `basis` makes independent, the intercept, and the moves of an S. `whitening` is the inverse of the Cholesky
    factor of their posterior precision. Unlike the kernel matrix, it keeps its digits over six decades.
    """

    model: Model
    levels: Floats
    basis: Floats
    whitening: Floats
    variance: float = 0.0
    within: float = 0.0
    freedom: float = 1.0

    @staticmethod
    def of(fit: Fit) -> Posterior:
        if fit not in _known:
            _known[fit] = _measure(fit)
        return _known[fit]

    @property
    def doubtful_freedom(self) -> float:
        """The part of the variance that is doubt about the shape is known only from the levels."""
        own, levels = self.model.plan.noise.doubt**-2, max(len(self.levels) - 2, 1)
        return 1 / (own**2 / self.freedom + (1 - own**2) / min(levels, self.freedom))

    def deviation(self, x: Floats, readings: Ints | int = 1) -> Floats:
        """Of the mean of so many readings of a new specimen, about the prediction."""
        features, beyond = _features(self.model, self.levels, self.basis, x)
        unknown = np.square(features @ self.whitening).sum(axis=1) + beyond
        noise = self.model.plan.noise
        own = self.variance * noise.doubt**2 - self.within * (1 - 1 / readings)
        return np.sqrt(own * noise.ratio(self.model.scaled(x)) ** 2 + self.variance * unknown)


def _features(model: Model, levels: Floats, basis: Floats, x: Floats) -> tuple[Floats, Floats]:
    """At raw rows. Also gives the prior variance that the features at the levels leave out."""
    plan, scaled = model.plan, model.scaled(x)
    own, whole = plan.kernel.matrix(scaled, levels) @ basis, plan.kernel.diagonal(scaled)
    beyond = np.maximum(whole * (1 - ROUNDING) - np.square(own).sum(axis=1), 0)
    intercept = np.full((len(x), 1), intercept_size(plan, levels))
    ridge, noise = matching_ridge(plan), plan.noise.sigma / plan.target.step
    return np.hstack([np.hstack([own, intercept]) / ridge**0.5, _warp_moves(model, x) / noise]), beyond / ridge


def intercept_size(plan: Plan, levels: Floats) -> float:
    return (FREE_INTERCEPT * float(plan.kernel.diagonal(levels).max())) ** 0.5


def moved_warps(transform: Transform) -> list[tuple[Transform, Transform]]:
    """An S with its middle moved a step each way, and with its width."""
    if (width := transform.width) is None:
        return []

    def moved(middle: float, stretch: float) -> Transform:
        return replace(transform, middle=transform.middle + middle * width, width=width * (1 + stretch))

    return [(moved(STEP, 0), moved(-STEP, 0)), (moved(0, STEP), moved(0, -STEP))]


def _warp_moves(model: Model, x: Floats) -> Floats:
    """How the curve would move with the middle and the width of its S, which were fitted to the same rows."""
    pairs = moved_warps(model.plan.inputs[0])
    moves = [model.function(up.forward(x)) - model.function(down.forward(x)) for up, down in pairs]
    return np.column_stack(moves) * WARP_MOVE if moves else np.zeros((len(x), 0))


def _measure(fit: Fit) -> Posterior:
    model, plan = fit.model, fit.model.plan
    kept = np.flatnonzero(fit.samples.measured & ~np.isin(fit.samples.rows, plan.set_aside))
    samples = fit.samples.take(kept[thin(len(kept), MOST_ROWS)])
    if not plan.noise.within and samples.specimens:  # copies add nothing
        samples = samples.take(np.unique(samples.specimens.labels, return_index=True)[1])
    scaled, count = model.scaled(samples.x), len(samples)
    sizes = plan.noise.ratio(scaled) if samples.errors is None else samples.errors / np.median(samples.errors)
    if samples.weights is not None:
        sizes = sizes / np.sqrt(samples.weights / np.median(samples.weights))
    shares = plan.noise.between and samples.specimens is not None
    labels = ranks(samples.specimens.labels) if shares and samples.specimens else np.arange(count)
    together, shared = labels[:, None] == labels, (plan.noise.between / plan.noise.sigma) ** 2 * bool(shares)
    noise = np.eye(count) * (1 - shared + ROUNDING) + together * shared
    levels = np.unique(scaled, axis=0)
    values, vectors = np.linalg.eigh(plan.kernel.matrix(levels, levels))
    basis = vectors[:, values > ROUNDING * values[-1]] / np.sqrt(values[values > ROUNDING * values[-1]])
    features, factor = _features(model, levels, basis, samples.x)[0] / sizes[:, None], np.linalg.cholesky(noise)
    whitened = np.linalg.solve(factor, features)
    whitening = np.linalg.inv(np.linalg.qr(np.vstack([whitened, np.eye(features.shape[1])]), "r"))

    # What the fit leaves of each row, and the freedom that is left to that, between specimens and within them.
    residuals = (plan.target.forward(samples.y) - model.function(scaled)) / sizes
    leaving = np.eye(count) - features @ whitening @ np.linalg.solve(factor.T, whitened @ whitening).T
    averaging, specimens = together / together.sum(axis=1), int(labels.max()) + 1
    means, typical = averaging @ residuals, (plan.noise.sigma / plan.target.step) ** 2
    readings, freedom = count / specimens, max(float(np.vdot(averaging, leaving)), 0) + PRIOR_FREEDOM
    of_a_mean = (means @ means / readings + PRIOR_FREEDOM * typical * (shared + (1 - shared) / readings)) / freedom
    if specimens == count:
        return Posterior(
            model, levels, basis, whitening, of_a_mean, of_a_mean * (1 - shared), max(freedom, LEAST_FREEDOM)
        )
    within = float(np.square(residuals - means).sum()) / (count - specimens)
    variance = of_a_mean + (rest := within * (1 - 1 / readings))
    freedom = variance**2 / (of_a_mean**2 / freedom + rest**2 / (count - specimens))
    return Posterior(model, levels, basis, whitening, variance, min(within, variance), max(freedom, LEAST_FREEDOM))
