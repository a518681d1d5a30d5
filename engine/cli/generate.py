"""Write a table of generated data."""

import argparse
import sys

from svr_lab.engine.cli.recipes import add_recipe_arguments, recipe
from svr_lab.engine.data.synthetic import generate
from svr_lab.engine.storage.csv_text import save_csv
from svr_lab.engine.wording import count


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_recipe_arguments(parser, default_rows="100")
    parser.add_argument("--output", required=True, metavar="FILE", help="the CSV file to write")


def run(args: argparse.Namespace) -> None:
    table = generate(recipe(args)).table
    save_csv(args.output, table.columns)
    print(f"Wrote {count(len(table), 'row')} to {args.output}.", file=sys.stderr)
