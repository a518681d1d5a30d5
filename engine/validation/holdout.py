"""Choosing a test set: a share of the rows, those with one value of a column, or the rows of another file."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from svr_lab.engine.arrays import Bools, Ints, ranks
from svr_lab.engine.data.dataset import Dataset, Holdout
from svr_lab.engine.data.design import with_specimens
from svr_lab.engine.data.edits import remove_rows
from svr_lab.engine.data.folds import outermost
from svr_lab.engine.data.roles import OPTIONAL_ROLES, guess_roles
from svr_lab.engine.data.samples import Samples
from svr_lab.engine.data.specimens import NOUNS
from svr_lab.engine.data.subsets import rows_by_value, subset_of
from svr_lab.engine.data.table import Column, Table
from svr_lab.engine.errors import Refusal
from svr_lab.engine.svr.settings import Settings
from svr_lab.engine.validation.series import time_among
from svr_lab.engine.wording import listed

FEWEST_FITTED = 2
AT_RANDOM = "at random"


def without_test_set(dataset: Dataset) -> Dataset:
    """The rows that came from a file go with it, and any others are fitted again."""
    if dataset.holdout and dataset.holdout.kind == "file":
        table = remove_rows(dataset.table, sorted(dataset.test_rows))
        dataset = replace(dataset, table=table, left_out=dataset.left_out - dataset.test_rows)
    return replace(dataset, test_rows=frozenset(), holdout=None)


def fitted_part(dataset: Dataset) -> Table:
    """The table without its test rows and those filtered out, from which the default columns are guessed."""
    apart = dataset.test_mask() | dataset.filtered_out_mask()
    return dataset.table.take(~apart) if apart.any() and not apart.all() else dataset.table


def with_test_value(dataset: Dataset, name: str, value: str) -> Dataset:
    dataset = without_test_set(dataset)
    if not (held := subset_of(dataset.table, name, value).holds(dataset.table)).any():
        values = list(rows_by_value(dataset.table.column(name)))
        raise Refusal(f"No row has “{value}” in column “{name}”, which holds {listed(values, 8) or 'nothing'}.")
    if held.all():
        raise Refusal(f"Every row has “{value}” in column “{name}”, which would leave none to fit.")
    return _holding(dataset, dataset.table.row_numbers[held], Holdout("column", f"the rows with {name} = {value}"))


def with_test_rows(dataset: Dataset, rows: Ints) -> Dataset:
    dataset = without_test_set(dataset)
    return _holding(dataset, np.intersect1d(rows, dataset.table.row_numbers), Holdout("rows", "rows that you chose"))


def with_test_share(
    dataset: Dataset, share: float, settings: Settings, targets: Sequence[str] = (), by: str | None = None
) -> Dataset:
    """Whole specimens at random, or the last stretch of a series. With `by`, each group gives that share."""
    if not 0 < share < 1:
        raise Refusal(f"A test set's share must lie between 0 and 1, such as 0.2 or 20%, not {share:g}.")
    dataset = without_test_set(dataset)
    whole = _with_any_target(replace(dataset, subset=None), targets)
    parts = [whole.take(rows) for rows in rows_by_value(whole.table.column(by)).values()] if by else [whole]
    rng, chosen, ways = np.random.default_rng(settings.seed), [], dict[str, None]()
    for part in parts:
        try:
            samples = with_specimens(part.samples(), settings.specimens)
        except Refusal:
            if by:  # its own fit says why
                continue
            raise
        held, way = _share_of(samples, share, settings, rng)
        if held.any() and (~held).sum() >= FEWEST_FITTED:
            chosen.append(samples.rows[held])
            ways[way] = None
    if not chosen:
        raise Refusal(f"There are too few specimens to keep {share:.0%} apart as a test set and fit the rest.")
    drawn = " or ".join(way for way in ways if way != AT_RANDOM) or AT_RANDOM
    how = f"{100 * share:g}% of {f'each {by}' if by else 'the rows'}, {drawn}"
    return _holding(dataset, np.concatenate(chosen), Holdout("share", how))


def with_test_table(dataset: Dataset, given: Table, path: str = "") -> Dataset:
    """Its rows join the table. It must have been read with the table's columns as its `known` ones."""
    dataset = without_test_set(dataset)
    table, found = dataset.table, {column.name: column for column in given.columns}
    if not len(given):
        raise Refusal(f"The test file “{given.name}” has no rows.")
    rows = table.row_numbers.max(initial=0) + np.arange(1, len(given) + 1)
    columns = tuple(_joined(column, found.get(column.name), len(given)) for column in table.columns)
    joined = replace(table, columns=columns, row_numbers=np.r_[table.row_numbers, rows])
    return _holding(replace(dataset, table=joined), rows, Holdout("file", f"the file “{given.name}”", path))


def _joined(own: Column, added: Column | None, rows: int) -> Column:
    if added is None or added.heading.kind != own.heading.kind:
        added = Column(own.heading, np.full(rows, np.nan))
    longer = own.with_cells(np.r_[own.values, added.values], np.r_[own.sides, added.sides])
    return replace(longer, heading=replace(own.heading, levels=added.heading.levels))


def _holding(dataset: Dataset, rows: Ints, holdout: Holdout) -> Dataset:
    dataset = replace(dataset, test_rows=frozenset(rows.tolist()), holdout=holdout)
    held = dataset.test_mask()
    columns = tuple(_test_levels_last(column, held) for column in dataset.table.columns)
    return replace(dataset, table=replace(dataset.table, columns=columns))


def _test_levels_last(column: Column, held: Bools) -> Column:
    """At the end, the levels that only test rows have can be hidden from the fit without changing any other's code."""
    if column.heading.kind != "category":
        return column
    levels = column.heading.levels
    order = np.argsort(~np.isin(np.arange(len(levels)), column.values[~held]), kind="stable")
    if (np.diff(order) > 0).all():
        return column
    codes = np.r_[np.argsort(order), np.nan][np.nan_to_num(column.values, nan=len(levels)).astype(np.int64)]
    return replace(column, heading=replace(column.heading, levels=tuple(levels[i] for i in order)), values=codes)


def _with_any_target(dataset: Dataset, targets: Sequence[str]) -> Dataset:
    """Several targets share one test set, so a row counts if it has any of them."""
    table, own = dataset.table, dataset.table.column(dataset.roles.target)
    values = own.values
    for name in targets:
        values = np.where(np.isnan(values), table.column(name).values, values)
    columns = tuple(replace(own, values=values) if column is own else column for column in table.columns)
    return replace(dataset, table=replace(table, columns=columns))


def _share_of(samples: Samples, share: float, settings: Settings, rng: np.random.Generator) -> tuple[Bools, str]:
    specimens, times = samples.specimens, samples.times
    assert specimens is not None
    cyclic = [name for name, length in settings.periods if length]
    if times is None and specimens.kind != "groups":
        cycles = [
            i for i, each in enumerate(samples.inputs) if (each.name if len(samples.inputs) > 1 else "") in cyclic
        ]
        index = time_among(samples, cycles)
        times = None if index is None else np.nan_to_num(samples.x[:, index], nan=-np.inf)
    if times is not None and specimens.kind != "groups":
        labels = ranks(times)
        order, way = np.arange(labels.max(), -1, -1), "the last stretch of time"
    else:
        labels, noun = specimens.labels, NOUNS[specimens.kind]
        order = rng.permutation(np.unique(labels[~outermost(samples)]))
        way = AT_RANDOM if specimens.are_rows else f"as whole {noun}s {AT_RANDOM}"
    if not len(order):
        return np.zeros(len(samples), bool), way
    taken = np.abs(np.bincount(labels)[order].cumsum() - share * len(samples)).argmin() + 1
    return np.isin(labels, order[:taken]), way


def with_inputs_guessed_afresh(before: Dataset, after: Dataset) -> Dataset:
    """Inputs that were a guess are guessed again without the test rows. Those that the user picked stay."""
    roles = before.roles
    others = {field: getattr(roles, field) for field in OPTIONAL_ROLES}
    if roles != guess_roles(fitted_part(before), roles.target, **others):
        return after
    return replace(after, roles=guess_roles(fitted_part(after), roles.target, **others))
