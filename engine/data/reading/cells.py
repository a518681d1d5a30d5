"""What a cell looks like, before its column is known."""

import re
from enum import Enum, auto
from functools import lru_cache

from svr_lab.engine.data.reading.dates import SAME_DIGITS, looks_like_date
from svr_lab.engine.data.reading.numbers import CLOCK_UNIT, is_missing_number, parse_number

_TIMES_TEN = re.compile("[×x*·] ?10")
_LONGEST_VALUE = 100
_COMMENT = re.compile(r"(?:#+|%+|//+|!+)\s*")


class Look(Enum):
    EMPTY = auto()
    MISSING = auto()
    NUMBER = auto()
    QUANTITY = auto()  # a number with a unit
    DATE = auto()
    TEXT = auto()


VALUES = (Look.NUMBER, Look.QUANTITY, Look.DATE)
GAPS = (Look.EMPTY, Look.MISSING)


def look_of(text: str) -> Look:
    if text.startswith("#") and is_missing_number(text):
        return Look.MISSING
    if len(text) > _LONGEST_VALUE:
        return Look.TEXT
    # With all digits alike, a column has only a few different spellings to work out.
    return _look_of_spelling(text if _TIMES_TEN.search(text) else text.translate(SAME_DIGITS))


def comment_mark(text: str) -> str:
    """The mark and spaces that open a comment, or "" if the text is not one."""
    match = _COMMENT.match(text)
    return match[0] if match and not is_missing_number(text) else ""


@lru_cache(maxsize=4096)
def _look_of_spelling(text: str) -> Look:
    if is_missing_number(text):
        return Look.MISSING if text else Look.EMPTY
    if looks_like_date(text):
        return Look.DATE
    if number := parse_number(text):
        return Look.NUMBER if not number.unit or (number.unit == CLOCK_UNIT and ":" in text) else Look.QUANTITY
    return Look.TEXT
