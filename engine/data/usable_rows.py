"""Which of a table's rows a fit can use, with a note on each that it can't."""

import numpy as np

from svr_lab.engine.arrays import Bools
from svr_lab.engine.data.roles import Roles
from svr_lab.engine.data.table import Column, Table
from svr_lab.engine.errors import Refusal
from svr_lab.engine.wording import count, listed

_MOST_NAMED = 4


class UsableRows:
    """`mask` starts with every row, and loses those that are left out."""

    def __init__(self, table: Table) -> None:
        self.mask = np.ones(len(table), bool)
        self.notes: list[str] = []
        self._table = table

    def leave_out(self, rows: Bools, why: str, *, always_noted: bool = False) -> Bools:
        """`why` completes “3 rows …”. Gives those of the rows that were still usable."""
        if (lost := self.mask & rows).any() or always_noted:
            self.notes.append(f"{count(int(lost.sum()), 'row')} {why}.")
            self.mask &= ~lost
        return lost

    def screen(self, roles: Roles) -> None:
        """Leave out the rows whose cells won't do. Of several inputs, a row needs only one."""
        table = self._table
        dispensable = set(roles.inputs).difference(roles.auxiliary) if len(roles.inputs) > 1 else set()
        for column in map(table.column, dict.fromkeys((roles.target, *roles.inputs, *roles.auxiliary))):
            self._screen_column(column, column.name in dispensable, column.name == roles.target)
        inputs = [table.column(name) for name in roles.inputs]
        blank = self.mask.copy()
        for column in inputs:
            blank &= np.isnan(column.values)
        self.leave_out(blank, "left out because every input is empty")
        if roles.weights:
            weights = table.column(roles.weights).values
            self._refuse(weights < 0, f"Column “{roles.weights}” holds a negative weight")
            self.leave_out(weights == 0, "of weight 0 left out")
        if roles.errors:
            errors = table.column(roles.errors).values
            self._refuse(errors <= 0, f"Column “{roles.errors}” holds an error bar that is not positive")
        if (found := int(self.mask.sum())) < 2:
            why = f" ({self.notes[-1].rstrip('.')})" if self.notes else ""
            raise Refusal(f"A fit needs at least 2 usable rows, and the table has {found}{why}.")
        self._note_censored(inputs)

    def _screen_column(self, column: Column, dispensable: bool, is_target: bool) -> None:
        name, empty = column.name, np.isnan(column.values)
        self._refuse(np.isinf(column.values), f"Column “{name}” holds an infinite value")
        if dispensable:
            if self.mask.any() and empty[self.mask].all():
                raise Refusal(f"Column “{name}” is empty in every usable row, so it can't be an input.")
            return
        self.leave_out(empty, f"left out because “{name}” is empty")
        if column.censoring is not None and not is_target:
            self.leave_out(column.censoring != 0, f"left out because “{name}” gives only a limit")

    def _note_censored(self, inputs: list[Column]) -> None:
        """A prediction takes such a cell at its limit too, so the fit learns what goes with it."""
        censored = {each.name: self.mask & (each.censoring != 0) for each in inputs if each.censoring is not None}
        if names := [f"“{name}”" for name, rows in censored.items() if rows.any()]:
            rows = count(int(np.any(list(censored.values()), axis=0).sum()), "row")
            self.notes.append(f"In {rows}, a limit in {listed(names, _MOST_NAMED)} stands for the input's value.")

    def _refuse(self, rows: Bools, problem: str) -> None:
        if (bad := self.mask & rows).any():
            raise Refusal(f"{problem} in row {self._table.row_numbers[bad.argmax()]}.")
