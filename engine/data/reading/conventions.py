"""Settling the decimal mark and the date order: by the column, else by the file, else by asking."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable, Sequence
from datetime import timedelta

import numpy as np

from svr_lab.engine.arrays import Ints
from svr_lab.engine.data.reading.dates import ANY_ORDER, EPOCH, parse_dates
from svr_lab.engine.data.reading.numbers import CURRENCY_SIGNS, Number
from svr_lab.engine.data.reading.options import DATE_ORDERS, Ambiguous
from svr_lab.engine.data.reading.result import quoted


class NumberCells:
    """The texts of a numeric column under both decimal marks. `values` holds them once they are settled."""

    def __init__(self, name: str, texts: list[str], numbers: Iterable[Number | None], uses: Ints, plain: bool) -> None:
        self.name, self.plain = name, plain
        self.by_mark = {"point": np.full(len(texts), np.nan), "comma": np.full(len(texts), np.nan)}
        self.values = self.by_mark["point"]
        self.proven: set[str] = set()
        self.doubtful: tuple[str, Number] | None = None
        self.has_whole_numbers = False
        # The few texts that are more than a number, by their code.
        self.qualified: dict[int, Number] = {}
        self.mark = "point"
        units: list[str | None] = []
        weights: Counter[str] = Counter()
        for code, number in enumerate(numbers):
            units.append(number.unit if number else None)
            if number is None:
                continue
            weights[number.unit] += int(uses[code])
            if number.limit or number.marked or number.error:
                self.qualified[code] = number
            for mark, values in self.by_mark.items():
                values[code] = number.value(mark)
            if proof := number.proves:
                self.proven.add(proof)
            elif not number.doubtful:
                self.has_whole_numbers = True
            elif self.doubtful is None:
                self.doubtful = texts[code], number
        self.unit = "" if plain or not weights else weights.most_common(1)[0][0]
        # A number in another unit is no value of this column. Sheets often show a currency or % in only some rows.
        others = set(weights) - {""}
        partial = others if len(others) == 1 and others <= set(f"%{CURRENCY_SIGNS}") else set()
        own = {"", self.unit, *partial}
        foreign = np.fromiter((unit not in own for unit in units), bool, len(units))
        self.percentages = np.fromiter((unit == "%" for unit in units), bool, len(units)) if "%" in own else None
        for values in self.by_mark.values():
            values[foreign] = np.nan


def settle_numbers(
    columns: Sequence[NumberCells], given: str | None, plain_decimal: str | None, semicolons: bool
) -> tuple[list[str], str]:
    """Give each column its values. Returns notes, and the file's decimal mark."""
    in_plain = {plain_decimal} if plain_decimal else set()
    in_file = in_plain.union(*(column.proven for column in columns))
    notes = []
    for column in columns:
        own = column.proven | (in_plain if column.plain else set())
        if len(own) > 1:
            notes.append(f"Column “{column.name}” has both points and commas as decimal marks.")
        if column.doubtful is None:
            continue
        text, number = column.doubtful
        marks = {given} if given else own or in_file
        # Points between thousands are only to be expected where semicolons hint at decimal commas.
        if not marks and "." in text and not (semicolons and column.has_whole_numbers):
            marks = {"point"}
        if len(marks) != 1:
            meanings = {mark: f"{number.value(mark):.15g}" for mark in ("point", "comma")}
            cause = f"{quoted(text)} in column “{column.name}” can mean {' or '.join(meanings.values())}"
            raise Ambiguous(cause, "decimal", {mark: f"{meanings[mark]} (decimal {mark})" for mark in meanings})
        (mark,) = marks
        column.mark, column.values = mark, column.by_mark[mark]
        if not given and not own and (semicolons or mark == "comma" or "," in text):
            notes.append(f"{quoted(text)} in column “{column.name}” was read as {number.value(mark):.15g}.")
    return notes, given or " and ".join(sorted(in_file, reverse=True)) or "point"


class DateCells:
    """The texts of a date column under each order. `values` holds them once they are settled."""

    def __init__(self, name: str, texts: list[str], batches: Iterable[list[str]]) -> None:
        self.name, self.texts = name, texts
        self.by_order = {order: np.full(len(texts), np.nan) for order in DATE_ORDERS}
        self.values = np.full(len(texts), np.nan)
        start = 0
        for batch in batches:
            for order, moments in parse_dates(batch).items():
                (self.values if order == ANY_ORDER else self.by_order[order])[start : start + len(batch)] = moments
            start += len(batch)
        self.readable = {order: ~np.isnan(values) for order, values in self.by_order.items()}
        self.open = np.flatnonzero(np.any(list(self.readable.values()), axis=0))

    def possible_orders(self) -> list[str]:
        """The orders that read every date, less those that nobody writes with these marks."""
        if not len(self.open):
            return []
        orders = [order for order, readable in self.readable.items() if readable[self.open].all()]
        date = self.texts[self.open[0]].split()[0]
        if "." in date and "dmy" in orders:
            return ["dmy"]
        return [order for order in orders if order != "ymd" or "-" in date] or orders

    def question(self, orders: list[str]) -> Ambiguous | None:
        """What to ask, unless these orders all give the same dates."""
        readings = np.array([self.by_order[order][self.open] for order in orders])
        differing = np.flatnonzero((readings != readings[0]).any(axis=0))
        if not len(differing):
            return None
        first = differing[0]
        choices = {order: _day(reading[first]) for order, reading in zip(orders, readings, strict=True)}
        text = quoted(self.texts[self.open[first]])
        cause = f"{text} in column “{self.name}” can mean {' or '.join(choices.values())}"
        if np.isnan(readings).any():
            cause = f"No one order of day and month fits every date in column “{self.name}”, such as {text}"
        return Ambiguous(cause, "date_order", {o: f"{DATE_ORDERS[o]}: {day}" for o, day in choices.items()})


def settle_dates(columns: Sequence[DateCells], given: str | None) -> tuple[list[str], str]:
    """Give each column its values. Returns notes, and the order that was used."""
    possible = [column.possible_orders() for column in columns]
    in_file = {orders[0] for orders in possible if len(orders) == 1}
    notes, used = [], ""
    for column, orders in zip(columns, possible, strict=True):
        if not len(column.open):
            continue
        orders = [given] if given else [order for order in orders if order in in_file] or orders or ["dmy", "mdy"]
        if len(orders) > 1 and (question := column.question(orders)):
            raise question
        used = orders[0]
        column.values[column.open] = column.by_order[used][column.open]
        if not given:
            notes.append(f"Dates in column “{column.name}” were read {DATE_ORDERS[used].lower()}.")
    return notes, used


def _day(seconds: float) -> str:
    if np.isnan(seconds):
        return "no date"
    moment = EPOCH + timedelta(seconds=float(seconds))
    return f"{moment.day} {moment:%B %Y}"
