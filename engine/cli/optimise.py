"""Find the inputs that maximise, minimise or hit a value, and suggest experiments, with a saved project's fit."""

import argparse
import json
import sys
from dataclasses import replace
from functools import partial
from pathlib import Path

from svr_lab.engine.cli.predict import validated
from svr_lab.engine.cli.terminal import watched
from svr_lab.engine.cli.writing import add_force_argument
from svr_lab.engine.data.edits import format_cell
from svr_lab.engine.data.table import Column, Table
from svr_lab.engine.errors import Refusal
from svr_lab.engine.optimising.choosing import optimise_project
from svr_lab.engine.optimising.goal import Goal, Limit
from svr_lab.engine.optimising.optimum import Optimum
from svr_lab.engine.optimising.outcome_table import outcome_lines
from svr_lab.engine.progress import Progress
from svr_lab.engine.storage.csv_text import save_csv
from svr_lab.engine.storage.guard import check_output
from svr_lab.engine.storage.plain_text import one_line
from svr_lab.engine.storage.project import Project
from svr_lab.engine.storage.project_file import open_project
from svr_lab.engine.validation.result import Result
from svr_lab.engine.wording import listed


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("project", type=Path, metavar="PROJECT", help="a project that holds a fit")
    goal = parser.add_mutually_exclusive_group()
    goal.add_argument("--maximise", "--maximize", action="store_true", help="find the highest prediction")
    goal.add_argument("--minimise", "--minimize", action="store_true", help="find the lowest prediction")
    goal.add_argument("--aim", type=float, metavar="VALUE", help="find inputs whose prediction is this value")
    parser.add_argument("--target", metavar="COL", help="the target to optimise, in a project that has several")
    parser.add_argument(
        "--limit",
        action="append",
        default=[],
        metavar="COL=LOW:HIGH",
        help="keep a column within these ends, of which one may be empty, or at COL=VALUE; may be repeated",
    )
    parser.add_argument(
        "--where",
        action="append",
        default=[],
        metavar="CONDITION",
        help='allow only inputs that meet this, such as "water / cement < 0.6"; may be repeated',
    )
    parser.add_argument("--suggest", type=int, metavar="N", help="how many next experiments to suggest (3)")
    parser.add_argument("--extrapolate", action="store_true", help="allow combinations unlike any fitted row")
    parser.add_argument("--json", action="store_true", help="print the result as JSON")
    parser.add_argument("--output", type=Path, metavar="FILE", help="also write the rows as CSV")
    add_force_argument(parser)


def run(args: argparse.Namespace) -> None:
    target, found = watched(partial(_work, args))
    if args.output:
        save_csv(args.output, found.table().columns)
    if args.json:
        best, *suggestions = (_described(found, row) for row in range(len(found.rows)))
        print(json.dumps({"target": target, "best": best, "suggestions": suggestions, "notes": found.notes}))
        return
    lines = [tuple(map(one_line, line)) for line in outcome_lines(found)]
    widths = [max(map(len, column)) for column in zip(*lines, strict=True)]
    print(one_line(found.summary()), end="\n\n")
    for name, *cells in lines:
        print(name.ljust(widths[0]), *map(str.rjust, cells, widths[1:]), sep="  ")
    print(*found.remarks(), sep="\n", file=sys.stderr)


def _work(args: argparse.Namespace, progress: Progress) -> tuple[str, Optimum]:
    project = open_project(args.project)
    results = list(project.batch.results if project.batch and project.batch.results else filter(None, [project.result]))
    if not results:
        raise Refusal(f"“{args.project}” holds no fit; make one with svr-lab fit and --save.")
    if args.output and not args.force:
        check_output(args.output, project, args.project, [])
    goal, target = _goal(args, project), _target(args.target, results)
    results = [validated(each, progress)[0] if each.fit.samples.target.name == target else each for each in results]
    return target, optimise_project(results, target, goal, project.batch.by if project.batch else None, progress)


def _goal(args: argparse.Namespace, project: Project) -> Goal:
    """With no direction, the flags add to the goal that the window saved."""
    if args.aim is not None:
        goal = Goal("aim", args.aim)
    elif args.maximise or args.minimise:
        goal = Goal("maximise" if args.maximise else "minimise")
    elif project.goal:
        goal = project.goal
    else:
        raise Refusal("Say what to look for, with --maximise, --minimise or --aim VALUE.")
    return replace(
        goal,
        limits=(*goal.limits, *(_limit(text, project.dataset.table) for text in args.limit)),
        conditions=(*goal.conditions, *args.where),
        suggestions=goal.suggestions if args.suggest is None else args.suggest,
        extrapolate=goal.extrapolate or args.extrapolate,
    )


def _target(name: str | None, results: list[Result]) -> str:
    targets = list(dict.fromkeys(result.fit.samples.target.name for result in results))
    if name in targets or (name is None and len(targets) == 1):
        return name or targets[0]
    fitted = listed([f"“{target}”" for target in targets], 12)
    raise Refusal(f"The project predicts {fitted}, {f'not “{name}”' if name else 'so choose one with --target'}.")


def _limit(text: str, table: Table) -> Limit:
    """A name may hold “=”, and a level or a time of day “:”."""
    cuts = [(text[:at].strip(), text[at + 1 :].strip()) for at, mark in enumerate(text) if mark == "="]
    name, ends = next((cut for cut in cuts if cut[0] in table.names), cuts[0] if cuts else ("", ""))
    if not (name and ends.strip(": ")):
        raise Refusal(f"A limit is written COL=LOW:HIGH or COL=VALUE, not “{text}”.")
    kind = table.column(name).heading.kind if name in table.names else "number"
    colons = [at for at, mark in enumerate(ends) if mark == ":" and kind != "category"]
    if kind == "date":  # the colon before a year, or at an end
        colons = [at for at in colons if at in (0, len(ends) - 1) or ends[at + 1 :].lstrip()[:4].isdecimal()]
    return Limit(name, ends[: colons[0]].strip(), ends[colons[0] + 1 :].strip()) if colons else Limit(name, ends, ends)


def _described(found: Optimum, row: int) -> dict[str, object]:
    predictions = found.predictions
    lower, upper = (float(bound[row]) for bound in predictions.bounds) if predictions.bounds else (None, None)
    return {
        "inputs": {column.name: _cell(column, row) for column in predictions.inputs},
        "prediction": float(predictions.values[row]),
        "lower": lower,
        "upper": upper,
        "note": _cell(predictions.notes, row),
    }


def _cell(column: Column, row: int) -> str | float:
    value = float(column.values[row])
    if column.heading.kind != "number":
        return format_cell(column.heading, value)
    return int(value) if value.is_integer() and abs(value) < 2**53 else value
