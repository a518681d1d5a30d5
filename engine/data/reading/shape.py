"""The run of rows that is most likely the table, and what its rows have in common."""

from __future__ import annotations

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

from svr_lab.engine.data.reading.cells import GAPS, VALUES, Look
from svr_lab.engine.data.reading.records import Record


@dataclass(frozen=True)
class Shape:
    """`rows` are typical rows, of `width` cells. `used` are the columns that most of them fill, and
    `value_looks` says which of those hold numbers or dates.
    """

    rows: list[Record]
    width: int
    used: list[int]
    value_looks: dict[int, Look]

    def misfits(self, record: Record) -> list[int]:
        """The columns of values in which this row has something else."""
        looks = record.looks
        return [
            column
            for column, usual in self.value_looks.items()
            if column < len(looks) and looks[column] is not usual and looks[column] not in GAPS
        ]

    def values_in(self, record: Record) -> int:
        looks = record.looks
        return sum(column < len(looks) and looks[column] is usual for column, usual in self.value_looks.items())

    def fits(self, record: Record) -> bool:
        """Whether this is a flawless row of the table."""
        right_width = record.extent <= self.width <= len(record.cells)
        return (right_width and self.values_in(record) > 0 and not self.misfits(record)) or self.has_remark(record)

    def has_remark(self, record: Record) -> bool:
        """Whether this is a full row with a note beside it. A further number could be part of a split one."""
        beside = record.extent > self.width and record.looks[self.width] in (Look.EMPTY, Look.TEXT)
        return beside and self.values_in(record) == len(self.value_looks) > 1

    def is_labelled(self, record: Record) -> bool:
        """Whether the row opens with text where the table has values, as a setting or a summary does."""
        first = next((column for column, cell in enumerate(record.cells) if cell), None)
        return first in self.value_looks and record.looks[first] is Look.TEXT

    def is_comment(self, record: Record) -> bool:
        """In a column of text, “#12” is a cell and “# 12” a comment."""
        if not record.commented:
            return False
        return 0 in self.value_looks or len(record.cells) != self.width or record.cells[0][1:2] in ("", " ", "#", "/")


def find_shape(records: Sequence[Record], take_first: bool = False) -> Shape | None:
    """Lines of text divide the rows into runs. The longest wins, the more so under a header or at the end."""
    runs: list[tuple[Record | None, list[Record]]] = [(None, [])]
    for record in records:
        if record.values and not (record.commented and record.cells[0][1:2] in ("", " ")):
            runs[-1][1].append(record)
        elif Look.TEXT in record.looks and not record.commented:
            runs.append((record, []))
    found = [(above, _shape_of(rows)) for above, rows in runs if rows]
    if not found:
        filled = [record for record in records if record.filled]
        return _shape_of(filled) if filled else None

    def is_headed(above: Record | None, shape: Shape) -> bool:
        return above is not None and above.filled >= len(shape.used)

    def weight(above: Record | None, shape: Shape) -> float:
        share_of_values = len(shape.value_looks) / len(shape.used)
        # Settings come before a table, but so may another table.
        is_likely = shape is found[-1][1] or (is_headed(above, shape) and share_of_values == 1)
        return len(shape.rows) * (0.25 + share_of_values) * (3 if is_headed(above, shape) else 1) * (1 + is_likely)

    return found[0][1] if take_first else max(found, key=lambda run: weight(*run))[1]


def _shape_of(run: list[Record]) -> Shape:
    widths: Counter[int] = Counter()
    for record in run:
        widths[len(record.cells)] += max(record.values, 1)
    width = widths.most_common(1)[0][0]
    rows = [record for record in run if len(record.cells) == width]
    tallies = [Counter(looks) for looks in zip(*(record.looks for record in rows), strict=True)]
    used = [column for column, tally in enumerate(tallies) if 2 * tally[Look.EMPTY] <= len(rows)]
    if not any(_usual_look(tallies[column]) in VALUES for column in used):
        used = [column for column, tally in enumerate(tallies) if tally[Look.EMPTY] < len(rows)]
    usual = {column: _usual_look(tallies[column]) for column in used}
    return Shape(rows, width, used, {column: look for column, look in usual.items() if look in VALUES})


def _usual_look(tally: Counter[Look]) -> Look:
    look = max((*VALUES, Look.TEXT), key=lambda candidate: tally[candidate])
    return look if tally[look] else Look.EMPTY
