"""The values that a formula over columns works with, and what can be done with each kind.

A truth is 1 or 0, or NaN where an empty cell leaves it open. Time between dates is counted in days.
"""

import ast
import math
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass
from datetime import UTC, datetime
from functools import partial, reduce
from typing import Any, Literal

import numpy as np

from svr_lab.engine.arrays import Floats
from svr_lab.engine.data.moments import DAY
from svr_lab.engine.errors import Refusal
from svr_lab.engine.theory import formula
from svr_lab.engine.wording import listed

Kind = Literal["number", "truth", "date", "category"]
COMPARISONS: dict[type, Callable[..., Any]] = {
    **{sign: formula.OPERATORS[sign] for sign in (ast.Lt, ast.LtE, ast.Gt, ast.GtE)},
    ast.Eq: np.equal,
    ast.NotEq: np.not_equal,
}
# Numbers that differ by rounding alone are equal, so that 0.1 + 0.2 is 0.3.
ROUNDING = 4 * np.finfo(float).eps


@dataclass(frozen=True, eq=False)
class Value:
    """`name` is that of the column, if it is one. Text is a category with a single level and no name."""

    cells: Floats
    kind: Kind = "number"
    levels: tuple[str, ...] = ()
    name: str = ""

    @staticmethod
    def of_text(text: str) -> "Value":
        return Value(np.zeros(()), "category", (text,))

    @property
    def is_text(self) -> bool:
        return self.kind == "category" and not self.name and not self.cells.ndim

    @property
    def numbers(self) -> Floats:
        if self.is_text:
            raise Refusal(f"“{self.levels[0]}” is neither a number nor the name of a column.")
        if self.kind == "category":
            raise Refusal(f"{self._subject} holds text, so it can only be compared with = or != to text in quotes.")
        if self.kind == "date":
            raise Refusal(f"{self._subject} holds dates; compare it with one, such as '2021-03-04', or subtract one.")
        return self.cells

    @property
    def truths(self) -> Floats:
        if self.kind != "truth":
            raise Refusal(f"{self._subject} is not true or false; compare it with something, using <, > or =.")
        return self.cells

    @property
    def seconds(self) -> Floats:
        if self.is_text:
            with suppress(ValueError):
                moment = datetime.fromisoformat(self.levels[0].strip())
                return np.asarray(moment.replace(tzinfo=moment.tzinfo or UTC).timestamp())
        if self.kind != "date":
            raise Refusal(f"{self._subject} is not a date; write one as '2021-03-04' or '2021-03-04 08:15'.")
        return self.cells

    @property
    def _subject(self) -> str:
        name = self.levels[0] if self.is_text else self.name
        return f"“{name}”" if name else "A part of the formula"


def calculated(sign: type, left: Value, right: Value) -> Value:
    if "date" in (left.kind, right.kind) and sign in (ast.Add, ast.Sub):
        if sign is ast.Sub and (right.kind == "date" or right.is_text):
            return Value((left.seconds - right.seconds) / DAY)
        date, days = (left, right) if left.kind == "date" else (right, left)
        return Value(formula.OPERATORS[sign](date.seconds, days.numbers * DAY), "date")
    return Value(_keeping_gaps(formula.OPERATORS[sign](left.numbers, right.numbers), left.cells, right.cells))


def compared(sign: type, left: Value, right: Value) -> Value:
    if "date" in (left.kind, right.kind):
        first, second = left.seconds, right.seconds
    elif sign in (ast.Eq, ast.NotEq) and any(side.kind == "category" and not side.is_text for side in (left, right)):
        first, second = _codes(*((right, left) if left.is_text or left.kind != "category" else (left, right)))
    else:
        first, second = left.numbers, right.numbers
        first = np.where(np.abs(first - second) < ROUNDING * np.abs(second), second, first)
    return Value(_keeping_gaps(COMPARISONS[sign](first, second), first, second), "truth")


def joined(parts: Sequence[Value], every: bool) -> Value:
    """And, or else or. One part that settles the answer outweighs any that are open."""
    truths, settling = [part.truths for part in parts], 0.0 if every else 1.0
    settled = reduce(np.logical_or, (truth == settling for truth in truths))
    return Value(np.where(settled, settling, _keeping_gaps(1 - settling, *truths)), "truth")


def negated(value: Value) -> Value:
    return Value(1 - value.truths, "truth")


def chosen(test: Value, then: Value, otherwise: Value) -> Value:
    levels: tuple[str, ...] = ()
    kind: Kind = then.kind if then.kind == otherwise.kind else "number"
    if "date" in (then.kind, otherwise.kind):
        kind, first, second = "date", then.seconds, otherwise.seconds
    elif kind == "category":
        levels = tuple(dict.fromkeys(then.levels + otherwise.levels))
        first, second = _recoded(then, levels), _recoded(otherwise, levels)
    else:
        first, second = then.numbers, otherwise.numbers
    return Value(_keeping_gaps(np.where(test.truths == 1, first, second), test.cells), kind, levels)


def _codes(column: Value, other: Value) -> tuple[Floats, Floats]:
    if other.kind == "number" and not other.cells.ndim:
        other = Value.of_text(repr(float(other.cells)).removesuffix(".0"))
    if other.kind != "category":
        return column.numbers, other.numbers
    if other.is_text and (text := other.levels[0]) not in column.levels:
        alike = [level for level in column.levels if level.casefold() == text.strip().casefold()]
        if len(alike) != 1:
            subject = f"“{column.name}”" if column.name else "the formula"
            raise Refusal(f"No row of {subject} is “{text}”; it holds {listed(column.levels, 12)}.")
        other = Value.of_text(alike[0])
    # Below every code, since a category that a model doesn't know equals none.
    codes = _recoded(other, column.levels)
    return column.cells, np.where(codes < 0, -2.0, codes)


def _recoded(value: Value, levels: Sequence[str]) -> Floats:
    places = {level: place for place, level in enumerate(levels)}
    codes = np.array([*(places.get(level, -1) for level in value.levels), -1], float)
    return _keeping_gaps(codes[np.nan_to_num(value.cells, nan=-1).astype(np.int64)], value.cells)


def _keeping_gaps(result: Any, *sources: Floats) -> Floats:
    return np.where(reduce(np.logical_or, map(np.isnan, sources)), math.nan, result)


def _of_number(function: Callable[[Floats], Any], value: Value) -> Value:
    return Value(np.asarray(function(value.numbers), float))


def _across(function: Callable[[list[Floats]], Any], *values: Value) -> Value:
    return Value(np.asarray(function([value.numbers for value in values]), float))


def _calendar(part: str, whole: str, first: int, value: Value) -> Value:
    """How many of NumPy's unit `part` have passed of the `whole` one, counted from `first`."""
    seconds = value.seconds
    moments = np.floor(np.nan_to_num(seconds, posinf=0, neginf=0)).astype(np.int64).astype("datetime64[s]")
    start = moments.astype(f"datetime64[{whole}]") if whole else np.datetime64(0, "Y")
    return Value(_keeping_gaps((moments.astype(f"datetime64[{part}]") - start).astype(np.int64) + first, seconds))


def _rounded(value: Value, digits: Value | None = None) -> Value:
    scale = 1.0 if digits is None else np.power(10.0, digits.numbers)
    return Value(np.sign(value.numbers) * np.floor(np.abs(value.numbers) * scale + 0.5) / scale)


_UNARY: dict[str, Callable[[Floats], Any]] = {
    **formula.FUNCTIONS,
    "log2": np.log2,
    "ceil": np.ceil,
    "asin": np.arcsin,
    "acos": np.arccos,
}
_ONE, _SEVERAL = range(1, 2), range(2, 1_000)
# Each with the numbers of arguments that it takes. All work within a row, so a new row can be worked out alone.
FUNCTIONS: dict[str, tuple[Callable[..., Value], range]] = {
    **{name: (partial(_of_number, function), _ONE) for name, function in _UNARY.items()},
    "min": (partial(_across, partial(reduce, np.minimum)), _SEVERAL),
    "max": (partial(_across, partial(reduce, np.maximum)), _SEVERAL),
    "sum": (partial(_across, sum), _SEVERAL),
    "mean": (partial(_across, lambda cells: sum(cells) / len(cells)), _SEVERAL),
    "sd": (partial(_across, lambda cells: np.std(np.broadcast_arrays(*cells), axis=0, ddof=1)), _SEVERAL),
    "round": (_rounded, range(1, 3)),
    "if": (chosen, range(3, 4)),
    "empty": (lambda value: Value(np.isnan(value.cells).astype(float), "truth"), _ONE),
    "year": (partial(_calendar, "Y", "", 1970), _ONE),
    "month": (partial(_calendar, "M", "Y", 1), _ONE),
    "day": (partial(_calendar, "D", "M", 1), _ONE),
    "hour": (lambda value: Value(value.seconds % DAY / 3600), _ONE),
    # 1 January 1970 was a Thursday, and Monday is 1.
    "weekday": (lambda value: Value((value.seconds // DAY + 3) % 7 + 1), _ONE),
}
