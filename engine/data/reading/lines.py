"""Text in blocks of whole lines. No step on one block keeps other threads waiting for long."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from engine.data.reading.limits import MAX_LINE_LENGTH
from engine.errors import Refusal

BLOCK_LENGTH = 250_000
MAX_LINES_IN_A_CELL = 30

_LINE_END = re.compile(r"\r{0,2}\n|\r")
# Byte-order marks, padding and end-of-file marks, which loggers leave inside their text.
_INVISIBLE = "\ufeff\u200b\0\x1a"


class Block(NamedTuple):
    """`text` holds `size` lines, each ended by a line feed. `line` is the number of the first."""

    text: str
    line: int
    size: int

    def lines(self) -> list[str]:
        return self.text.split("\n")[:-1]

    def from_line(self, line: int) -> "Block":
        skipped = min(max(line - self.line, 0), self.size)
        return Block(self.text.split("\n", skipped)[-1], self.line + skipped, self.size - skipped)

    def split_off(self, lines: int) -> tuple["Block", ...]:
        """The block in two, with this many lines in the second part, unless that could cut a quoted cell."""
        end = self.from_line(self.line + self.size - lines)
        start = Block(self.text.removesuffix(end.text), self.line, self.size - end.size)
        return (start, end) if start.text.count('"') % 2 == 0 else (self,)


def blocks_of(text: str) -> Iterator[Block]:
    start, line = 0, 1
    while start < len(text):
        # The last block is never short, so that it holds the whole of a footer.
        end = len(text) if len(text) - start < 1.5 * BLOCK_LENGTH else _line_end(text, start + BLOCK_LENGTH)
        if text.find('"', start, end) >= 0:
            end = _past_open_quote(text, start, end)
        cleaned = _cleaned(text[start:end])
        size = cleaned.count("\n")
        yield Block(cleaned, line, size)
        start, line = end, line + size


def numbered_lines(block: Block) -> Iterator[tuple[int, str]]:
    return enumerate(block.lines(), block.line)


def _line_end(text: str, position: int) -> int:
    if match := _LINE_END.search(text, position, position + MAX_LINE_LENGTH):
        return match.end()
    if len(text) - position > MAX_LINE_LENGTH:
        raise Refusal(f"The text has a line of more than {MAX_LINE_LENGTH:,} characters, which is the limit.")
    return len(text)


def _past_open_quote(text: str, start: int, end: int) -> int:
    quotes, later = text.count('"', start, end), end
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
    if "\r" in text:
        text = text.replace("\r\n", "\n")
    if "\r" in text:
        text = text.replace("\r\n", "\n").replace("\r", "\n")
    return text if text.endswith("\n") or not text else text + "\n"
