"""Repeated measurements that lie side by side, such as OD 1, OD 2 and OD 3."""

import re
from collections.abc import Sequence

import numpy as np

from svr_lab.engine.data.column_names import is_label, is_summary
from svr_lab.engine.data.table import UNNAMED, Column, Table
from svr_lab.engine.wording import listed

# A name, the number or letter that tells it from its fellows, and a unit.
_NUMBERED = re.compile(
    r"(?P<stem>.*?)(?:[ _.#-]*\(?(?P<number>[0-9]{1,2})\)?|[ _.-]\(?(?P<letter>[A-Ha-h])\)?)?"
    r"(?P<unit> *(?:\([^()0-9][^()]*\)|\[[^\[\]]*\]))?"
)
_WORD_FOR_A_REPEAT = re.compile(r"[ _.-]+(rep|replicate|repeat|run|trial|no)$", re.IGNORECASE)
_MOST_REPLICATES = 24
_ROWS_TO_JUDGE = 2_000
_FEWEST_ROWS = 3
_MOST_SCATTER = 0.6
_SLIGHT_SHIFT = 0.1
_NAMES_SHOWN = 4

Group = list[Column]


def find_replicates(table: Table) -> list[Group]:
    """The groups of columns that are named alike and agree in each row, if the table ends with one."""
    groups = [group for group in named_alike(table) if _agree(group)]
    if not groups:
        return []
    grouped = {column.name for group in groups for column in group}
    # With a measurement after them, they are more likely the channels that predict it.
    measured = [column for column in table.columns if not column.heading.derivation]
    last = next((column for column in reversed(measured) if _is_measurement(column)), None)
    return groups if last and last.name in grouped and len(grouped) < len(measured) else []


def replicates_note(group: Group) -> str:
    return f"{names_of(group)} look like replicates, which can be stacked in one column."


def common_name(group: Group) -> str:
    stem, _, unit = _parts(group[0].name)
    return _WORD_FOR_A_REPEAT.sub("", stem) + unit


def _parts(name: str) -> tuple[str, int, str]:
    """The stem, the place among its fellows from 1, and the unit. A name without a number is the first."""
    parts = _NUMBERED.fullmatch(name)
    if not parts:
        return name, 1, ""
    place = int(parts["number"] or 1) if not parts["letter"] else ord(parts["letter"].lower()) - ord("a") + 1
    return parts["stem"], place, parts["unit"] or ""


def named_alike(table: Table) -> list[Group]:
    found: dict[tuple[str, str, str], list[tuple[int, Column]]] = {}
    for column in table.columns:
        stem, place, unit = _parts(column.name)
        if (
            stem
            and column.heading.kind == "number"
            and not (UNNAMED.fullmatch(column.name) or column.heading.derivation)
        ):
            found.setdefault((stem, unit, column.heading.unit), []).append((place, column))
    return [
        [column for _, column in members]
        for members in found.values()
        if 1 < len(members) <= _MOST_REPLICATES and [place for place, _ in members] == list(range(1, len(members) + 1))
    ]


def _agree(group: Group) -> bool:
    """Whether the columns differ only by scatter, which is less than the differences between rows."""
    step = len(group[0].values) // _ROWS_TO_JUDGE + 1
    cells = np.column_stack([column.values[::step] for column in group])
    cells = cells[np.isfinite(cells).all(axis=1)]
    if (
        len(cells) < _FEWEST_ROWS
        or np.array_equal(cells[1:, 0], cells[:-1, 1])
        or np.array_equal(cells[:-1, 0], cells[1:, 1])
    ):
        return False  # too few, or one series at several lags
    with np.errstate(all="ignore"):
        apart = cells - cells.mean(axis=1, keepdims=True)
        spread, scatter = cells.std(), np.sqrt(cells.var(axis=1, ddof=1).mean())
        by_chance = 4 * apart.std(axis=0, ddof=1) / np.sqrt(len(cells))
        unshifted = np.abs(apart.mean(axis=0)) <= np.maximum(by_chance, _SLIGHT_SHIFT * spread)
        return bool(scatter < _MOST_SCATTER * spread and unshifted.all())


def _is_measurement(column: Column) -> bool:
    varies = np.fmin.reduce(column.values, initial=np.inf) < np.fmax.reduce(column.values, initial=-np.inf)
    return column.heading.kind == "number" and varies and not (is_summary(column.name) or is_label(column.name))


def names_of(group: Sequence[Column]) -> str:
    return listed([f"“{column.name}”" for column in group], _NAMES_SHOWN)
