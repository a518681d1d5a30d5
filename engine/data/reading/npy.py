"""NumPy's .npy: a vector, a matrix or an array of records."""

from pathlib import Path
from tokenize import TokenError

import numpy as np

from svr_lab.engine.data.reading.columns import headings_for
from svr_lab.engine.data.reading.limits import MAX_COLUMNS, check_size
from svr_lab.engine.data.reading.result import Reading
from svr_lab.engine.data.table import Column, Heading, Table
from svr_lab.engine.errors import Refusal

SIGNATURE = b"\x93NUMPY"
# The header names every field, and NumPy's own limit has room for only a few hundred.
_LONGEST_HEADER = 50 * MAX_COLUMNS


def read_npy(path: Path) -> Reading:
    try:
        # Mapping the file checks its stated shape without spending memory, and pickles are never loaded.
        array = np.load(path, mmap_mode="r", allow_pickle=False, max_header_size=_LONGEST_HEADER)
    except (ValueError, EOFError, SyntaxError, TypeError, OverflowError, TokenError) as error:
        raise Refusal(f"“{path.name}” is damaged, or holds Python objects instead of numbers.") from error
    fields = array.dtype.names or ()
    if array.ndim not in ((1,) if fields else (1, 2)) or not array.size:
        raise Refusal(f"“{path.name}” holds an array of shape {array.shape}, which is not a table.")
    check_size(len(array), len(fields) or array.size // len(array))
    parts = [array[field] for field in fields] or list(array.reshape(len(array), -1).T)
    columns = tuple(map(_column, headings_for(fields, (), len(parts)), parts))
    return Reading(Table(columns, np.arange(1, len(array) + 1)), "NumPy array")


def _column(heading: Heading, cells: np.ndarray) -> Column:
    kind = cells.dtype.kind if cells.ndim == 1 else ""
    if kind in ("b", "i", "u", "f"):
        with np.errstate(all="ignore"):
            return Column(heading, np.array(cells, float))
    if kind == "M":
        seconds = (cells.astype("datetime64[us]") - np.datetime64(0, "us")) / np.timedelta64(1, "s")
        return Column(Heading(heading.name, "date"), np.array(seconds))
    if kind == "U":
        levels, codes = np.unique(cells, return_inverse=True)
        return Column(Heading(heading.name, "category", levels=tuple(levels.tolist())), codes.astype(float))
    raise Refusal(f"Column “{heading.name}” holds values of type {cells.dtype}, not real numbers, dates or text.")
