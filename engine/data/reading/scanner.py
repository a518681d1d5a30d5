"""The compiled way through blocks of regular rows. It gives what `Grid.add_row` would, to the last bit."""

from fractions import Fraction

import numpy as np
from numba import njit
from numpy.typing import NDArray

from engine.arrays import Bools, Floats, Ints
from engine.data.reading.cells import Look, look_of
from engine.data.reading.grid import Grid
from engine.data.reading.lines import Block
from engine.data.reading.options import DECIMAL_MARKS, SEPARATORS

Bytes = NDArray[np.uint8]

_NEWLINE, _SPACE, _TAB, _QUOTE, _PLUS, _MINUS, _ZERO, _NINE, _SMALL_E, _CAPITAL_E = b'\n \t"+-09eE'
_COMMENT_OPENERS = tuple(b"#%/!")
_NO_BYTE = -1
_MOST_DIGITS = 19
_EXACT_INTEGERS = 2**53
_EXACT_POWERS = 22
_LARGEST_POWER = 250
_HALF_PRECISION = 2.0**27 + 1

# Each power of ten as the sum of two floats.
_POWERS = [Fraction(10) ** power for power in range(-_LARGEST_POWER, _LARGEST_POWER + 1)]
_POWER_HEADS = np.array([float(power) for power in _POWERS])
_POWER_TAILS = np.array([float(power - Fraction(float(power))) for power in _POWERS])


def add_block(grid: Grid, block: Block, separator: str | None) -> bool:
    """Add the block's rows, unless one of them needs a closer look."""
    grid.flush()
    data = block.text.encode(errors="replace")
    plain = np.array([column.plain for column in grid.columns])
    spans = np.empty((block.size * len(plain), 4), np.int64)
    mark = ord(DECIMAL_MARKS[grid.decimal]) if grid.decimal else _NO_BYTE
    between = ord(SEPARATORS[separator]) if separator else _NO_BYTE
    found = _scan(np.frombuffer(data, np.uint8), between, mark, plain, grid.numbers, grid.size, spans)
    if found < 0:
        return False
    spans = spans[:found]
    waiting = []
    for index in np.unique(spans[:, 1]):
        own = spans[spans[:, 1] == index]
        cells = [data[start:end].decode().strip() for start, end in zip(*own[:, 2:].T.tolist(), strict=True)]
        if plain[index] and any(look_of(cell) is Look.TEXT for cell in set(cells)):
            return False
        waiting.append((grid.columns[index], own[:, 0], cells))
    for column, rows, cells in waiting:
        column.add_texts(rows, cells)
    grid.size += block.size
    return True


def warm_up() -> None:
    """Load or compile the scanner."""
    add_block(Grid(2, [True, True], "point"), Block("1,2\n", 1, 1), "comma")


@njit(cache=True, nogil=True)
def _halves(value: float) -> tuple[float, float]:
    spread = value * _HALF_PRECISION
    high = spread - (spread - value)
    return high, value - high


@njit(cache=True, nogil=True)
def _scaled(digits: np.uint64, power: int) -> float:
    """digits × 10^power, correctly rounded, or NaN in the rare case that twice the precision can't tell."""
    head = float(digits)
    if digits < np.uint64(_EXACT_INTEGERS) and abs(power) <= _EXACT_POWERS:
        ten = _POWER_HEADS[_LARGEST_POWER + abs(power)]
        return head * ten if power >= 0 else head / ten
    if abs(power) > _LARGEST_POWER:
        return np.nan
    tail = float(np.int64(digits - np.uint64(head)))
    ten, ten_tail = _POWER_HEADS[_LARGEST_POWER + power], _POWER_TAILS[_LARGEST_POWER + power]
    product = head * ten
    # Dekker's product recovers what rounding took from head × ten.
    a, b = _halves(head)
    c, d = _halves(ten)
    rest = (((a * c - product) + a * d + b * c) + b * d) + (head * ten_tail + tail * ten)
    value = product + rest * (1 + 1e-9)
    return value if value == product + rest * (1 - 1e-9) else np.nan


@njit(cache=True, nogil=True, inline="always")
def _number(data: Bytes, at: int, mark: int) -> tuple[float, int]:
    """The plain number that starts here, or NaN, and the position after it."""
    negative = data[at] == _MINUS
    at += negative or data[at] == _PLUS
    digits, seen, significant, power, in_fraction = np.uint64(0), 0, 0, 0, False
    while True:
        byte = data[at]
        if _ZERO <= byte <= _NINE:
            digits = digits * np.uint64(10) + np.uint64(byte - _ZERO)
            seen += 1
            significant += significant > 0 or byte != _ZERO
            power -= in_fraction
        elif byte == mark and not in_fraction:
            in_fraction = True
        else:
            break
        at += 1
    if seen == 0 or significant > _MOST_DIGITS:
        return np.nan, at
    if data[at] == _SMALL_E or data[at] == _CAPITAL_E:
        downwards = data[at + 1] == _MINUS
        at += 1 + (downwards or data[at + 1] == _PLUS)
        exponent, first = 0, at
        while _ZERO <= data[at] <= _NINE and at - first < 4:
            exponent = exponent * 10 + (data[at] - _ZERO)
            at += 1
        if at == first:
            return np.nan, at
        power += -exponent if downwards else exponent
    value = _scaled(digits, power)
    return -value if negative else value, at


@njit(cache=True, nogil=True, inline="always")
def _after_blanks(data: Bytes, at: int, between: int) -> int:
    while data[at] == _SPACE or (data[at] == _TAB and between != _TAB):
        at += 1
    return at


@njit(cache=True, nogil=True)
def _scan(data: Bytes, between: int, mark: int, plain: Bools, numbers: Floats, row: int, spans: Ints) -> int:
    """Fill `numbers` from `row` on, and list the other cells in `spans` as (row, column, start, end).

    Returns how many are listed, or -1 at a line that is not a regular row. `data` ends with a line feed.
    """
    at, listed = 0, 0
    also_between = _TAB if between == _SPACE else between
    while at < len(data):
        at = _after_blanks(data, at, between)
        if data[at] in _COMMENT_OPENERS:
            return -1
        has_number = False
        for column in range(len(plain)):
            if column:
                if data[at] == _NEWLINE:
                    return -1
                at = _after_blanks(data, at + (between != _SPACE), between)
            in_quotes = data[at] == _QUOTE
            start = at = at + in_quotes
            value = np.nan
            if plain[column]:
                value, at = _number(data, at, mark)
                if mark == between and mark != _NO_BYTE and not in_quotes:
                    value, at = np.nan, start
            while (
                data[at] != _NEWLINE
                and data[at] != _QUOTE
                and (in_quotes or (data[at] != between and data[at] != also_between))
            ):
                if data[at] != _SPACE:
                    value = np.nan
                at += 1
            end = at
            if in_quotes != (data[at] == _QUOTE):
                return -1
            at += in_quotes
            if in_quotes and data[at] != _NEWLINE and data[at] != between and data[at] != also_between:
                return -1
            if between == _SPACE:
                at = _after_blanks(data, at, between)
            numbers[column, row] = value
            if not np.isnan(value):
                has_number = True
            elif end > start:
                spans[listed, 0], spans[listed, 1], spans[listed, 2], spans[listed, 3] = row, column, start, end
                listed += 1
        if data[at] != _NEWLINE or not has_number:
            return -1
        at, row = at + 1, row + 1
    return listed
