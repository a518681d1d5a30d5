"""A table of measurements, with every column held as floats."""

from __future__ import annotations

import re
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Literal

import numpy as np

from svr_lab.engine.arrays import Bools, Floats, Ints
from svr_lab.engine.errors import Refusal

ColumnKind = Literal["number", "date", "category"]

# The names that columns get when the file gives them none.
UNNAMED = re.compile(r"Column \d+")
# The column that holds the weights in a format that has them.
ROW_WEIGHTS = "Row weight"


@dataclass(frozen=True)
class Derivation:
    """How a column is worked out from measured `sources`. Each step is a name and its formula; the last is its own."""

    sources: tuple[Heading, ...]
    steps: tuple[tuple[str, str], ...]


@dataclass(frozen=True)
class Heading:
    """What a column is, apart from its values."""

    name: str
    kind: ColumnKind = "number"
    unit: str = ""
    levels: tuple[str, ...] = ()
    derivation: Derivation | None = None

    @property
    def formula(self) -> str:
        return self.derivation.steps[-1][1] if self.derivation else ""

    @property
    def built_on(self) -> set[str]:
        """The names of all the columns that go into this one."""
        if not self.derivation:
            return set()
        return {source.name for source in self.derivation.sources} | {name for name, _ in self.derivation.steps[:-1]}

    @property
    def label(self) -> str:
        """The name as an axis shows it."""
        return f"{self.name} ({self.unit})" if self.unit and self.unit not in self.name else self.name


@dataclass(frozen=True, eq=False)
class Column:
    """A date is seconds since 1970, a category an index into the heading's levels, and NaN is missing.

    `censoring` is −1 where a reading is only known to be at most its value (<0.5), +1 where at least, and else 0.
    """

    heading: Heading
    values: Floats
    censoring: Ints | None = None

    @property
    def name(self) -> str:
        return self.heading.name

    @property
    def missing(self) -> int:
        return int(np.isnan(self.values).sum())

    @property
    def sides(self) -> Ints:
        """`censoring`, with zeros in place of None."""
        return np.zeros(len(self.values), np.int64) if self.censoring is None else self.censoring

    def with_cells(self, values: Floats, sides: Ints | None) -> Column:
        return Column(self.heading, values, sides if sides is not None and sides.any() else None)

    def take(self, rows: Bools | Ints) -> Column:
        """The cells in these rows, given by position or by a mask."""
        return self.with_cells(self.values[rows], None if self.censoring is None else self.censoring[rows])


@dataclass(frozen=True, eq=False)
class Table:
    """Columns with distinct names. `row_numbers` count the file's data rows from 1, and survive edits.

    `label` names the target, in a format that marks one. `choice` points out what else the file offers to read.
    """

    columns: tuple[Column, ...]
    row_numbers: Ints
    name: str = ""
    notes: tuple[str, ...] = ()
    label: str | None = None
    choice: str = ""

    @staticmethod
    def of_numbers(columns: dict[str, Floats], name: str = "") -> Table:
        made = tuple(Column(Heading(key), np.asarray(values, float)) for key, values in columns.items())
        return Table(made, np.arange(1, len(made[0].values) + 1), name)

    def __len__(self) -> int:
        return len(self.row_numbers)

    @cached_property
    def names(self) -> tuple[str, ...]:
        return tuple(column.name for column in self.columns)

    @cached_property
    def _by_name(self) -> dict[str, Column]:
        return {column.name: column for column in reversed(self.columns)}

    @property
    def headings(self) -> tuple[Heading, ...]:
        return tuple(column.heading for column in self.columns)

    def take(self, rows: Bools | Ints) -> Table:
        columns = tuple(column.take(rows) for column in self.columns)
        return replace(self, columns=columns, row_numbers=self.row_numbers[rows])

    def column(self, name: str) -> Column:
        if name in self._by_name:
            return self._by_name[name]
        shown = ", ".join(self.names[:12]) + (", …" if len(self.columns) > 12 else "")
        raise Refusal(f"The table has no column named “{name}”; its columns are {shown}.")
