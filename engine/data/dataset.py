"""A table together with what the user has decided about it."""

from __future__ import annotations

from dataclasses import dataclass, replace
from typing import Literal

import numpy as np

from svr_lab.engine.arrays import Bools, Floats, Ints
from svr_lab.engine.data.formula_roles import formula_notes, refuse_leaks
from svr_lab.engine.data.formulas import Condition
from svr_lab.engine.data.recipe import Recipe
from svr_lab.engine.data.roles import Roles
from svr_lab.engine.data.samples import Samples
from svr_lab.engine.data.table import Heading, Table
from svr_lab.engine.data.usable_rows import UsableRows
from svr_lab.engine.errors import Refusal
from svr_lab.engine.wording import count

MAX_ROWS = 5_000_000
MAX_INPUTS = 5_000


@dataclass(frozen=True)
class Subset:
    """The rows with one value in a column: `value` as a cell shows it, and `number` unless it is a category."""

    column: str
    value: str
    number: float | None = None

    def holds(self, table: Table) -> Bools:
        column = table.column(self.column)
        if self.value in column.heading.levels:
            return column.values == column.heading.levels.index(self.value)
        return column.values == (np.nan if self.number is None or column.heading.levels else self.number)


@dataclass(frozen=True)
class Holdout:
    """Where a test set came from. `words` complete “The test set is …”, and `path` is that of its file."""

    kind: Literal["share", "column", "file", "rows"]
    words: str
    path: str = ""


@dataclass(frozen=True, eq=False)
class Dataset:
    """`left_out` and `test_rows` hold the numbers of rows that no fit sees. Nor does it see any that fail `where`.

    Generated data keeps its `recipe`, which knows the true function. With a fit for each group, `subset` is the
    open one.
    """

    table: Table
    roles: Roles
    left_out: frozenset[int] = frozenset()
    recipe: Recipe | None = None
    test_rows: frozenset[int] = frozenset()
    holdout: Holdout | None = None
    subset: Subset | None = None
    where: str = ""

    def filtered_out_mask(self) -> Bools:
        """The rows that fail the condition `where`."""
        if not self.where:
            return np.zeros(len(self.table), bool)
        return Condition(self.where, self.table.headings).of_table(self.table) != 1

    def filter_sources(self) -> tuple[Heading, ...]:
        return Condition(self.where, self.table.headings).sources if self.where else ()

    def unwanted_mask(self) -> Bools:
        """The rows that the user has left out or filtered out."""
        return self.left_out_mask() | self.filtered_out_mask()

    def left_out_mask(self) -> Bools:
        return np.isin(self.table.row_numbers, np.fromiter(self.left_out, np.int64, len(self.left_out)))

    def test_mask(self) -> Bools:
        return np.isin(self.table.row_numbers, np.fromiter(self.test_rows, np.int64, len(self.test_rows)))

    def take(self, positions: Ints) -> Dataset:
        """These rows as a dataset of their own."""
        numbers = self.table.row_numbers[positions]
        table = replace(self.table, columns=tuple(c.take(positions) for c in self.table.columns), row_numbers=numbers)
        left_out, test_rows = (rows and rows & frozenset(numbers.tolist()) for rows in (self.left_out, self.test_rows))
        return replace(self, table=table, left_out=left_out, test_rows=test_rows, subset=None)

    def without_lost_rows(self) -> Dataset:
        """Once rows are deleted. A new row may be given one of their numbers, and is neither left out nor tested."""
        left_out, tested = (
            frozenset(self.table.row_numbers[mask].tolist()) for mask in (self.left_out_mask(), self.test_mask())
        )
        return replace(self, left_out=left_out, test_rows=tested, holdout=self.holdout if tested else None)

    def narrowed(self) -> Dataset:
        """Without the rows of other groups."""
        return self.take(np.flatnonzero(self.subset.holds(self.table))) if self.subset else self

    def test_table(self) -> Table:
        """The test rows that are in the open group and not left out."""
        held = self.test_mask() & ~self.unwanted_mask() & (self.subset.holds(self.table) if self.subset else True)
        return self.take(np.flatnonzero(held)).table

    def samples(self) -> Samples:
        """The rows that a fit can use, with a note on every row that it can't."""
        if self.subset:
            return self.narrowed().samples()
        self._check_roles()
        table, roles = self.table, self.roles
        rows = UsableRows(table)
        rows.leave_out(self.left_out_mask(), "left out by you")
        rows.leave_out(
            self.filtered_out_mask(), f"left out by the filter “{self.where}”", always_noted=bool(self.where)
        )
        testing = rows.leave_out(self.test_mask(), "kept apart as a test set")
        rows.screen(roles)
        usable = rows.mask

        censoring = table.column(roles.target).censoring
        censoring = censoring[usable] if censoring is not None and censoring[usable].any() else None
        if censoring is not None and (censoring == 0).sum() < 2:
            raise Refusal(f"A fit needs at least 2 readings of “{roles.target}” that are values and not just limits.")

        def kept(name: str | None) -> Floats | None:
            return table.column(name).values[usable] if name else None

        return Samples(
            tuple(self._fitted_heading(name, testing) for name in roles.inputs),
            table.column(roles.target).heading,
            np.column_stack([table.column(name).values[usable] for name in roles.inputs]),
            table.column(roles.target).values[usable],
            table.row_numbers[usable],
            weights=kept(roles.weights),
            errors=kept(roles.errors),
            groups=kept(roles.group),
            times=kept(roles.time),
            notes=(*rows.notes, *formula_notes(table, roles)),
            censoring=censoring,
        )

    def _fitted_heading(self, name: str, testing: Bools) -> Heading:
        """Without the levels that only test rows have, which come last."""
        column = self.table.column(name)
        if self.holdout is None or column.heading.kind != "category":
            return column.heading
        last = int(np.fmax.reduce(column.values[~testing], initial=0))
        return replace(column.heading, levels=column.heading.levels[: last + 1])

    def _check_roles(self) -> None:
        roles = self.roles
        for role, name in (
            ("target", roles.target),
            ("weights", roles.weights),
            ("error bars", roles.errors),
        ):
            if name and (kind := self.table.column(name).heading.kind) != "number":
                found = "text" if kind == "category" else "dates"
                raise Refusal(f"The {role} must be numbers, but column “{name}” holds {found}.")
        if not roles.inputs:
            raise Refusal("A fit needs at least one input column besides the target.")
        if roles.target in roles.inputs:
            raise Refusal(f"Column “{roles.target}” can't be both the target and an input.")
        refuse_leaks(self.table, roles)
        if roles.weights and roles.errors:
            raise Refusal("Give either weights or error bars, since error bars set the weights.")
        for found_size, limit, noun in (
            (len(self.table), MAX_ROWS, "row"),
            (len(roles.inputs), MAX_INPUTS, "input"),
        ):
            if found_size > limit:
                raise Refusal(f"The table has {count(found_size, noun)}, and the limit is {limit:,}.")
