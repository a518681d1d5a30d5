"""First guesses at warps, for the evidence to refine and cross-validation to judge."""

import math
from dataclasses import replace

import numpy as np

from svr_lab.engine.arrays import Bools, Floats
from svr_lab.engine.gp.geometry import KNEES, ORIGINS, Geometry
from svr_lab.engine.noise.shape import skew
from svr_lab.engine.svr.transform import Transform
from svr_lab.engine.tuning.given import standardising
from svr_lab.engine.tuning.proposal import Proposal

LEAST_SKEW = 0.5
LONG_TAIL = 1.0
# With this few inputs the rows can also tell where a warp should be centred, and an even input is worth trying.
FEW_INPUTS = 2
# A knee is at least this share of the way from the short end to the median.
LEAST_KNEE = 0.05
EVEN_KNEE = 1.5
KNEE_SPREAD = 1.5
ORIGIN_SPREAD = 1.0
TARGET_SHIFTS = np.array([0.01, 0.03, 0.1, 0.3, 1, 3])


def with_input_warps(geometry: Geometry, columns: Floats) -> Geometry | None:
    """A skewed input is bent like a logarithm from its short end, and an even one stretched about its middle."""
    skews, few = skew(columns), len(columns) <= FEW_INPUTS
    low, high = columns.min(axis=1), columns.max(axis=1)
    skewed = np.abs(skews) > LEAST_SKEW
    chosen = np.flatnonzero(_over_two_values(columns) & (skewed | few))
    if not len(chosen):
        return None
    middle = np.median(columns, axis=1)
    origins = np.where(skewed, np.where(skews > 0, low, high), middle)
    knees = np.where(skewed, _symmetrising_knees(np.abs(columns - origins[:, None])), EVEN_KNEE)
    geometry = geometry.freeing(KNEES, chosen, np.log(knees[chosen]), KNEE_SPREAD)
    return geometry.freeing(ORIGINS, chosen, origins[chosen], ORIGIN_SPREAD if few else 0)


def target_warp(proposal: Proposal) -> Transform | None:
    """For a skewed target whose errors grow towards its long tail, the warp that makes them most even."""
    y = proposal.study.samples.y
    lean = float(skew(proposal.target.forward(y)))
    if abs(lean) < LEAST_SKEW:
        return None
    side, end = math.copysign(1, lean), float(y.min() if lean > 0 else y.max())
    reach = float(np.abs(y - end).mean())
    sizes = np.abs(proposal.residuals / proposal.deviations)
    expected = np.maximum((y - proposal.errors - end) * side / reach, 0) + TARGET_SHIFTS[:, None]
    costs = np.log((sizes / expected).mean(axis=1)) + np.log(expected).mean(axis=1)
    if costs.min() > math.log(sizes.mean()):
        return None
    return _shifted_logarithm(y, end, side * float(TARGET_SHIFTS[costs.argmin()]) * reach)


def has_long_tail(values: Floats) -> bool:
    return bool(_over_two_values(values) and skew((values - values.min()) / np.ptp(values)) > LONG_TAIL)


def logarithm(values: Floats) -> Transform:
    """The warp that makes a long upper tail about symmetric. Other columns are hardly bent within their range."""
    low, length = float(values.min()), float(np.ptp(values))
    if not has_long_tail(values):
        return _shifted_logarithm(values, low, 2 * length)
    distances = (values - low) / length
    size = float(distances.std())
    return _shifted_logarithm(values, low, float(_symmetrising_knees(distances[None] / size)[0]) * size * length / 2)


def _over_two_values(values: Floats) -> Bools:
    low, high = values.min(axis=-1, keepdims=True), values.max(axis=-1, keepdims=True)
    return np.asarray(((values > low) & (values < high)).any(axis=-1))


def _shifted_logarithm(values: Floats, end: float, shift: float) -> Transform:
    """Bent this far short of the data, asinh has the slope of log(distance from the end + shift)."""
    knee = shift / math.sqrt(2)
    bend = Transform(origin=end - knee, knee=abs(knee))
    (standard,) = standardising(bend.forward(values)[:, None])
    return replace(bend, centre=standard.centre, gain=standard.gain)


def _symmetrising_knees(distances: Floats) -> Floats:
    """For each row of distances from the short end, about the shift that makes their logarithms symmetric."""
    places = np.round(np.array([0.05, 0.5, 0.95]) * (distances.shape[1] - 1)).astype(int)
    low, middle, high = np.sort(distances, axis=1)[:, places].T
    shifts = (middle**2 - low * high) / np.maximum(low + high - 2 * middle, 1e-12)
    # Where most rows lie at the end itself, there is no bulk to spread out.
    return np.where(middle > 0, np.clip(2 * shifts, LEAST_KNEE * middle, 2), 0.1)
