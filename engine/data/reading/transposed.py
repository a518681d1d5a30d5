"""Tables whose variables run along the lines."""

import csv
import io
import re
from itertools import pairwise, zip_longest

from svr_lab.engine.data.reading.cells import GAPS, VALUES, Look
from svr_lab.engine.data.reading.limits import MAX_SHEET_CELLS, check_size
from svr_lab.engine.data.reading.lines import Block, blocks_of
from svr_lab.engine.data.reading.numbers import parse_number
from svr_lab.engine.data.reading.options import SEPARATORS
from svr_lab.engine.data.reading.records import Record, Splitter
from svr_lab.engine.data.reading.result import LeftOut
from svr_lab.engine.data.reading.shape import Shape
from svr_lab.engine.data.reading.units import unit_in_name
from svr_lab.engine.progress import Progress

_FEWEST_VALUES = 5
_AXIS = re.compile(r"x|t|(time|zeit|temps?|temperature|date|day|year|cycle|conc|dose)\b.*|concentration.*", re.I)


def runs_along_lines(records: list[Record], shape: Shape) -> bool:
    """Whether a few named lines hold many values each, and the first is an axis and no header of names."""
    rows = shape.rows
    if len(rows) < 2 or len(shape.used) <= max(_FEWEST_VALUES, len(rows)):
        return False
    label, *others = shape.used
    if any(row.looks[label] is not Look.TEXT for row in rows) or set(others) != set(shape.value_looks):
        return False
    if any(record.line < rows[0].line and 2 * record.filled > len(others) for record in records):
        return False
    if any(row.looks[column] not in (*VALUES, *GAPS) for row in rows for column in others):
        return False
    name = rows[0].cells[label]
    axis = [number.value("point") for column in others if (number := parse_number(rows[0].cells[column]))]
    ordered = len({later > earlier for earlier, later in pairwise(axis) if later != earlier}) == 1
    is_axis = ordered or rows[0].looks[others[0]] is Look.DATE
    return is_axis and bool(unit_in_name(name) or _AXIS.fullmatch(name))


def transposed(blocks: list[Block], splitter: Splitter, progress: Progress) -> tuple[list[Block], str, LeftOut]:
    """The text with each long line as a column, its separator, and the short lines that are left out."""
    records: list[Record] = []
    longest = 0
    for block in blocks:
        progress.check()
        records += (record for record in splitter.records(block.lines(), block.line) if record.filled)
        longest = max((record.extent for record in records), default=0)
        check_size(longest, len(records), MAX_SHEET_CELLS)
    left_out = LeftOut()
    for record in records:
        if 2 * record.extent <= longest:
            left_out.add(record.line, "too short for a variable", record.text)
    variables = (record.cells[: record.extent] for record in records if 2 * record.extent > longest)
    separator = "semicolon" if splitter.separator == "semicolon" else "tab"
    text = io.StringIO()
    writer = csv.writer(text, delimiter=SEPARATORS[separator], lineterminator="\n")
    writer.writerows(zip_longest(*variables, fillvalue=""))
    return blocks_of([text.getvalue()]), separator, left_out
