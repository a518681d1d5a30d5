"""svr-lab export: a project's model, rows, figures or report as a file for use elsewhere."""

import sys
from argparse import ArgumentParser, Namespace
from pathlib import Path

from svr_lab.engine.cli.export_figure import FIGURE, add_figure_arguments, refuse_figure_flags, write_figure
from svr_lab.engine.cli.terminal import terminal_progress
from svr_lab.engine.cli.writing import add_force_argument
from svr_lab.engine.storage.exports import FORMATS
from svr_lab.engine.storage.project_file import open_project


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("project", type=Path, metavar="PROJECT", help="a project saved by the window or by fit --save")
    parser.add_argument(
        "--format",
        required=True,
        choices=[*(each.key for each in FORMATS), FIGURE],
        help="what to write; a report is HTML, or PDF if FILE ends in .pdf, and a figure PNG, SVG or PDF",
    )
    parser.add_argument("--output", required=True, type=Path, metavar="FILE", help="the file to write")
    add_force_argument(parser)
    add_figure_arguments(parser)


def run(args: Namespace) -> None:
    project = open_project(args.project)
    if args.format == FIGURE:
        print(write_figure(project, args), file=sys.stderr)
        return
    refuse_figure_flags(args)
    key = "report-pdf" if args.format == "report" and args.output.suffix.lower() == ".pdf" else args.format
    chosen = next(each for each in FORMATS if each.key == key)
    with terminal_progress() as progress:
        written = chosen.write(project, args.output, progress, source=args.project, force=args.force)
    print(written, file=sys.stderr)
