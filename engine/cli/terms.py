"""The flags that add a term or a cycle to the sum, or remove one."""

import argparse
from typing import Any

from svr_lab.engine.cli.assumptions import AUTO
from svr_lab.engine.cli.column_lists import column_names, expanded
from svr_lab.engine.data.dataset import Dataset
from svr_lab.engine.data.time_spans import parse_period
from svr_lab.engine.errors import Refusal
from svr_lab.engine.svr.settings import Settings
from svr_lab.engine.tuning.changing import Periods, Terms, ordered_inputs, with_cycles, with_term

ANSWERS = {"yes": True, "no": False, AUTO: None}
EFFECT = "effect:"


def add_term_arguments(parser: argparse.ArgumentParser) -> None:
    group = parser.add_argument_group(
        "terms and cycles", "Each is decided from the data when left out; auto undoes a project's own."
    )
    group.add_argument(
        "--period",
        dest="cycles",
        action="append",
        metavar="[COL=]LENGTH|no",
        help="a cycle, in the column's units (days for dates, or such as 12h or 1year); may be repeated",
    )
    group.add_argument(
        "--term",
        dest="asked_terms",
        action="append",
        metavar="TERM[=yes|no]",
        help="keep or remove line, joint or effect:COL,…; may be repeated",
    )


def term_changes(args: argparse.Namespace, dataset: Dataset, settings: Settings) -> dict[str, Any]:
    """Terms are changed one by one. Cycles take the place of all that a project had."""
    changes: dict[str, Any] = {}
    if args.cycles:
        changes["periods"] = _periods(args.cycles, dataset)
    for text in args.asked_terms or ():
        changes["terms"] = _terms(text, dataset, changes.get("terms", settings.terms))
    return changes


def _periods(texts: list[str], dataset: Dataset) -> Periods:
    asked = [(name.strip(), length.strip()) for name, _, length in (text.rpartition("=") for text in texts)]
    names = {name for column, _ in asked if column for name in _inputs(column, dataset)}
    lengths, ordered = {length for _, length in asked}, ordered_inputs(dataset)
    if len(names) > 1:
        raise Refusal("Cycles can be given for only one input, which is the series' time.")
    if lengths & {"no", AUTO}:
        if len(lengths) > 1:
            raise Refusal("Give --period either lengths, or no, or auto, but not several of those.")
        return () if AUTO in lengths else with_cycles("", ())
    name = next(iter(names), dataset.roles.time if dataset.roles.time in ordered else "") or ""
    if name not in ordered if name else not ordered:
        raise Refusal(f"{f'“{name}”' if name else 'Every input'} holds categories, which have no order for a cycle.")
    is_date = any(dataset.table.column(each).heading.kind == "date" for each in ([name] if name else ordered))
    return with_cycles(name, [parse_period(length, is_date) for length in sorted(lengths)])


def _terms(text: str, dataset: Dataset, terms: Terms) -> Terms:
    term, _, answer = (part.strip() for part in text.rpartition("="))
    if not term or answer not in ANSWERS:
        term, answer = text.strip(), "yes"
    if term == AUTO:
        return ()
    if term == "joint" and len(dataset.roles.inputs) == 1:
        raise Refusal("A joint term needs at least two inputs, and this fit has one.")
    if term == "line" and ANSWERS[answer] and not ordered_inputs(dataset):
        raise Refusal("Every input holds categories, which have no order for a line.")
    if term in ("line", "joint"):
        return with_term(terms, "line" if term == "line" else "joint", "", ANSWERS[answer])
    if not term.startswith(EFFECT) or term == EFFECT:
        raise Refusal(f"--term takes line, joint or effect:COL, alone or before =yes, =no or =auto, not “{text}”.")
    for name in _inputs(term.removeprefix(EFFECT).strip(), dataset):
        terms = with_term(terms, "effect", name, ANSWERS[answer])
    return terms


def _inputs(columns: str, dataset: Dataset) -> tuple[str, ...]:
    table = dataset.table
    names = (columns,) if columns in table.names else expanded(column_names(columns), table.names)
    for name in names:
        if table.column(name).name not in dataset.roles.inputs:
            raise Refusal(f"“{name}” is not an input, so it can have no term or cycle.")
    return names
