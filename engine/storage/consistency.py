"""Checks that the parts of an opened project fit together, before compiled code is handed their arrays."""

import math

import numpy as np

from svr_lab.engine.arrays import Floats
from svr_lab.engine.data.dataset import Dataset
from svr_lab.engine.data.samples import Samples
from svr_lab.engine.data.table import Heading
from svr_lab.engine.solvers.expansion import Expansion
from svr_lab.engine.storage.packing import Damage
from svr_lab.engine.storage.project import Project
from svr_lab.engine.svr.encoding import features
from svr_lab.engine.svr.model import Model
from svr_lab.engine.svr.settings import RANGES
from svr_lab.engine.validation.result import Result


def check_project(project: Project) -> None:
    _check_dataset(project.dataset)
    for result in (project.result, *project.pinned):
        if result:
            _check_result(result)


def _require(holds: bool | np.bool_, problem: str) -> None:
    if not holds:
        raise Damage(problem)


def _one_each(rows: int, *arrays: np.ndarray | None) -> bool:
    return all(array is None or array.shape == (rows,) for array in arrays)


def _finite(*values: Floats | float | None) -> bool:
    return all(value is None or np.isfinite(value).all() for value in values)


def _check_dataset(dataset: Dataset) -> None:
    table, roles = dataset.table, dataset.roles
    columns = [column.values for column in table.columns]
    _require(_one_each(len(table), table.row_numbers, *columns), "the table's columns differ in length")
    _require(0 < len(set(table.names)) == len(columns), "the table's columns lack distinct names")
    named = {roles.target, *roles.inputs, roles.weights, roles.errors, roles.group, roles.time} - {None, ""}
    _require(named <= set(table.names), "a role names a column that the table lacks")
    for column in table.columns:
        _check_levels(column.heading, column.values)


def _check_levels(heading: Heading, values: Floats) -> None:
    if heading.kind == "category":
        codes = values[~np.isnan(values)]
        known = (codes >= 0) & (codes < len(heading.levels)) & (codes == np.floor(codes))
        _require(known.all(), "a column holds a category that has no name")


def _check_result(result: Result) -> None:
    fit, rows = result.fit, len(result.fit.samples)
    _check_samples(fit.samples)
    _check_model(fit.model)
    _require(len(fit.model.inputs) == len(fit.samples.inputs), "a model does not match its rows")
    per_row = (fit.beta, fit.fitted, fit.lower, fit.upper, fit.outside)
    _require(_one_each(rows, *per_row), "a fit does not match its rows")
    if validation := result.validation:
        matches = _one_each(rows, validation.held_out) and validation.scores.ndim == 1
        _require(matches, "a validation does not match its fit")
        if validation.log_spread:
            _check_expansion(validation.log_spread, len(fit.model.plan.inputs))


def _check_samples(samples: Samples) -> None:
    rows = len(samples)
    per_row = (samples.y, samples.rows, samples.weights, samples.errors, samples.groups, samples.times)
    matches = rows > 0 and _one_each(rows, *per_row) and samples.x.shape == (rows, len(samples.inputs))
    _require(matches and _finite(samples.x, samples.y), "the fitted rows are incomplete")
    for heading, values in zip(samples.inputs, samples.x.T, strict=True):
        _check_levels(heading, values)


def _check_model(model: Model) -> None:
    plan, width = model.plan, len(features(model.inputs))
    _require(0 < width == len(plan.inputs), "a model's scaling does not match its inputs")
    for transform in (*plan.inputs, plan.target):
        finite = _finite(transform.centre, transform.gain, transform.origin, transform.knee)
        _require(finite and transform.knee != 0, "a model's scaling is not finite")
    _require(plan.target.gain != 0 and math.isfinite(plan.target.step), "a model's scaling can't be undone")
    _require(_finite(plan.C, plan.epsilon) and plan.C > 0, "a model's C or ε is out of range")
    for expansion in (model.function, plan.noise.log_ratio):
        if expansion:
            _check_expansion(expansion, width)


def _check_expansion(expansion: Expansion, width: int) -> None:
    kernel, centres, coefficients = expansion.kernel, expansion.centres, expansion.coefficients
    matches = coefficients.ndim == 1 and centres.shape == (len(coefficients), width)
    _require(matches, "a model's support vectors do not match its inputs")
    finite = _finite(centres, coefficients, expansion.offset, kernel.gamma, kernel.coef0, np.array(kernel.spans))
    _require(finite, "a model holds a number that is not finite")
    in_range = 0 <= kernel.degree <= RANGES["degree"][2] and 0 <= kernel.knots <= RANGES["knots"][2]
    _require(in_range and kernel.gamma >= 0, "a kernel's setting is out of range")
    _require(kernel.name != "spline" or len(kernel.spans) == width, "a spline's knots do not match its inputs")
