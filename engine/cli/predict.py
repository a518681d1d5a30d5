"""Predict the target for each row of a table, with a saved project's fit."""

import argparse
import sys
from dataclasses import replace
from pathlib import Path

from svr_lab.engine.cli.reading import add_reading_arguments, read_options
from svr_lab.engine.cli.terminal import terminal_progress
from svr_lab.engine.cli.writing import add_force_argument
from svr_lab.engine.data.reading import read_table
from svr_lab.engine.errors import Refusal
from svr_lab.engine.insight.prediction import input_columns, predict_table
from svr_lab.engine.storage.columns import followed_by
from svr_lab.engine.storage.csv_text import csv_chunks, save_csv
from svr_lab.engine.storage.guard import check_output
from svr_lab.engine.storage.project_file import open_project
from svr_lab.engine.validation.cross_validation import validate


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("project", type=Path, metavar="PROJECT", help="a project that holds a fit")
    parser.add_argument("data", type=Path, metavar="DATA", help="a table with the model's inputs, matched by name")
    parser.add_argument(
        "--interval",
        type=float,
        nargs="?",
        const=0.95,
        metavar="LEVEL",
        help="add prediction intervals at this level, such as 0.95",
    )
    parser.add_argument("--output", type=Path, metavar="FILE", help="write the CSV here instead of to standard output")
    add_force_argument(parser)
    add_reading_arguments(parser)


def run(args: argparse.Namespace) -> None:
    if args.interval is not None and not 0 < args.interval < 1:
        raise Refusal(f"--interval must lie between 0 and 1, such as 0.95, not {args.interval:g}.")
    project = open_project(args.project)
    if (result := project.result) is None:
        raise Refusal(f"“{args.project}” holds no fit; make one with svr-lab fit and --save.")
    if args.output and not args.force:
        check_output(args.output, project, args.project, [args.data])
    table = read_table(args.data, replace(read_options(args), known=result.fit.model.inputs))

    notes = list(table.notes)
    if args.interval is not None:
        if (validation := result.validation) is None:
            # Matching the columns first keeps a refusal from waiting on the validation.
            input_columns(result.fit.model.inputs, table)
            with terminal_progress() as progress:
                validation = validate(result.fit, result.settings, progress)
            result = replace(result, validation=validation)
            notes.append("The project was saved without validation, so it was validated now for the intervals.")
        notes += validation.notes
    with terminal_progress() as progress:
        predictions = predict_table(result, table, args.interval, progress)

    used = {column.name for column in predictions.inputs}
    columns = followed_by(predictions.table().columns, [column for column in table.columns if column.name not in used])
    if args.output:
        save_csv(args.output, columns)
    else:
        sys.stdout.writelines(csv_chunks(columns))
    print(*notes, predictions.summary(), sep="\n", file=sys.stderr)
