"""Whether one row holds names, and which of its cells stands over which column."""

import re
from collections.abc import Iterable

from svr_lab.engine.data.reading.cells import Look, comment_mark
from svr_lab.engine.data.reading.listed_names import listed_names
from svr_lab.engine.data.reading.options import ReadOptions
from svr_lab.engine.data.reading.records import Record, Splitter
from svr_lab.engine.data.reading.shape import Shape

MOST_HEADER_ROWS = 4
# Between separators, “% fat” and “# of cells” are names.
_HEADER_MARK = re.compile(r"^(?:#+(?! of )|//)\s*")
_WORD_WITH_UNIT = re.compile(r"\S+(?:\s+(?:\([^()]*\)|\[[^\[\]]*\]|/\s+\S+))?")


def header_cells(record: Record, shape: Shape, splitter: Splitter) -> list[str] | None:
    """One name for each column, if this row has names over the table's values."""
    cells = aligned_cells(record, shape, splitter)
    introduces = 0 not in shape.used and record.filled > len(shape.used) > 1
    is_setting = (cells[0].endswith(":") and not cells[-1].endswith(":") and not introduces) or " = " in cells[0]
    is_setting |= record.filled == 2 and record.looks[:2] == [Look.TEXT, Look.DATE]
    if (
        not {Look.TEXT, Look.QUANTITY} & set(record.looks)
        or is_setting
        or is_blank_or_rule(record)
        or (record.commented and len(cells) != shape.width)
    ):
        return None
    if not splitter.keeps_places and (len(cells) != shape.width or any(cell.endswith(":") for cell in cells)):
        return None
    row = Record(record.line, record.text, cells)
    named = [column for column in shape.used if column < len(cells) and cells[column]]
    enough = 2 * len(named) > len(shape.used) or (named and named == shape.used[1:])
    return cells if enough and not shape.values_in(row) and (shape.misfits(row) or not shape.value_looks) else None


def known_names_in(record: Record, known: set[str]) -> int:
    """How many of a model's column names the row holds. One name beside a value is only a setting."""
    found = len(known.intersection(record.cells))
    return found if found > 1 or (found and not record.values) else 0


def names_to_seek(options: ReadOptions, lines: Iterable[str]) -> set[str]:
    """A model's column names, unless they are in a list, whose lines would be taken for the header."""
    known = {heading.name for heading in options.known}
    return set() if known and known <= set(listed_names(lines)) else known


def is_blank_or_rule(record: Record) -> bool:
    dashes = len(record.cells) > 1 and set(record.cells) <= {"", "-"}
    return not record.filled or dashes or re.fullmatch(r"[\s|+:,;]*(?:[-=_]{3}[-=_\s|+:,;]*)", record.text) is not None


def aligned_cells(record: Record, shape: Shape, splitter: Splitter) -> list[str]:
    """The row's cells over their columns, without a comment mark or a word that only introduces them."""
    if splitter.separator != "space" or (splitter.cuts and all(record.cells)):
        cells = [_HEADER_MARK.sub("", record.cells[0]) or record.cells[0], *record.cells[1:]]
    else:
        text = record.text.strip()
        text = text.removeprefix(comment_mark(text))
        text = text.replace(", ", "  ") if text.count(", ") == shape.width - 1 else text
        splits = (
            next(Splitter("space").records([text], 0)).cells,
            re.split(r"\s{2,}|\t", text),
            _WORD_WITH_UNIT.findall(text),
            re.sub(r"^\S+:\s", "", text).split(),
        )
        cells = next(
            (split for split in splits if len(split) == shape.width), record.cells if splitter.cuts else splits[0]
        )
    # R leaves the column of row names out of its header.
    over_row_names = len(cells) == shape.width - 1 and (splitter.separator != "comma" or record.text.startswith('"'))
    return ["", *cells] if over_row_names and starts_with_row_names(shape) else cells


def starts_with_row_names(shape: Shape, counted: bool = False) -> bool:
    firsts = [row.cells[0] for row in shape.rows]
    if shape.width < 3 or shape.width - 1 not in shape.used or len(set(firsts)) < len(firsts):
        return False
    counts = ([str(start + row) for row in range(len(firsts))] for start in (0, 1))
    return (0 not in shape.value_looks and not counted) or firsts in counts
