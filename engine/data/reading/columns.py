"""Giving each column its kind and its values, once all its cells are known."""

from __future__ import annotations

import re
import unicodedata
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from typing import TypeVar

import numpy as np

from svr_lab.engine.arrays import Bools, Floats
from svr_lab.engine.data.column_names import is_time_of_day
from svr_lab.engine.data.reading.conventions import DateCells, NumberCells, settle_dates, settle_numbers
from svr_lab.engine.data.reading.dates import parse_date
from svr_lab.engine.data.reading.grid import RawColumn
from svr_lab.engine.data.reading.kinds import kind_of
from svr_lab.engine.data.reading.numbers import is_missing, is_missing_number, parse_number, parse_typed_number
from svr_lab.engine.data.reading.options import ReadOptions
from svr_lab.engine.data.reading.result import places, quoted
from svr_lab.engine.data.reading.units import unit_in_name
from svr_lab.engine.data.table import Column, Heading
from svr_lab.engine.errors import Refusal
from svr_lab.engine.progress import Progress
from svr_lab.engine.wording import count

_T = TypeVar("_T")
_TEXTS_AT_A_TIME = 10_000
_USUAL_STAND_INS = (-999.0, -9999.0, -99999.0, -999.9, -999.25, -9999.9)
# What SCPI instruments send for an overload and for no number. Beside other values over _HUGE they may be measured.
_OVERLOADS, _HUGE = (9.9e37, 9.91e37), 1e30
_DATE_NAME = re.compile("date|datum|day|fecha|yyyymmdd", re.IGNORECASE)
_TEXTS_TO_JUDGE = 100
_DOTTED_TIME = re.compile(r"([01]?\d|2[0-4])\.[0-5]\d\.[0-5]\d")
_TWO_PART_TIME = re.compile(r"\d+:\d\d")
# Control codes, and the apostrophe that keeps a spreadsheet from running text as a formula.
_NOT_TEXT = re.compile(r"^'(?=[-=+@])|\x1b\[[0-9;]*m|[\x00-\x08\x0e-\x1b\x7f]")


def tidy(text: str) -> str:
    """Text in one spelling: accents composed, and no control codes or line breaks."""
    return re.sub(r"[\t\n]+", " ", unicodedata.normalize("NFC", _NOT_TEXT.sub("", text))).strip()


def headings_for(names: Sequence[str], units: Sequence[str], width: int) -> list[Heading]:
    """A heading with a name of its own for each column."""
    headings: dict[str, Heading] = {}
    repeats: Counter[str] = Counter()
    for index in range(width):
        name = wanted = (tidy(names[index]) if index < len(names) else "") or f"Column {index + 1}"
        while name in headings:
            repeats[wanted] += 1
            name = f"{wanted} ({repeats[wanted] + 1})"
        unit = tidy(units[index]) if index < len(units) else ""
        headings[name] = Heading(name, unit=unit or unit_in_name(wanted))
    return list(headings.values())


def fixed_headings(headings: Sequence[Heading], options: ReadOptions) -> dict[str, Heading]:
    """The columns whose kind is not left to their cells."""
    if unknown := set(options.categories) - {heading.name for heading in headings}:
        raise Refusal(f"The table has no column named {quoted(min(unknown))} to read as categories.")
    return {name: Heading(name, "category") for name in options.categories} | {h.name: h for h in options.known}


def finish_columns(
    raws: Sequence[RawColumn],
    headings: Sequence[Heading],
    fixed: dict[str, Heading],
    options: ReadOptions,
    progress: Progress,
    plain_decimal: str | None = "point",
    semicolons: bool = False,
) -> tuple[list[Column], list[str], dict[str, str]]:
    """The columns, notes on them, and the decimal mark and date order that were found."""
    drafts = []
    for index, (raw, heading) in enumerate(zip(raws, headings, strict=True)):
        stage = progress.part(index / len(raws), (index + 1) / len(raws))
        drafts.append(_Draft(raw, heading, fixed.get(heading.name), options.missing, stage))
    numbers = [draft.numbers for draft in drafts if draft.numbers]
    dates = [draft.dates for draft in drafts if draft.dates]
    number_notes, decimal = settle_numbers(numbers, options.decimal, plain_decimal, semicolons)
    date_notes, date_order = settle_dates(dates, options.date_order)
    columns = [column for draft in drafts for column in draft.columns()]
    if len(columns) > len(drafts):  # an added column may have the name of another
        distinct = headings_for([column.name for column in columns], (), len(columns))
        columns = [replace(c, heading=replace(c.heading, name=h.name)) for c, h in zip(columns, distinct, strict=True)]
    notes = [*number_notes, *date_notes, *(note for draft in drafts for note in draft.notes)]
    return columns, notes, {"decimal": decimal, "date_order": date_order}


def holds_clock(name: str, raw: RawColumn) -> bool:
    """Whether its cells are written like times of day."""
    return any(":" in text for text in raw.texts[:_TEXTS_TO_JUDGE]) or _holds_dotted_times(name, raw)


def _holds_dotted_times(name: str, raw: RawColumn) -> bool:
    """Whether the column is named as a time, and holds readings such as 18.00.00 that can't all be dates."""
    if not is_time_of_day(name):
        return False
    texts = [text for text in raw.texts[:_TEXTS_TO_JUDGE] if not is_missing(text)]
    return all(map(_DOTTED_TIME.fullmatch, texts)) and not all(map(parse_date, texts))


def _holds_compact_dates(name: str, raw: RawColumn) -> bool:
    """Whether the column is named as a date, and each of its numbers is one, such as 20210304."""
    if not (raw.plain and _DATE_NAME.search(name) and all(map(is_missing_number, raw.texts))):
        return False
    days = np.unique(raw.numbers[~np.isnan(raw.numbers)])
    return len(days) > 0 and all(parse_date(f"{day:.15g}") for day in days)


class _Draft:
    """A column whose kind is decided, but whose decimal mark or date order may depend on the others."""

    def __init__(
        self, raw: RawColumn, heading: Heading, fixed: Heading | None, missing: tuple[str, ...], progress: Progress
    ) -> None:
        self._raw, self._progress, self._missing = raw, progress, missing
        self._rows, self._codes = raw.rows_and_codes()
        self._texts = ["" if text in missing else text for text in raw.texts] if missing else raw.texts
        if _holds_dotted_times(heading.name, raw):
            self._texts = [text.replace(".", ":") for text in self._texts]
        self._uses = np.bincount(self._codes, minlength=len(self._texts))
        self.notes: list[str] = []
        self._heading = replace(heading, kind=fixed.kind, levels=fixed.levels) if fixed else heading
        if not fixed and _holds_compact_dates(heading.name, raw):
            self._heading = replace(heading, kind="date")
            self._rows = np.flatnonzero(~np.isnan(raw.numbers)).astype(np.int32)
            days = np.unique(raw.numbers[self._rows])
            self._codes = days.searchsorted(raw.numbers[self._rows]).astype(np.int32)
            self._texts = [f"{day:.0f}" for day in days]
            self.notes.append(f"Numbers such as {self._texts[0]} in column “{heading.name}” were read as dates.")
        elif not fixed and not raw.plain:
            kind, doubt = kind_of(self._texts, self._uses)
            self._heading = replace(heading, kind=kind)
            if doubt:
                self.notes.append(f"Column “{heading.name}” holds {doubt}, and was read as categories.")
        self.numbers = self.dates = None
        if self._heading.kind == "number":
            self.numbers = NumberCells(heading.name, self._texts, self._each(parse_number), self._uses, raw.plain)
        elif self._heading.kind == "date":
            self.dates = DateCells(heading.name, self._texts, self._batches())

    def _batches(self) -> Iterator[list[str]]:
        for start in range(0, len(self._texts), _TEXTS_AT_A_TIME):
            self._progress.report(start / len(self._texts))
            yield self._texts[start : start + _TEXTS_AT_A_TIME]

    def _each(self, parse: Callable[[str], _T]) -> Iterator[_T]:
        for batch in self._batches():
            yield from map(parse, batch)

    def columns(self) -> list[Column]:
        """The column, and another for the errors in cells such as “1.2 ± 0.1”."""
        heading, values = self._heading, self._raw.numbers
        cells = self.numbers or self.dates
        if cells is None:
            return [self._categories()]
        values[self._rows] = cells.values[self._codes]
        self._note_unread(cells.values)
        if self.numbers:
            heading = replace(heading, unit=heading.unit or self.numbers.unit)
            self._clear_stand_ins(values)
            self._clear_overloads(values)
            if self.numbers.percentages is not None and self._scale_fractions(values, self.numbers.percentages):
                heading = replace(heading, unit="%")
            if self._texts and _TWO_PART_TIME.fullmatch(self._texts[0]):
                self.notes.append(f"{quoted(self._texts[0])} in column “{heading.name}” was read as hours and minutes.")
            if self.numbers.qualified:
                return self._with_qualifiers(Column(heading, values), self.numbers)
        return [Column(heading, values)]

    def _with_qualifiers(self, column: Column, cells: NumberCells) -> list[Column]:
        by_code = np.zeros((len(self._texts), 3))
        by_code[:, 2] = np.nan
        for code, number in cells.qualified.items():
            by_code[code] = number.limit, number.marked, number.error.value(cells.mark) if number.error else np.nan
        read = ~np.isnan(column.values[self._rows])
        rows, codes = self._rows[read], self._codes[read]
        limits, marks, errors = by_code[codes].T

        def note(chosen: Bools, noun: str, reading: str) -> bool:
            if (where := np.flatnonzero(chosen)).size:
                example = quoted(self._texts[codes[where[0]]])
                at = places("row", (rows[where[:10]] + 1).tolist(), len(where))
                found = count(len(where), noun)
                self.notes.append(f"Column “{column.name}” has {found} such as {example}, {reading} ({at}).")
            return bool(where.size)

        note(marks != 0, "marked number", "read without the mark")
        if note(limits != 0, "reading", "known only to lie beyond that limit"):
            sides = np.zeros(len(column.values), np.int64)
            sides[rows] = limits
            column = replace(column, censoring=sides)
        beside = Column(Heading(f"{column.name} ±", unit=column.heading.unit), np.full(len(column.values), np.nan))
        beside.values[rows] = errors
        return [column, beside] if note(~np.isnan(errors), "number", f"with the error in “{beside.name}”") else [column]

    def _scale_fractions(self, values: Floats, percentages: Bools) -> bool:
        """Among cells such as 45%, make 0.46 into 46 if that is nearer to their size. Says whether it did."""
        shown = np.zeros(len(values), bool)
        shown[self._rows] = percentages[self._codes]
        telling = np.isfinite(values) & (values != 0)
        sizes = [np.abs(values[telling & part]) for part in (shown, ~shown)]
        if not all(map(len, sizes)) or np.median(sizes[0]) / 10 < np.median(sizes[1]):
            return False
        values[~shown] *= 100
        self.notes.append(f"Column “{self._heading.name}” mixes percentages and fractions; all were read in %.")
        return True

    def _categories(self) -> Column:
        known, name = self._heading.levels, self._heading.name
        texts = [text if text in known or not is_missing(text) else "" for text in self._each(tidy)]
        levels = tuple(dict.fromkeys(text for text in (*known, *texts) if text))
        index = {level: position for position, level in enumerate(levels)}
        values = self._raw.numbers
        values[self._rows] = np.fromiter((index.get(text, np.nan) for text in texts), float, len(texts))[self._codes]
        spellings: dict[str, str] = {}
        for level in levels[:_TEXTS_AT_A_TIME]:
            first = spellings.setdefault(unicodedata.normalize("NFKC", level).casefold().rstrip("."), level)
            if first != level:
                self.notes.append(f"Column “{name}” has both {quoted(first)} and {quoted(level)}, kept apart.")
                break
        return Column(replace(self._heading, levels=levels), values)

    def _note_unread(self, values: Floats) -> None:
        unread = np.isnan(values)
        for code in np.flatnonzero(unread):
            unread[code] = not is_missing_number(self._texts[code])
        if (where := np.flatnonzero(unread[self._codes])).size:
            example = quoted(self._texts[self._codes[where[0]]])
            rows = places("row", (self._rows[where[:10]] + 1).tolist(), len(where))
            self.notes.append(
                f"Column “{self._heading.name}” has {count(len(where), 'cell')} read as missing, since {example} "
                f"{'and the like are' if len(where) > 1 else 'is'} not a {self._heading.kind} like the rest ({rows})."
            )

    def _clear_stand_ins(self, values: Floats) -> None:
        for mark in self._missing:
            values[values == parse_typed_number(mark)] = np.nan
        lowest = np.fmin.reduce(values, initial=0.0)
        if lowest in _USUAL_STAND_INS and not ((values > lowest) & (values < lowest / 2)).any():
            self.notes.append(
                f"Column “{self._heading.name}” holds {lowest:g}, which was read as a number; "
                "if it stands for no value, give it as a missing mark."
            )

    def _clear_overloads(self, values: Floats) -> None:
        huge = np.flatnonzero(np.abs(values) > _HUGE)
        if 0 < len(huge) < len(values) and np.isin(np.abs(values[huge]), _OVERLOADS).all():
            rows = places("row", (huge[:10] + 1).tolist(), len(huge))
            self.notes.append(
                f"Column “{self._heading.name}” has {count(len(huge), 'cell')} read as missing, since "
                f"{values[huge[0]]:g} is an instrument's code for an overload ({rows})."
            )
            values[huge] = np.nan
