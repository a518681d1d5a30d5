"""Splitting lines into cells."""

from __future__ import annotations

import csv
import re
from bisect import bisect
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Literal

from svr_lab.engine.data.reading.cells import VALUES, Look, comment_mark, look_of
from svr_lab.engine.data.reading.lines import MAX_LINES_IN_A_CELL
from svr_lab.engine.data.reading.options import SEPARATORS

# Quoted text, a date with its time, a comment at the end of a line, a number that touches the next one's
# minus sign, a limit, a number with its error, or a run of other characters.
WORD = re.compile(
    r'"(?P<quoted>[^"]*)"(?!\S)|\d{1,4}[-/.]\d\d?[-/.]\d{1,4} \d\d?:\d\d\S*(?: [AP]M\b)?'
    r"|(?<=\d\s)\s*(?P<comment>#\s.*)|-?\d?\.\d+[eEdD][-+]\d+(?=-\d?\.\d)"
    r"|[<>≤≥]=? [-\d.][^ \t]*|[^ \t]+(?: +(?:±|\+/-) +[\d.][^ \t]*)?"
)
# A whole row in quotes or brackets, or before the separators of a spreadsheet that took it for one cell.
WRAPPED = re.compile(r'"(?P<quoted>(?:[^"]|"")*)";*|\s*[\[(]+(?P<bracketed>[^\[\]()]*)[\])]+,?\s*|(?P<padded>[^;]*);+')

# Runs of the separator count as one; only a separator before a space counts; each row is WRAPPED.
Quirk = Literal["runs", "spaced", "wrapped"]


def unwrapped(line: str) -> str:
    match = WRAPPED.fullmatch(line)
    return match[str(match.lastgroup)].replace('""', '"') if match else line


@dataclass(frozen=True)
class Record:
    """The cells of one row, which starts on `line` and is written as `text`."""

    line: int
    text: str
    cells: list[str]

    @cached_property
    def looks(self) -> list[Look]:
        return [look_of(cell) for cell in self.cells]

    @cached_property
    def values(self) -> int:
        return sum(look in VALUES for look in self.looks)

    @property
    def filled(self) -> int:
        return len(self.cells) - self.cells.count("")

    @property
    def extent(self) -> int:
        """The number of cells up to the last that is filled."""
        return next((index for index in range(len(self.cells), 0, -1) if self.cells[index - 1]), 0)

    @property
    def commented(self) -> bool:
        return bool(comment_mark(self.cells[0]))


@dataclass(frozen=True)
class Splitter:
    """`separator` is None for a single column. Aligned text is cut at the character positions `cuts`."""

    separator: str | None
    cuts: tuple[float, ...] = ()
    quirk: Quirk | None = None

    @property
    def keeps_places(self) -> bool:
        """Whether an empty cell leaves the cells after it in their columns."""
        return (self.separator != "space" or bool(self.cuts)) and self.quirk != "runs"

    def records(self, lines: Sequence[str], first_line: int) -> Iterator[Record]:
        index, plain = 0, [unwrapped(line) for line in lines] if self.quirk == "wrapped" else lines
        while index < len(lines):
            cells, used = self._split(plain, index)
            if self.quirk == "runs":
                cells = [cell for cell in cells if cell]
            yield Record(first_line + index, lines[index], [cell.strip() for cell in cells] or [""])
            index += used

    def _split(self, lines: Sequence[str], index: int) -> tuple[list[str], int]:
        line = lines[index]
        if self.separator == "space":
            return self._words(line), 1
        # No line holds a NUL, so it stands for no separator.
        mark = SEPARATORS[self.separator] if self.separator else "\0"
        if '"' not in line:
            return line.split(mark + " " * (self.quirk == "spaced")), 1
        for following, strict in ((MAX_LINES_IN_A_CELL, True), (1, False)):
            # A quote that is never closed must not swallow the rows after it.
            ended = (text + "\n" for text in lines[index : index + following])
            reader = csv.reader(ended, delimiter=mark, skipinitialspace=True, strict=strict)
            try:
                return next(reader), reader.line_num
            except csv.Error:
                continue
        return line.split(mark), 1

    def _words(self, line: str) -> list[str]:
        words = [word for word in WORD.finditer(line) if not word["comment"]]
        texts = [word[0] if word["quoted"] is None else word["quoted"] for word in words]
        if not self.cuts:
            return texts
        cells = [""] * (len(self.cuts) + 1)
        for word, text in zip(words, texts, strict=True):
            cells[bisect(self.cuts, (word.start() + word.end()) / 2)] += " " + text
        return cells
