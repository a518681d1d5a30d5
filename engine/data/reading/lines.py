"""UTF-8 text in blocks of whole lines. No step on one block keeps other threads waiting for long."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from svr_lab.engine.data.reading.limits import MAX_LINE_LENGTH
from svr_lab.engine.errors import Refusal

Bytes = NDArray[np.uint8]

BLOCK_LENGTH = 500_000
MAX_LINES_IN_A_CELL = 30

_NEWLINE, _RETURN, _QUOTE = b'\n\r"'
_LINE_END = re.compile(r"\r{0,2}\n|\r")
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

    def up_to_line(self, line: int) -> Block:
        rest = self.from_line(line + 1)
        return Block(self.data[: len(self.data) - len(rest.data)], self.line, self.size - rest.size)

    def split_off(self, lines: int) -> tuple[Block, ...]:
        """The block in two, with this many lines in the second part, unless that could cut a quoted cell."""
        end = self.from_line(self.end_line - lines)
        start = self.up_to_line(end.line - 1)
        return (start, end) if _count(start.data, _QUOTE) % 2 == 0 else (self,)


def blocks_of(pieces: Iterable[str]) -> list[Block]:
    blocks: list[Block] = []
    for text in _whole_lines(pieces):
        data = _as_bytes(_cleaned(text))
        blocks.append(Block(data, blocks[-1].end_line if blocks else 1, _count(data, _NEWLINE)))
    return blocks


def lines_between(blocks: list[Block], first: int, last: int) -> list[Block]:
    """These lines alone, with their numbers."""
    return [part for block in blocks if (part := block.from_line(first).up_to_line(last)).size]


def _whole_lines(pieces: Iterable[str]) -> Iterator[str]:
    text, start = "", 0
    for piece in pieces:
        text, start = text[start:] + piece, 0
        # The last block is never short, so that it holds the whole of a footer.
        while len(text) - start >= 1.5 * BLOCK_LENGTH:
            end = _past_open_quote(text, start, _line_end(text, start + BLOCK_LENGTH))
            if end == len(text):
                break
            yield text[start:end]
            start = end
    if text:
        yield text[start:]


def _as_bytes(text: str) -> Bytes:
    return np.frombuffer(text.encode(errors="replace"), np.uint8)


def _count(data: Bytes, byte: int) -> int:
    return int(np.count_nonzero(data == byte))


def _line_end(text: str, position: int) -> int:
    if match := _LINE_END.search(text, position, position + MAX_LINE_LENGTH):
        return match.end()
    if len(text) - position > MAX_LINE_LENGTH:
        raise Refusal(f"The text has a line of more than {MAX_LINE_LENGTH:,} characters, which is the limit.")
    return len(text)


def _past_open_quote(text: str, start: int, end: int) -> int:
    # Searching is many times as fast as counting.
    quotes, later = text.count('"', start, end) if text.find('"', start, end) >= 0 else 0, end
    for _ in range(MAX_LINES_IN_A_CELL):
        if quotes % 2 == 0:
            return later
        earlier, later = later, _line_end(text, later)
        quotes += text.count('"', earlier, later)
    return end


def _cleaned(text: str) -> str:
    for character in _INVISIBLE:
        if character in text:
            text = text.replace(character, "")
    if "\r" in text and _has_lone_return(_as_bytes(text)):
        text = text.replace("\r\r\n", "\n").replace("\r\n", "\n").replace("\r", "\n")
    return text if text.endswith("\n") or not text else text + "\n"


def _has_lone_return(data: Bytes) -> bool:
    return bool(((data[:-1] == _RETURN) & (data[1:] != _NEWLINE)).any())
