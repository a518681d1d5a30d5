"""Which noise model the residuals follow, and at what size, with outliers set aside."""

import math
from dataclasses import dataclass

import numpy as np

from svr_lab.engine.arrays import Bools, Floats
from svr_lab.engine.theory.noise import noise_model
from svr_lab.engine.theory.noise_spec import NoiseSpec

SHAPES = (
    NoiseSpec("gaussian"),
    NoiseSpec("laplace"),
    NoiseSpec("student-t", 5.0),
    NoiseSpec("student-t", 3.0),
    NoiseSpec("polynomial", 4.0),
    NoiseSpec("polynomial", 8.0),
)
# The log-likelihood by which another shape must beat the Gaussian.
MARGIN = 3.0
FEWEST_ROWS = 20
GROUPS = 40
# Where most rows are predicted exactly, as on a plateau, the others are not thereby outliers.
LEAST_SIZE = 0.1
SIZES = np.geomspace(0.7, 1.9, 13)
# A heavy-tailed shape has much of its variance in values that were never seen. It may add this factor to the size.
UNSEEN_TAIL = 1.1
MEDIAN_OF_ABSOLUTE_GAUSSIAN = 0.6745
# In robust standard deviations.
OUTLIER_DISTANCE = 4.0
# Where this share of the targets is piled on a floor, such as zero, the noise can point only one way.
PILED_SHARE = 0.2
LEAST_SKEW = 0.4
# In standard errors.
SKEW_SIGNIFICANCE = 3.0


@dataclass(frozen=True, eq=False)
class NoiseShape:
    """`size` is the standard deviation of the residuals other than the `outliers`."""

    spec: NoiseSpec
    size: float
    outliers: Bools


def robust_size(residuals: Floats) -> float:
    """A standard deviation that outliers don't move."""
    sizes, count = np.sort(np.abs(residuals)), len(residuals)
    return float(sizes[count // 2] + sizes[(count - 1) // 2]) / 2 / MEDIAN_OF_ABSOLUTE_GAUSSIAN


def skew(values: Floats) -> Floats:
    centred = values - values.mean(axis=-1, keepdims=True)
    squares = centred * centred
    return (squares * centred).mean(axis=-1) / squares.mean(axis=-1) ** 1.5


def reading_step(y: Floats) -> float:
    """The least difference between readings, if they take few values."""
    values = np.unique(y)
    return float(np.diff(values).min()) if 1 < len(values) <= len(y) / 4 else 0.0


def is_piled(y: Floats) -> bool:
    return bool(max(np.mean(y == y.min()), np.mean(y == y.max())) > PILED_SHARE)


def is_lopsided(y: Floats, residuals: Floats) -> bool:
    """Whether the noise itself leans to one side, as that of counts and prices does. Outliers leave the bulk even."""
    size = robust_size(residuals)
    if len(y) < FEWEST_ROWS or size == 0:
        return False
    if is_piled(y):
        return True
    bulk = residuals[np.abs(residuals - np.median(residuals)) < OUTLIER_DISTANCE * size]
    return bool(abs(skew(bulk)) > max(LEAST_SKEW, SKEW_SIGNIFICANCE * math.sqrt(6 / len(bulk))))


def _summarised(sizes: Floats) -> tuple[Floats, Floats]:
    """The largest sizes as they are, and the rest as the means and counts of groups of neighbours."""
    ordered = np.sort(sizes)
    bulk = max(len(sizes) - GROUPS - int((sizes > OUTLIER_DISTANCE).sum()), 0)
    firsts = np.append(np.arange(0, bulk, bulk // GROUPS + 1), np.arange(bulk, len(sizes)))
    counts = np.append(firsts[1:], float(len(sizes))) - firsts
    return np.add.reduceat(ordered, firsts) / counts, counts


def noise_shape(residuals: Floats, rounding: float = 0.0) -> NoiseShape:
    """For residuals in units of their expected size, of readings that are rounded to steps of `rounding`.

    By maximum likelihood, where each row comes from the shape or, if that is likelier, from a thin even spread.
    """
    if rounding:  # ties would pass for readings without noise
        residuals = residuals + rounding * np.random.default_rng(0).uniform(-0.5, 0.5, len(residuals))
    size = max(robust_size(residuals), LEAST_SIZE)
    if len(residuals) < FEWEST_ROWS:
        return NoiseShape(SHAPES[0], 1.0, np.zeros(len(residuals), bool))
    relative = np.abs(residuals) / size
    share = max(int((relative > 4).sum()), 0.1) / len(relative)
    floor = math.log(share / (2 * max(relative.max(), 8)))
    values, counts = _summarised(relative)
    trials = values / SIZES[:, None]
    densities = np.array([noise_model(spec).log_density(trials) for spec in SHAPES]) - np.log(SIZES)[:, None]
    likelihoods = np.maximum(densities, floor) @ counts
    likelihoods[0] += MARGIN
    shape, best = np.unravel_index(likelihoods.argmax(), likelihoods.shape)
    outliers = relative >= values[densities[shape, best] < floor].min(initial=np.inf)
    found = size * SIZES[best] if shape else math.sqrt(np.mean(residuals[~outliers] ** 2))
    found = min(found, UNSEEN_TAIL * math.sqrt(np.mean(residuals**2)))
    return NoiseShape(SHAPES[shape], math.sqrt(max(found**2 - rounding**2 / 12, LEAST_SIZE**2)), outliers)
