"""Which new rows lie outside the data that a model was fitted to."""

import numpy as np

from svr_lab.engine.arrays import Bools, Floats
from svr_lab.engine.data.samples import Samples
from svr_lab.engine.svr.preparation import UNPREPARED, Preparation

# A value that has been through a text file may differ from the range's end in its last digits.
_SLACK = 1e-9
_RIDGE = 1e-3
_MOST_JOINT_INPUTS = 500
_BLOCK = 50_000


def beyond_range(samples: Samples, x: Floats) -> Bools:
    """For each cell of `x`, whether it is outside its input's fitted range, or a category that no row had."""
    low, high = samples.ends
    slack = _SLACK * (high - low)
    beyond = (x < low - slack) | (x > high + slack)
    for index, heading in enumerate(samples.inputs):
        if heading.kind == "category":
            beyond[:, index] = ~np.isin(x[:, index], samples.x[:, index]) & ~np.isnan(x[:, index])
    return beyond


def unlike_fitted_rows(samples: Samples, x: Floats, preparation: Preparation = UNPREPARED) -> Bools:
    """Rows that combine their inputs as no fitted row does, such as a tall and very light person.

    A row is marked if its leverage exceeds that of every fitted row, each judged without itself. So a row inside
    the fitted rows' convex hull is never marked, and a fresh one like them about once in n times.
    Rows are judged as they are prepared, so a spectrum is judged by its components.
    """
    samples, x = preparation.samples(samples), preparation(x)
    spread = samples.x.std(axis=0)
    used = np.flatnonzero((spread > 0) & [heading.kind != "category" for heading in samples.inputs])
    if not 2 <= len(used) <= _MOST_JOINT_INPUTS:
        return np.zeros(len(x), bool)
    centre = samples.x.mean(axis=0)[used]

    def standardised(rows: Floats) -> list[Floats]:
        return [(rows[start : start + _BLOCK, used] - centre) / spread[used] for start in range(0, len(rows), _BLOCK)]

    fitted = standardised(samples.x)
    inverse = np.linalg.inv(sum(block.T @ block for block in fitted) + _RIDGE * np.eye(len(used)))

    def leverage(blocks: list[Floats]) -> Floats:
        return np.concatenate([np.zeros(0), *(((block @ inverse) * block).sum(axis=1) for block in blocks)])

    highest = min(leverage(fitted).max() + 1 / len(samples), 1 - 1e-12)
    return leverage(standardised(x)) + 1 / len(samples) > highest / (1 - highest)
