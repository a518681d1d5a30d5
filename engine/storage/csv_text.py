"""The one CSV writer: numbers keep every digit, and text never becomes a spreadsheet formula."""

import codecs
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from svr_lab.engine.arrays import Floats
from svr_lab.engine.data.table import Column
from svr_lab.engine.progress import Progress
from svr_lab.engine.storage.atomic import atomic_file

# Few enough that a worker thread hands the interpreter back to the window every few milliseconds.
CELLS_AT_A_TIME = 10_000
# Each column costs a few NumPy calls for each piece, which on fewer rows would outweigh its cells.
FEWEST_ROWS_AT_A_TIME = 50

FORMULA_START = re.compile(r"\s*[=+\-@]|[\t\r]")
SIGNED_NUMBER = re.compile(r"[+-]\d+(\.\d*)?([eE][+-]?\d+)?")
NEEDS_QUOTES = re.compile(r'[,;"\t\r\n]|^[\s#]|\s$')


@dataclass(frozen=True, eq=False)
class TextColumn:
    """Free text, such as a note on each row."""

    name: str
    values: Sequence[str]


def save_csv(path: Path | str, columns: Sequence[Column | TextColumn], progress: Progress | None = None) -> None:
    with atomic_file(path) as stream:
        stream.writelines(csv_bytes(columns, progress, marked=stream.seekable()))  # a pipe is read by a program


def csv_bytes(
    columns: Sequence[Column | TextColumn], progress: Progress | None = None, *, marked: bool = True
) -> Iterator[bytes]:
    """Excel takes a file for UTF-8 only by its byte-order mark. ASCII goes without, since scripts trip on it."""
    if marked and not all(map(_is_ascii, columns)):
        yield codecs.BOM_UTF8
    for chunk in csv_chunks(columns, progress):
        yield chunk.encode(errors="replace")


def csv_chunks(columns: Sequence[Column | TextColumn], progress: Progress | None = None) -> Iterator[str]:
    """The header line and then the rows, in pieces. Dates are ISO 8601, and a missing value is an empty cell."""
    yield ",".join(text_cell(column.name) for column in columns) + "\n"
    rows, step = len(columns[0].values), max(FEWEST_ROWS_AT_A_TIME, CELLS_AT_A_TIME // len(columns))
    for start in range(0, rows, step):
        if progress:
            progress.report(start / rows, "Writing the table")
        cells = [_cells(column, slice(start, start + step)) for column in columns]
        yield "\n".join(map(",".join, zip(*cells, strict=True))) + "\n"


def text_cell(text: str) -> str:
    """A leading apostrophe is how a spreadsheet is told that what follows is text."""
    if FORMULA_START.match(text) and not SIGNED_NUMBER.fullmatch(text):
        text = "'" + text
    return '"' + text.replace('"', '""') + '"' if NEEDS_QUOTES.search(text) else text


def _is_ascii(column: Column | TextColumn) -> bool:
    texts = column.values if isinstance(column, TextColumn) else column.heading.levels
    return column.name.isascii() and all(map(str.isascii, texts))


def _cells(column: Column | TextColumn, rows: slice) -> list[str]:
    if isinstance(column, TextColumn):
        return _text_cells(column.values[rows])
    heading, values = column.heading, column.values[rows]
    missing = np.isnan(values)
    values = np.where(missing, 0, values)
    if heading.kind == "category":
        levels = heading.levels or ("",)
        cells = _text_cells([levels[index] for index in values.astype(int).tolist()])
    elif heading.kind == "date":
        cells = _date_cells(values)
    else:
        cells = [text.removesuffix(".0") for text in map(repr, values.tolist())]
    if column.censoring is not None:
        sides = column.censoring[rows]
        for index in np.flatnonzero(sides).tolist():
            cells[index] = ("<" if sides[index] < 0 else ">") + cells[index]
    for index in np.flatnonzero(missing).tolist():
        cells[index] = ""
    return cells


def _text_cells(texts: Sequence[str]) -> list[str]:
    cells = {text: text_cell(text) for text in set(texts)}
    return [cells[text] for text in texts]


def _date_cells(seconds: Floats) -> list[str]:
    moments = np.round(seconds * 1e6).astype("datetime64[us]")
    return [text.replace("T", " ").removesuffix(".000000") for text in np.datetime_as_string(moments).tolist()]
