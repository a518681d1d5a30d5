"""Filters and derived columns as edits of a dataset, whose roles follow them."""

from dataclasses import replace

from svr_lab.engine.data.copies import related_by_formula
from svr_lab.engine.data.dataset import Dataset
from svr_lab.engine.data.derived import with_derived
from svr_lab.engine.data.formulas import matching_rows
from svr_lab.engine.data.roles import role_names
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


def with_work_of(before: Dataset, dataset: Dataset) -> Dataset:
    """A file that has been read another way, with the derived columns and the filter that it had."""
    for heading in before.table.headings:
        if heading.derivation:
            dataset = replace(dataset, table=with_derived(dataset.table, heading.name, heading.formula))
    uses_derived = any(before.table.column(name).heading.derivation for name in role_names(before.roles))
    if uses_derived and set(role_names(before.roles)) <= set(dataset.table.names):
        dataset = replace(dataset, roles=before.roles)
    return filtered(dataset, before.where)
