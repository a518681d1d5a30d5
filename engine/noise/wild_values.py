"""Values such as 9999 that stand far apart from all the rest of their column."""

import math
from collections.abc import Callable

import numpy as np

from svr_lab.engine.arrays import Bools, Floats

# How many times farther from the median than every ordinary value a wild one lies.
GAP = 15.0
LEAST_GAP = 3.0
LARGEST_SHARE = 0.2
FEWEST_AGREEING = 4


def beyond_gap(values: Floats) -> Bools:
    """Marks the values past a wide gap. A long tail has no such gap, or is as lopsided before it as across it."""
    some = values[:: len(values) // 2000 + 1]
    middle = np.median(some)
    if max(values.max() - middle, middle - values.min()) <= GAP * np.median(np.abs(some - middle)):
        return np.zeros(len(values), bool)
    distances, inner, jumps, typical = _far_end(values)
    gaps = jumps > np.maximum(GAP, inner / typical)
    return distances > inner[gaps.argmax()] if gaps.any() else np.zeros(len(values), bool)


def has_stragglers(values: Floats) -> bool:
    """Whether the farthest values stand apart at all, even if too little to be called wild."""
    return bool((_far_end(values)[2] > LEAST_GAP).any())


def _far_end(values: Floats) -> tuple[Floats, Floats, Floats, float]:
    """The distances from the median; the largest in order, with the factor up to the next; and a typical one."""
    distances = np.abs(values - np.median(values))
    ordered = np.sort(distances)
    typical_place = len(values) // 2
    if ordered[typical_place] == 0:  # most values are the same, so the rest must show what is ordinary
        typical_place = len(values) - 1 - int(np.count_nonzero(ordered)) // 2
    first = max(math.ceil((1 - LARGEST_SHARE) * len(values)) - 1, typical_place)
    if len(values) < 8 or ordered[typical_place] == 0:
        return distances, ordered[:0], ordered[:0], 1.0
    return distances, ordered[first:-1], ordered[first + 1 :] / ordered[first:-1], float(ordered[typical_place])


def wild_targets(scaled_inputs: Callable[[], Floats], y: Floats) -> Bools:
    """Far values of the target, unless they bear each other out as a real peak or step does."""
    wild = beyond_gap(y)
    found = np.flatnonzero(wild)
    # Measurements differ from each other, and a code for "no reading" does not.
    if len(found) < 2 or len(np.unique(y[found])) <= len(found) // 2:
        return wild
    z, agreeing = scaled_inputs(), []
    for row in found[:: len(found) // 30 + 1]:
        distances = np.square(z - z[row]).sum(axis=1)
        distances[row] = np.inf
        agreeing.append(wild[np.argpartition(distances, 2)[:2]].any())
    return wild & (np.mean(agreeing) < 0.7)


def neighbours_agree(x: Floats, residuals: Floats) -> Bools:
    """Marks the rows in a stretch along x that all miss on one side. The residuals are in standard deviations."""
    order, agree = np.argsort(x, kind="stable"), np.zeros(len(x), bool)
    sides = np.sign(residuals[order]) * (np.abs(residuals[order]) > 2)
    stretches = np.r_[0, np.cumsum(sides[1:] != sides[:-1])]
    agree[order] = (sides != 0) & (np.bincount(stretches)[stretches] >= FEWEST_AGREEING)
    return agree


def wild_inputs(features: Floats) -> Bools:
    """For each cell, whether it is one of a few far values in its column."""
    wild = np.zeros(features.shape, bool)
    some = features[:: len(features) // 2000 + 1]
    middle = np.median(some, axis=0)
    furthest = np.maximum(features.max(axis=0) - middle, middle - features.min(axis=0))
    for feature in np.flatnonzero(furthest > GAP * np.median(np.abs(some - middle), axis=0)):
        far = beyond_gap(features[:, feature])
        wild[:, feature] = far & (far.mean() <= LARGEST_SHARE / 2)
    return wild
