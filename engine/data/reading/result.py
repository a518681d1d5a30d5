"""A table together with an account of how it was read."""

from __future__ import annotations

from collections import Counter
from dataclasses import dataclass, field, replace
from typing import NamedTuple

from svr_lab.engine.data.table import Table
from svr_lab.engine.wording import count

_MOST_LINES_KEPT = 1000
_LONGEST_LINE_KEPT = 200
_NUMBERS_SHOWN = 5


class LeftOutLine(NamedTuple):
    line: int
    reason: str
    text: str


@dataclass(frozen=True)
class Reading:
    """`found` says in words how the file was read, by the name of each option. `left_out` holds the first
    of the `left_out_count` lines that are not in the table. `tables` describes each, if there are several.
    """

    table: Table
    format: str
    found: dict[str, str] = field(default_factory=dict)
    left_out: tuple[LeftOutLine, ...] = ()
    left_out_count: int = 0
    sheets: tuple[str, ...] = ()
    tables: tuple[str, ...] = ()

    def noting(self, *notes: str) -> Reading:
        """The same with further notes, ahead of the others."""
        return replace(self, table=replace(self.table, notes=(*notes, *self.table.notes)))


class LeftOut:
    """Collects the lines that are left out. A reason completes “3 lines left out: …”."""

    def __init__(self) -> None:
        self._counts: Counter[str] = Counter()
        self._lines: dict[str, list[LeftOutLine]] = {}

    def add(self, line: int, reason: str, text: str) -> None:
        self._counts[reason] += 1
        if self._counts[reason] <= _MOST_LINES_KEPT:
            self._lines.setdefault(reason, []).append(LeftOutLine(line, reason, text[:_LONGEST_LINE_KEPT]))

    def __len__(self) -> int:
        return self._counts.total()

    def lines(self) -> tuple[LeftOutLine, ...]:
        return tuple(sorted(line for lines in self._lines.values() for line in lines))

    def notes(self) -> list[str]:
        notes = []
        for reason, total in self._counts.items():
            where = places("line", [kept.line for kept in self._lines[reason]], total)
            notes.append(f"{count(total, 'line')} left out: {reason} ({where}).")
        return notes


def places(noun: str, numbers: list[int], total: int) -> str:
    """“line 4”, “lines 1–60” or “lines 4, 9, …”, from the first of `total` numbers."""
    if total == 1:
        return f"{noun} {numbers[0]}"
    if total == len(numbers) == numbers[-1] - numbers[0] + 1:
        return f"{noun}s {numbers[0]}–{numbers[-1]}"
    return f"{noun}s {', '.join(map(str, numbers[:_NUMBERS_SHOWN]))}{', …' * (total > _NUMBERS_SHOWN)}"


def quoted(text: str, length: int = 40) -> str:
    """A cell as a message shows it: short, on one line, and without control characters."""
    shown = "".join(character if character.isprintable() else " " for character in text[:length])
    return f"“{shown}{'…' * (len(text) > length)}”"
