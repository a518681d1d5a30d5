"""UTF-8 text in blocks of whole lines. No step on one block keeps other threads waiting for long."""

from __future__ import annotations

import re
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from engine.data.reading.limits import MAX_LINE_LENGTH
from engine.errors import Refusal

Bytes = NDArray[np.uint8]

BLOCK_LENGTH = 500_000
MAX_LINES_IN_A_CELL = 30

_NEWLINE, _RETURN, _TAB, _SPACE, _QUOTE = b'\n\r\t "'
_LINE_END = re.compile(rb"\r{0,2}\n|\r")
# Byte-order marks, padding and end-of-file marks, which loggers leave inside their text.
_INVISIBLE = "\ufeff\u200b\0\x1a"


class Block(NamedTuple):
    """`data` holds `size` lines, each ended by LF or CR LF. `line` is the number of the first."""

    data: Bytes
    line: int
    size: int

    @property
    def text(self) -> str:
        return str(self.data.data, "utf-8").replace("\r\n", "\n")

    @property
    def end_line(self) -> int:
        """The number of the line after the last."""
        return self.line + self.size

    def lines(self) -> list[str]:
        return self.text.split("\n")[:-1]

    def numbered_lines(self) -> Iterator[tuple[int, str]]:
        return enumerate(self.lines(), self.line)

    def from_line(self, line: int) -> Block:
        skipped = min(line - self.line, self.size)
        if skipped <= 0:
            return self
        start = np.flatnonzero(self.data == _NEWLINE)[skipped - 1] + 1
        return Block(self.data[start:], self.line + skipped, self.size - skipped)

    def split_off(self, lines: int) -> tuple[Block, ...]:
        """The block in two, with this many lines in the second part, unless that could cut a quoted cell."""
        end = self.from_line(self.end_line - lines)
        start = Block(self.data[: len(self.data) - len(end.data)], self.line, self.size - end.size)
        return (start, end) if _count(start.data, _QUOTE) % 2 == 0 else (self,)


def as_bytes(text: str) -> Bytes:
    return np.frombuffer(bytearray(text, "utf-8", "replace"), np.uint8)


def blocks_of(data: Bytes) -> list[Block]:
    """Raises UnicodeDecodeError if the bytes are not UTF-8."""
    blocks = []
    start, line = 0, 1
    while start < len(data):
        # The last block is never short, so that it holds the whole of a footer.
        end = len(data) if len(data) - start < 1.5 * BLOCK_LENGTH else _line_end(data, start + BLOCK_LENGTH)
        end = _past_open_quote(data, start, end)
        piece = data[start:end]
        size = _count(piece, _NEWLINE)
        if not _is_clean(piece, size):
            piece = as_bytes(_cleaned(str(piece.data, "utf-8")))
            size = _count(piece, _NEWLINE)
        blocks.append(Block(piece, line, size))
        start, line = end, line + size
    return blocks


def _count(data: Bytes, byte: int) -> int:
    return int(np.count_nonzero(data == byte))


def _line_end(data: Bytes, position: int) -> int:
    if match := _LINE_END.search(data.data, position, position + MAX_LINE_LENGTH):
        return match.end()
    if len(data) - position > MAX_LINE_LENGTH:
        raise Refusal(f"The text has a line of more than {MAX_LINE_LENGTH:,} characters, which is the limit.")
    return len(data)


def _past_open_quote(data: Bytes, start: int, end: int) -> int:
    quotes, later = _count(data[start:end], _QUOTE), end
    for _ in range(MAX_LINES_IN_A_CELL):
        if quotes % 2 == 0:
            return later
        earlier, later = later, _line_end(data, later)
        quotes += _count(data[earlier:later], _QUOTE)
    return end


def _is_clean(piece: Bytes, lines: int) -> bool:
    """Whether there is only printable ASCII, tabs and regular line ends."""
    # As signed bytes, all that is not ASCII lies below the space too.
    unusual = np.count_nonzero(piece.view(np.int8) < _SPACE) - lines
    if unusual:
        unusual -= _count(piece, _TAB) + np.count_nonzero((piece[:-1] == _RETURN) & (piece[1:] == _NEWLINE))
    return not unusual and piece[-1] == _NEWLINE


def _cleaned(text: str) -> str:
    for character in _INVISIBLE:
        text = text.replace(character, "")
    if "\r" in text:
        text = text.replace("\r\r\n", "\n").replace("\r\n", "\n").replace("\r", "\n")
    return text if text.endswith("\n") or not text else text + "\n"
