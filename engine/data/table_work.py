"""Filters and derived columns as edits of a dataset, whose roles follow them."""

from dataclasses import replace

from svr_lab.engine.data.copies import related_by_formula
from svr_lab.engine.data.dataset import Dataset
from svr_lab.engine.data.derived import with_derived
from svr_lab.engine.data.formulas import matching_rows
from svr_lab.engine.data.roles import Roles, role_names
from svr_lab.engine.errors import Refusal


def filtered(dataset: Dataset, condition: str) -> Dataset:
    """With only the rows that meet this condition in use, or with all for an empty one."""
    if condition := condition.strip():
        matching_rows(dataset.table, condition)
    return replace(dataset, where=condition)


def with_column(dataset: Dataset, name: str, formula: str) -> Dataset:
    """A new derived column is an input, unless it shares a source with the target. An old one keeps its role."""
    table, roles = with_derived(dataset.table, name, formula), dataset.roles
    is_new = len(table.columns) > len(dataset.table.columns)
    if is_new and roles.target and table.names[-1] not in related_by_formula(table, table.column(roles.target)):
        roles = replace(roles, inputs=(*roles.inputs, table.names[-1]))
    return filtered(replace(dataset, table=table, roles=roles), dataset.where)


def without_column(dataset: Dataset, name: str) -> Dataset:
    """Without this derived column, on which nothing else may rest."""
    table, roles = dataset.table, dataset.roles
    if user := next((each.name for each in table.headings if name in each.built_on), None):
        raise Refusal(f"“{user}” is worked out from “{name}”, so remove that first.")
    if any(each.name == name for each in dataset.filter_sources()):
        raise Refusal(f"The filter uses “{name}”, so change that first.")
    others = replace(roles, inputs=tuple(each for each in roles.inputs if each != name))
    if role := role_names(others).get(name) or (not others.inputs and "only input"):
        raise Refusal(f"“{name}” is the fit's {role.lower()}, so choose another first.")
    columns = tuple(column for column in table.columns if column.name != name)
    return replace(dataset, table=replace(table, columns=columns), roles=others)


def measured_roles(dataset: Dataset) -> Roles:
    """As the file's own columns have them."""
    derived = {heading.name for heading in dataset.table.headings if heading.derivation}
    return replace(dataset.roles, inputs=tuple(name for name in dataset.roles.inputs if name not in derived))


def with_work_of(before: Dataset, dataset: Dataset) -> Dataset:
    """A file that has been read again, with the derived columns, their roles and the filter that it had."""
    table, roles, own = dataset.table, dataset.roles, measured_roles(before)
    for heading in before.table.headings:
        table = with_derived(table, heading.name, heading.formula) if heading.derivation else table
    # Where the file's columns alone could not have the old roles, the new ones are only a guess.
    guessed = not own.inputs or not set(role_names(own)) <= set(dataset.table.names)
    if guessed and set(role_names(before.roles)) <= set(table.names):
        roles = before.roles
    else:
        related = related_by_formula(table, table.column(roles.target))
        derived = [name for name in before.roles.inputs if name not in (*own.inputs, *related)]
        roles = replace(roles, inputs=(*roles.inputs, *derived))
    return filtered(replace(dataset, table=table, roles=roles), before.where)
