"""Whether a column holds numbers, dates or categories."""

from collections import Counter

from svr_lab.engine.arrays import Ints
from svr_lab.engine.data.reading.cells import VALUES, Look, look_of
from svr_lab.engine.data.reading.numbers import parse_number, split_limit
from svr_lab.engine.data.table import ColumnKind

_TEXTS_TO_JUDGE = 10_000
_FEWEST_MEASUREMENTS = 4
_SHARE_OF_THE_UNIT = 0.75


def kind_of(texts: list[str], uses: Ints) -> tuple[ColumnKind, str]:
    """The kind, from the column's texts and how often each occurs, and what makes categories doubtful, or ""."""
    step = len(texts) // _TEXTS_TO_JUDGE + 1
    cells: Counter[Look] = Counter()
    spellings: Counter[Look] = Counter()
    units: Counter[str] = Counter()
    sides = set()
    for text, times in zip(texts[::step], uses[::step].tolist(), strict=True):
        look = look_of(text)
        if look in VALUES and (side := split_limit(text)[0]):
            sides.add(side)
            continue
        cells[look] += times
        spellings[look] += 1
        if look is Look.QUANTITY and (number := parse_number(text)):
            units[number.unit] += times
    one_unit = max(units.values(), default=0) >= _SHARE_OF_THE_UNIT * units.total()
    numbers = cells[Look.NUMBER] + cells[Look.QUANTITY] * one_unit
    words = cells[Look.TEXT] + cells[Look.QUANTITY] * (not one_unit)
    if len(sides) > 1 and not numbers:  # classes, such as “≤50” and “>50”
        return "category", ""
    if cells[Look.DATE] > numbers and cells[Look.DATE] >= words:
        return "date", ""
    # Measurements stay numbers even when a few words, such as “trace”, fill most of the column.
    different_words = spellings[Look.TEXT] + spellings[Look.QUANTITY]
    if numbers >= words or spellings[Look.NUMBER] >= max(_FEWEST_MEASUREMENTS, 2 * different_words):
        return "number", ""
    if cells[Look.NUMBER]:
        return "category", "text as well as numbers"
    return "category", "numbers with different endings" * (spellings[Look.QUANTITY] > spellings[Look.TEXT])
