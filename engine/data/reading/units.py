"""Telling a row of units from a row of names."""

import re

from svr_lab.engine.data.reading.cells import Look
from svr_lab.engine.data.reading.records import Record

_SYMBOL = (
    r"(?:[pnuµμmcdhkMG]?(?:m|g|s|A|K|V|W|J|N|Pa|Hz|F|C|S|T|H|L|l|M|Ω|[Oo]hms?|mol|bar|eV|Wh|Ah|rad|Nm|Torr|B|Gy|Sv|Bq|Da|t|ha)"
    r"|(?:мк|[мскМГ])?(?:м|г|с|А|В|Вт|Н|Па|Гц|Дж|л|Ом)|мин|ч|°С"
    r"|[°º] ?[CFK]?|[%‰$€£¥]|(?i:deg ?[cfk]?|degrees?|sec|seconds?|min|minutes?|h|hrs?|hours?|d|days?|yr|years?"
    r"|volts?|amps?|meters?|metres?|celsius|kelvin|percent|counts|cps|pp[mbt]|psi|rpm|dbm?|in|ft|lbf?s?|mph|mmhg"
    r"|atm|rev|sccm|slm|kcal|a\.?u\.?|usd|eur|gbp|chf|%rh|unitless|ntu|psu|lux|lx|kts?|knots|kph|µε|ue|microstrain|cycles|nanometers?))(?:\^?-?[1-4]|[²³]|⁻[¹²³])?"
)
_UNIT = re.compile(
    rf"[(\[].*[)\]]|(?:1|{_SYMBOL})(?: ?[/*·. ] ?{_SYMBOL}){{0,4}}|[-–—]+|(?i:[ymdhs]+([-/.: ][ymdhs]+)+)"
)
_NEVER_UNITS = {"x", "y", "z", "t", "time"}
_WIDE_BRACKETS = str.maketrans("（）［］", "()[]")  # as Chinese and Japanese keyboards type them
_BRACKETED = re.compile(r"[(\[]([^()\[\]]*)[)\]]")
_UNIT_IN_NAME = re.compile(rf".*\S\s*(?:\[(?P<square>[^\[\]]+)\]|\((?P<round>{_SYMBOL}(?:[/*·]{_SYMBOL})*)\))")


def is_unit(cell: str) -> bool:
    return _UNIT.fullmatch(cell) is not None


def is_units_row(record: Record) -> bool:
    cells = [cell for cell in record.cells if cell]
    if any(cell.lower() in _NEVER_UNITS for cell in cells) or Look.TEXT not in record.looks:
        return False
    if any(
        look in (Look.NUMBER, Look.DATE) and cell != "1" for cell, look in zip(record.cells, record.looks, strict=True)
    ):
        return False
    # A 1 or a dash may stand for no unit, but is as likely to be in a row of data.
    units = [cell for cell in cells if is_unit(cell)]
    return 3 * len(units) >= len(cells) and any(cell.strip("1-–—") for cell in units)


def bare_unit(cell: str) -> str:
    """A cell of a units row without its brackets, or "" for a mark that there is no unit."""
    unit = match[1].strip() if (match := _BRACKETED.fullmatch(cell)) else cell
    return "" if unit in ("-", "--", "–", "—", "1") else unit


def unit_in_name(name: str) -> str:
    """The unit in a name such as “Force (kN)” or “Force [kN]”."""
    match = _UNIT_IN_NAME.fullmatch(name.translate(_WIDE_BRACKETS))
    return bare_unit(match["square"] or match["round"]) if match else ""
