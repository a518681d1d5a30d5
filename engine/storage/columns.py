"""The user's own columns, as they go into a CSV file."""

from collections.abc import Sequence
from dataclasses import replace

from svr_lab.engine.data.dataset import Dataset
from svr_lab.engine.data.table import Column


def edited_table(dataset: Dataset) -> list[Column]:
    """The table as edited, without the rows that the user left out or filtered out."""
    kept = ~dataset.unwanted_mask()
    return [column.take(kept) for column in dataset.table.columns]


def followed_by(columns: Sequence[Column], others: Sequence[Column]) -> list[Column]:
    """Results, and then a file's other columns. One whose name is taken, such as “note”, becomes “note (data)”."""
    joined, taken = list(columns), {column.name for column in columns}
    for column in others:
        name = column.name
        while name in taken:
            name += " (data)"
        taken.add(name)
        joined.append(replace(column, heading=replace(column.heading, name=name)))
    return joined
