"""The climb to the likelihood's maximum, by damped Newton steps with the average information as curvature."""

import math

import numpy as np

from svr_lab.engine.arrays import Floats
from svr_lab.engine.gp.evidence import Evidence
from svr_lab.engine.gp.hyperparameters import RIDGE, Hyperparameters
from svr_lab.engine.gp.rows import Rows
from svr_lab.engine.progress import Progress

# Below this the kernel matrix is too near singular for double precision.
LEAST_RIDGE = 1e-9
LONGEST_STEP = 2.0
# A gain in log-likelihood of less than this for each specimen is not worth a step.
GAIN_FOR_A_SPECIMEN = 0.008


def climb(start: Hyperparameters, rows: Rows, progress: Progress, steps: int, enough: float = 0.0) -> Evidence:
    """Stops once the next step promises less than `enough` in log-likelihood. The ridge must be the first group."""
    from svr_lab.engine.gp.reml import Likelihood

    specimens = len(rows.y) if rows.specimens is None else int(rows.specimens.max()) + 1
    likelihood, enough = Likelihood(start, rows), enough or min(max(specimens * GAIN_FOR_A_SPECIMEN, 0.3), 2.0)
    best, damping = likelihood(start, progress), 0.0
    for _ in range(steps if len(best.gradient) else 0):
        step, promised = _step(best, damping)
        if not promised >= enough:
            break
        trial = likelihood(best.hyperparameters.at(best.hyperparameters.vector + step), progress)
        gained = best.cost - trial.cost
        damping = damping / 4 if gained > promised / 4 else max(4 * damping, promised / float(step @ step))
        if gained > 0:
            best = trial
    return best


def _step(at: Evidence, damping: float) -> tuple[Floats, float]:
    curvature, ridge = at.information + np.diag(at.prior_precision), at.hyperparameters.groups[RIDGE]
    values, vectors = np.linalg.eigh(curvature)
    along = at.gradient @ vectors
    # Each principal direction is held to the longest step by itself, so that a flat one can't stall the rest.
    step = -vectors @ np.clip(along / (np.maximum(values, 1e-6) + damping), -LONGEST_STEP, LONGEST_STEP)
    if ridge.free and step[0] < (floor := math.log(LEAST_RIDGE) - ridge.values[0]):
        rest = curvature[1:, 1:] + damping * np.eye(len(step) - 1)
        step[0] = floor
        step[1:] = np.clip(-np.linalg.solve(rest, at.gradient[1:] + curvature[1:, 0] * floor), -1, 1)
    return step, float(-step @ (at.gradient + curvature @ step / 2))
