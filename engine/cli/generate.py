"""Write a table of generated data."""

import argparse
import sys

from engine.cli.recipes import add_recipe_arguments, recipe
from engine.data.synthetic import generate
from engine.storage.csv_text import save_csv
from engine.wording import count


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_recipe_arguments(parser, default_rows="100")
    parser.add_argument("--output", required=True, metavar="FILE", help="the CSV file to write")


def run(args: argparse.Namespace) -> None:
    table = generate(recipe(args)).table
    save_csv(args.output, table.columns)
    print(f"Wrote {count(len(table), 'row')} to {args.output}.", file=sys.stderr)
