"""Values such as 9999 that stand far apart from all the rest of their column."""

import numpy as np

from engine.arrays import Bools, Floats

# How many times farther from the median than every ordinary value a wild one lies.
GAP = 15.0
LARGEST_SHARE = 0.2


def beyond_gap(values: Floats) -> Bools:
    """Marks the values past a wide gap. A long tail has no such gap, or is as lopsided before it as across it."""
    distances = np.abs(values - np.median(values))
    ordered = np.sort(distances)
    first = int(np.ceil((1 - LARGEST_SHARE) * len(values))) - 1
    typical = ordered[len(values) // 2]
    if len(values) < 8 or typical == 0:
        return np.zeros(len(values), bool)
    inner, outer = ordered[first:-1], ordered[first + 1 :]
    gaps = outer / inner > np.maximum(GAP, inner / typical)
    return distances > inner[gaps.argmax()] if gaps.any() else np.zeros(len(values), bool)


def wild_targets(z: Floats, y: Floats) -> Bools:
    """Far values of the target, unless they bear each other out as a real peak or step does."""
    wild = beyond_gap(y)
    found = np.flatnonzero(wild)
    # Measurements differ from each other, and a code for "no reading" does not.
    if len(found) < 2 or len(np.unique(y[found])) <= len(found) // 2:
        return wild
    asked = found[:: len(found) // 100 + 1]
    distances = np.einsum("ij,ij->i", z, z) - 2 * z[asked] @ z.T
    distances[np.arange(len(asked)), asked] = np.inf
    nearest = np.argpartition(distances, 2, axis=1)[:, :2]
    return wild & (wild[nearest].any(axis=1).mean() < 0.7)


def wild_inputs(features: Floats) -> Bools:
    """For each cell, whether it is one of a few far values in its column."""
    wild = np.zeros(features.shape, bool)
    distances = np.abs(features - np.median(features, axis=0))
    for feature in np.flatnonzero(distances.max(axis=0) > GAP * np.median(distances, axis=0)):
        far = beyond_gap(features[:, feature])
        wild[:, feature] = far & (far.mean() <= LARGEST_SHARE / 2)
    return wild
