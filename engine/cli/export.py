"""svr-lab export: a project's model, rows, figures or report as a file for use elsewhere."""

import sys
from argparse import ArgumentParser, Namespace
from functools import partial
from pathlib import Path

from svr_lab.engine.cli.export_figure import FIGURE, add_figure_arguments, refuse_figure_flags, write_figure
from svr_lab.engine.cli.terminal import watched
from svr_lab.engine.cli.writing import add_force_argument
from svr_lab.engine.progress import Progress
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
    print(watched(partial(_write, args)), file=sys.stderr)


def _write(args: Namespace, progress: Progress) -> str:
    project = open_project(args.project)
    if args.format == FIGURE:
        return write_figure(project, args)
    refuse_figure_flags(args)
    key = "report-pdf" if args.format == "report" and args.output.suffix.lower() == ".pdf" else args.format
    chosen = next(each for each in FORMATS if each.key == key)
    return chosen.write(project, args.output, progress, source=args.project, force=args.force)
