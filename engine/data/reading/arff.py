"""Weka's ARFF, with the string attributes and sparse rows that SciPy's reader refuses."""

import re
from array import array

import numpy as np

from svr_lab.engine.data.reading.arff_dates import iso_date, strptime_format
from svr_lab.engine.data.reading.columns import finish_columns, fixed_headings, headings_for, tidy
from svr_lab.engine.data.reading.grid import Grid
from svr_lab.engine.data.reading.limits import check_size
from svr_lab.engine.data.reading.lines import Block
from svr_lab.engine.data.reading.options import ReadOptions
from svr_lab.engine.data.reading.result import LeftOut, Reading, quoted
from svr_lab.engine.data.table import ROW_WEIGHTS, Column, Heading, Table
from svr_lab.engine.errors import Refusal
from svr_lab.engine.progress import Progress

_OPENING = re.compile(r"(?>(?:[ \t]*(?:%.*)?\n)*)[ \t]*@(?:relation|attribute)\s", re.IGNORECASE)
_QUOTED = r"""'(?:[^'\\]|\\.)*'|"(?:[^"\\]|\\.)*\""""
_ATTRIBUTE = re.compile(rf"@attribute\s+({_QUOTED}|[^\s{{]+)\s*(.*)", re.IGNORECASE)
# Commas and white space both divide values, braces stand alone, and % starts a comment.
_TOKEN = re.compile(rf"{_QUOTED}|[{{}}]|%.*|[^\s,{{}}%]+")
_LEVEL = re.compile(rf"(?:^|,|\t) *({_QUOTED}|[^,\t]*)")
_WEIGHT = re.compile(r"[0-9]*\.?[0-9]+(?:[eE][-+]?[0-9]+)?")


def is_arff(start: Block) -> bool:
    return _OPENING.match(start.text) is not None


def read_arff(blocks: list[Block], options: ReadOptions, progress: Progress) -> Reading:
    names, types, data_line = _attributes(blocks)
    headings = headings_for(names, (), len(names))
    declared = {heading.name: _declared(heading.name, kind) for heading, kind in zip(headings, types, strict=True)}
    dates = {index: form for index, kind in enumerate(types) if (form := _date_format(names[index], kind))}
    fixed = declared | fixed_headings(headings, options)
    capacity = blocks[-1].end_line - data_line
    check_size(capacity, len(names))
    grid = Grid(capacity, [fixed[name].kind == "number" for name in declared], "point")
    # A sparse row leaves out zeros, and the first of an attribute's categories.
    defaults = [heading.levels[0] if heading.levels else "0" for heading in declared.values()]
    left_out, weights = LeftOut(), array("d")
    for index, block in enumerate(blocks):
        progress.report(0.8 * index / len(blocks))
        for line, text in block.from_line(data_line).numbered_lines():
            if not text.strip() or text.lstrip().startswith("%"):
                continue
            tokens, weight = _weighed(text)
            if row := _row(tokens, text, defaults):
                for column, form in dates.items():
                    row[column] = iso_date(row[column], form)
                grid.add_row(row)
                weights.append(weight)
            else:
                left_out.add(line, "not one value for each attribute", text)
    raws = grid.finished_columns()
    if not grid.size:
        raise Refusal("The ARFF file has no rows of data that match its attributes.")
    stated = ReadOptions(date_order=options.date_order, missing=options.missing)
    columns, notes, _ = finish_columns(raws, headings, fixed, stated, progress.part(0.8, 1.0))
    if set(weights) != {1.0}:
        heading = headings_for([*(column.name for column in columns), ROW_WEIGHTS], (), len(columns) + 1)[-1]
        columns.append(Column(heading, np.array(weights)))
        notes.append(f"The rows' weights are in column “{heading.name}”.")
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
        listed = kind[1:].rpartition("}")[0]
        levels = (tidy(_unquoted(cell)) for cell in (_LEVEL if "," in listed else _TOKEN).findall(listed))
        return Heading(name, "category", levels=tuple(dict.fromkeys(filter(None, levels))))
    if kind.lower().startswith(("numeric", "real", "integer")):
        return Heading(name)
    if kind.lower().startswith(("date", "string")):
        return Heading(name, "date" if kind[0] in "dD" else "category")
    raise Refusal(f"The ARFF attribute {quoted(name)} has the type {quoted(kind)}, which is not a column of a table.")


def _date_format(name: str, kind: str) -> str:
    """The format that a date attribute declares, or "" if it leaves the spelling to its cells."""
    words = [word for word in _TOKEN.findall(kind) if not word.startswith("%")]
    if len(words) < 2 or words[0].lower() != "date":
        return ""
    return strptime_format(name, " ".join(map(_unquoted, words[1:])))


def _weighed(text: str) -> tuple[list[str], float]:
    """A line's tokens, and the weight in braces at their end."""
    tokens = [token for token in _TOKEN.findall(text) if not token.startswith("%")]
    if len(tokens) > 3 and tokens[-3::2] == ["{", "}"] and _WEIGHT.fullmatch(tokens[-2]):
        return tokens[:-3], float(tokens[-2])
    return tokens, 1.0


def _row(tokens: list[str], text: str, defaults: list[str]) -> list[str] | None:
    if tokens[:1] != ["{"]:
        # Weka wants quotes around a value with a space, but other programs leave them out.
        cells = tokens if len(tokens) == len(defaults) else _LEVEL.findall(text.strip())
        return [_unquoted(cell) for cell in cells] if len(cells) == len(defaults) else None
    if tokens[-1] != "}" or len(tokens) % 2:
        return None
    row = defaults.copy()
    for index, value in zip(tokens[1:-1:2], tokens[2:-1:2], strict=True):
        if not re.fullmatch(r"[0-9]{1,9}", index) or int(index) >= len(row):
            return None
        row[int(index)] = _unquoted(value)
    return row


def _unquoted(cell: str) -> str:
    cell = cell.strip()
    return re.sub(r"\\(.)", r"\1", cell[1:-1]) if cell[:1] in ("'", '"') and cell.endswith(cell[0]) else cell
