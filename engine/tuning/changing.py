"""Changing some settings, and dropping those that the change makes meaningless."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

from svr_lab.engine.data.dataset import Dataset
from svr_lab.engine.data.samples import Samples
from svr_lab.engine.kernels import KINDS, SETTING_LABELS
from svr_lab.engine.svr.settings import Direction, Settings, TermKind
from svr_lab.engine.svr.spectrum import FEWEST_DECLARED
from svr_lab.engine.tuning.given import SEARCHED, may_sum_terms, open_kernels

Terms = tuple[tuple[TermKind, str, bool], ...]
Periods = tuple[tuple[str, float], ...]
SAID_OF_A_TARGET = ("epsilon", "range", "monotone", "proportional", "terms", "periods")


def changed_settings(settings: Settings, **changes: Any) -> Settings:
    """None puts a setting on auto. Changes that contradict each other are refused."""
    dropped: dict[str, Any] = {}
    if changes.get("epsilon") is not None or changes.get("slack") == 2:
        dropped["nu"] = None
    if changes.get("nu") is not None:
        dropped |= {"epsilon": None, "slack": None if settings.slack == 2 else settings.slack}
    if "kernel" in changes and changes["kernel"] != settings.kernel:
        name = changes["kernel"] or SEARCHED[0]  # auto chooses among kernels that have just its settings
        dropped |= {field: None for field in SETTING_LABELS if field not in getattr(KINDS.get(name), "settings", ())}
    if changes.get("scale") is False or changes.get("kernel") not in (None, *SEARCHED):
        dropped |= {"terms": (), "periods": ()}
    changed = replace(settings, **(dropped | changes))
    open_kernels(changed)
    may_sum_terms(changed)
    return changed


def with_direction(
    monotone: tuple[tuple[str, Direction], ...], inputs: Sequence[str], name: str, direction: Direction | None
) -> tuple[tuple[str, Direction], ...]:
    """The directions with that of one of the inputs changed. None puts that one alone on auto."""
    asked = dict(monotone)
    if direction is None and "" in asked and name in inputs:
        asked = dict.fromkeys(inputs, asked.pop("")) | asked
    asked.pop(name, None)
    return tuple(sorted((asked | {name: direction} if direction else asked).items()))


def with_term(terms: Terms, kind: TermKind, name: str, kept: bool | None) -> Terms:
    """The terms with one of them kept or removed. None puts it on auto."""
    others = [term for term in terms if term[:2] != (kind, name)]
    return tuple(sorted(others if kept is None else [*others, (kind, name, kept)]))


def with_cycles(name: str, lengths: Sequence[float]) -> Periods:
    """Just these cycles along an input, or "" for the one that is time. No lengths means no cycle."""
    return tuple((name, length) for length in sorted(set(lengths))) or (("", 0.0),)


def ordered_inputs(dataset: Dataset) -> list[str]:
    """Those along which a fit can rise or fall."""
    kinds = {column.name: column.heading.kind for column in dataset.table.columns}
    return [name for name in dataset.roles.inputs if kinds.get(name) in ("number", "date")]


def numeric_columns(dataset: Dataset) -> list[str]:
    """The inputs and the target, as far as they are of a kind that has a logarithm."""
    numeric = {column.name for column in dataset.table.columns if column.heading.kind == "number"}
    return [name for name in (*dataset.roles.inputs, dataset.roles.target) if name in numeric]


def settings_for_target(settings: Settings, before: Dataset | Samples, after: Dataset) -> Settings:
    """Settings that were made for other data.

    A new target puts back on auto what was said of the old one. So does a column that is no longer used, or a role
    that now decides the matter.
    """
    if _target(before) != _target(after):
        settings = replace(settings, **{name: getattr(Settings, name) for name in SAID_OF_A_TARGET})
    roles, ordered, numeric = after.roles, ordered_inputs(after), numeric_columns(after)
    same_inputs = _inputs(before) == roles.inputs  # otherwise another of them may now be time
    numbers = set(numeric) - {roles.target}
    channels = tuple(name for name in settings.spectrum or () if name in numbers)
    if settings.spectrum and len(channels) < len(settings.spectrum):
        settings = replace(settings, spectrum=channels if len(channels) >= FEWEST_DECLARED else None)
    return replace(
        settings,
        monotone=tuple(pair for pair in settings.monotone if (pair[0] in ordered if pair[0] else ordered)),
        log=tuple(name for name in settings.log if name in numeric),
        terms=tuple(term for term in settings.terms if _applies(*term[:2], roles.inputs)),
        periods=tuple(
            pair for pair in settings.periods if (pair[0] in ordered if pair[0] else same_inputs or not pair[1])
        ),
        specimens=None if roles.group or roles.time else settings.specimens,
        proportional=None if roles.errors else settings.proportional,
    )


def _applies(kind: TermKind, name: str, inputs: Sequence[str]) -> bool:
    return name in inputs if kind == "effect" else kind == "line" or len(inputs) > 1


def _inputs(data: Dataset | Samples) -> tuple[str, ...]:
    return tuple(heading.name for heading in data.inputs) if isinstance(data, Samples) else data.roles.inputs


def _target(data: Dataset | Samples) -> tuple[str, str]:
    heading = data.target if isinstance(data, Samples) else data.table.column(data.roles.target).heading
    return heading.name, heading.unit
