"""Dates in the Java patterns that ARFF attributes declare."""

import re
from datetime import datetime

from svr_lab.engine.data.reading.numbers import is_missing
from svr_lab.engine.data.reading.result import quoted
from svr_lab.engine.errors import Refusal

_PIECE = re.compile(r"'([^']*)'|([A-Za-z])\2*|.")
_DIRECTIVES = {
    **{"yyyy": "%Y", "y": "%Y", "yy": "%y", "MMMM": "%B", "MMM": "%b", "MM": "%m", "M": "%m", "dd": "%d", "d": "%d"},
    **{"DDD": "%j", "D": "%j", "EEEE": "%A", "EEE": "%a", "E": "%a", "HH": "%H", "H": "%H", "hh": "%I", "h": "%I"},
    **{"mm": "%M", "m": "%M", "ss": "%S", "s": "%S", "SSS": "%f", "a": "%p", "Z": "%z", "X": "%z", "XXX": "%z"},
}


def strptime_format(name: str, pattern: str) -> str:
    pieces = list(_PIECE.finditer(pattern))
    directives = [_DIRECTIVES.get(piece[0]) for piece in pieces if piece[2]]
    if None in directives or len(set(directives)) < len(directives):
        raise Refusal(
            f"The ARFF attribute {quoted(name)} has the date format {quoted(pattern)}, which can't be read; "
            "declare it as a string, or write its dates as yyyy-MM-dd."
        )
    return "".join(_DIRECTIVES[p[0]] if p[2] else (p[1] or p[0]).replace("%", "%%") for p in pieces)


def iso_date(text: str, form: str) -> str:
    if is_missing(text):
        return ""
    try:
        return datetime.strptime(text, form).isoformat()
    except ValueError:
        # The brackets keep it from being read as a date in some other spelling.
        return f"[{text}]"
