"""What the Python, C and workbook exports have in common."""

import math
from dataclasses import replace

import numpy as np

from svr_lab.engine.arrays import Floats
from svr_lab.engine.solvers.expansion import Expansion
from svr_lab.engine.svr.filling import Filling
from svr_lab.engine.svr.fit import Fit
from svr_lab.engine.svr.model import Model
from svr_lab.engine.svr.spectrum import Components
from svr_lab.engine.svr.transform import Transform
from svr_lab.engine.wording import number

# The share of the target's standard deviation to which an exported model is expected to match the application.
AGREEMENT = 1e-8
FILLING_FIELDS = ("centre", "gain", "origin", "knee", "lowest", "highest", "uniqueness")


def expansion_of(model: Model) -> Expansion:
    """The model's function with at least one centre, since neither C nor a spreadsheet has empty arrays."""
    function = model.function
    if len(function.centres):
        return function
    return replace(function, centres=np.zeros((1, len(model.plan.inputs))), coefficients=np.zeros(1))


def rounding_remark(fit: Fit) -> str | None:
    """A very large C gives terms far larger than their sum, and then no two programs round that sum alike."""
    model, samples = fit.model, fit.samples
    function = expansion_of(model)
    rows = model.scaled(samples.x[np.linspace(0, len(samples) - 1, 20).astype(int)])
    terms = (function.kernel.matrix(rows, function.centres) - _peak(function)) * function.coefficients
    # Each term is off by a few roundings, and those errors add like a random walk.
    error = 8 * np.finfo(float).eps * float(np.linalg.norm(terms, axis=1).max()) * model.plan.target.step
    if error <= AGREEMENT * samples.y.std():
        return None
    return (
        "This model's terms nearly cancel, so rounding may move a prediction by about "
        f"{number(error, samples.target.unit, 1)} from one program to another; a smaller C lessens that."
    )


def offset_of(function: Expansion) -> float:
    """What is added to the sum of kernels, which are less their peak if the terms cancel."""
    return function.offset + _peak(function) * math.fsum(function.coefficients)


def _peak(function: Expansion) -> float:
    return function.kernel.constant_part if function.cancels else 0.0


def empty_codes(model: Model) -> list[int | None]:
    """For each input, None if it must be given. Else the code of an empty category, and 0 for a number."""
    preparation = model.plan.preparation
    codes = dict.fromkeys(preparation.filling.columns if preparation.filling else (), 0)
    codes |= {each.input: each.empty_code for each in preparation.categories}
    return [codes.get(index) for index in range(len(model.inputs))]


def filling_table(filling: Filling) -> Floats:
    """For each number, the FILLING_FIELDS and then its loadings. A knee of 0 means none."""
    scales = [(each.centre, each.gain, each.origin, each.knee or 0.0) for each in filling.scales]
    return np.column_stack([scales, filling.lowest, filling.highest, filling.uniquenesses, filling.loadings])


def spectrum_table(components: Components) -> Floats:
    return np.hstack([components.directions, components.sizing])


def scaling_of(transform: Transform) -> tuple[float | None, ...]:
    return transform.centre, transform.gain, transform.origin, transform.knee, transform.middle, transform.width
