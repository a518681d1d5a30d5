"""Numbers and missing values as people write them."""

from __future__ import annotations

import re
import unicodedata
from typing import NamedTuple

import numpy as np

from svr_lab.engine.arrays import Floats
from svr_lab.engine.errors import Refusal

_SPREADSHEET_ERRORS = {"#n/a", "#na", "#nv", "#div/0!", "#value!", "#ref!", "#num!", "#name?", "#null!"}
_SPREADSHEET_ERRORS |= {"#wert!", "#zahl!", "#bezug!", "#valeur!", "#¡valor!", "#n/d", "#n/b"}
_MISSING = {"", "?", "na", "n/a", "n.a.", "<na>", "nan", "-nan", "nat", "null", "\\n", *_SPREADSHEET_ERRORS}
# These stand for a missing number, but can be real categories.
_NO_NUMBER = re.compile(r"[-–—−.*_…:]+|none|nil|missing|n\.?d\.?", re.IGNORECASE)

_SIGNS = str.maketrans("−–‒‐‑’", "-----'")
CURRENCY_SIGNS = "$€£¥₹₩₽"
_CURRENCY = f"[{CURRENCY_SIGNS}]"
_NUMBER = re.compile(
    rf"""(?P<sign>[-+]?)\ ?(?P<currency>[A-Z]{{0,2}}{_CURRENCY})?\ ?(?P<late_sign>[-+]?)
    (?P<digits>[.,]?[0-9](?:[0-9.,']|\ (?=[0-9]{{3}}))*)
    (?:(?:\ ?[eE]|[dD]|\ ?[×x*·]\ ?10\^)(?P<exponent>[-+]?[0-9]+))?
    (?P<minus>(?:-(?![^\W\d_]))?)
    \ ?(?P<unit>{_CURRENCY}|[%‰]|°?[^\W\d_]{{1,5}}[23]?(?:/[^\W\d_]{{1,4}}\^?[23]?)?|°)?
    (?:\ +\#\ .*)?""",
    re.VERBOSE,
)
# How spreadsheets and scripts mark a number as text.
_WRAPPED = re.compile(r"""="(.+)"|'(.+?)'?""")
_LIMIT = "[<>＜＞]=?|[≤≥≦≧]"
# A number, its error, and a footnote's mark or a letter for “estimated”, “provisional” and the like.
_QUALIFIED = re.compile(
    r"(?P<number>.+?)(?: *(?:±|\+/?-) *(?P<error>.+?))?"
    r"(?P<mark> ?(?:[#*†‡]+|[(\[][bepr]{1,2}[)\]])| [bepr]{1,2})?"
)
_HINT_OF_A_QUALIFIER = re.compile(rf"^(?:{_LIMIT})|±|\+/?-|(?:[#*†‡\]]|[( ][bepr]{{1,2}}\)?)$")
# The commonest spelling with a unit, for speed. Three decimals could be thousands.
_WITH_A_POINT_AND_A_UNIT = re.compile(
    rf"(-?[0-9]+\.(?:[0-9]{{4,}}|[0-9]{{1,2}})) ?(%|{_CURRENCY}|(?![bepr]+$)[A-Za-z]{{1,5}})"
)
_RAISED_POWER = re.compile("(?<=10)[⁺⁻]?[⁰¹²³⁴-⁹]+$")
_INFINITY = re.compile(r"([-+]?)(?:inf|infinity|∞)", re.IGNORECASE)
_DURATION = re.compile(r"(-?)([0-9]{1,9}):([0-5]?[0-9])(?::([0-5]?[0-9]))?([.,][0-9]+)? ?(?:([ap])\.?m\.?)?", re.I)
CLOCK_UNIT = "s"
_LONGEST_NUMBER = 400


def _digits_pattern(decimal: str, thousands: str) -> re.Pattern[str]:
    in_threes = rf"[1-9][0-9]{{0,2}}(?P<mark>[{thousands}' ])[0-9]{{3}}(?:(?P=mark)[0-9]{{3}})*"
    in_lakhs = r"|[1-9][0-9]?(?:,[0-9]{2})+,[0-9]{3}" if thousands == "," else ""
    return re.compile(rf"(?P<whole>[0-9]*|{in_threes}{in_lakhs})(?:[{decimal}](?P<fraction>[0-9]*))?")


_WITH_POINT = _digits_pattern(".", ",")
_WITH_COMMA = _digits_pattern(",", ".")
_THOUSANDS_MARKS = str.maketrans("", "", ".,' ")


class Number(NamedTuple):
    """The value under each decimal mark, or None where the text can't be read with that mark.

    `limit` is −1 for “<0.5” and +1 for “>200”. A `marked` number is followed by a sign such as * or #.
    """

    point: float | None
    comma: float | None
    unit: str = ""
    limit: int = 0
    marked: bool = False
    error: Number | None = None

    @property
    def doubtful(self) -> bool:
        return self.point is not None and self.comma is not None and self.point != self.comma

    @property
    def proves(self) -> str | None:
        """The decimal mark, if only one fits."""
        return "comma" if self.point is None else "point" if self.comma is None else None

    def value(self, decimal: str) -> float:
        first, second = (self.point, self.comma) if decimal == "point" else (self.comma, self.point)
        return first if first is not None else second or 0.0


def is_missing(text: str) -> bool:
    return text.lower() in _MISSING


def is_missing_number(text: str) -> bool:
    return is_missing(text) or _NO_NUMBER.fullmatch(text) is not None


def parse_number(text: str) -> Number | None:
    """A number, which may be a limit, have an error or bear a mark."""
    if len(text) > _LONGEST_NUMBER:
        return None
    if usual := _WITH_A_POINT_AND_A_UNIT.fullmatch(text):
        return Number(float(usual[1]), None, usual[2])
    if not _HINT_OF_A_QUALIFIER.search(text):
        return _bare_number(text)
    limit, text = split_limit(text)
    if (parts := _QUALIFIED.fullmatch(text)) is None:
        return None
    number, error = _bare_number(parts["number"]), _bare_number(parts["error"] or "")
    if number is None or (parts["error"] and error is None):
        return None
    if error and error.unit and error.unit != number.unit:
        if number.unit:
            return None
        number = number._replace(unit=error.unit)
    return number._replace(limit=limit, marked=bool(parts["mark"]), error=error)


def _bare_number(text: str) -> Number | None:
    """Read thousands marks, typographic and accountants' minus signs, a unit, or a time such as 8:15:00."""
    if wrapped := _WRAPPED.fullmatch(text):
        text = wrapped[1] or wrapped[2]
    if not text.isascii():
        text = _plain_characters(text)
    bracketed = text.startswith("(") and text.endswith(")")
    match = _NUMBER.fullmatch(text[1:-1] if bracketed else text)
    if match is None:
        if infinite := _INFINITY.fullmatch(text):
            return Number(float(f"{infinite[1]}inf"), float(f"{infinite[1]}inf"))
        seconds = parse_clock(text)
        return None if seconds is None else Number(seconds, seconds, CLOCK_UNIT)
    if match["digits"].endswith((",", ".") if match["unit"] else ","):
        return None
    sign = match["sign"] + match["late_sign"] + match["minus"] + "-" * bracketed
    point, comma = (_value(pattern, sign, match) for pattern in (_WITH_POINT, _WITH_COMMA))
    if point is None and comma is None:
        return None
    return Number(point, comma, match["currency"] or match["unit"] or "")


def parse_typed_number(text: str, like: Floats | None = None) -> float | None:
    """A number typed by hand, where a lone point or comma is the decimal mark.

    1,234 is taken only if just one of its meanings has the size of the values that it is `like`.
    """
    if re.fullmatch(r"[-+]?[1-9]\d{0,2},\d{3}", text := text.strip().translate(_SIGNS)):
        meanings = [text.replace(",", mark) for mark in ("", ".")]
        sizes = np.abs(like[np.isfinite(like)]) if like is not None else np.empty(0)
        low, high = sizes.min(initial=np.inf) / 10, sizes.max(initial=0) * 10
        if len(plausible := [value for value in map(float, meanings) if low <= abs(value) <= high]) == 1:
            return plausible[0]
        raise Refusal(f"“{text}” could be {' or '.join(meanings)}, so type the one that you mean.")
    number = _bare_number(text) if len(text) <= _LONGEST_NUMBER else None
    if number is None or number.unit:
        return None
    return number.value("comma" if "," in text else "point")


def split_limit(text: str) -> tuple[int, str]:
    """−1 for “<0.5”, +1 for “>200” and else 0, with the text that follows the sign."""
    parts = re.fullmatch(rf"({_LIMIT}) *(.+)", text.strip())
    return (-1 if parts[1][0] in "<≤≦＜" else 1, parts[2]) if parts else (0, text)


def parse_clock(text: str) -> float | None:
    """Seconds in h:mm, h:mm:ss or mm:ss.s, with or without am and pm."""
    match = _DURATION.fullmatch(text)
    if match is None:
        return None
    sign, first, second, third, fraction, half = match.groups()
    hours, minutes, seconds = (0, first, second) if fraction and not third else (first, second, third or 0)
    hours = int(hours) % 12 + 12 * (half.lower() == "p") if half else int(hours)
    return float(f"{sign}{hours * 3600 + int(minutes) * 60 + int(seconds)}.{(fraction or '.')[1:]}")


def _plain_characters(text: str) -> str:
    text = _RAISED_POWER.sub(lambda power: "^" + unicodedata.normalize("NFKC", power[0]), text)
    # Folding a raised digit would turn 10³ into 103.
    folded = "".join(c if c in "¹²³µ" or "⁰" <= c <= "₟" else unicodedata.normalize("NFKC", c) for c in text)
    return folded.translate(_SIGNS)


def _value(pattern: re.Pattern[str], sign: str, number: re.Match[str]) -> float | None:
    digits = pattern.fullmatch(number["digits"])
    if digits is None or len(sign) > 1 or (number["exponent"] and digits["mark"]):
        return None
    whole = digits["whole"].translate(_THOUSANDS_MARKS)
    return float(f"{sign}0{whole}.{digits['fraction'] or ''}e{number['exponent'] or 0}")
