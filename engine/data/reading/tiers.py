"""Names that are spread over several rows."""

from collections.abc import Sequence
from typing import NamedTuple

from svr_lab.engine.data.reading.cells import VALUES, Look
from svr_lab.engine.data.reading.header_rows import (
    MOST_HEADER_ROWS,
    aligned_cells,
    is_blank_or_rule,
    starts_with_row_names,
)
from svr_lab.engine.data.reading.records import Record, Splitter
from svr_lab.engine.data.reading.shape import Shape
from svr_lab.engine.data.reading.units import is_units_row


class Tiers(NamedTuple):
    """The records from `top` up to `end` give these names."""

    top: int
    end: int
    names: list[str]


def find_tiers(records: list[Record], start: int, shape: Shape, splitter: Splitter) -> Tiers | None:
    """Above the first row of data, at `start`, if the lowest row of names leaves gaps or repeats itself."""
    # A column's first cell may stand for the rows below, so that most rows leave it empty.
    used = sorted({*shape.used, *(column for column, cell in enumerate(shape.rows[0].cells) if cell)})

    def distinct(cells: list[str]) -> int:
        return len({cells[column] for column in used if column < len(cells)} - {""})

    top = start
    while top and start - top < MOST_HEADER_ROWS and _is_tier(records[top - 1], shape):
        top -= 1
    while top < start and records[top].filled == 1 and records[top].cells[used[0]]:  # a title
        top += 1
    end = start - 1 if start - top > 1 and _holds_units(records[start - 1]) else start
    tiers = [aligned_cells(record, shape, splitter) for record in records[top:end]]
    if len(tiers) < 2 or distinct(tiers[-1]) == len(used):
        return None
    names = joined_names(tiers, max(shape.width, *map(len, tiers)))
    gaps = [column for column in used if not "".join(tiers[-1][column : column + 1])]
    only_lacks_row_names = gaps == [0] and distinct(tiers[-1]) + 1 == len(used)
    if distinct(names) < len(used) - (not names[used[0]]):
        return None
    if only_lacks_row_names and starts_with_row_names(shape, counted=True):
        return None
    if not gaps and distinct(tiers[0]) == len(used):  # names over what the columns have in common
        return None
    return Tiers(top, end, names)


def _is_tier(record: Record, shape: Shape) -> bool:
    is_setting = any(cell.endswith(":") or " = " in cell or ": " in cell for cell in record.cells)
    within = record.extent <= shape.width and len(record.cells) > shape.used[-1] - 1
    return within and not (is_setting or record.commented or is_blank_or_rule(record) or _has_values(record))


def _has_values(record: Record) -> bool:
    """Whether it holds numbers or dates, other than years or counts that stand over a group of columns."""
    values = [cell for cell, look in zip(record.cells, record.looks, strict=True) if look in VALUES]
    labels_groups = len(values) > 1 and Look.EMPTY in record.looks and all(map(str.isdigit, values))
    return Look.DATE in record.looks or (Look.NUMBER in record.looks and not labels_groups)


def _holds_units(record: Record) -> bool:
    """Whether this is a row of units, and not of names such as “min” and “max”."""
    return is_units_row(record) and not {"max", "out"} & set(record.cells)


def joined_names(tiers: Sequence[Sequence[str]], width: int) -> list[str]:
    """Each column's words from the top down. A word also covers the empty cells to its right, as a merged
    cell does, if there are words below them and no word above divides them from it.
    """
    rows = [[*tier, *[""] * (width - len(tier))] for tier in tiers]
    words: list[list[str]] = [[] for _ in range(width)]
    starts_group = [False] * width
    for depth, row in enumerate(rows):
        word = ""
        for column in range(width):
            has_words_below = any(lower[column] for lower in rows[depth + 1 :])
            word = row[column] or (word if has_words_below and not starts_group[column] else "")
            starts_group[column] |= bool(row[column])
            if word and word not in words[column][-1:]:
                words[column].append(word)
    return [" ".join(name) for name in words]
