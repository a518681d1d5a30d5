"""The compiled way through blocks of regular rows. It gives what `Grid.add_row` would, to the last bit."""

from fractions import Fraction

import numpy as np
from numba import boolean, float64, int32, int64, uint8
from numpy.typing import NDArray

from svr_lab.engine.arrays import Bools, Floats
from svr_lab.engine.data.reading.lines import Bytes
from svr_lab.engine.solvers.compiled.jit import compiled, inlined, reads

Spans = NDArray[np.int32]

NO_BYTE = -1
_NEWLINE, _RETURN, _SPACE, _TAB, _QUOTE, _PLUS, _MINUS, _ZERO, _NINE, _SMALL_E, _CAPITAL_E = b'\n\r \t"+-09eE'
_COMMENT_OPENERS = tuple(b"#%/!")
_MOST_DIGITS = 19
_MOST_EXPONENT_DIGITS = 4
_EXACT_INTEGERS = 2**53
_EXACT_POWERS = 22
_LARGEST_POWER = 250
_MIXER = 0x2545F4914F6CDD1D
_HALF_PRECISION = 2.0**27 + 1

# Each power of ten as the sum of two floats.
_POWERS = [Fraction(10) ** power for power in range(-_LARGEST_POWER, _LARGEST_POWER + 1)]
_POWER_HEADS = np.array([float(power) for power in _POWERS])
_POWER_TAILS = np.array([float(power - Fraction(float(power))) for power in _POWERS])


@inlined
def _halves(value: float) -> tuple[float, float]:
    spread = value * _HALF_PRECISION
    high = spread - (spread - value)
    return high, value - high


@inlined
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


@inlined
def _byte(data: Bytes, at: int) -> int:
    # An unsigned index spares the test for counting from the end.
    return data[np.uint64(at)]


@inlined
def _digits(data: Bytes, at: int, digits: np.uint64) -> tuple[np.uint64, int]:
    """`digits` followed by the run of digits that starts here, and the position after it."""
    while _ZERO <= _byte(data, at) <= _NINE:
        digits = digits * np.uint64(10) + np.uint64(_byte(data, at) - _ZERO)
        at += 1
    return digits, at


@inlined
def _number(data: Bytes, at: int, mark: int) -> tuple[float, int]:
    """The plain number that starts here, or NaN, and the position after it."""
    negative = _byte(data, at) == _MINUS
    first = at + (negative | (_byte(data, at) == _PLUS))
    digits, at = _digits(data, first, np.uint64(0))
    seen, power = at - first, 0
    if _byte(data, at) == mark:
        digits, end = _digits(data, at + 1, digits)
        power, at = at + 1 - end, end
        seen -= power
    while seen > _MOST_DIGITS and (_byte(data, first) == _ZERO or _byte(data, first) == mark):
        seen -= _byte(data, first) == _ZERO
        first += 1
    if seen == 0 or seen > _MOST_DIGITS:
        return np.nan, at
    if _byte(data, at) == _SMALL_E or _byte(data, at) == _CAPITAL_E:
        downwards = _byte(data, at + 1) == _MINUS
        first = at + 1 + (downwards | (_byte(data, at + 1) == _PLUS))
        exponent, at = _digits(data, first, np.uint64(0))
        if not 0 < at - first <= _MOST_EXPONENT_DIGITS:
            return np.nan, at
        power += int(np.int64(exponent)) * (1 - 2 * downwards)
    return _scaled(digits, power) * (1 - 2 * negative), at


@inlined
def _after_blanks(data: Bytes, at: int, between: int) -> int:
    while True:
        byte = _byte(data, at)
        if byte > _SPACE or byte == _NEWLINE or (byte == between and byte != _SPACE):
            return at
        at += 1


@inlined
def _ends_cell(byte: int, between: int) -> bool:
    return (byte == between) | (byte == _NEWLINE) | ((byte == _TAB) & (between == _SPACE))


@compiled((reads(uint8), int64, int64, reads(boolean), float64[:, ::1], int64, int32[:, ::1]))
def scan(data: Bytes, between: int, mark: int, plain: Bools, numbers: Floats, first_row: int, spans: Spans) -> int:
    """Fill `numbers` from `first_row` on, and list the other cells in `spans` as (line, column, start, end).

    Returns how many are listed, or -1 at a line that is not a regular row. `data` ends with a line feed.
    """
    at, line, listed = 0, 0, 0
    while at < len(data):
        at = _after_blanks(data, at, between)
        if _byte(data, at) in _COMMENT_OPENERS:
            return -1
        has_number = False
        for column in range(len(plain)):
            if column:
                if _byte(data, at) == _NEWLINE:
                    return -1
                at = _after_blanks(data, at + (between != _SPACE), between)
            in_quotes = _byte(data, at) == _QUOTE
            start = at = at + in_quotes
            value = np.nan
            if plain[column]:
                value, at = _number(data, at, mark if in_quotes or mark != between else NO_BYTE)
            byte = _byte(data, at)
            while byte != _QUOTE and not _ends_cell(byte, NO_BYTE if in_quotes else between):
                if byte != _SPACE and byte != _RETURN:
                    value = np.nan
                at += 1
                byte = _byte(data, at)
            end = at
            if in_quotes != (byte == _QUOTE):
                return -1
            if in_quotes:
                at += 1 + (_byte(data, at + 1) == _RETURN)
                if not _ends_cell(_byte(data, at), between):
                    return -1
            if between == _SPACE:
                at = _after_blanks(data, at, between)
            numbers[column, first_row + line] = value
            if not np.isnan(value):
                has_number = True
            elif end > start:
                spans[listed, 0], spans[listed, 1], spans[listed, 2], spans[listed, 3] = line, column, start, end
                listed += 1
        if _byte(data, at) != _NEWLINE or not has_number:
            return -1
        at, line = at + 1, line + 1
    return listed


@inlined
def _same_bytes(data: Bytes, spans: Spans, one: int, other: int) -> bool:
    start, other_start, length = spans[one, 2], spans[other, 2], spans[one, 3] - spans[one, 2]
    if spans[other, 3] - other_start != length:
        return False
    at = 0
    while at < length and _byte(data, start + at) == _byte(data, other_start + at):
        at += 1
    return at == length


@compiled((reads(uint8), reads(int32, 2), int32[::1], int32[::1]))
def find_repeats(data: Bytes, spans: Spans, slots: Spans, firsts: Spans) -> None:
    """Give each span the index of the first with the same bytes. `slots` is a roomy hash table filled with -1."""
    for index in range(len(spans)):
        mixed = np.uint64(0)
        for at in range(spans[index, 2], spans[index, 3]):
            mixed = (mixed + np.uint64(_byte(data, at))) * np.uint64(_MIXER)
        slot = np.int64(mixed >> np.uint64(32)) % len(slots)
        while slots[slot] >= 0 and not _same_bytes(data, spans, slots[slot], index):
            slot = (slot + 1) % len(slots)
        if slots[slot] < 0:
            slots[slot] = index
        firsts[index] = slots[slot]
