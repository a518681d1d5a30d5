"""svr-lab inspect: how a file is read, and which columns a fit would use."""

import argparse
import json
import math
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np

from svr_lab.engine.cli.reading import add_reading_arguments, read_options
from svr_lab.engine.cli.terminal import watched
from svr_lab.engine.data.edits import format_cell
from svr_lab.engine.data.reading import Reading, read_source
from svr_lab.engine.data.reading.result import quoted
from svr_lab.engine.data.roles import Roles, describe_roles, guess_roles
from svr_lab.engine.data.table import Column
from svr_lab.engine.errors import Refusal
from svr_lab.engine.storage.project_file import is_project, open_project
from svr_lab.engine.wording import count

_LEVELS_SHOWN = 4


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("data", type=Path, metavar="DATA", help="text, a workbook, ARFF, LIBSVM, .npy or a project")
    parser.add_argument("--left-out", action="store_true", help="also list the lines that are not in the table")
    parser.add_argument("--json", action="store_true", help="print the result as JSON")
    add_reading_arguments(parser)


def run(args: argparse.Namespace) -> None:
    dataset = open_project(args.data).dataset if is_project(args.data) else None
    reading = (
        Reading(dataset.table, "project") if dataset else watched(partial(read_source, args.data, read_options(args)))
    )
    try:
        roles = dataset.roles if dataset else guess_roles(reading.table)
        choice = describe_roles(reading.table, roles)
    except Refusal as refusal:
        roles, choice = None, str(refusal)
    if args.json:
        print(json.dumps(_as_json(reading, roles), indent=2, ensure_ascii=False))
        return
    print(_as_text(reading), choice, *reading.table.notes, sep="\n")
    for number, description in enumerate(reading.tables, 1):
        print(f"--table {number}: {description}")
    for line, reason, text in reading.left_out if args.left_out else ():
        print(f"Line {line} ({reason}): {quoted(text, 200)}")


def _as_json(reading: Reading, roles: Roles | None) -> dict[str, Any]:
    return {
        "format": reading.format,
        "rows": len(reading.table),
        "columns": [_column_as_json(column) for column in reading.table.columns],
        "target": roles.target if roles else None,
        "inputs": roles.inputs if roles else [],
        "notes": reading.table.notes,
        "read_as": reading.found,
        "sheets": reading.sheets,
        "tables": reading.tables,
        "lines_left_out": reading.left_out_count,
        "left_out": [line._asdict() for line in reading.left_out],
    }


def _column_as_json(column: Column) -> dict[str, Any]:
    heading = column.heading
    entry: dict[str, Any] = {"name": heading.name, "kind": heading.kind, "unit": heading.unit}
    entry["missing"] = column.missing
    if heading.kind == "category":
        return entry | {"categories": len(heading.levels)}
    if heading.kind == "date":
        return entry | {"range": _range(column)}
    if column.censoring is not None:
        entry["limits"] = int(np.count_nonzero(column.censoring))
    with np.errstate(all="ignore"):
        total = float(np.nansum(column.values))
    # JSON has no infinity.
    return entry | {"sum": total if math.isfinite(total) else None}


def _as_text(reading: Reading) -> str:
    table = reading.table
    shown = {option: value for option, value in reading.found.items() if (option, value) != ("transpose", "no")}
    how = ", ".join(f"{option.replace('_', ' ')} {value}" for option, value in shown.items() if value)
    title = f"{table.name}: {count(len(table), 'row')}, {count(len(table.columns), 'column')}"
    rows = [("column", "kind", "missing", "values")]
    rows += [(c.heading.label, c.heading.kind, f"{c.missing:,}", _values(c)) for c in table.columns]
    width = max(len(row[0]) for row in rows)
    lines = [f"{name:<{width}}  {kind:<8}  {missing:>9}  {values}".rstrip() for name, kind, missing, values in rows]
    return "\n".join([title, f"Read as {reading.format}{': ' * bool(how)}{how}", "", *lines, ""])


def _values(column: Column) -> str:
    levels = column.heading.levels
    if len(levels) > _LEVELS_SHOWN:
        return f"{', '.join(levels[:_LEVELS_SHOWN])}, … ({len(levels):,} in all)"
    return ", ".join(levels) or " to ".join(_range(column))


def _range(column: Column) -> list[str]:
    present = column.values[~np.isnan(column.values)]
    return [format_cell(column.heading, end) for end in (present.min(), present.max())] if len(present) else []
