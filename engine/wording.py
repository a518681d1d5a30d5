"""Numbers, counts and lists as they are written for the user."""

from collections.abc import Sequence


def number(value: float, unit: str = "", digits: int = 3) -> str:
    """A value to a few significant digits, without an exponent at everyday sizes."""
    text = f"{value:,.0f}" if 10**digits - 0.5 <= abs(value) < 1e7 else f"{value + 0.0:.{digits}g}"
    return f"{text} {unit}".rstrip()


def r_squared(value: float, decimals: int = 3) -> str:
    """A fit that a wild value has thrown may score far below 0."""
    return f"{value:.{decimals}f}" if value > -1000 else f"{value:.2g}"


def count(how_many: int, noun: str, plural: str = "") -> str:
    return f"{how_many:,} {noun if how_many == 1 else plural or noun + 's'}"


def listed(items: Sequence[str], most: int | None = None, total: int | None = None) -> str:
    """As in “a, b and c”, or past `most` of them “a, b and 7 more”. With `total`, `items` are only the first."""
    shown = list(items[:most])
    if more := (len(items) if total is None else total) - len(shown):
        shown.append(f"{more:,} more")
    return " and ".join(filter(None, [", ".join(shown[:-1]), *shown[-1:]]))
