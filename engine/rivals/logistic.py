"""The four-parameter logistic of one input, by least squares: in its logarithm or in itself, whichever fits better."""

from itertools import product

import numpy as np

from svr_lab.engine.arrays import Floats
from svr_lab.engine.rivals.features import Task
from svr_lab.engine.svr.transform import logistic

# The middle and the logarithm of the steepness, on an axis along which the rows run from 0 to 1.
STARTS = tuple(product(np.linspace(-0.25, 1.25, 13), np.log([2, 5, 12, 30, 80])))
BOUNDS = ((-3, np.log(0.1)), (4, np.log(1000)))


def predict_logistic(task: Task) -> Floats:
    x = task.x[:, 0]
    with np.errstate(divide="ignore"):  # a blank lies at −∞, on the asymptote
        axes = [x, np.log(x)] if x.min() >= 0 and task.known.x.max() > 0 else [x]
    return min((_fitted(task, axis) for axis in axes), key=lambda found: found[0])[1]


def _fitted(task: Task, axis: Floats) -> tuple[float, Floats]:
    """The sum of squares, and the predictions. The two asymptotes are linear, so only the other two are searched."""
    from scipy.optimize import least_squares

    known, roots = len(task.known), np.sqrt(task.weights)
    finite = axis[:known][np.isfinite(axis[:known])]
    places = (axis - finite.min()) / (np.ptp(finite) or 1.0)

    def curve(shape: Floats) -> Floats:
        basis = np.column_stack([np.ones(len(places)), logistic((places - shape[0]) * np.exp(shape[1]))])
        return basis @ np.linalg.lstsq(basis[:known] * roots[:, None], task.y * roots, rcond=1e-10)[0]

    def residuals(shape: Floats) -> Floats:
        return (curve(shape)[:known] - task.y) * roots

    start = min(np.array(STARTS), key=lambda shape: float(np.square(residuals(shape)).sum()))
    best = least_squares(residuals, start, bounds=BOUNDS)
    return best.cost, curve(best.x)[known:]
