"""The flags that say what is known of an experiment: its specimens, directions, scales, noise and range."""

import argparse
import math
from collections.abc import Sequence
from typing import Any, get_args

from svr_lab.engine.cli.column_lists import column_names, expanded
from svr_lab.engine.data.dataset import Dataset
from svr_lab.engine.data.reading.numbers import parse_typed_number
from svr_lab.engine.errors import Refusal
from svr_lab.engine.preparing.channels import declared_channels
from svr_lab.engine.svr.settings import UNBOUNDED, Direction, Settings
from svr_lab.engine.tuning.changing import numeric_columns, ordered_inputs, with_direction

AUTO = "auto"
GROWTHS = {"proportional": True, "constant": False, AUTO: None}


def add_assumption_arguments(parser: argparse.ArgumentParser) -> None:
    group = parser.add_argument_group(
        "the experiment", "Each is decided from the data when left out; auto undoes a project's own."
    )
    group.add_argument(
        "--specimens",
        dest="specimen_kind",
        choices=("rows", "replicates", AUTO),
        help="whether rows with equal inputs are readings of one specimen",
    )
    group.add_argument(
        "--monotone",
        dest="directions",
        type=_direction,
        action="append",
        metavar="[COL=]up|down|no",
        help="the fit may only rise, only fall, or do either; may be repeated",
    )
    group.add_argument(
        "--log", dest="logarithms", type=column_names, metavar="COL,…", help="a logarithmic scale for these columns"
    )
    group.add_argument(
        "--spectrum",
        dest="channels",
        type=column_names,
        metavar="COL,…|no",
        help="these inputs are the ordered channels of one spectrum",
    )
    group.add_argument("--noise-growth", choices=GROWTHS, help="whether the noise grows with the signal")
    group.add_argument(
        "--range", dest="bounds", metavar="LOW:HIGH|no", help="the values that the target can take; an end may be empty"
    )


def plain_assumptions(args: argparse.Namespace) -> dict[str, Any]:
    """The changes of settings that name no column."""
    changes: dict[str, Any] = {}
    if args.specimen_kind:
        changes["specimens"] = None if args.specimen_kind == AUTO else args.specimen_kind
    if args.noise_growth:
        changes["proportional"] = GROWTHS[args.noise_growth]
    if args.bounds is not None:
        changes["range"] = _bounds(args.bounds)
    return changes


def column_assumptions(
    args: argparse.Namespace, dataset: Dataset, settings: Settings, other_targets: Sequence[str] = ()
) -> dict[str, Any]:
    """The changes that name columns, on top of these settings. Flags that the columns' roles overrule are refused."""
    roles, changes = dataset.roles, dict[str, Any]()
    if args.specimen_kind not in (None, AUTO) and (deciding := roles.group or roles.time):
        raise Refusal(f"Column “{deciding}” already says which rows are held out together, so leave out --specimens.")
    if args.noise_growth not in (None, AUTO) and roles.errors:
        raise Refusal(f"The error bars in “{roles.errors}” already give each row's noise, so leave out --noise-growth.")
    if args.directions:
        changes["monotone"] = _monotone(args.directions, dataset, settings)
    if args.logarithms is not None:
        on_auto = args.logarithms == (AUTO,) and AUTO not in dataset.table.names
        changes["log"] = () if on_auto else _logarithms(args.logarithms, dataset, other_targets)
    if args.channels is not None:
        changes["spectrum"] = _spectrum(args.channels, dataset)
    return changes


def _spectrum(items: tuple[str, ...], dataset: Dataset) -> tuple[str, ...] | None:
    if items in ((AUTO,), ("no",)) and items[0] not in dataset.table.names:
        return None if items == (AUTO,) else ()
    return declared_channels(dataset, expanded(items, dataset.table.names))


def _direction(text: str) -> tuple[str, Any]:
    columns, _, direction = (part.strip() for part in text.rpartition("="))
    if direction not in (*get_args(Direction), AUTO):
        raise Refusal(f"--monotone takes up, down, no or auto, alone or after COL=, not “{text}”.")
    return columns, None if direction == AUTO else direction


def _monotone(asked: list[tuple[str, Any]], dataset: Dataset, settings: Settings) -> tuple[tuple[str, Direction], ...]:
    names, ordered, monotone = dataset.table.names, ordered_inputs(dataset), settings.monotone
    # A direction for every input comes first, so that those for single ones are its exceptions.
    for columns, direction in sorted(asked, key=lambda pair: bool(pair[0])):
        held = direction in ("up", "down")
        if not columns:
            if held and not ordered:
                raise Refusal("Every input holds categories, which have no order along which to rise or fall.")
            monotone = (("", direction),) if direction else ()
        for name in [columns] if columns in names else expanded(column_names(columns), names):
            dataset.table.column(name)
            if name not in dataset.roles.inputs:
                raise Refusal(f"“{name}” is not an input, so the fit can't rise or fall along it.")
            if held and name not in ordered:
                raise Refusal(f"“{name}” holds categories, which have no order along which to rise or fall.")
            monotone = with_direction(monotone, ordered, name, direction if name in ordered else None)
    return monotone


def _logarithms(items: tuple[str, ...], dataset: Dataset, other_targets: Sequence[str]) -> tuple[str, ...]:
    names = tuple(name for name in expanded(items, dataset.table.names) if name not in other_targets)
    numeric = numeric_columns(dataset)
    for name in names:
        if (kind := dataset.table.column(name).heading.kind) != "number":
            raise Refusal(f"“{name}” holds {'dates' if kind == 'date' else 'categories'}, which have no logarithm.")
        if name not in numeric:
            raise Refusal(f"“{name}” is neither an input nor the target, so a logarithmic scale would change nothing.")
    return names


def _bounds(text: str) -> tuple[float, float] | None:
    if text in (AUTO, "no"):
        return None if text == AUTO else UNBOUNDED
    if text.count(":") == 1:
        low, high = map(_end, text.split(":"), UNBOUNDED)
        if low is not None and high is not None:
            return low, high
    raise Refusal(f"--range takes LOW:HIGH, such as 0:100 or 0:, or else no or auto, not “{text}”.")


def _end(text: str, unbounded: float) -> float | None:
    value = unbounded if text.strip() in ("", str(unbounded)) else parse_typed_number(text)
    return None if value is None or math.isnan(value) else value
