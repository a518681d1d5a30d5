"""Dates in their usual spellings, as seconds since 1970. A time with a zone is converted to UTC."""

import re
from datetime import datetime, timedelta

import numpy as np

from svr_lab.engine.arrays import Floats
from svr_lab.engine.data.reading.numbers import parse_clock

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
_ZONE_HOURS = {"z": 0, "utc": 0, "gmt": 0, "bst": 1, "cet": 1, "cest": 2, "eet": 2, "eest": 3, "jst": 9}
_ZONE_HOURS |= {"est": -5, "edt": -4, "cst": -6, "cdt": -5, "mst": -7, "mdt": -6, "pst": -8, "pdt": -7}
_TIME = (
    r"(?P<hour>\d{1,2})(?:[:h]|[-.](?=\d\d[-.]\d\d))(?P<minute>\d\d)"
    r"(?:[-:.](?P<seconds>\d\d)(?:[.,:](?P<fraction>\d+))?)?(?P<half> ?[ap]\.?m\.?)?"
)
_COMPACT_TIME = r"(?P<hour>\d\d)(?P<minute>\d\d)(?P<seconds>\d\d)?(?:\.(?P<fraction>\d+))?"
_COMPACT_DATE = r"(?P<year>[12]\d{3})(?P<month>[01]\d)(?P<day>[0-3]\d)"
_ZONE = rf"(?: ?(?P<zone_name>{'|'.join(_ZONE_HOURS)}))?"
_ZONE += r"(?: ?(?P<zone>[-+]\d\d)(?::?(?P<zone_minutes>\d\d))?)?"
_WEEKDAY = r"(?:(?:mon|tue|wed|thu|fri|sat|sun)[a-z]*\.?,? +)?"
_NAME = r"(?P<month>[^\W\d_]{3,10})\.?"
_DAY = r"(?P<day>\d{1,2})(?:st|nd|rd|th|\.)?"
_YEAR = r"(?P<year>\d{4}|\d\d)"
_AND_TIME = rf"(?:(?:t|_|,? +(?:at |- )?){_TIME}{_ZONE})?"
_NUMERALS = rf"(?P<first>\d\d?)(?P<mark>[-/.])(?P<second>\d\d?)(?P=mark){_YEAR}"
_SPELLINGS = tuple(
    re.compile(_WEEKDAY + pattern, re.IGNORECASE)
    for pattern in (
        rf"(?P<year>\d{{4}})(?P<mark>[-/.])(?P<month>\d\d?)(?P=mark)(?P<day>\d\d?){_AND_TIME}",
        rf"{_NUMERALS}{_AND_TIME}",
        rf"{_TIME},? +{_NUMERALS}",
        rf"(?P<first>\d\d?)\. (?P<second>\d\d?)\. (?P<year>\d{{4}}){_AND_TIME}",
        rf"{_COMPACT_DATE}[t_ ]{_COMPACT_TIME}{_ZONE}",
        rf"{_COMPACT_DATE}[t_ ]{_TIME}{_ZONE}",
        r"(?P<year>\d{4})[- ]?q(?P<quarter>\d)",
        r"q(?P<quarter>\d)[-/ ](?P<year>\d{4})",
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
# Eight digits are a date only in a column that is known to hold dates.
_DIGITS_ONLY = re.compile(_COMPACT_DATE)
_ISO = re.compile(r"\d{4}-\d\d-\d\d(?:[T ]\d\d:\d\d(?::\d\d(?:\.\d{1,6})?)?Z?)?", re.ASCII)
_LAST_YEAR_OF_THIS_CENTURY = 68
_LONGEST_DATE = 80

ANY_ORDER = ""
SAME_DIGITS = str.maketrans("023456789", "111111111")


def looks_like_date(text: str) -> bool:
    """Whether the text is spelled like a date, whatever its digits are."""
    return _spelling(text) is not None


def parse_dates(texts: list[str]) -> dict[str, Floats]:
    """`parse_date` for many texts, with NaN where an order doesn't fit."""
    if (moments := _iso_dates(texts)) is not None:
        return {ANY_ORDER: moments}
    # A log has many times on few days, so each day is worked out once.
    days, _, times = zip(*(text.partition(" ") for text in texts), strict=True)
    clocks = _iso_dates([f"1970-01-01 {time}" for time in times])
    if clocks is None:
        days, clocks = tuple(texts), np.zeros(len(texts))
    codes = {day: code for code, day in enumerate(dict.fromkeys(days))}
    parsed = [parse_date(day) for day in codes]
    rows = np.fromiter(map(codes.__getitem__, days), int, len(days))
    return {
        order: np.array([each.get(order, np.nan) for each in parsed])[rows] + clocks for order in set().union(*parsed)
    }


def _iso_dates(texts: list[str]) -> Floats | None:
    """Many dates at once, if all are in the plain ISO form that loggers write."""
    joined = "\0".join(texts)
    spellings = joined.translate(SAME_DIGITS)
    first = spellings[: len(texts[0])]
    alike = spellings == "\0".join([first] * len(texts))
    if not all(map(_ISO.fullmatch, [first] if alike else set(spellings.split("\0")))):
        return None
    try:
        moments = np.array(joined.replace("Z", "").split("\0") if "Z" in joined else texts, "datetime64[us]")
    except ValueError:
        return None
    return moments.astype(np.int64) / 1e6 if moments.min() >= np.datetime64(datetime.min) else None


def parse_date(text: str) -> dict[str, float]:
    """The moment under each date order that fits. A spelling that leaves no doubt has the key ANY_ORDER."""
    digits = _DIGITS_ONLY.fullmatch(text)
    parts = digits.groupdict() if digits else _spelling(text)
    if parts is None:
        return {}
    year = parts["year"]
    if "first" in parts:
        first, second = parts["first"], parts["second"]
        orders = {"dmy": (year, second, first), "mdy": (year, first, second)}
        if len(year) == len(first) == 2:
            orders["ymd"] = (first, second, year)
    else:
        month = parts.get("month") or str(max(3 * int(parts["quarter"]) - 2, 0))
        orders = {ANY_ORDER: (year, month, parts.get("day") or "1")}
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
    hour, minute, seconds, fraction = (parts.get(key) or "0" for key in ("hour", "minute", "seconds", "fraction"))
    clock = parse_clock(f"{hour}:{minute}:{seconds}.{fraction}{parts.get('half') or ''}")
    if clock is None or clock > timedelta(days=1).total_seconds():
        return None
    zone = parts.get("zone") or "+0"
    offset = int(zone) * 3600 + int(zone[0] + (parts.get("zone_minutes") or "0")) * 60
    if not parts.get("zone"):  # beside an offset, a zone's name only repeats it
        offset = _ZONE_HOURS[(parts.get("zone_name") or "z").lower()] * 3600
    return (midnight - EPOCH + timedelta(seconds=clock - offset)).total_seconds()
