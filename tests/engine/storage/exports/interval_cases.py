"""Validated fits with every kind of interval, rows that try them, and what each export says of those rows."""

import ctypes
import warnings
from dataclasses import replace

import numpy as np

from svr_lab.engine.data.dataset import Dataset
from svr_lab.engine.data.roles import Roles
from svr_lab.engine.data.table import Column, Heading, Table
from svr_lab.engine.progress import Progress
from svr_lab.engine.storage.exports.c_code import category_codes
from svr_lab.engine.storage.exports.doubts import Doubts
from svr_lab.engine.storage.exports.workbook import workbook_bytes
from svr_lab.engine.svr.settings import Settings
from tests.engine.storage.exports.runners import by_name, c_library, edited, python_module, recalculate
from tests.engine.storage.made import fitted_project, gappy_dataset, project_of, spectra_dataset


def made_results():
    rng = np.random.default_rng(0)
    x, noise = np.sort(rng.uniform(0, 10, 150)), rng.normal(size=150)
    doses, levels = np.repeat(3.0 ** np.arange(-4, 5), 3), np.repeat(np.arange(1.0, 19), 2)
    days = np.r_[0:40, 55:85] * 1.0
    series = Table(
        (Column(Heading("day", "date"), 1.7e9 + 86400 * days), Column(Heading("y"), np.cumsum(noise[:70]))),
        np.arange(1, 71),
    )
    growth = np.exp(0.4 * x[::3] + 0.2 * noise[:50])
    limited = Column(Heading("y"), np.maximum(growth, 2), censoring=-(growth < 2).astype(np.int64))
    censored = Table((Column(Heading("x"), x[::3]), limited), np.arange(1, 51))
    projects = {
        "local sizes": project_of(x, np.sin(x) + 0.02 * (1 + x) ** 1.5 * noise, Settings(kernel="rbf"), True),
        "few standards": project_of(doses, 2 / (1 + doses**-1.2) + 0.03 * noise[:27], validated=True),
        "more standards": project_of(levels, np.sqrt(levels) + 0.1 * noise[:36], Settings(kernel="spline"), True),
        "series": fitted_project(Dataset(series, Roles("y", ("day",))), Settings(kernel="laplacian"), True),
        "warp, range and limit": fitted_project(
            Dataset(censored, Roles("y", ("x",))), Settings(kernel="poly", range=(0, 80), log=("y",)), True
        ),
        "gaps and levels": fitted_project(gappy_dataset(60), validated=True),
        "spectra": fitted_project(spectra_dataset(30, channels=24), Settings(kernel="rbf"), True),
    }
    return {name: project.result for name, project in projects.items()}


def trying_rows(result, each=3):
    """Fitted rows, rows between them and beyond them, and rows with empty cells and new levels."""
    rng, samples = np.random.default_rng(0), result.fit.samples
    numbers = np.array([heading.kind != "category" for heading in samples.inputs])
    low, high = samples.ends
    fitted, between, beyond, gappy = samples.x[rng.integers(len(samples), size=(4, each))]
    between = np.where(numbers, low + (high - low) * np.linspace(0.1, 0.9, each)[:, None], between)
    beyond = np.where(numbers, low + (high - low) * np.resize([-0.2, 1.1, 2], each)[:, None], -1)
    if len(numbers) > 1:
        gappy[np.arange(each), rng.integers(len(numbers), size=each)] = np.nan
        gappy[::2, 0] = np.nan
    x = np.vstack([fitted, between, beyond, gappy])
    return x[result.fit.model.plan.preparation.covers(x)]


def in_python(result, x, folder):
    """For each row, the two limits and whether it is outside the data."""
    module, rows = python_module(result.fit.model, folder, Doubts.of(result)), by_name(result.fit.model, x)
    with warnings.catch_warnings(action="ignore", category=UserWarning):
        return np.column_stack(
            [module["predict_interval"](rows), ["outside" in note for note in module["notes"](rows)]]
        )


def in_c(result, x, folder):
    model = result.fit.model
    library, found = c_library(model, folder, Doubts.of(result)), []
    coded = replace(model, inputs=[replace(each, levels=category_codes(each)) for each in model.inputs])
    for values in by_name(coded, x):
        row = (ctypes.c_double * len(values))(*(-99 if value == "unheard of" else float(value) for value in values))
        lower, upper = ctypes.c_double(), ctypes.c_double()
        library.svr_interval(row, ctypes.byref(lower), ctypes.byref(upper))
        found.append([lower.value, upper.value, library.svr_notes(row) >= 8])
    return np.array(found)


def in_workbooks(cases, folder):
    """`cases` has a result and its rows, by name."""
    for place, (result, x) in enumerate(cases.values()):
        book = workbook_bytes(result.fit.model, x, Progress(), Doubts.of(result))
        (folder / f"{place}.xlsx").write_bytes(edited(book))
    sheets = recalculate(folder)
    return {
        name: [
            [*row[x.shape[1] + 1 :][:2], "outside" in row[x.shape[1] + 3]] for row in sheets[str(place)][1:][: len(x)]
        ]
        for place, (name, (_, x)) in enumerate(cases.items())
    }


def miss(result, x, found):
    """The largest error of a limit as a share of the application's width, and the number of wrong warnings."""
    limits, outside = Doubts.of(result).for_rows(x)
    found, widths = np.array(found, float), np.maximum(limits[1] - limits[0], 1e-9 * result.fit.samples.y.std())
    return float((np.abs(found[:, :2].T - limits) / widths).max()), int((found[:, 2] != outside).sum())
