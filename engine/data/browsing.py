"""Looking through a table: the order in which its rows are shown, and finding a cell."""

import re
from contextlib import suppress
from typing import NamedTuple

import numpy as np

from svr_lab.engine.arrays import Bools, Floats, Ints
from svr_lab.engine.data.dataset import Dataset
from svr_lab.engine.data.reading.numbers import parse_typed_number
from svr_lab.engine.data.table import Column, Table

_DIGITS = re.compile(r"(\d{1,18})")
_DECIMALS = re.compile(r"[-+−]?\d*[.,](\d+)")
_DATE_START = re.compile(r"\d{4}(-\d\d(-\d\d([ T]\d\d(:\d\d){0,2})?)?)?")


class Found(NamedTuple):
    """A cell's row among those shown and its column, and which of how many matches it is."""

    row: int
    column: int
    number: int
    total: int


def shown_positions(dataset: Dataset, sorted_by: str = "", descending: bool = False) -> Ints:
    """Of the rows that meet the filter. Ties keep the file's order, and empty cells come last either way."""
    positions = np.flatnonzero(~dataset.filtered_out_mask())
    if sorted_by not in dataset.table.names:
        return positions
    keys = _sort_keys(dataset.table.column(sorted_by))[positions]
    return positions[np.argsort(-keys if descending else keys, kind="stable")]


def find_cell(table: Table, positions: Ints, text: str, after: tuple[int, int] = (-1, 0)) -> Found | None:
    """The next match in reading order among the rows at these `positions`, starting again at the top.

    Text matches a part of a category, a number the cells that round to it, and 2021-03 all of that month.
    """
    width, text = len(table.columns), text.strip()
    start, total, passed, nexts, firsts = after[0] * width + after[1], 0, 0, [], []
    for index, column in enumerate(table.columns if text else ()):
        places = np.flatnonzero(_matches(column, text)[positions]) * width + index
        before = int(places.searchsorted(start, "right"))
        total, passed = total + len(places), passed + before
        nexts += places[before : before + 1].tolist()
        firsts += places[:1].tolist()
    if not total:
        return None
    row, index = divmod(min(nexts or firsts), width)
    return Found(row, index, passed % total + 1, total)


def _sort_keys(column: Column) -> Floats:
    """Categories go by their text, with “S2” before “S10”."""
    if column.heading.kind != "category":
        return column.values
    texts = [
        [int(part) if place % 2 else part for place, part in enumerate(_DIGITS.split(level.casefold()))]
        for level in column.heading.levels
    ]
    ranks = np.r_[np.argsort(sorted(range(len(texts)), key=texts.__getitem__)), np.nan]
    return ranks[np.nan_to_num(column.values, nan=-1).astype(np.int64)]


def _matches(column: Column, text: str) -> Bools:
    values, kind = column.values, column.heading.kind
    if kind == "category":
        wanted = text.casefold()
        return np.isin(values, [code for code, level in enumerate(column.heading.levels) if wanted in level.casefold()])
    if kind == "date" and _DATE_START.fullmatch(text):
        with suppress(ValueError):
            first, last = (np.datetime64(text) + np.arange(2)).astype("datetime64[s]").astype(np.int64)
            return (values >= first) & (values < last)
    if kind == "number" and (number := parse_typed_number(text)) is not None:
        decimals = _DECIMALS.fullmatch(text)
        return np.abs(values - number) < 0.5 * 10.0 ** -len(decimals[1]) if decimals else values == number
    return np.zeros(len(values), bool)
