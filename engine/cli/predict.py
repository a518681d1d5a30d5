"""Predict the target for each row of a table, with a saved project's fit, or read a curve backwards."""

import argparse
import sys
from dataclasses import replace
from functools import partial
from pathlib import Path

from svr_lab.engine.cli.predict_several import Answer, several_answers
from svr_lab.engine.cli.reading import add_reading_arguments, read_options
from svr_lab.engine.cli.terminal import watched
from svr_lab.engine.cli.writing import add_force_argument
from svr_lab.engine.data.reading import ReadOptions, read_table
from svr_lab.engine.data.table import Table
from svr_lab.engine.errors import Refusal
from svr_lab.engine.insight.backwards import solve_table
from svr_lab.engine.insight.calibration import require_curve
from svr_lab.engine.insight.prediction import input_columns, output_table, predict_table
from svr_lab.engine.insight.recovery import Performance, performance_of
from svr_lab.engine.insight.scoring import USUAL_LEVEL, scored_remark
from svr_lab.engine.insight.unknowns import own_unknowns
from svr_lab.engine.progress import Progress
from svr_lab.engine.storage.columns import followed_by
from svr_lab.engine.storage.csv_text import csv_chunks, save_csv
from svr_lab.engine.storage.guard import check_output
from svr_lab.engine.storage.plain_text import one_line
from svr_lab.engine.storage.project_file import open_project
from svr_lab.engine.validation.cross_validation import validate
from svr_lab.engine.validation.intervals import checked_validation
from svr_lab.engine.validation.result import Result


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("project", type=Path, metavar="PROJECT", help="a project that holds a fit")
    data = parser.add_argument(
        "data", type=Path, metavar="DATA", help="a table with the model's inputs, or with --backwards its target"
    )
    data.required = False  # with nargs="?", argparse would no longer find DATA after a flag
    parser.add_argument(
        "--backwards",
        action="store_true",
        help="find the one input from the target; without DATA, for the fitted table's rows that lack the input",
    )
    parser.add_argument(
        "--explain", action="store_true", help="add a baseline and each input's effect, which add up to the prediction"
    )
    parser.add_argument(
        "--average",
        metavar="COL|no",
        help="with --backwards, the column that names each unknown, whose replicates are averaged",
    )
    parser.add_argument(
        "--interval",
        type=float,
        nargs="?",
        const=USUAL_LEVEL,
        metavar="LEVEL",
        help="add prediction intervals at this level, such as 0.95",
    )
    parser.add_argument("--output", type=Path, metavar="FILE", help="write the CSV here instead of to standard output")
    add_force_argument(parser)
    add_reading_arguments(parser)


def run(args: argparse.Namespace) -> None:
    _check_flags(args)
    columns, notes = watched(partial(_work, args))
    if args.output:
        watched(partial(save_csv, args.output, columns))
    else:
        sys.stdout.writelines(csv_chunks(columns))
    print(*notes, sep="\n", file=sys.stderr)


def _work(args: argparse.Namespace, progress: Progress) -> Answer:
    project = open_project(args.project)
    if (result := project.result) is None:
        raise Refusal(f"“{args.project}” holds no fit; make one with svr-lab fit and --save.")
    if args.output and not args.force:
        check_output(args.output, project, args.project, [args.data] if args.data else [])
    if project.batch:
        return several_answers(project, project.batch, args, progress)
    model = result.fit.model
    if args.backwards:
        require_curve(result.fit.samples)
    wanted = (model.target,) if args.backwards else model.inputs
    if args.data:
        table = read_table(args.data, replace(read_options(args), known=wanted), progress)
    else:
        table = own_unknowns(project.dataset)
    # Matching the columns first keeps a refusal from waiting on the validation.
    input_columns(wanted, table)

    columns, notes = (_backwards if args.backwards else _forwards)(result, table, args, progress)
    return columns, [*table.notes, *notes]


def _check_flags(args: argparse.Namespace) -> None:
    if args.interval is not None and not 0 < args.interval < 1:
        raise Refusal(f"--interval must lie between 0 and 1, such as 0.95, not {args.interval:g}.")
    if args.explain and args.backwards:
        raise Refusal("--explain splits a prediction of the target, so it can't go with --backwards.")
    if args.average is not None and not args.backwards:
        raise Refusal("--average joins the replicates of unknowns, so it needs --backwards.")
    if args.data is None and not args.backwards:
        raise Refusal("Give DATA, the table of rows to predict; only --backwards can do without one.")
    if args.data is None and (args.categories or read_options(args) != ReadOptions()):
        raise Refusal("The flags for reading a table need DATA, the file to read.")


def validated(result: Result, progress: Progress) -> tuple[Result, list[str]]:
    if result.validation is not None:
        return result, list(result.validation.notes)
    validation = validate(result.fit, result.settings, progress)
    note = "The project was saved without validation, so it was validated now for the intervals."
    return replace(result, validation=validation), [note, *validation.notes]


def _forwards(result: Result, table: Table, args: argparse.Namespace, progress: Progress) -> Answer:
    result, notes = (result, []) if args.interval is None else validated(result, progress)
    predictions = predict_table(result, table, args.interval, progress, explain=args.explain)
    used = {column.name for column in predictions.inputs}
    columns = followed_by(predictions.table().columns, [column for column in table.columns if column.name not in used])
    return columns, [*notes, *filter(None, [scored_remark(result, table, predictions)]), predictions.summary()]


def _backwards(result: Result, table: Table, args: argparse.Namespace, progress: Progress) -> Answer:
    """Too few standards for an interval still give the values, unless an interval was asked for."""
    level = args.interval or USUAL_LEVEL
    try:
        result, notes = validated(result, progress)
        checked_validation(result, level)
    except Refusal as refusal:
        if args.interval:
            raise
        level, notes = None, [f"There are no intervals. {refusal}"]
    average = True if args.average is None else args.average != "no" and args.average
    solved = solve_table(result, table, level, progress, average)
    if solved.limits:
        notes += _performance_lines(performance_of(result, progress))
    own = output_table(solved.given, solved.found("prediction"))
    return followed_by(own.columns, solved.others), [*notes, solved.summary]


def _performance_lines(performance: Performance) -> list[str]:
    limits, rows = performance.limits, [tuple(map(one_line, row)) for row in performance.texts()]
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    table = ["  ".join([*map(str.rjust, row[:-1], widths), row[-1]]).rstrip() for row in rows]
    stated = [limits.summary()] if limits.methods() else []
    return [*(table if performance.standards else []), performance.summary, *stated, *limits.notes, *limits.methods()]
