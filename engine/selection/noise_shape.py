"""Which noise model the residuals follow, and at what size, with outliers set aside."""

import math
from dataclasses import dataclass

import numpy as np

from engine.arrays import Bools, Floats
from engine.theory.noise import noise_model
from engine.theory.noise_spec import NoiseSpec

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
# Where most rows are predicted exactly, as on a plateau, the others are not thereby outliers.
LEAST_SIZE = 0.1
SIZES = np.geomspace(0.7, 1.9, 13)
MEDIAN_OF_ABSOLUTE_GAUSSIAN = 0.6745


@dataclass(frozen=True, eq=False)
class NoiseShape:
    """`size` is the standard deviation of the residuals other than the `outliers`."""

    spec: NoiseSpec
    size: float
    outliers: Bools


def robust_size(residuals: Floats) -> float:
    """A standard deviation that outliers don't move."""
    return float(np.median(np.abs(residuals))) / MEDIAN_OF_ABSOLUTE_GAUSSIAN


def noise_shape(residuals: Floats) -> NoiseShape:
    """For residuals in units of their expected size.

    By maximum likelihood, where each row comes from the shape or, if that is likelier, from a thin even spread.
    """
    size = max(robust_size(residuals), LEAST_SIZE)
    if len(residuals) < FEWEST_ROWS:
        return NoiseShape(SHAPES[0], 1.0, np.zeros(len(residuals), bool))
    relative = np.abs(residuals) / size
    share = max(int((relative > 4).sum()), 0.1) / len(relative)
    floor = math.log(share / (2 * max(relative.max(), 8)))
    trials = relative / SIZES[:, None]
    densities = np.array([noise_model(spec).log_density(trials) for spec in SHAPES]) - np.log(SIZES)[:, None]
    likelihoods = np.maximum(densities, floor).sum(axis=2)
    likelihoods[0] += MARGIN
    shape, best = np.unravel_index(likelihoods.argmax(), likelihoods.shape)
    outliers = densities[shape, best] < floor
    found = size * SIZES[best] if shape else math.sqrt(np.mean(residuals[~outliers] ** 2))
    return NoiseShape(SHAPES[shape], max(float(found), LEAST_SIZE), outliers)
