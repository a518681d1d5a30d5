"""Checks that the parts of an opened project fit together, before compiled code is handed their arrays."""

import math

import numpy as np

from svr_lab.engine.arrays import Floats, Ints
from svr_lab.engine.batches.batch import Batch, key_of
from svr_lab.engine.data.dataset import Dataset
from svr_lab.engine.data.derived import refreshed
from svr_lab.engine.data.samples import Samples
from svr_lab.engine.data.subsets import rows_by_value
from svr_lab.engine.data.table import Heading
from svr_lab.engine.errors import Refusal
from svr_lab.engine.kernels.kernel import Kernel
from svr_lab.engine.solvers.expansion import Expansion
from svr_lab.engine.storage.packing import Damage
from svr_lab.engine.storage.project import Project
from svr_lab.engine.svr.model import Model
from svr_lab.engine.svr.noise_level import NoiseLevel
from svr_lab.engine.svr.preparation import Preparation
from svr_lab.engine.svr.settings import Settings
from svr_lab.engine.svr.spectrum import Spectrum
from svr_lab.engine.theory.noise import noise_model
from svr_lab.engine.validation.forecasts import Forecasts
from svr_lab.engine.validation.result import Result


def check_project(project: Project) -> None:
    _check_dataset(project.dataset)
    _check_batch(project.dataset, project.batch)
    for result in (project.result, *project.pinned, *(project.batch.results if project.batch else ())):
        try:
            if result:
                _check_result(result)
        except Refusal as refusal:
            raise Damage(f"a fit has an impossible setting ({str(refusal).rstrip('.')})") from refusal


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
    named = {roles.target, *roles.inputs, *roles.auxiliary} - {""}
    _require(named <= set(table.names), "a role names a column that the table lacks")
    for column in table.columns:
        _check_censoring(column.censoring, len(table))
        _check_levels(column.heading, column.values)
    _check_formulas(dataset)


def _check_formulas(dataset: Dataset) -> None:
    table = dataset.table
    _require(
        all(each.derivation.steps for each in table.headings if each.derivation), "a derived column has no formula"
    )
    try:
        refreshed(table.take(np.zeros(0, np.int64)), table.names)
        dataset.filter_sources()
    except Refusal as refusal:
        raise Damage(f"a formula is wrong ({str(refusal).rstrip('.')})") from refusal


def _check_batch(dataset: Dataset, batch: Batch | None) -> None:
    problem, split_by = "the several fits do not match the table", dataset.subset and dataset.subset.column
    _require(split_by == (batch and batch.by), problem)
    if batch:
        names, targets = set(dataset.table.names), set(batch.targets)
        _require(dataset.roles.target in targets <= names and batch.by in {None, *names}, problem)
        groups = set(rows_by_value(dataset.table.column(batch.by))) if batch.by else {""}
        _require(all(target in targets and group in groups for target, group in map(key_of, batch.results)), problem)


def _check_censoring(censoring: Ints | None, rows: int) -> None:
    known = censoring is None or (censoring.shape == (rows,) and np.isin(censoring, (-1, 0, 1)).all())
    _require(known, "the marks on readings beyond a limit do not match their rows")


def _check_levels(heading: Heading, values: Floats) -> None:
    if heading.kind == "category":
        codes = values[~np.isnan(values)]
        known = (codes >= 0) & (codes < len(heading.levels)) & (codes == np.floor(codes))
        _require(known.all(), "a column holds a category that has no name")


def _check_result(result: Result) -> None:
    fit, rows = result.fit, len(result.fit.samples)
    _check_samples(fit.samples)
    _check_model(fit.model)
    _require(fit.model.inputs == fit.samples.inputs, "a model does not match its rows")
    _require(fit.model.plan.preparation.covers(fit.samples.x).all(), "the fitted rows are incomplete")
    per_row = (fit.beta, fit.fitted, fit.lower, fit.upper, fit.outside)
    _require(_one_each(rows, *per_row), "a fit does not match its rows")
    if validation := result.validation:
        matches = _one_each(rows, validation.held_out) and validation.scores.ndim == 1
        _require(matches, "a validation does not match its fit")
        sound = _finite(validation.scores) and validation.freedom > 0 and 0 <= validation.model_share <= 1
        sound = sound and 0 < validation.gap_factor < math.inf
        curve = len(fit.model.inputs) == 1 and fit.model.plan.noise.sigma > 0
        _require(sound and (curve or not validation.model_share), "a validation holds a number that is out of range")
        features, categories = len(fit.model.plan.inputs), sum(each.kind == "category" for each in fit.model.inputs)
        for size in validation.log_sizes:
            _check_expansion(size, features if size.centres.shape[1:] == (features,) else features + 1 + categories)
        _require(len(validation.ends) in (0, 2), "a curve does not have two ends")
        for forecasts in filter(None, (validation.forecasts, *validation.ends)):
            _check_forecasts(forecasts, fit.samples)


def _check_forecasts(forecasts: Forecasts, samples: Samples) -> None:
    positive = (forecasts.horizons, forecasts.counts.astype(float), forecasts.reaches, forecasts.freedoms)
    by_band = (*positive, forecasts.rmse, forecasts.naive_rmse, forecasts.sizes)
    shaped = _one_each(len(forecasts.horizons), *by_band) and forecasts.scores.ndim == 1
    filled = shaped and len(forecasts.horizons) > 0 and len(forecasts.scores) > 0
    sound = filled and _finite(*positive, forecasts.sizes, forecasts.scores) and np.min(positive) > 0
    _require(sound and (np.diff(forecasts.reaches) > 0).all(), "the forecasts of the past are incomplete")
    if forecasts.input is not None:
        known = forecasts.input in range(len(samples.inputs)) and len(np.unique(samples.x[:, forecasts.input])) > 3
        _require(known, "the forecasts of the past have no time")


def _check_samples(samples: Samples) -> None:
    rows = len(samples)
    per_row = (samples.y, samples.rows, samples.weights, samples.errors, samples.groups, samples.times)
    matches = rows > 0 and _one_each(rows, *per_row) and samples.x.shape == (rows, len(samples.inputs))
    _require(matches and _finite(samples.y) and not np.isinf(samples.x).any(), "the fitted rows are incomplete")
    _check_censoring(samples.censoring, rows)
    if specimens := samples.specimens:
        labels, inputs = specimens.labels, range(len(samples.inputs))
        counted = labels.shape == (rows,) and np.array_equal(np.unique(labels), np.arange(labels.max() + 1))
        _require(counted and set(specimens.settings) <= set(inputs), "the specimens do not match the fitted rows")
    for heading, values in zip(samples.inputs, samples.x.T, strict=True):
        _check_levels(heading, values)


def _check_model(model: Model) -> None:
    plan, width = model.plan, len(model.plan.features)
    _require(0 < width == len(plan.inputs), "a model's scaling does not match its inputs")
    _check_preparation(plan.preparation, model.inputs)
    columns = range(len(model.columns))
    _require(all(feature.input in columns for feature in plan.features), "a model uses an input that it lacks")
    levels = [range(len(heading.levels)) for heading in model.columns]
    named = all(each.level in levels[each.input] for each in plan.features if each.kind == "level")
    _require(named, "a model uses a category that has no name")
    filling = plan.preparation.filling
    for transform in (*plan.inputs, plan.target, *(filling.scales if filling else ())):
        finite = _finite(transform.centre, transform.gain, transform.origin, transform.knee, transform.middle)
        _require(
            finite and transform.knee != 0 and (transform.width is None or 0 < transform.width < math.inf),
            "a model's scaling is not finite",
        )
    _require(
        plan.target.gain > 0 and plan.target.width is None and math.isfinite(plan.target.step),
        "a model's scaling can't be undone",
    )
    Settings(C=plan.C, epsilon=plan.epsilon, slack=plan.slack, tol=plan.tol, range=plan.range)
    Settings(nu=plan.nu, slack=plan.slack)
    graded = {feature.input for feature in plan.features if feature.kind == "value"}
    _require(all(index in graded and abs(sign) == 1 for index, sign in plan.monotone), "a direction has no input")
    _check_noise(plan.noise, width)
    largest = max(plan.noise.sigma, plan.noise.between, plan.noise.within) / plan.target.step
    _require(math.isfinite(largest * largest), "the noise is out of range")
    _check_kernel(plan.kernel, width)
    _check_expansion(model.function, width)


def _check_preparation(preparation: Preparation, inputs: tuple[Heading, ...]) -> None:
    problem, filling = "a model's filling of empty cells does not match its inputs", preparation.filling
    counts = {index: len(each.levels) for index, each in enumerate(inputs) if each.kind == "category"}
    numbers = tuple(index for index in range(len(inputs)) if index not in counts)
    categories = {each.input: each for each in preparation.categories}
    _require(all(counts.get(index) == each.count for index, each in categories.items()), problem)
    _require(preparation.width in (0, len(inputs)), problem)
    _require(set(preparation.marked) <= set(filling.columns if filling else ()), problem)
    if (added := preparation.gap_variances) is not None:
        _require(_one_each(len(inputs), added) and _finite(added) and added.min() >= 0, problem)
    if filling:
        each = (filling.lowest, filling.highest, filling.uniquenesses)
        _require(filling.columns == numbers and len(filling.scales) == len(numbers) > 0, problem)
        _require(_one_each(len(numbers), *each) and filling.loadings.shape[:-1] == (len(numbers),), problem)
        _require(_finite(*each, filling.loadings) and filling.uniquenesses.min() > 0, problem)
        _require(all(scale.gain > 0 and scale.width is None for scale in filling.scales), problem)
        for shift in filling.shifts:
            _require(shift.input in categories and _finite(shift.means), problem)
            _require(shift.means.shape == (counts[shift.input] + 1, len(numbers)), problem)
    if spectrum := preparation.spectrum:
        _check_spectrum(spectrum, filling.columns if filling else ())


def _check_spectrum(spectrum: Spectrum, numbers: tuple[int, ...]) -> None:
    problem, channels = "a model's spectrum does not match its inputs", len(spectrum.channels)
    _require(1 < channels == len(set(spectrum.channels) & set(numbers)), problem)
    _require(_one_each(channels, spectrum.positions) and _finite(spectrum.positions), problem)
    if (parts := spectrum.components) is not None:
        _require(
            parts.centre.ndim == 1 and parts.directions.shape == (channels, len(parts)) and len(parts) > 0, problem
        )
        _require(parts.sizing.shape[:-1] == (channels,), problem)
        _require(_finite(parts.directions, parts.sizing, parts.centre), problem)
        window, derived = parts.correction.window, parts.correction.baseline.endswith("derivative")
        _require(3 <= window <= channels and window % 2 == 1 if derived else window == 0, problem)


def _check_noise(noise: NoiseLevel, width: int) -> None:
    noise_model(noise.spec)
    sizes = np.array([noise.sigma, noise.between, noise.within, noise.doubt - 1])
    _require(
        _finite(sizes) and sizes.min() >= 0 and (noise.sigma > 0 or not noise.between), "the noise is out of range"
    )
    if noise.log_ratio:
        _check_expansion(noise.log_ratio, width)
    if (profile := noise.profile) is not None:
        shaped = profile.ndim == 2 and len(profile) == 2 and profile.size > 0
        _require(shaped and _finite(profile) and profile[1].min() > 0, "the noise's profile is out of range")


def _check_kernel(kernel: Kernel, width: int) -> None:
    _require(all(term.suits(width) for term in kernel.terms), "a kernel does not match its inputs")


def _check_expansion(expansion: Expansion, width: int) -> None:
    centres, coefficients = expansion.centres, expansion.coefficients
    matches = coefficients.ndim == 1 and centres.shape == (len(coefficients), width)
    _require(matches, "a model's support vectors do not match its inputs")
    _require(_finite(centres, coefficients, expansion.offset), "a model holds a number that is not finite")
    _check_kernel(expansion.kernel, width)
