"""A time axis that is given by its start and its increment, beside the names and units."""

import re
from itertools import pairwise
from typing import NamedTuple

from svr_lab.engine.arrays import Ints
from svr_lab.engine.data.reading.numbers import parse_number
from svr_lab.engine.data.reading.records import Record
from svr_lab.engine.data.reading.shape import Shape
from svr_lab.engine.data.table import Column, Heading

_START = re.compile(r"start|[xt]_?0", re.IGNORECASE)
_INCREMENT = re.compile(r"increment|interval|delta[ _]?[xt]|d[xt]", re.IGNORECASE)


class TimeBase(NamedTuple):
    start: float
    increment: float

    def column(self, row_numbers: Ints) -> Column:
        return Column(Heading("Time", unit="s"), self.start + self.increment * (row_numbers - 1.0))

    def note(self) -> str:
        return f"Column “Time” was made from the start, {self.start:g}, and the increment, {self.increment:g}."


def split_time_base(records: list[Record], shape: Shape) -> tuple[list[Record], TimeBase | None]:
    """The records without the time base, if two of them state one to the right of the table's columns."""
    edge = shape.used[-1] + 1
    for index, (names, below) in enumerate(pairwise(records)):
        if names.extent != edge + 2 or below.extent != edge + 2:
            continue
        start, increment = map(parse_number, below.cells[edge : edge + 2])
        if start and increment and _START.fullmatch(names.cells[edge]) and _INCREMENT.fullmatch(names.cells[edge + 1]):
            cut = [Record(record.line, record.text, record.cells[:edge]) for record in (names, below)]
            return [*records[:index], *cut, *records[index + 2 :]], TimeBase(
                start.value("point"), increment.value("point")
            )
    return records, None
