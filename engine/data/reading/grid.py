"""The cells of a table while it is being read."""

from __future__ import annotations

import re
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from svr_lab.engine.arrays import Floats, Ints
from svr_lab.engine.data.reading.options import DECIMAL_MARKS

_CELLS_AT_A_TIME = 100_000


class Texts(NamedTuple):
    """Row `rows[i]` holds `distinct[codes[i]]`."""

    rows: Ints
    distinct: list[str]
    codes: Ints

    @staticmethod
    def of(rows: list[int], cells: Sequence[str]) -> Texts:
        codes: dict[str, int] = {}
        coded = [codes.setdefault(cells[row], len(codes)) for row in rows]
        return Texts(np.array(rows), list(codes), np.array(coded))


@dataclass
class RawColumn:
    """Plain numbers are in `numbers` at once. Every other filled cell waits as text for the column's kind.

    Row `rows[i]` holds `texts[codes[i]]`. A text is stored once for each block that it occurs in.
    """

    numbers: Floats
    plain: bool
    texts: list[str] = field(default_factory=list)
    _rows: list[NDArray[np.int32]] = field(default_factory=list)
    _codes: list[NDArray[np.int32]] = field(default_factory=list)

    def add_texts(self, first_row: int, texts: Texts) -> None:
        self._rows.append((first_row + texts.rows).astype(np.int32))
        self._codes.append((len(self.texts) + texts.codes).astype(np.int32))
        self.texts.extend(texts.distinct)

    def rows_and_codes(self) -> tuple[NDArray[np.int32], NDArray[np.int32]]:
        none = np.zeros(0, np.int32)
        return np.concatenate([none, *self._rows]), np.concatenate([none, *self._codes])


class Scan(NamedTuple):
    """`size` rows whose numbers already lie in a grid from row `start` on.

    `texts` has the other cells by column, with their rows counted from `start`.
    """

    start: int
    size: int
    texts: dict[int, Texts]


def plain_number_pattern(decimal: str | None) -> re.Pattern[str]:
    """Digits with a sign and an exponent, and a decimal mark only once that is known."""
    if decimal is None:
        return re.compile(r"[-+]?[0-9]+(?:[eE][-+]?[0-9]+)?")
    mark = re.escape(DECIMAL_MARKS[decimal])
    return re.compile(rf"[-+]?(?:[0-9]+(?:{mark}[0-9]*)?|{mark}[0-9]+)(?:[eE][-+]?[0-9]+)?")


class Grid:
    """Room for `capacity` rows. `plain` marks the columns of numbers written with the `decimal` mark."""

    def __init__(self, capacity: int, plain: Sequence[bool], decimal: str | None) -> None:
        self.numbers = np.empty((len(plain), capacity))
        self.columns = [RawColumn(row, is_plain) for row, is_plain in zip(self.numbers, plain, strict=True)]
        self.decimal = decimal
        self.size = 0
        self._waiting: list[Sequence[str]] = []
        self._is_plain = plain_number_pattern(decimal).fullmatch

    def add_row(self, cells: Sequence[str]) -> None:
        """Add a row with one cell for every column."""
        self._waiting.append(cells)
        self.size += 1
        if len(self._waiting) * len(cells) >= _CELLS_AT_A_TIME:
            self._flush()

    def add_scan(self, scan: Scan) -> None:
        self._flush()
        if scan.start > self.size:  # lines were left out before it
            self.numbers[:, self.size : self.size + scan.size] = self.numbers[:, scan.start : scan.start + scan.size]
        for column, texts in scan.texts.items():
            self.columns[column].add_texts(self.size, texts)
        self.size += scan.size

    def _flush(self) -> None:
        """Sort the rows added so far into their columns."""
        start = self.size - len(self._waiting)
        for column, cells in zip(self.columns, zip(*self._waiting, strict=True), strict=False):
            numbers = column.numbers[start : self.size]
            numbers[:] = [self._plain_value(cell) for cell in cells] if column.plain else np.nan
            if rows := [index for index in np.flatnonzero(np.isnan(numbers)).tolist() if cells[index]]:
                column.add_texts(start, Texts.of(rows, cells))
        self._waiting.clear()

    def finished_columns(self) -> list[RawColumn]:
        self._flush()
        for column in self.columns:
            column.numbers = column.numbers[: self.size]
        return self.columns

    def _plain_value(self, cell: str) -> float:
        return float(cell.replace(",", ".")) if self._is_plain(cell) else np.nan
