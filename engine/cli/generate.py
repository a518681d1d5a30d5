"""Write a table of generated data."""

import argparse
import sys
from functools import partial
from pathlib import Path

from svr_lab.engine.cli.recipes import add_recipe_arguments, recipe
from svr_lab.engine.cli.terminal import watched
from svr_lab.engine.cli.writing import add_force_argument
from svr_lab.engine.data.synthetic import generate
from svr_lab.engine.storage.csv_text import save_csv
from svr_lab.engine.storage.guard import check_output
from svr_lab.engine.wording import count


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_recipe_arguments(parser, default_rows="100")
    parser.add_argument("--output", required=True, type=Path, metavar="FILE", help="the CSV file to write")
    add_force_argument(parser)


def run(args: argparse.Namespace) -> None:
    if not args.force:
        check_output(args.output)
    table = generate(recipe(args)).table
    watched(partial(save_csv, args.output, table.columns))
    print(f"Wrote {count(len(table), 'row')} to {args.output}.", file=sys.stderr)
