"""Telling a header of numbers, such as years or wavelengths, from a row of data."""

import re
from itertools import pairwise

from svr_lab.engine.data.reading.cells import Look
from svr_lab.engine.data.reading.numbers import parse_number
from svr_lab.engine.data.reading.records import Record
from svr_lab.engine.data.reading.shape import Shape

_YEAR = re.compile(r"(?:1[789]|2[01])[0-9]{2}")


def names_are_years(first: Record, shape: Shape) -> bool:
    """Whether the first row has evenly spaced years over its values, and the next has not."""

    def holds_years(row: Record) -> bool:
        cells = [row.cells[column] for column in shape.value_looks if row.looks[column] is Look.NUMBER]
        years = [int(cell) for cell in cells if _YEAR.fullmatch(cell)]
        steps = {later - earlier for earlier, later in pairwise(years)}
        return len(years) == len(cells) > 2 and len(steps) == 1 and steps <= {-1, 1, 2, 5, 10}

    below = [row for row in shape.rows if row.line > first.line][:1]
    return first in shape.rows[:1] and holds_years(first) and not any(map(holds_years, below))


def names_are_numbers(first: Record, shape: Shape) -> bool:
    """Whether the first row is an ordered scale, such as wavelengths, that is foreign to the rows below."""
    columns = [column for column in shape.value_looks if first.looks[column] is Look.NUMBER]
    below = [row for row in shape.rows if row.line > first.line][:50]
    scale = [_number(first.cells[column]) for column in columns]
    fewest = 3 if len(shape.used) == len(columns) else 2
    if len(scale) < fewest or len(below) < 3 or len(set(scale)) < len(scale):
        return False
    if scale not in (sorted(scale), sorted(scale, reverse=True)):
        return False
    for position, (column, name) in enumerate(zip(columns, scale, strict=True)):
        values = [_number(row.cells[column]) for row in below if row.looks[column] is Look.NUMBER] or [name]
        margin = 5 * (max(values) - min(values))
        far_off = margin > 0 and not min(values) - margin <= name <= max(values) + margin
        counts_columns = first.cells[column] == str(position + (scale[0] == 1)) and not any(
            row.cells[column].isdigit() for row in below
        )
        if not (far_off or counts_columns):
            return False
    return True


def _number(cell: str) -> float:
    number = parse_number(cell)
    return number.value("point") if number else 0.0
