"""The flags that derive columns and filter rows before a fit."""

import argparse
import re
from dataclasses import replace

from svr_lab.engine.data.table_work import filtered, with_column
from svr_lab.engine.errors import Refusal
from svr_lab.engine.storage.project import Project

_DEFINITION = re.compile(
    r"""\s*(?:([`"'])(?P<quoted>.+?)\1\s*|(?P<name>[^=]*[^=<>!]))=(?!=)(?P<formula>.*)""", re.DOTALL
)


def add_table_work_arguments(parser: argparse.ArgumentParser) -> None:
    group = parser.add_argument_group("table work", 'Put a name that looks like a number in quotes: "400" / "410".')
    group.add_argument(
        "--derive", action="append", default=[], metavar="NAME=FORMULA", help="a new column; may be repeated"
    )
    group.add_argument(
        "--where",
        action="append",
        metavar="CONDITION",
        help="keep only these rows, such as 'water / cement < 0.6'; an empty one lifts a project's filter",
    )


def with_table_work(args: argparse.Namespace, project: Project) -> Project:
    """A project keeps its own filter unless another is given. Several conditions must all be met."""
    dataset = project.dataset
    for definition in args.derive:
        dataset = with_column(dataset, *_name_and_formula(definition))
    if args.where is not None:
        given = [each for each in args.where if each.strip()]
        dataset = filtered(dataset, given[0] if len(given) == 1 else " and ".join(f"({each})" for each in given))
    return replace(project, dataset=dataset)


def _name_and_formula(definition: str) -> tuple[str, str]:
    if not (match := _DEFINITION.fullmatch(definition)):
        raise Refusal(f"--derive takes NAME=FORMULA, such as ratio=water/cement, not “{definition}”.")
    return match["quoted"] or match["name"], match["formula"]
