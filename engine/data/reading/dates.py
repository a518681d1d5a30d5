"""Dates in their usual spellings, as seconds since 1970. A time with a zone is converted to UTC."""

import re
from datetime import datetime, timedelta

import numpy as np

from engine.arrays import Floats
from engine.data.reading.numbers import parse_clock

EPOCH = datetime(1970, 1, 1)

# English, German, French, Spanish, Italian, Portuguese and Dutch. Three letters or more of a name suffice.
_MONTH_NAMES = (
    "january januar jänner janvier enero gennaio janeiro januari",
    "february februar février febrero febbraio fevereiro februari",
    "march märz mrz mars marzo março maart mrt",
    "april avril abril aprile",
    "may mai mayo maggio maio mei",
    "june juni juin junio giugno junho",
    "july juli juillet julio luglio julho",
    "august août agosto augustus",
    "september septembre septiembre settembre setembro",
    "october oktober octobre octubre ottobre outubro",
    "november novembre noviembre novembro",
    "december dezember décembre diciembre dicembre dezembro",
)
_MONTHS = {
    name[:length]: month
    for month, names in enumerate(_MONTH_NAMES, 1)
    for name in names.split()
    for length in range(3, len(name) + 1)
}
_TIME = r"(?P<time>\d{1,2}:\d\d(?::\d\d(?:[.,]\d+)?)?(?: ?[ap]\.?m\.?)?)"
_ZONE = r"(?: ?(?:z|utc|gmt))?(?: ?(?P<zone>[-+]\d\d)(?::?(?P<zone_minutes>\d\d))?)?"
_WEEKDAY = r"(?:(?:mon|tue|wed|thu|fri|sat|sun)[a-z]*\.?,? +)?"
_NAME = r"(?P<month>[^\W\d_]{3,10})\.?"
_DAY = r"(?P<day>\d{1,2})(?:st|nd|rd|th|\.)?"
_YEAR = r"(?P<year>\d{4}|\d\d)"
_AND_TIME = rf"(?:(?:t|_|,? +){_TIME}{_ZONE})?"
_SPELLINGS = tuple(
    re.compile(_WEEKDAY + pattern, re.IGNORECASE)
    for pattern in (
        rf"(?P<year>\d{{4}})(?P<mark>[-/.])(?P<month>\d\d?)(?P=mark)(?P<day>\d\d?){_AND_TIME}",
        rf"(?P<first>\d\d?)(?P<mark>[-/.])(?P<second>\d\d?)(?P=mark){_YEAR}{_AND_TIME}",
        rf"{_DAY}[-/ ]?{_NAME}[-/, ]*{_YEAR}{_AND_TIME}",
        rf"{_NAME}[-/ ]+{_DAY}[-/, ]+{_YEAR}{_AND_TIME}",
        rf"(?P<year>\d{{4}})[-/ ]{_NAME}(?:[-/ ]{_DAY}{_AND_TIME})?",
        rf"{_NAME} +{_DAY} {_TIME}{_ZONE} {_YEAR}",
        rf"{_NAME}(?:-| (?=\d{{4}})){_YEAR}",
        r"(?P<year>\d{4})[-/](?P<month>\d\d)",
        r"(?P<month>\d\d)/(?P<year>\d{4})",
        rf"(?P<year>\d{{4}})年(?P<month>\d\d?)月(?P<day>\d\d?)日{_AND_TIME}",
    )
)
_ISO = re.compile(r"[12]\d{3}-\d\d-\d\d(?:[T ]\d\d:\d\d(?::\d\d(?:\.\d{1,6})?)?Z?)?", re.ASCII)
_LAST_YEAR_OF_THIS_CENTURY = 68
_LONGEST_DATE = 80

ANY_ORDER = ""


def looks_like_date(text: str) -> bool:
    """Whether the text is spelled like a date, whatever its digits are."""
    return _spelling(text) is not None


def parse_iso_dates(texts: list[str]) -> Floats | None:
    """Many dates at once, if all are in the plain ISO form that loggers write."""
    if not all(map(_ISO.fullmatch, texts)):
        return None
    try:
        return np.array([text.removesuffix("Z") for text in texts], "datetime64[us]").astype(np.int64) / 1e6
    except ValueError:
        return None


def parse_date(text: str) -> dict[str, float]:
    """The moment under each date order that fits. A spelling that leaves no doubt has the key ANY_ORDER."""
    parts = _spelling(text)
    if parts is None:
        return {}
    year = parts["year"]
    if "first" in parts:
        first, second = parts["first"], parts["second"]
        orders = {"dmy": (year, second, first), "mdy": (year, first, second)}
        if len(year) == len(first) == 2:
            orders["ymd"] = (first, second, year)
    else:
        orders = {ANY_ORDER: (year, parts["month"], parts.get("day") or "1")}
    moments = {order: _seconds(*fields, parts) for order, fields in orders.items()}
    return {order: moment for order, moment in moments.items() if moment is not None}


def _spelling(text: str) -> dict[str, str] | None:
    for pattern in _SPELLINGS if len(text) <= _LONGEST_DATE else ():
        if match := pattern.fullmatch(text):
            parts = match.groupdict()
            month = parts.get("month", "1")
            if month.isdecimal() or month.lower() in _MONTHS:
                return parts
    return None


def _seconds(year: str, month: str, day: str, parts: dict[str, str]) -> float | None:
    century = 0 if len(year) == 4 else 2000 if int(year) <= _LAST_YEAR_OF_THIS_CENTURY else 1900
    try:
        midnight = datetime(century + int(year), _MONTHS.get(month.lower()) or int(month), int(day))
    except ValueError:
        return None
    clock = parse_clock(parts.get("time") or "0:00")
    if clock is None or clock > timedelta(days=1).total_seconds():
        return None
    zone = parts.get("zone") or "+0"
    offset = int(zone) * 3600 + int(zone[0] + (parts.get("zone_minutes") or "0")) * 60
    return (midnight - EPOCH + timedelta(seconds=clock - offset)).total_seconds()
