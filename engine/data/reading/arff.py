"""Weka's ARFF, with the string attributes and sparse rows that SciPy's reader refuses."""

import re

import numpy as np

from svr_lab.engine.data.reading.columns import finish_columns, fixed_headings, headings_for, tidy
from svr_lab.engine.data.reading.grid import Grid
from svr_lab.engine.data.reading.limits import check_size
from svr_lab.engine.data.reading.lines import Block
from svr_lab.engine.data.reading.options import ReadOptions
from svr_lab.engine.data.reading.result import LeftOut, Reading, quoted
from svr_lab.engine.data.table import Heading, Table
from svr_lab.engine.errors import Refusal
from svr_lab.engine.progress import Progress

_OPENING = re.compile(r"(?>(?:[ \t]*(?:%.*)?\n)*)[ \t]*@(?:relation|attribute)\s", re.IGNORECASE)
_QUOTED = r"""'(?:[^'\\]|\\.)*'|"(?:[^"\\]|\\.)*\""""
_ATTRIBUTE = re.compile(rf"@attribute\s+({_QUOTED}|[^\s{{]+)\s*(.*)", re.IGNORECASE)
_CELL = re.compile(rf"(?:^|,|\t) *((?:\d+ +)?(?:{_QUOTED})|[^,\t%]*) *(?:%.*)?")
_DATE_ORDER = re.compile(r"(?P<dmy>d+\WM+\Wy)|(?P<mdy>M+\Wd+\Wy)|(?P<ymd>y+\WM+\Wd)")


def is_arff(start: Block) -> bool:
    return _OPENING.match(start.text) is not None


def read_arff(blocks: list[Block], options: ReadOptions, progress: Progress) -> Reading:
    names, types, data_line = _attributes(blocks)
    headings = headings_for(names, (), len(names))
    declared = {heading.name: _declared(heading.name, kind) for heading, kind in zip(headings, types, strict=True)}
    fixed = declared | fixed_headings(headings, options)
    capacity = blocks[-1].end_line - data_line
    check_size(capacity, len(names))
    grid = Grid(capacity, [fixed[name].kind == "number" for name in declared], "point")
    # A sparse row leaves out zeros, and the first of an attribute's categories.
    defaults = [heading.levels[0] if heading.levels else "0" for heading in declared.values()]
    left_out = LeftOut()
    for index, block in enumerate(blocks):
        progress.report(0.8 * index / len(blocks))
        for line, text in block.from_line(data_line).numbered_lines():
            if not text.strip() or text.lstrip().startswith("%"):
                continue
            if row := _row(text.strip(), defaults):
                grid.add_row(row)
            else:
                left_out.add(line, "not one value for each attribute", text)
    raws = grid.finished_columns()
    if not grid.size:
        raise Refusal("The ARFF file has no rows of data that match its attributes.")
    orders = [
        match.lastgroup for kind in types if kind.lower().startswith("date") if (match := _DATE_ORDER.search(kind))
    ]
    stated = ReadOptions(date_order=options.date_order or next(iter(orders), None), missing=options.missing)
    columns, notes, _ = finish_columns(raws, headings, fixed, stated, progress.part(0.8, 1.0))
    table = Table(tuple(columns), np.arange(1, grid.size + 1), notes=(*left_out.notes(), *notes))
    return Reading(table, "ARFF", left_out=left_out.lines(), left_out_count=len(left_out))


def _attributes(blocks: list[Block]) -> tuple[list[str], list[str], int]:
    """The attributes' names and types, and the first line of data."""
    names: list[str] = []
    types: list[str] = []
    for block in blocks:
        for line, text in block.numbered_lines():
            if match := _ATTRIBUTE.fullmatch(text.strip()):
                names.append(_unquoted(match[1]))
                types.append(match[2])
                check_size(0, len(names))
            elif names and text.strip().lower().startswith("@data"):
                return names, types, line + 1
    raise Refusal("The ARFF file has no @attribute lines followed by a @data line.")


def _declared(name: str, kind: str) -> Heading:
    if kind.startswith("{"):
        levels = (tidy(_unquoted(cell)) for cell in _CELL.findall(kind[1:].rpartition("}")[0]))
        return Heading(name, "category", levels=tuple(dict.fromkeys(filter(None, levels))))
    if kind.lower().startswith(("numeric", "real", "integer")):
        return Heading(name)
    if kind.lower().startswith(("date", "string")):
        return Heading(name, "date" if kind[0] in "dD" else "category")
    raise Refusal(f"The ARFF attribute {quoted(name)} has the type {quoted(kind)}, which is not a column of a table.")


def _row(text: str, defaults: list[str]) -> list[str] | None:
    if not text.startswith("{"):
        cells = _CELL.findall(re.sub(r",\s+", ",", text) if "\t" in text else text)
        return [_unquoted(cell) for cell in cells] if len(cells) == len(defaults) else None
    row = defaults.copy()
    for entry in filter(str.strip, _CELL.findall(text[1:].removesuffix("}"))):
        index, _, value = entry.partition(" ")
        if not re.fullmatch(r"[0-9]{1,9}", index) or int(index) >= len(row):
            return None
        row[int(index)] = _unquoted(value)
    return row


def _unquoted(cell: str) -> str:
    cell = cell.strip()
    return re.sub(r"\\(.)", r"\1", cell[1:-1]) if cell[:1] in ("'", '"') and cell.endswith(cell[0]) else cell
