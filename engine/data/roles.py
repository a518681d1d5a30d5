"""The part that each column plays in a fit, and the first guess at it."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from svr_lab.engine.data.table import UNNAMED, Column, Table
from svr_lab.engine.errors import Refusal
from svr_lab.engine.wording import count

_ID_NAME = re.compile(
    r"(.*[\W_])?(id|idx|index)|id[\W_].*|unnamed.*|#|n[or°º]\.?|s\.? ?no\.?|(row|obs|record|case|line)s?([\W_]?"
    r"(names?|labels?|ids?|no\.?|num|number))?|observation|(?-i:.*[a-z]I[Dd])",
    re.IGNORECASE,
)
_FEWEST_TEXT_LABELS = 10
_NAMES_SHOWN = 8

# The roles that one column at most can have, by their field in Roles.
OPTIONAL_ROLES = {"weights": "Weights", "errors": "Error bars", "group": "Groups", "time": "Time"}


@dataclass(frozen=True)
class Roles:
    """Column names. `group` and `time` decide how rows are split into validation folds."""

    target: str
    inputs: tuple[str, ...]
    weights: str | None = None
    errors: str | None = None
    group: str | None = None
    time: str | None = None


def guess_roles(
    table: Table,
    target: str | None = None,
    inputs: Sequence[str] | None = None,
    weights: str | None = None,
    errors: str | None = None,
    group: str | None = None,
    time: str | None = None,
) -> Roles:
    """Complete the roles that are given: the target is the last numeric column, and the inputs are the rest."""
    for name in (target, *(inputs or ()), weights, errors, group, time):
        if name is not None:
            table.column(name)
    free = [column for column in table.columns if column.name not in (target, weights, errors, group)]
    flaws = {column.name: _flaw(column) for column in free}
    if target is None:
        candidates = [column for column in free if column.name not in (*(inputs or ()), time)]
        target = _guess_target(table, candidates, flaws, needs_input=not inputs and time is None)
    if not inputs:
        others = [column.name for column in free if column.name != target]
        inputs = [name for name in others if not flaws[name]] or _least_flawed(others, flaws)
    return Roles(target, tuple(dict.fromkeys(inputs)), weights, errors, group, time)


def role_names(roles: Roles) -> dict[str, str]:
    """The role of each used column, in words."""
    names = dict.fromkeys(roles.inputs, "Input") | {roles.target: "Target"}
    for field, role in OPTIONAL_ROLES.items():
        if name := getattr(roles, field):
            names[name] = f"{names[name]}, {role.lower()}" if name in names else role
    return names


def with_role(table: Table, roles: Roles, names: Sequence[str], role: str | None) -> Roles:
    """Give columns a role, named as its field, or with None take theirs away. An unset target is "".

    Only an input can also be the time. The target stays when it lies in a range of new inputs.
    """
    if role not in ("inputs", None) and len(names) > 1:
        raise Refusal("Only one column can have this role, so select just one.")
    chosen = set(names) - {roles.target} if role == "inputs" and len(names) > 1 else set(names)
    inputs = set(roles.inputs) | chosen if role == "inputs" else set(roles.inputs)
    if role not in ("inputs", "time"):
        inputs -= chosen
    if role == "target" and not inputs:
        inputs = {roles.target} - chosen
    changes: dict[str, Any] = {field: None for field in OPTIONAL_ROLES if getattr(roles, field) in chosen}
    if role == "inputs":
        changes.pop("time", None)
    if roles.target in chosen:
        changes["target"] = ""
    if role not in ("inputs", None):
        changes[str(role)] = names[0]
    return replace(roles, inputs=tuple(name for name in table.names if name in inputs), **changes)


def describe_roles(table: Table, roles: Roles) -> str:
    """The choice of columns in words, with the reason for each unused column that a guess passes over."""
    optional = {role: getattr(roles, field) for field, role in OPTIONAL_ROLES.items()}
    parts = [f"Target: {roles.target}.", f"Inputs: {_listed(roles.inputs) or 'none'}."]
    parts += [f"{role}: {name}." for role, name in optional.items() if name]
    used = {roles.target, *roles.inputs, *optional.values()}
    unused = [column for column in table.columns if column.name not in used]
    if passed := [f"{column.name} ({flaw})" for column in unused if (flaw := _flaw(column))]:
        parts.append(f"Passed over: {_listed(passed)}.")
    return " ".join(parts)


def _listed(names: Sequence[str]) -> str:
    if len(names) <= _NAMES_SHOWN + 4:
        return ", ".join(names)
    return f"{', '.join(names[:_NAMES_SHOWN])} … {names[-1]} ({count(len(names), 'column')})"


def _guess_target(table: Table, candidates: list[Column], flaws: dict[str, str], needs_input: bool) -> str:
    numeric = [column.name for column in candidates if column.heading.kind == "number"]
    if table.label in numeric:
        return str(table.label)
    if not numeric:
        raise Refusal("The target must be numbers, but the table has no numeric column left for it.")
    sound = [column.name for column in candidates if not flaws[column.name]]
    sound_numeric = [name for name in numeric if not flaws[name]]
    if sound_numeric and (len(sound) > 1 or not needs_input):
        return sound_numeric[-1]
    # Flawed columns are needed after all. One sound column is then the target of a row count, or the
    # input to a constant that follows it.
    if sound_numeric and any(flaws[name] == "row labels" for name in numeric):
        return sound_numeric[-1]
    return ([name for name in numeric if flaws[name] != "empty"] or numeric)[-1]


def _least_flawed(names: list[str], flaws: dict[str, str]) -> list[str]:
    for flaw in ("row labels", "mostly empty", "constant", "a different text in each row", "empty"):
        if found := [name for name in names if flaws[name] == flaw]:
            return found
    return []


def _flaw(column: Column) -> str:
    """Why a guess passes over this column, or "" if it doesn't."""
    present = column.values[~np.isnan(column.values)]
    if not len(present):
        return "empty"
    if 2 * len(present) < len(column.values):
        return "mostly empty"
    if present.min() == present.max():
        return "constant"
    if column.heading.kind == "category":
        all_differ = len(column.heading.levels) >= len(present) >= _FEWEST_TEXT_LABELS
        return "a different text in each row" if all_differ else ""
    if column.heading.kind != "number" or (present != np.round(present)).any():
        return ""
    if UNNAMED.fullmatch(column.name):
        return "row labels" if (present[1:] == present[:-1] + 1).all() else ""
    return "row labels" if _ID_NAME.fullmatch(column.name) and (present[1:] > present[:-1]).all() else ""
