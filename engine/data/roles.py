"""The part that each column plays in a fit, and the first guess at it."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

from svr_lab.engine.data import flaws as flaw
from svr_lab.engine.data.column_names import y_among_xs
from svr_lab.engine.data.copies import copies_of, is_copy, related_by_formula
from svr_lab.engine.data.derived import measured_headings
from svr_lab.engine.data.moments import joined_into
from svr_lab.engine.data.table import ROW_WEIGHTS, Column, Table
from svr_lab.engine.errors import Refusal
from svr_lab.engine.wording import count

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

    @property
    def auxiliary(self) -> dict[str, str]:
        """The columns of weights, error bars, groups and time, each with its role in words."""
        return {name: role for field, role in OPTIONAL_ROLES.items() if (name := getattr(self, field))}


def guess_roles(
    table: Table,
    target: str | None = None,
    inputs: Sequence[str] | None = None,
    weights: str | None = None,
    errors: str | None = None,
    group: str | None = None,
    time: str | None = None,
) -> Roles:
    """Complete the roles that are given: the target is the last measurement, and the inputs are the rest."""
    for name in (target, *(inputs or ()), weights, errors, group, time):
        if name is not None:
            table.column(name)
    time = joined_into(table.columns).get(time, time) if time and time not in (inputs or ()) else time
    if ROW_WEIGHTS in table.names and not (weights or errors) and ROW_WEIGHTS not in (target, group, *(inputs or ())):
        weights = ROW_WEIGHTS
    free = [column for column in table.columns if column.name not in (target, weights, errors, group)]
    flaws = flaw.flaws_of(table)
    if target is None:
        candidates = [column for column in free if column.name not in (*(inputs or ()), time)]
        measured = [column for column in candidates if not column.heading.derivation]
        candidates = measured if any(column.heading.kind == "number" for column in measured) else candidates
        target = _guess_target(table, candidates, flaws, needs_input=not inputs and time is None)
    if not inputs:
        wholes = joined_into(table.columns)
        flaws |= {part: "" for part, whole in wholes.items() if whole == wholes.get(target)}
        others = [column.name for column in free if column.name not in (target, wholes.get(target))]
        leaks = _leaks(table, target)
        sound = [name for name in others if not flaws[name]]
        inputs = [name for name in sound if name not in leaks] or _last_resort(table, target, others, flaws)
    return Roles(target, tuple(dict.fromkeys(inputs)), weights, errors, group, time)


def with_constants(table: Table, roles: Roles) -> Roles:
    """The constant numeric columns, which a guess passes over, as inputs too, unless the inputs were picked."""
    others = {field: getattr(roles, field) for field in OPTIONAL_ROLES}
    if roles != guess_roles(table, roles.target, **others):
        return roles
    flaws, used = flaw.flaws_of(table), role_names(roles)
    complete = (column.name for column in table.columns if column.heading.kind == "number" and not column.missing)
    constants = {name for name in complete if flaws[name] == flaw.CONSTANT and name not in used}
    return replace(roles, inputs=tuple(name for name in table.names if name in constants or name in roles.inputs))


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


def describe_roles(table: Table, roles: Roles, targets: Sequence[str] = ()) -> str:
    """The choice of columns in words, with the reason for each unused column that a guess passes over."""
    optional = {role: getattr(roles, field) for field, role in OPTIONAL_ROLES.items()}
    aims = f"Targets: {_listed(targets)}." if len(targets) > 1 else f"Target: {roles.target}."
    parts = [aims, f"Inputs: {_listed(roles.inputs) or 'none'}."]
    parts += [f"{role}: {name}." for role, name in optional.items() if name]
    return " ".join(filter(None, [*parts, describe_passed_over(table, roles)]))


def describe_passed_over(table: Table, roles: Roles) -> str:
    """The unused columns that a guess passes over, and the later ones that it doesn't take as the target."""
    used = role_names(roles)
    reasons = _leaks(table, roles.target) | {name: why for name, why in flaw.flaws_of(table).items() if why}
    passed = [f"{name} ({reasons[name]})" for name in table.names if name in reasons and name not in used]
    later = [c for c in table.columns[table.names.index(roles.target) + 1 :] if c.heading.kind == "number"]
    later = [column for column in later if column.name not in reasons and not column.heading.derivation]
    in_log = bool(later) and flaw.is_log(table)
    poor = [f"{column.name} ({why})" for column in later if (why := flaw.no_measurement(column, in_log))]
    parts = (("Passed over", passed), ("Not the target", poor if len(poor) == len(later) else []))
    return " ".join(f"{title}: {_listed(names)}." for title, names in parts if names)


def _leaks(table: Table, target: str) -> dict[str, str]:
    """The columns that give the target away, each with the reason."""
    column = table.column(target)
    ranks = {other.name: why for other in table.columns if (why := flaw.ranks_the_target(other, column))}
    whole = joined_into(table.columns).get(target)
    return ranks | copies_of(table, column) | ({whole: "holds the target"} if whole else {})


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
    if named_y := y_among_xs(sound_numeric):
        return named_y
    if sound_numeric and (len(sound) > 1 or not needs_input):
        columns = [column for column in candidates if column.heading.kind == "number" and not flaws[column.name]]
        return _last_measurement(table, columns, len(sound) + (not needs_input))
    # Flawed columns are needed after all. One sound column is then the target of a row count, or the
    # input to a constant that follows it.
    if sound_numeric and any(flaws[name] == flaw.ROW_LABELS for name in numeric):
        return sound_numeric[-1]
    return ([name for name in numeric if flaws[name] != flaw.EMPTY] or numeric)[-1]


def _last_measurement(table: Table, numeric: list[Column], usable: int) -> str:
    """Of `usable` columns in all, the first stays an input while any other could be the target."""
    in_log, spare = flaw.is_log(table), numeric[1:] if len(numeric) == usable else numeric
    measured = (column for column in reversed(spare) if not flaw.no_measurement(column, in_log))
    last, before = next(measured, numeric[-1]), next(measured, None)
    return before.name if before and is_copy(table, before, last) else last.name


def _last_resort(table: Table, target: str, names: list[str], flaws: dict[str, str]) -> list[str]:
    """All of a derived target's sources would give it away, so at most the first of several is taken."""
    related, sources = (
        related_by_formula(table, table.column(target)),
        measured_headings([table.column(target).heading]),
    )
    first = [source.name for source in sources[:-1][:1] if source.name in names]
    return _least_flawed([name for name in names if name not in related] or first, flaws)


def _least_flawed(names: list[str], flaws: dict[str, str]) -> list[str]:
    order = ("", flaw.ROW_LABELS, flaw.GAPS, flaw.MOSTLY_EMPTY, flaw.CONSTANT, flaw.TEXT_LABELS, flaw.EMPTY)
    return next((found for reason in order if (found := [name for name in names if flaws[name] == reason])), names)
