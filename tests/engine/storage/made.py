"""Projects for the storage tests, fitted from explicit plans so that they don't depend on the automatic search."""

from dataclasses import replace

import numpy as np

from svr_lab.engine.data.dataset import Dataset
from svr_lab.engine.data.roles import Roles
from svr_lab.engine.data.table import Column, Heading, Table
from svr_lab.engine.kernels import named
from svr_lab.engine.kernels.additive import Bends, Levels
from svr_lab.engine.kernels.category import Category
from svr_lab.engine.kernels.linear import Linear
from svr_lab.engine.kernels.local import Local
from svr_lab.engine.kernels.periodic import Periodic
from svr_lab.engine.kernels.spline import Spline
from svr_lab.engine.storage.project import Project
from svr_lab.engine.svr.encoding import one_hot
from svr_lab.engine.svr.fitting import fit_plan
from svr_lab.engine.svr.noise_level import NoiseLevel
from svr_lab.engine.svr.plan import Plan
from svr_lab.engine.svr.settings import Settings
from svr_lab.engine.svr.transform import Transform
from svr_lab.engine.tuning.automatic import auto_fit
from svr_lab.engine.validation.cross_validation import validate
from svr_lab.engine.validation.result import Result

FORMULA_NAME = '=1+1 */ ??/ /*/ """ \\'
MARKUP_NAME = "<script>alert(1)</script> $a_{ --> &amp;"
LEVELS = ("=2+2", "<r><t>x</t></r>", "a\nb */", "A*", "a*", "7")

KERNELS = {
    "rbf": named("rbf", gamma=0.2),
    "matern32": named("matern32", gamma=0.2),
    "matern52": named("matern52", gamma=0.2),
    "laplacian": named("laplacian", gamma=0.2),
    "rq": named("rq", gamma=0.2),
    "linear": named("linear"),
    "poly": named("poly", gamma=0.2, degree=3, coef0=0.9),
    "poly-0": named("poly", gamma=0.2, degree=0),
    "spline": Spline(degree=1, knots=12),
    "spline-0": Spline(degree=0, knots=2),
    "spline-3": Spline(degree=3, knots=1),
    "spline-infinite": Spline(degree=1, knots=0),
    "sum": Linear(columns=(0,))
    + Bends(0.3, 1.7, columns=(0, 1), scales=(1.5, 0.5))
    + Levels(0.2, columns=(2,))
    + 0.5 * Periodic(2.0, 1.9, columns=(1,)) * named("matern52", gamma=0.1)
    + Category(0.7, columns=(2, 3), scales=(1.0, 0.5))
    + Local(2.0, 0.1, 0.3, columns=(0,)),
}


def awkward_dataset(rows=60, seed=0):
    """A skewed number, a date and a category, under names that look like code."""
    rng = np.random.default_rng(seed)
    size, level = rng.lognormal(0, 1, rows), np.arange(rows) % len(LEVELS)
    when = 1_700_000_000 + np.round(rng.uniform(0, 9, rows), 3)
    y = 100 * np.exp(0.3 * np.log(size) + 0.3 * np.sin(when) + 0.1 * level + rng.normal(0, 0.05, rows))
    columns = (
        Column(Heading(FORMULA_NAME, unit="µm"), size),
        Column(Heading("when", "date"), when),
        Column(Heading("@kind", "category", levels=LEVELS), level.astype(float)),
        Column(Heading(MARKUP_NAME, unit="°C"), y),
    )
    table = Table(columns, np.arange(1, rows + 1), "<i>trial</i>.csv")
    return Dataset(table, Roles(MARKUP_NAME, table.names[:3]), frozenset({2}))


def gappy_dataset(rows=120, seed=0):
    """Related numbers, one of them skewed, a date and a category, with empty cells. The first's gaps tell."""
    rng = np.random.default_rng(seed)
    level, common = np.arange(rows) % 3, rng.normal(size=rows)
    a, b = common + 0.4 * rng.normal(size=rows), np.exp(common + level + 0.4 * rng.normal(size=rows))
    when = 1_700_000_000 + 3600 * np.round(10 * common + rng.normal(size=rows))
    x = np.column_stack([a, b, when, level])
    x[:, 1:][rng.random((rows, 3)) < 0.1] = np.nan
    x[:, 0] = np.where(np.arange(rows) % 6 == 1, np.nan, a)
    y = a + 0.5 * np.log(b) + 3 * np.isnan(x[:, 0]) + 0.1 * rng.normal(size=rows)
    headings = (Heading(FORMULA_NAME), Heading("b"), Heading("when", "date"), Heading("@kind", "category", "", LEVELS))
    table = Table((*map(Column, headings, x.T.copy()), Column(Heading("y"), y)), np.arange(1, rows + 1))
    return Dataset(table, Roles("y", table.names[:4]))


def spectra_dataset(rows=60, seed=0, channels=48, scatter=0.2, gaps=0.0):
    """Mixtures of three bands, with a factor and an offset each, beside a temperature. The band at 1,160 nm counts."""
    rng, places = np.random.default_rng(seed), np.linspace(1100, 1340, channels)
    bands = np.exp(-(((places - np.array([[1160], [1230], [1290]])) / 14) ** 2) / 2)
    amounts, heat = rng.uniform(0.2, 1, (rows, 3)), rng.normal(20, 3, rows)
    pure = amounts @ bands + 3 * np.exp(-(((places - 1220) / 120) ** 2))
    spectra = np.exp(scatter * rng.normal(size=(rows, 1))) * pure + scatter * rng.normal(size=(rows, 1))
    spectra += 0.002 * rng.normal(size=spectra.shape)
    spectra[rng.random(spectra.shape) < gaps] = np.nan
    columns = {f"{place:.0f} nm": values for place, values in zip(places, spectra.T, strict=True)}
    y = 10 * amounts[:, 0] + 0.2 * heat + 0.03 * rng.normal(size=rows)
    return Dataset(Table.of_numbers({"heat": heat, **columns, "y": y}), Roles("y", ("heat", *columns)))


def planned_project(kernel):
    """A fit of the awkward dataset in which the first input and the target are warped."""
    dataset = awkward_dataset()
    samples = dataset.samples()
    dates = samples.x[:, 1]
    inputs = (Transform(0.1, 0.3, -0.2, 0.7), Transform(dates.mean(), 0.3), *[Transform(0.2, 0.3)] * len(LEVELS))
    plan = Plan(
        kernel,
        5.0,
        3.0,
        one_hot(samples.inputs),
        inputs,
        Transform(2.5, 2.0, 3.0, 20.0),
        NoiseLevel(6.0),
        reasons=("A <b>reason</b>.",),
    )
    return Project(dataset, result=Result(fit_plan(samples, plan), Settings()))


def fitted_project(dataset, settings=Settings(), validated=False):
    result = Result(auto_fit(dataset.samples(), settings), settings)
    if validated:
        result = replace(result, validation=validate(result.fit, settings))
    return Project(dataset, settings, result)


def project_of(x, y, settings=Settings(), validated=False):
    return fitted_project(Dataset(Table.of_numbers({"x": x, "y": y}), Roles("y", ("x",))), settings, validated)
