"""The arguments of `fit` as a dataset, and those of `predict` as a table."""

import warnings
from collections.abc import Iterable, Sequence
from dataclasses import replace
from numbers import Integral
from typing import Any

import numpy as np

from svr_lab.engine.arrays import Floats
from svr_lab.engine.data import flaws
from svr_lab.engine.data.dataset import Dataset
from svr_lab.engine.data.derived import measured_headings, with_formulas_applied
from svr_lab.engine.data.moments import joined_into, with_moments
from svr_lab.engine.data.reading.columns import headings_for, tidy
from svr_lab.engine.data.roles import OPTIONAL_ROLES, Roles
from svr_lab.engine.data.table import Column, Heading, Table
from svr_lab.engine.errors import Refusal
from svr_lab.engine.insight.prediction import input_columns
from svr_lab.engine.library.frames import Frame, as_column, may_be_clock
from svr_lab.engine.wording import listed

# A column is given by its name or by its position.
ColumnKey = str | int

# The names of the tables that are made here.
FROM_ARRAY, FROM_FRAME = "Array from Python", "Data frame from Python"
_USELESS = (flaws.EMPTY, flaws.TEXT_LABELS)


def dataset_of(
    frame: Frame,
    target: tuple[str, Floats],
    beside: dict[str, np.ndarray],
    categories: Iterable[ColumnKey],
    time: ColumnKey | None,
) -> Dataset:
    """`beside` has the weights, errors and group, by their roles. Every column of the frame that can be is an input."""
    width = len(frame.columns)
    names = frame.names or _positional_names(width)
    headings = headings_for(
        [*names, target[0], *(OPTIONAL_ROLES[role] for role in beside)], (), width + 1 + len(beside)
    )
    own, roles = [heading.name for heading in headings[:width]], [heading.name for heading in headings[width:]]
    others = dict(zip(beside, roles[1:], strict=True))
    as_categories = {others.get("group"), *(column_name(key, own, "categories") for key in categories)}
    read = [
        as_column(cells, heading, replace(heading, kind="category") if heading.name in as_categories else None)
        for cells, heading in zip([*frame.columns, target[1], *beside.values()], headings, strict=True)
    ]
    notes = tuple(note for _, some in read for note in some)
    source = FROM_FRAME if frame.names else FROM_ARRAY
    clocks = [name for name, cells in zip(own, frame.columns, strict=True) if may_be_clock(cells)]
    columns, joinings = with_moments([column for column, _ in read], clocks, ())
    table, wholes = (
        Table(tuple(columns), np.arange(1, frame.rows + 1), source, (*notes, *joinings)),
        joined_into(columns),
    )
    given = (*columns[:width], *columns[len(read) :])
    inputs = tuple(column.name for column in given if column.name not in wholes and not _is_useless(column))
    ordered_by = None if time is None else wholes.get(name := column_name(time, own, "time"), name)
    return Dataset(table, Roles(roles[0], inputs or tuple(own), time=ordered_by, **others))


def given_columns(dataset: Dataset) -> tuple[str, ...]:
    """Those that an array must have: all that `fit` was given or, for a table from a file, the inputs."""
    table, roles = dataset.table, dataset.roles
    if table.name not in (FROM_ARRAY, FROM_FRAME):
        return roles.inputs
    others = {roles.target, roles.weights, roles.errors, roles.group} - set(roles.inputs)
    return tuple(name for name in table.names if name not in others)


def measured_columns(dataset: Dataset) -> tuple[str, ...]:
    """`given_columns`, but with the sources of derived ones in their place, and then in the table's order."""
    given = given_columns(dataset)
    if dataset.table.name in (FROM_ARRAY, FROM_FRAME):  # these hold the parts of a joined date and time as well
        joined = set(joined_into(dataset.table.columns).values())
        given = tuple(name for name in given if name not in joined)
    needed = {each.name for each in measured_headings(each for each in dataset.table.headings if each.name in given)}
    return given if needed == set(given) else tuple(name for name in dataset.table.names if name in needed)


def are_positional(dataset: Dataset) -> bool:
    """Whether its columns came from an array, and have no names of their own."""
    return dataset.table.name == FROM_ARRAY


def column_name(key: Any, names: Sequence[str], parameter: str) -> str:
    if isinstance(key, Integral) and -len(names) <= int(key) < len(names):
        return names[int(key)]
    if isinstance(key, str) and tidy(key) in names:
        return tidy(key)
    raise Refusal(f"{parameter} names the column {key!r}, but the columns are {listed(names, 12)}.")


def table_to_predict(frame: Frame, names: Sequence[str], inputs: Sequence[Heading], fitted: Table) -> Table:
    """`names` are those of the frame's columns. Any that is neither an input nor part of one is left unread."""
    known, columns = {heading.name: heading for heading in (*inputs, *measured_headings(inputs))}, []
    known |= {
        part: fitted.column(part).heading for part, whole in joined_into(fitted.columns).items() if whole in known
    }
    for cells, heading in zip(frame.columns, headings_for(names, (), len(names)), strict=True):
        if heading.name not in known:
            columns.append(Column(heading, np.full(frame.rows, np.nan)))
            continue
        column, notes = as_column(cells, heading, known[heading.name])
        if np.isinf(column.values).any():
            raise Refusal(f"Column “{heading.name}” holds an infinite value.")
        for note in notes:
            warnings.warn(note, stacklevel=4)
        columns.append(column)
    columns = with_moments(columns, (), measured_headings(inputs))[0]
    table = with_formulas_applied(Table(tuple(columns), np.arange(1, frame.rows + 1)), inputs)
    return replace(table, columns=input_columns(inputs, table))


def _positional_names(width: int) -> tuple[str, ...]:
    return ("x",) if width == 1 else tuple(f"x{place + 1}" for place in range(width))


def _is_useless(column: Column) -> bool:
    return flaws.flaws_of(Table((column,), np.arange(len(column.values))))[column.name] in _USELESS
