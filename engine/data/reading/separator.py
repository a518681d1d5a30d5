"""Choosing how lines are split: the way that gives the most regular rows of values."""

import re
from collections.abc import Iterator
from itertools import groupby, pairwise

import numpy as np

from engine.data.reading.cells import VALUES
from engine.data.reading.header import header_cells
from engine.data.reading.limits import MAX_COLUMNS
from engine.data.reading.options import SEPARATORS
from engine.data.reading.records import WORD, Splitter
from engine.data.reading.shape import find_shape
from engine.progress import Progress

# Commas and spaces also occur inside cells, so they need more evidence than the others.
_PREFERENCE = {"tab": 0.3, "semicolon": 0.25, "bar": 0.2, "comma": 0.1, "space": 0.06, None: 0.05}
_HEADER_BONUS = 0.5
_ALIGNED_PENALTY = 0.02
_DECLARED = re.compile(r'"?sep=(.)"?\s*', re.IGNORECASE)


def choose_splitter(lines: list[str], separator: str | None, progress: Progress) -> Splitter:
    if separator is None and lines and (declared := _DECLARED.fullmatch(lines[0])):
        separator = next((name for name, mark in SEPARATORS.items() if mark == declared[1]), None)
    candidates = list(_candidates(lines, separator))
    if len(candidates) == 1:
        return candidates[0]
    return max(candidates, key=lambda splitter: _score(splitter, lines, progress))


def _candidates(lines: list[str], separator: str | None) -> Iterator[Splitter]:
    present = [name for name, mark in SEPARATORS.items() if any(mark in line for line in lines)]
    for name in [separator] if separator else [*present, None]:
        yield Splitter(name)
        if name == "space" and (cuts := _gutters(lines)):
            yield Splitter(name, cuts)


def _score(splitter: Splitter, lines: list[str], progress: Progress) -> float:
    progress.check()
    records = list(splitter.records(lines, 1))
    shape = find_shape(records)
    if shape is None or (splitter.separator and shape.width == 1):
        return -1.0
    score = _PREFERENCE[splitter.separator] - _ALIGNED_PENALTY * bool(splitter.cuts)
    if not shape.value_looks:
        return 0.0 if splitter.separator == "space" else score * len(shape.rows) / len(records) / len(records)
    rows = [record for record in records if len(record.cells) == shape.width and shape.values_in(record)]
    sizes = [(len(cell), look in VALUES) for row in rows for cell, look in zip(row.cells, row.looks, strict=True)]
    score += sum(size for size, is_value in sizes if is_value) / sum(size for size, _ in sizes)
    above = [record for record in records if record.line < shape.rows[0].line and record.filled][-3:]
    if any(header_cells(record, shape, splitter) for record in above):
        score += _HEADER_BONUS
    # Rows that only lack their last cells are no evidence against a separator.
    short = sum(
        1 < len(row.cells) < shape.width and row.line > rows[0].line and not shape.misfits(row) for row in records
    )
    return score * (len(rows) + 0.5 * short * splitter.keeps_places) / len(records)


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
    edges = np.flatnonzero(np.diff(inked, prepend=False)).reshape(-1, 2)
    return tuple(float(left[1] + right[0]) / 2 for left, right in pairwise(edges))
