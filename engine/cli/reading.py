"""The flags that correct how a table is read, shared by every command that reads one."""

import argparse
from contextlib import suppress
from dataclasses import replace

from svr_lab.engine.cli.column_lists import column_names, expanded, may_be_expanded
from svr_lab.engine.data.reading import read_table
from svr_lab.engine.data.reading.options import DATE_ORDERS, DECIMAL_MARKS, SEPARATORS, ReadOptions
from svr_lab.engine.errors import Refusal


def add_reading_arguments(parser: argparse.ArgumentParser) -> None:
    group = parser.add_argument_group("reading the table", "Each is worked out from the file when left out.")
    group.add_argument("--encoding", metavar="NAME", help="the text encoding, such as utf-8 or cp1252")
    group.add_argument("--sheet", metavar="NAME", help="a workbook's sheet, by name or by number from 1")
    group.add_argument("--table", type=int, metavar="N", help="one of several tables in the text or sheet, from 1")
    group.add_argument("--separator", choices=SEPARATORS, help="what stands between the cells")
    group.add_argument("--decimal", choices=DECIMAL_MARKS, help="the decimal mark")
    group.add_argument("--date-order", choices=DATE_ORDERS, help="the order of day, month and year in 03/04/2021")
    group.add_argument("--header", action=argparse.BooleanOptionalAction, help="whether a row names the columns")
    group.add_argument("--first-line", type=int, metavar="N", help="the line on which the table or its header starts")
    group.add_argument(
        "--transpose", action=argparse.BooleanOptionalAction, help="whether each line holds a variable, not a row"
    )
    group.add_argument("--skip-hidden", action="store_true", help="leave out a sheet's hidden rows")
    group.add_argument("--stack", action="store_true", help="put replicates such as OD 1, OD 2 and OD 3 in one column")
    group.add_argument(
        "--categories", type=column_names, default=(), metavar="COL,…", help="columns to read as categories"
    )
    group.add_argument(
        "--missing", action="append", default=[], metavar="MARK", help="a further mark for no value, such as -999"
    )


def read_options(args: argparse.Namespace) -> ReadOptions:
    options = ReadOptions(
        encoding=args.encoding,
        sheet=args.sheet,
        table=args.table,
        separator=args.separator,
        decimal=args.decimal,
        date_order=args.date_order,
        header=args.header,
        first_line=args.first_line,
        transpose=args.transpose,
        skip_hidden=args.skip_hidden,
        stack=args.stack,
        categories=args.categories,
        missing=tuple(args.missing),
    )
    names: tuple[str, ...] = ()
    if any(map(may_be_expanded, options.categories)) and args.data.is_file():  # a pipe can be read only once
        with suppress(Refusal):  # the reading proper says what is wrong
            names = read_table(args.data, replace(options, categories=(), stack=False)).names
    return replace(options, categories=expanded(options.categories, names)) if names else options
