"""Putting replicates that lie side by side in one column."""

from dataclasses import replace

import numpy as np

from svr_lab.engine.data.column_names import is_summary
from svr_lab.engine.data.dataset import MAX_ROWS, Dataset
from svr_lab.engine.data.replicates import Group, common_name, find_replicates, named_alike, names_of, replicates_note
from svr_lab.engine.data.roles import OPTIONAL_ROLES, guess_roles
from svr_lab.engine.data.table import Column, Table
from svr_lab.engine.errors import Refusal


def stack_replicates(table: Table) -> Table:
    """A row for each replicate, with the other columns repeated."""
    groups = find_replicates(table) or named_alike(table)[-1:]
    if not groups:
        raise Refusal("There are no replicates to stack: they need names such as “OD 1”, “OD 2” and “OD 3”.")
    size = len(groups[-1])
    groups = [group for group in groups if len(group) == size]
    if size * len(table) > MAX_ROWS:
        raise Refusal(f"Stacked, the table has {size * len(table):,} rows, and the limit is {MAX_ROWS:,}.")
    firsts = {group[0].name: group for group in groups}
    stacked = {column.name for group in groups for column in group}
    taken, rows = set(table.names) - stacked, np.repeat(np.arange(len(table)), size)
    gone = stacked | set(filter(is_summary, table.names))
    columns, notes = [], []
    for column in table.columns:
        if group := firsts.get(column.name):
            columns.append(_stacked(group, taken))
            taken.add(columns[-1].name)
            notes.append(f"{names_of(group)} were stacked as “{columns[-1].name}”, so each row became {size}.")
        elif is_summary(column.name) and column.name not in stacked and notes:
            notes.append(f"“{column.name}” was left out, since it sums up the replicates.")
        elif column.name not in stacked:
            columns.append(_as_values(column.take(rows)) if column.heading.built_on & gone else column.take(rows))
    offers = set(map(replicates_note, groups))
    notes += [note for note in table.notes if note not in offers]
    row_numbers = (table.row_numbers[rows] - 1) * size + np.tile(np.arange(1, size + 1), len(table))
    return replace(table, columns=tuple(columns), row_numbers=row_numbers, notes=tuple(notes))


def stacked_dataset(dataset: Dataset) -> Dataset:
    """The same work on the stacked table: rows stay left out or tested, and roles last while their columns do."""
    table = stack_replicates(dataset.table)
    # A filter on the replicates themselves can't last, so the rows that fail it are left out.
    where = dataset.where if set(dataset.filter_sources()) <= set(table.headings) else ""
    unwanted = dataset.left_out_mask() if where else dataset.unwanted_mask()
    left_out, test_rows = (
        frozenset(table.row_numbers[np.repeat(mask, len(table) // len(dataset.table))].tolist())
        for mask in (unwanted, dataset.test_mask())
    )
    roles = dataset.roles
    kept = {field: name for field in OPTIONAL_ROLES if (name := getattr(roles, field)) in table.names}
    inputs = [name for name in roles.inputs if name in table.names]
    roles = guess_roles(table, inputs=inputs, **kept)
    return replace(dataset, table=table, roles=roles, left_out=left_out, test_rows=test_rows, where=where, recipe=None)


def _stacked(group: Group, taken: set[str]) -> Column:
    name = common_name(group)
    named = replace(group[0], heading=replace(group[0].heading, name=group[0].name if name in taken else name))
    values, sides = (np.column_stack(part).ravel() for part in zip(*((c.values, c.sides) for c in group), strict=True))
    return _as_values(named.with_cells(values, sides))


def _as_values(column: Column) -> Column:
    """Without its formula, which no longer holds."""
    return replace(column, heading=replace(column.heading, derivation=None))
