"""Saves an example of the current format version, and what it predicts. An earlier version's is never touched.

python -m tests.engine.storage.examples.make_example
"""

import json
from dataclasses import replace
from pathlib import Path

import numpy as np

from svr_lab.engine.batches.batch import Batch, Failure
from svr_lab.engine.data.dataset import Dataset, Holdout, Subset
from svr_lab.engine.data.derived import with_derived
from svr_lab.engine.data.recipe import Recipe
from svr_lab.engine.data.roles import Roles
from svr_lab.engine.data.synthetic import generate
from svr_lab.engine.data.table import Column, Heading, Table
from svr_lab.engine.figures.styling import AxisStyling, Styling
from svr_lab.engine.kernels import named
from svr_lab.engine.optimising.goal import Goal, Limit
from svr_lab.engine.solvers.expansion import Expansion
from svr_lab.engine.storage.presentation import Presentation
from svr_lab.engine.storage.project_file import VERSION, save_project
from svr_lab.engine.svr.settings import Settings
from svr_lab.engine.theory.noise_spec import NoiseSpec
from svr_lab.engine.validation.intervals import interval
from svr_lab.engine.validation.result import Rival
from tests.engine.storage.made import KERNELS, fitted_project, gappy_dataset, planned_project, spectra_dataset

FOLDER = Path(__file__).parent


def example_project():
    """Generated data with a validated fit whose noise varies, and a pinned fit of other rows for each kernel."""
    dataset = replace(generate(Recipe(rows=40)), left_out=frozenset({3, 17}))
    project = fitted_project(dataset, Settings(noise=NoiseSpec("student-t", 5.0), seed=4), validated=True)
    fit, validation = project.result.fit, project.result.validation
    trend = Expansion(named("linear"), np.ones((1, 1)), np.array([0.2]), 0.1)
    plan = replace(fit.model.plan, noise=replace(fit.model.plan.noise, log_ratio=trend))
    result = replace(
        project.result,
        fit=replace(fit, model=replace(fit.model, plan=plan)),
        validation=replace(validation, log_sizes=(trend,)),
        rivals=(Rival("PLS", 0.4, 0.001, "worse"),),
    )
    pinned = tuple(replace(planned_project(kernel).result, name=name) for name, kernel in KERNELS.items())
    pinned += (replace(fitted_project(gappy_dataset()).result, name="gaps"),)
    pinned += (replace(series(), name="series"),)
    pinned += (replace(fitted_project(spectra_dataset(30, channels=24)).result, name="spectra"),)
    batch = Batch(("y",), "plate", (replace(standard_curve(), name="assay"),), (Failure("y", "spoilt", "Too few."),))
    plate = Column(Heading("plate", "category", levels=("assay", "spoilt")), np.zeros(len(dataset.table)))
    columns = (*with_derived(dataset.table, "twice", "2 * x").columns, plate)
    dataset = replace(
        dataset, table=replace(dataset.table, columns=columns), test_rows=frozenset({3}), where="twice > -9"
    )
    dataset = replace(dataset, holdout=Holdout("rows", "rows that you chose"), subset=Subset("plate", "assay"))
    project = replace(project, goal=Goal("aim", 0.5, (Limit("x", "0"),), ("x < 1",)), explored=(("x", "0.25"),))
    presentation = Presentation("y", stylings=(Styling(("The fit", "x", "y"), "A title", AxisStyling(low=0.0)),))
    return replace(project, presentation=presentation, dataset=dataset, result=result, pinned=pinned, batch=batch)


def standard_curve():
    """Replicates, noise that grows with the signal, a monotone S, and readings below a limit."""
    x = np.repeat(np.geomspace(0.01, 100, 9), 3)
    y = x / (1 + x) * (1 + 0.05 * np.random.default_rng(0).normal(size=len(x)))
    target = Column(Heading("y"), np.maximum(y, 0.02), -(y < 0.02).astype(np.int64))
    table = Table((Column(Heading("x"), x), target), np.arange(1, len(x) + 1))
    return fitted_project(Dataset(table, Roles("y", ("x",))), validated=True).result


def series():
    """A trend and a cycle, with forecasts of the past."""
    month = np.arange(48.0)
    y = month / 10 + np.sin(np.pi * month / 3) + 0.1 * np.random.default_rng(0).normal(size=len(month))
    table = Table.of_numbers({"month": month, "y": y})
    return fitted_project(Dataset(table, Roles("y", ("month",))), validated=True).result


def answers(project):
    found = {"interval": np.ravel(interval(project.result, project.result.fit.samples.x[:4] + 0.01, 0.8)).tolist()}
    batch = project.batch.results if project.batch else ()
    found |= {f"{each.name} interval": np.ravel(interval(each, np.array([[0.5]]), 0.95)).tolist() for each in batch}
    for each in (each for each in project.pinned if each.name == "series"):
        found["forecast interval"] = np.ravel(interval(each, np.array([[52.0], [90.0]]), 0.95)).tolist()
    for result in (project.result, *project.pinned, *batch):
        x = result.fit.samples.x[:4].copy()
        x[:, 0] += 0.01
        found[result.name or "current"] = np.ravel(result.fit.model.tube(x)).tolist()
    return found


if __name__ == "__main__":
    path = FOLDER / f"version-{VERSION}.svrlab"
    if path.exists():
        raise SystemExit(f"{path.name} exists. Add a migration, which raises the version.")
    made = example_project()
    save_project(made, path)
    lines = (f" {json.dumps(name)}: {json.dumps(values)}" for name, values in answers(made).items())
    path.with_suffix(".json").write_text("{\n" + ",\n".join(lines) + "\n}\n")
