"""The several tables that one text may hold, one below another."""

from __future__ import annotations

from collections import deque
from collections.abc import Sequence
from dataclasses import dataclass

from svr_lab.engine.data.reading.cells import VALUES, Look, look_of
from svr_lab.engine.data.reading.options import PartRefusal
from svr_lab.engine.data.reading.records import Record
from svr_lab.engine.data.reading.result import quoted
from svr_lab.engine.wording import count, listed

_FEWEST_ROWS = 3
_FEWEST_ROWS_WITHOUT_NAMES = 5
_CELLS_TO_JUDGE = 12
_LINES_ABOVE = 5
_TABLES_NAMED = 4


@dataclass
class Run:
    """Rows of values from `line` to `last_line`, under the lines of text `above`.

    Its first row has `values` among `filled` cells. It is `read` if its rows are in the table, and
    otherwise `rows` counts those that are like the first.
    """

    above: list[Record]
    line: int
    last_line: int
    values: int
    filled: int
    read: bool
    rows: int = 0

    @property
    def names(self) -> Record | None:
        """The first line above that could name its columns."""
        lines = (above for above in self.above if len(set(above.cells) - {""}) >= max(self.filled - 1, 2))
        return next((line for line in lines if not line.values), None)

    @property
    def stands_alone(self) -> bool:
        """Whether it is a table, and not a list of settings."""
        if self.names:
            # Among settings, some lines of two words happen to stand over some with a number.
            alone = self.above[-1].filled > 1 and all(line.filled == 1 for line in self.above[-2:-1])
            mostly_values = 2 * self.values > self.filled
            return self.rows >= _FEWEST_ROWS and (mostly_values or (alone and self.above[-1].filled == self.filled))
        return self.rows >= _FEWEST_ROWS_WITHOUT_NAMES and self.only_values

    @property
    def only_values(self) -> bool:
        return 1 < self.values == self.filled

    def describe(self) -> str:
        """Its lines, with its title and the last of its names, which tell it from its neighbours."""
        over = (
            " ".join(filter(None, line.cells)) for line in self.above if not self.names or line.line < self.names.line
        )
        titles = [title for title in over if not title.endswith(":")]
        last = [above.cells[above.extent - 1] for above in self.above if self.names and above.line >= self.names.line]
        words = " ".join([*titles[-1:], *last[:2]]).strip()
        return f"{quoted(words) + ', ' if words else ''}lines {self.line}–{self.last_line}"


class Outline:
    """Is shown every line in turn, and keeps the runs of rows that lines of text divide."""

    def __init__(self) -> None:
        self._runs: list[Run] = []
        self._above: deque[Record] = deque(maxlen=_LINES_ABOVE)

    def add(self, record: Record, is_text: bool = False) -> None:
        """A line that is not in the table."""
        values, filled = _counts(record)
        if is_text or not values or record.commented or record.cells[0].endswith((":", "=")):
            if is_text or Look.TEXT in map(look_of, record.cells[:_CELLS_TO_JUDGE]):
                self._above.append(record)
            return
        run = self._run_for(record.line, False, values, filled)
        run.rows, run.last_line = run.rows + (values >= run.values and filled == run.filled), record.line

    def add_row(self, record: Record) -> None:
        """A row of the table that is being read."""
        goes_on = self._runs and self._runs[-1].read and not self._above
        (self._runs[-1] if goes_on else self._run_for(record.line, True, *_counts(record))).last_line = record.line

    def add_rows(self, line: int, last_line: int) -> None:
        self._run_for(line, True, 0, 0).last_line = last_line

    def _run_for(self, line: int, read: bool, values: int, filled: int) -> Run:
        if self._above or not self._runs or read != self._runs[-1].read:
            self._runs.append(Run(list(self._above), line, line, values, filled, read))
            self._above.clear()
        return self._runs[-1]

    def tables(self) -> list[Run]:
        tables: list[Run] = []
        for run in self._runs:
            goes_on = tables and tables[-1].read and run.read and not run.names
            if goes_on and (tables[-1].names or not tables[-1].above or not run.only_values):
                tables[-1].last_line = run.last_line  # a remark among its rows
            elif run.read or run.stands_alone:
                tables.append(run)
        return tables


def _counts(record: Record) -> tuple[int, int]:
    looks = [look_of(cell) for cell in record.cells[:_CELLS_TO_JUDGE] if cell]
    return sum(look in VALUES for look in looks), len(looks)


def chosen_table(number: int, descriptions: Sequence[str]) -> int:
    """The index of the table with this number."""
    if number > max(len(descriptions), 1):
        found = count(max(len(descriptions), 1), "table")
        raise PartRefusal(f"There is no table {number}: the file holds {found}.", tables=descriptions)
    return number - 1


def note_on_tables(descriptions: Sequence[str], read: Sequence[int]) -> tuple[str, ...]:
    if len(descriptions) < 2:
        return ()
    numbers = listed([str(index + 1) for index in read], _TABLES_NAMED)
    done = f"Table {numbers} was read" if len(read) == 1 else f"Tables {numbers} were joined"
    each = listed([f"{number} ({text})" for number, text in enumerate(descriptions, 1)], _TABLES_NAMED)
    return (f"{done}, and you can choose one of the tables {each}.",)
