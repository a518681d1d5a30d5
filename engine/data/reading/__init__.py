"""Finding the table in a file or in pasted text."""

import csv
from pathlib import Path

import numpy as np

from engine.data.reading.options import Ambiguous, ReadOptions
from engine.data.table import Table
from engine.errors import Refusal
from engine.progress import Progress

__all__ = ["Ambiguous", "ReadOptions", "read_table", "read_text"]

NO_OPTIONS = ReadOptions()


def read_table(path: Path | str, options: ReadOptions = NO_OPTIONS, progress: Progress | None = None) -> Table:
    try:
        return read_text(Path(path).read_text(options.encoding), options, name=Path(path).name)
    except (OSError, ValueError) as error:
        raise Refusal(f"“{path}” can't be read: {error}.") from error


def read_text(text: str, options: ReadOptions = NO_OPTIONS, name: str = "Pasted data") -> Table:
    names, *rows = csv.reader(text.splitlines())
    values = np.array([[cell or "nan" for cell in row or [""]] for row in rows], float)
    return Table.of_numbers(dict(zip(names, values.T, strict=True)), name)
