"""A test set from a file of its own, which must match the table."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np

from svr_lab.engine.data.dataset import Dataset
from svr_lab.engine.data.reading import ReadOptions, read_table
from svr_lab.engine.errors import Refusal
from svr_lab.engine.insight.prediction import input_columns, refuse_other_scale
from svr_lab.engine.progress import Progress
from svr_lab.engine.validation.holdout import with_test_table, without_test_set
from svr_lab.engine.wording import listed


def with_test_file(
    dataset: Dataset,
    path: Path,
    also_needed: Sequence[str] = (),
    options: ReadOptions | None = None,
    progress: Progress | None = None,
) -> Dataset:
    """The file needs the inputs and the target, in any order. Its other columns are kept if the table has them too."""
    dataset = without_test_set(dataset)
    table, roles = dataset.table, dataset.roles
    known = tuple(column.heading for column in table.columns)
    given = read_table(path, replace(options or ReadOptions(), known=known), progress)
    also_needed = [*also_needed, *(each.name for each in dataset.filter_sources())]
    needed = [table.column(name) for name in dict.fromkeys((*roles.inputs, roles.target, *also_needed))]
    if missing := [f"“{column.name}”" for column in needed if column.name not in given.names]:
        present = listed([f"“{name}”" for name in given.names], 8)
        raise Refusal(f"The test file “{path.name}” lacks {listed(missing, 8)}; its columns are {present}.")
    for own, column in zip(needed, input_columns([column.heading for column in needed], given), strict=True):
        refuse_other_scale(column, own.heading, own.values[np.isfinite(own.values)])
    return with_test_table(dataset, given, str(path.absolute()))
