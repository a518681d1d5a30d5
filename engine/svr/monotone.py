"""Where a monotone fit is held to its direction: along lines through the data, a little way past its ends."""

import numpy as np

from svr_lab.engine.arrays import Floats, thin
from svr_lab.engine.data.samples import Samples
from svr_lab.engine.solvers.problem import Rises
from svr_lab.engine.svr.plan import Plan

# As a share of the input's range, on its own axis.
MARGIN = 0.25
STEPS_OF_A_CURVE, STEPS_OF_A_LINE = 1024, 48
# With several inputs, lines pass through so many rows, and as many rows that are put together from others' values.
LINES = 200


def rises_of(samples: Samples, plan: Plan, scaled: Floats) -> Rises | None:
    parts = [_along(samples, plan, scaled, index, sign) for index, sign in plan.monotone]
    parts = [part for part in parts if len(part)]
    if not parts:
        return None
    return Rises(*(np.concatenate([getattr(part, name) for part in parts]) for name in ("starts", "ends", "lengths")))


def _along(samples: Samples, plan: Plan, scaled: Floats, index: int, sign: int) -> Rises:
    feature, alone = plan.place_of(index), len(samples.inputs) == 1
    transform, values = plan.inputs[feature], scaled[:, feature]
    if np.ptp(values) == 0:
        return Rises(scaled[:0], scaled[:0], values[:0])
    low, high = transform.axis.forward(np.array([samples.x[:, index].min(), samples.x[:, index].max()]))
    margin = MARGIN * (high - low) * alone
    low, high = transform.forward(transform.axis.backward(np.array([low - margin, high + margin])))
    grid, step = np.linspace(low, high, (STEPS_OF_A_CURVE if alone else STEPS_OF_A_LINE) + 1, retstep=True)
    if alone:
        # A rough kernel has its corners at the rows. Steps that are too short to have a slope are left out.
        grid[np.rint((values - low) / step).astype(int).clip(1, len(grid) - 2)] = values
        grid = np.unique(grid)
        grid = grid[np.diff(grid, prepend=-np.inf) > step / 10]
    bases = scaled[:1] if alone else _through(samples, plan, scaled)
    points = np.repeat(bases[:, None], len(grid), axis=1)
    points[:, :, feature] = grid
    before, after = (part.reshape(-1, scaled.shape[1]) for part in (points[:, :-1], points[:, 1:]))
    return Rises(*((before, after) if sign > 0 else (after, before)), np.tile(np.diff(grid), len(bases)))


def _through(samples: Samples, plan: Plan, scaled: Floats) -> Floats:
    donors = np.random.default_rng(0).integers(len(scaled), size=(LINES, len(samples.inputs)))[:, plan.owners]
    return np.unique(np.vstack([scaled[thin(len(scaled), LINES)], np.take_along_axis(scaled, donors, 0)]), axis=0)
