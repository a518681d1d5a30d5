"""The report's account of the data."""

from heapq import nsmallest

import numpy as np

from svr_lab.engine.arrays import Floats
from svr_lab.engine.data.dataset import Dataset
from svr_lab.engine.data.edits import format_cell
from svr_lab.engine.data.recipe import Recipe
from svr_lab.engine.data.samples import Samples
from svr_lab.engine.data.synthetic import FUNCTION_LABELS
from svr_lab.engine.data.table import Heading
from svr_lab.engine.storage.report.blocks import Block, Bullets, Grid, Paragraph
from svr_lab.engine.theory.noise import noise_model
from svr_lab.engine.wording import count, listed, number

MOST_COLUMNS, MOST_NAMED = 40, 12


def data_blocks(dataset: Dataset, samples: Samples) -> list[Block]:
    table, roles = dataset.table, dataset.roles
    columns = [("target", samples.target, samples.y)]
    columns += [("input", *pair) for pair in zip(samples.inputs[:MOST_COLUMNS], samples.x.T, strict=False)]
    for role, name, values in (
        ("weights", roles.weights, samples.weights),
        ("error bars", roles.errors, samples.errors),
        ("groups", roles.group, samples.groups),
        ("time", roles.time, samples.times),
    ):
        if name and values is not None:
            columns.append((role, table.column(name).heading, values))
    rows = tuple((heading.label, role, *_statistics(heading, values)) for role, heading, values in columns)

    notes = [*table.notes, *samples.notes]
    if dataset.left_out:
        first = [str(row) for row in nsmallest(MOST_NAMED, dataset.left_out)]
        notes.append(f"Row numbers left out by choice: {listed(first, total=len(dataset.left_out))}.")
    if (unlisted := len(samples.inputs) - MOST_COLUMNS) > 0:
        notes.append(f"The list omits the last {count(unlisted, 'input')}.")
    used = f"Of the table's {count(len(table), 'row')}, {len(samples):,} were fitted. These figures describe them."
    return [
        Paragraph(f"{_origin(dataset.recipe)} {used}" if dataset.recipe else used),
        Grid(("Column", "Role", "Values", "Mean", "Std. dev."), rows),
        Bullets(tuple(notes)),
    ]


def _origin(recipe: Recipe) -> str:
    function = recipe.formula if recipe.function == "formula" else FUNCTION_LABELS[recipe.function]
    outliers = f", a share of {recipe.outliers:g} outliers," if recipe.outliers else ""
    noise = f"{noise_model(recipe.noise).label} noise of σ = {recipe.sigma:g}"
    return f"The data was generated from the function {function}, with {noise}{outliers} and seed {recipe.seed}."


def _statistics(heading: Heading, values: Floats) -> tuple[str, str, str]:
    values = values[~np.isnan(values)]
    if heading.kind == "category":
        found = np.unique(values).astype(int).tolist()
        return listed([heading.levels[level] for level in found[:MOST_NAMED]], total=len(found)), "", ""
    low, high = float(values.min()), float(values.max())
    if heading.kind == "date":
        return f"{format_cell(heading, low)} to {format_cell(heading, high)}", "", ""
    # Far from zero it takes more digits to tell the ends of the range apart.
    digits = min(4 + round(np.log10(max(abs(low), abs(high)) / (high - low))), 15) if high > low else 6
    least, most, mean = (number(value, digits=digits) for value in (low, high, float(values.mean())))
    return f"{least} to {most}", mean, number(float(values.std(ddof=1))) if len(values) > 1 else ""
