"""Finding inputs that a fit has overlooked."""

import math

import numpy as np

from svr_lab.engine.arrays import Floats, Ints

BINS = 6
FEWEST_ROWS = 30
# χ² with 5 degrees of freedom exceeds this about once in 1,000 times. Testing more inputs raises the bar.
SIGNIFICANCE = 20.0
MOST_FOUND = 10


def telling_features(columns: Floats, residuals: Floats) -> Ints:
    """The features, each a row of `columns`, along which the residuals' mean changes in any way, the clearest first."""
    rows = len(residuals)
    if rows < FEWEST_ROWS:
        return np.empty(0, np.int64)
    ranks = np.argsort(np.argsort(residuals)) - (rows - 1) / 2
    # Ties in a feature must not be ordered as the file is, which may follow the target.
    shuffled = np.random.default_rng(0).permutation(rows)
    ordered = ranks[shuffled][np.argsort(columns[:, shuffled], axis=1, kind="stable")]
    edges = np.arange(BINS + 1) * rows // BINS
    scores = (np.add.reduceat(ordered, edges[:-1], axis=1) ** 2 / np.diff(edges)).sum(axis=1) / ranks.var()
    found = np.argsort(-scores)[:MOST_FOUND]
    return found[scores[found] > SIGNIFICANCE + 2 * math.log(len(columns))]
