"""Allowing for filled cells in the conformal scores and in the intervals."""

from statistics import NormalDist

import numpy as np

from svr_lab.engine.arrays import Floats, root_mean_square
from svr_lab.engine.data.samples import Samples
from svr_lab.engine.preparing.gap_errors import gap_variances, split_errors
from svr_lab.engine.svr.model import Model
from svr_lab.engine.wording import count, number

FEWEST_TO_QUOTE = 10


def without_gap_errors(model: Model, samples: Samples, held_out: Floats) -> tuple[float, Floats]:
    """The gap factor, and the predictions with their errors brought down to those of complete rows."""
    if not (variances := gap_variances(model, samples.x)).any():
        return 1.0, held_out
    target = model.plan.target
    y = target.forward(samples.y)
    errors = y - target.forward(held_out)
    own, factor = split_errors(errors, variances)
    return factor, target.backward(y - errors / np.sqrt(1 + factor * variances / own)) if own else held_out


def widened_for_gaps(model: Model, x: Floats, half_width: Floats, level: float, factor: float) -> Floats:
    return np.hypot(half_width, NormalDist().inv_cdf((1 + level) / 2) * np.sqrt(factor * gap_variances(model, x)))


def gap_notes(samples: Samples, held_out: Floats) -> list[str]:
    scored, gappy = samples.tells_against(held_out), np.isnan(samples.x).any(axis=1)
    parts = [(samples.y - held_out)[scored & among] for among in (~gappy, gappy)]
    if min(map(len, parts)) < FEWEST_TO_QUOTE:
        return []
    complete, others = (number(root_mean_square(part), samples.target.unit) for part in parts)
    return [
        f"The validated RMSE is {complete} on the {count(len(parts[0]), 'complete row')}, "
        f"and {others} on the {len(parts[1]):,} with empty cells."
    ]
