"""The dataset and the settings of each of several fits."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np

from svr_lab.engine.arrays import Ints
from svr_lab.engine.batches.batch import Batch, Key, key_of
from svr_lab.engine.data.dataset import Dataset
from svr_lab.engine.data.subsets import rows_by_value, subset_of
from svr_lab.engine.errors import Refusal
from svr_lab.engine.svr.settings import Settings
from svr_lab.engine.tuning.changing import SAID_OF_A_TARGET, settings_for_target
from svr_lab.engine.tuning.given import may_sum_terms
from svr_lab.engine.validation.result import Result

MOST_FITS = 5_000


def open_key(dataset: Dataset) -> Key:
    return dataset.roles.target, dataset.subset.value if dataset.subset else ""


def groups_of(dataset: Dataset, by: str | None) -> dict[str, Dataset]:
    """Each group's rows as a dataset of their own, or else all the rows under the name ""."""
    if by is None:
        return {"": dataset}
    return {value: dataset.take(rows) for value, rows in _rows_by_group(dataset, by).items()}


def _rows_by_group(dataset: Dataset, by: str) -> dict[str, Ints]:
    """A value that the filter leaves no row of is no group."""
    failing = dataset.filtered_out_mask()
    return {value: rows for value, rows in rows_by_value(dataset.table.column(by)).items() if not failing[rows].all()}


def with_target(dataset: Dataset, target: str) -> Dataset:
    return dataset if dataset.roles.target == target else replace(dataset, roles=replace(dataset.roles, target=target))


def members(dataset: Dataset, batch: Batch) -> Iterator[tuple[Result, Dataset]]:
    """Each fit that has been made, with the rows that it is of."""
    groups = groups_of(dataset, batch.by)
    for result in batch.results:
        target, group = key_of(result)
        yield result, with_target(groups[group], target)


def settings_of(target: str, dataset: Dataset, settings: Settings, batch: Batch) -> Settings:
    """The settings are shared, apart from those that are about one target."""
    if target == dataset.roles.target:
        return settings
    own, after = dict(batch.target_settings).get(target, Settings()), with_target(dataset, target)
    shared = settings_for_target(settings, dataset, after)
    said = {name: getattr(own, name) for name in SAID_OF_A_TARGET if name != "epsilon" or shared.nu is None}
    found = replace(shared, **said, log=(*shared.log, target) if target in own.log else shared.log)
    try:
        may_sum_terms(found)
    except Refusal:  # a kernel that was chosen since then has no terms
        found = replace(found, terms=(), periods=())
    return settings_for_target(found, after, after)


def opened(key: Key, dataset: Dataset, settings: Settings, batch: Batch) -> tuple[Dataset, Settings, Batch]:
    """The same work with another of its fits open."""
    target, group = key
    kept = dict(batch.target_settings) | {dataset.roles.target: settings}
    return (
        replace(with_target(dataset, target), subset=subset_of(dataset.table, batch.by, group) if batch.by else None),
        settings_of(target, dataset, settings, batch),
        replace(batch, target_settings=tuple(pair for pair in kept.items() if pair[0] != target)),
    )


def arranged(dataset: Dataset, targets: Sequence[str], by: str | None) -> tuple[Dataset, Batch | None]:
    """The dataset as these fits need it: no target is an input, and a group that can be fitted is open."""
    roles, targets = dataset.roles, tuple(dict.fromkeys(targets))
    if len(targets) == 1 and by is None:
        inputs = tuple(name for name in roles.inputs if name != targets[0])
        return replace(dataset, roles=replace(roles, target=targets[0], inputs=inputs), subset=None), None
    _check_columns(dataset, targets, by)
    inputs = tuple(name for name in roles.inputs if name not in (*targets, by))
    if not inputs:
        raise Refusal("No column is left to be an input, since neither a target nor the fits' group can be one.")
    values = list(_rows_by_group(dataset, by)) if by else [""]
    if not values:
        raise Refusal(f"Column “{by}” is empty, so it makes no groups to fit.")
    if (fits := len(values) * len(targets)) > MOST_FITS:
        raise Refusal(f"That would be {fits:,} fits, and the limit is {MOST_FITS:,}.")
    target = roles.target if roles.target in targets else targets[0]
    dataset = replace(dataset, roles=replace(roles, target=target, inputs=inputs))
    return _with_usable_rows(dataset, targets, by), Batch(targets, by)


def kept_in_step(batch: Batch | None, before: Dataset, after: Dataset) -> tuple[Dataset, Batch | None]:
    """After an edit of the columns. A new target replaces the open one, and a column with a new role is given up."""
    if batch is None:
        return (replace(after, subset=None) if after.subset else after), None
    roles, names = after.roles, after.table.names
    taken = {*roles.inputs, roles.weights, roles.errors, roles.group, roles.time}
    swapped = {} if roles.target in batch.targets else {before.roles.target: roles.target}
    numbers = {column.name for column in after.table.columns if column.heading.kind == "number"} - taken
    targets = tuple(name for each in batch.targets if (name := swapped.get(each, each)) in numbers) or (roles.target,)
    by = batch.by if batch.by in names and batch.by not in (*taken, roles.target) else None
    subset = (after.subset or before.subset) if by else None
    if subset and not (subset.holds(after.table) & ~after.filtered_out_mask()).any():
        subset = next(
            (subset_of(after.table, subset.column, value) for value in _rows_by_group(after, subset.column)),
            None,
        )
    after = after if subset == after.subset else replace(after, subset=subset)
    if len(targets) == 1 and subset is None:
        return after, None
    return after, replace(batch.unfitted(), targets=targets, by=subset.column if subset else None)


def _check_columns(dataset: Dataset, targets: Sequence[str], by: str | None) -> None:
    table, roles = dataset.table, dataset.roles
    others = (roles.weights, roles.errors, roles.group, roles.time)
    for name in targets:
        if (kind := table.column(name).heading.kind) != "number":
            found = "text" if kind == "category" else "dates"
            raise Refusal(f"The target must be numbers, but column “{name}” holds {found}.")
        if name in others:
            raise Refusal(f"Column “{name}” has another role, so it can't also be a target.")
    if by is not None and table.column(by).name in (*targets, *others):
        raise Refusal(f"Column “{by}” has another role, so there can't also be a fit for each of its values.")
    if roles.errors and len(targets) > 1:
        raise Refusal(f"The error bars in “{roles.errors}” belong to one target, so they can't serve several.")


def _with_usable_rows(dataset: Dataset, targets: Sequence[str], by: str | None) -> Dataset:
    groups, (open_target, open_group), first = groups_of(replace(dataset, subset=None), by), open_key(dataset), None
    for target in sorted(targets, key=lambda name: name != open_target):
        for group in sorted(groups, key=lambda value: value != open_group):
            try:
                with_target(groups[group], target).samples()
            except Refusal as refusal:
                first = first or refusal
            else:
                return replace(with_target(dataset, target), subset=subset_of(dataset.table, by, group) if by else None)
    raise none_fitted(by, str(first))


def none_fitted(by: str | None, reason: str) -> Refusal:
    which = f"No value of “{by}” can be fitted" if by else "No target can be fitted"
    reason = reason.replace("the table has", "the first has") if by else reason
    return Refusal(f"{which}: {reason[:1].lower()}{reason[1:]}")


def possible_groups(dataset: Dataset) -> dict[str, int]:
    """The columns whose values repeat enough to split the rows by, each with its number of values. Text comes first."""
    table, found = dataset.table, {}
    for column in sorted(table.columns, key=lambda each: each.heading.kind != "category"):
        size = len(np.unique(column.values[np.isfinite(column.values)]))
        if column.name != dataset.roles.target and 2 <= size <= min(len(table) / 2, MOST_FITS):
            found[column.name] = size
    return found
