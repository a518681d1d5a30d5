"""Choosing how lines are split: the way that gives the most regular rows of values."""

import re
from collections import Counter
from collections.abc import Iterator
from itertools import groupby, pairwise

import numpy as np

from svr_lab.engine.arrays import stretches
from svr_lab.engine.data.reading.cells import VALUES, Look
from svr_lab.engine.data.reading.header_rows import header_cells, known_names_in, names_to_seek
from svr_lab.engine.data.reading.limits import MAX_COLUMNS
from svr_lab.engine.data.reading.numbers import parse_number
from svr_lab.engine.data.reading.options import SEPARATORS, ReadOptions
from svr_lab.engine.data.reading.records import WORD, Record, Splitter, unwrapped
from svr_lab.engine.data.reading.shape import Shape, find_shape
from svr_lab.engine.progress import Progress

# Commas and spaces also occur inside cells, so they need more evidence than the others.
_PREFERENCE = {"tab": 0.3, "semicolon": 0.25, "bar": 0.2, "comma": 0.1, "space": 0.06, None: 0.05}
_HEADER_BONUS = 0.5
_LAST_RESORT = 1e-6
_ALIGNED_PENALTY = 0.02
_QUIRK_BONUS = {None: 0.0, "runs": -0.02, "wrapped": -0.02, "spaced": 0.02}
_COMMAS_TWICE = re.compile(r"\d,\d+, +[-\d]|\d, +-?\d+,\d")
# Spaces cut any sentence into words, so values among words count for less.
_WORDS_DISCOUNT = 0.4
_SEPARATOR_IN_NAME = re.compile(r"[\t;|]|,\S")
_DECLARED = re.compile(r'"?sep=(.)"?\s*', re.IGNORECASE)


def choose_splitter(lines: list[str], options: ReadOptions, progress: Progress) -> Splitter:
    separator = options.separator
    if separator is None and lines and (declared := _DECLARED.fullmatch(lines[0])):
        separator = next((name for name, mark in SEPARATORS.items() if mark == declared[1]), None)
    known = names_to_seek(options, lines)

    def merit(splitter: Splitter) -> tuple[int, float]:
        progress.check()
        records = list(splitter.records(lines, 1))
        names = max((known_names_in(record, known) for record in records), default=0)
        return names, _score(splitter, records)

    candidates = list(_candidates(lines, separator))
    return candidates[0] if len(candidates) == 1 else max(candidates, key=merit)


def _candidates(lines: list[str], separator: str | None) -> Iterator[Splitter]:
    present = [name for name, mark in SEPARATORS.items() if any(mark in line for line in lines)]
    for name in [separator] if separator else [*present, None]:
        yield Splitter(name)
        if name == "space" and (cuts := _gutters(lines)):
            yield Splitter(name, cuts)
        # A separator that was given is taken at its word.
        if name and not separator:
            yield from _with_quirks(name, lines)


def _with_quirks(name: str, lines: list[str]) -> Iterator[Splitter]:
    if name == "tab" and any("\t\t" in line for line in lines):
        yield Splitter(name, quirk="runs")
    if name == "comma" and 2 * sum(map(bool, map(_COMMAS_TWICE.search, lines))) > len(lines):
        yield Splitter(name, quirk="spaced")
    insides = [inside for line in lines if (inside := unwrapped(line)) != line and not parse_number(inside)]
    if 2 * len(insides) > len(lines):
        yield Splitter(name, quirk="wrapped")


def _score(splitter: Splitter, records: list[Record]) -> float:
    shape = find_shape(records)
    if shape is None or (splitter.separator and shape.width == 1):
        return -1.0
    score = _PREFERENCE[splitter.separator] - _ALIGNED_PENALTY * bool(splitter.cuts) + _QUIRK_BONUS[splitter.quirk]
    spaced = splitter.separator == "space"
    if not shape.value_looks:
        # Any splitting that finds values is to come before those that find none.
        return 0.0 if spaced else _LAST_RESORT * score * len(shape.rows) / len(records)
    rows = [record for record in records if len(record.cells) == shape.width and shape.values_in(record)]
    score += _share_of_values(rows) * (_WORDS_DISCOUNT if spaced and len(shape.used) > len(shape.value_looks) else 1)
    above = [record for record in records if record.line < shape.rows[0].line and record.filled][-3:]
    headed = any(_is_header(record, shape, splitter) for record in (*above, shape.rows[0]))
    if splitter.separator is None and any("," in row.text for row in rows):
        broken = any("," in record.text and not record.values for record in records if _is_among(record, rows))
        if broken or not headed or ": " in "".join(record.text for record in above[-1:]):
            return _LAST_RESORT  # “1,5” with nothing to say that it is one number
    score += _HEADER_BONUS * headed
    # Rows that only lack their last cells are little evidence against a separator.
    later = (record for record in records if record.line > rows[0].line and splitter.keeps_places)
    short = sum(1 < len(record.cells) < shape.width and not shape.misfits(record) for record in later)
    return score * (len(rows) + 0.5 * short) / len(records)


def _is_among(record: Record, rows: list[Record]) -> bool:
    return rows[0].line <= record.line <= rows[-1].line and not record.commented


def _share_of_values(rows: list[Record]) -> float:
    """The share of the rows' characters that are in numbers and dates."""
    sizes: Counter[Look] = Counter()
    for row in rows:
        for cell, look in zip(row.cells, row.looks, strict=True):
            sizes[look] += len(cell)
    in_values = sum(sizes[look] for look in VALUES)
    return in_values / (in_values + sizes[Look.TEXT])


def _is_header(record: Record, shape: Shape, splitter: Splitter) -> bool:
    unsplit = splitter.separator is None and _SEPARATOR_IN_NAME.search(record.text)
    displaced = record.extent > shape.width and "" in record.cells[1 : shape.width]
    names = None if unsplit or displaced else header_cells(record, shape, splitter)
    # Remarks after a few aligned rows make no column.
    return names is not None and not (splitter.cuts and not names[-1])


def _gutters(lines: list[str]) -> tuple[float, ...]:
    """The positions between the columns of aligned text, if its rows differ in their number of words."""
    records = Splitter("space").records(lines, 1)
    runs = [list(run) for has_values, run in groupby(records, lambda record: record.values > 0) if has_values]
    run = max(runs, key=len, default=[])
    widths = {len(record.cells) for record in run}
    if len(widths) < 2 or max(widths) > MAX_COLUMNS or any("\t" in record.text for record in run):
        return ()
    if not any("  " in record.text for record in run):
        return ()
    inked = np.zeros(max(len(record.text) for record in run) + 1, bool)
    for record in run:
        for word in WORD.finditer(record.text):
            inked[word.start() : word.end()] = True
    edges = stretches(inked)
    return tuple(float(left[1] + right[0]) / 2 for left, right in pairwise(edges))
