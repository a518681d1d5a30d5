"""Numbers as text, with the unit that their format shows but with every digit."""

import re
from decimal import Decimal

DURATION = "h:mm:ss"
# Beyond this many days, a time of day is part of a date.
_LONGEST_DURATION = 10_000
_LIKE_THOUSANDS = re.compile(r"-?[0-9]{1,3}\.[0-9]{3}")
_UNIT = re.compile(r"[$€£¥₹₩₽%‰°]|°?[^\W\d_]{1,5}(?:/[^\W\d_]{1,4})?")
_PIECE = re.compile(
    r'"(?P<quoted>[^"]*)"|\\(?P<escaped>.)|\[\$(?P<currency>[^-\]]*)[^\]]*\]|\[(?![hms]+\])[^\]]*\]|[_*].|(?P<code>.)',
    re.I,
)
# The formats that a workbook may use by number alone. Those for money differ from country to country.
BUILT_IN = {9: "0%", 10: "0.00%", **dict.fromkeys((18, 19, 20, 21, 45, 46, 47), DURATION)}


def meaning_of(format_code: str) -> tuple[str, int] | None:
    """The unit and the power of ten that an Excel format gives a number, or DURATION, or None if neither."""
    codes = literal = ""
    for piece in _PIECE.finditer(format_code):
        if piece["code"] == ";":
            break
        codes += piece["code"] or ""
        literal += piece["quoted"] or piece["escaped"] or piece["currency"] or ""
    codes = codes.lower().replace("general", "0").replace("am/pm", "").replace("a/p", "")
    if re.search("[hs]", codes) and not re.search("[dy]|mmm(?!\\])", codes):
        return DURATION, 0
    if not re.search("[0#?]", codes) or re.search("[dy]|[0#],+(?![0#?,])", codes):  # a date, or in thousands
        return None
    if "%" in codes:
        return "%", 2
    unit = unit_in(literal + "".join(re.findall("[$€£¥₹₩₽°]", codes)))
    return (unit, 0) if unit else None


def unit_in(text: str) -> str:
    text = text.strip(" \xa0()+-")
    return text if _UNIT.fullmatch(text) else ""


def shown(value: float, unit: str, power: int = 0) -> str | None:
    """None leaves the cell to the library."""
    if unit == DURATION:
        return duration_text(value * 86_400) if abs(value) < _LONGEST_DURATION else None
    return f"{number_text(float(Decimal(repr(value)).scaleb(power)) if power else value)} {unit}"


def number_text(value: float) -> str:
    text = repr(value).removesuffix(".0")
    # A fourth decimal shows that the point is no thousands mark.
    return text + "0" if text[-4:-3] == "." and _LIKE_THOUSANDS.fullmatch(text) else text


def duration_text(seconds: float) -> str:
    whole, microseconds = divmod(round(abs(seconds) * 1e6), 10**6)
    sign = "-" if seconds < 0 and (whole or microseconds) else ""
    return f"{sign}{whole // 3600}:{whole // 60 % 60:02}:{whole % 60:02}" + f".{microseconds:06}" * bool(microseconds)
