"""Why a guess passes over a column. Each function gives the reason in words, or "" if there is none."""

import numpy as np

from svr_lab.engine.arrays import Floats
from svr_lab.engine.data import column_names as named
from svr_lab.engine.data.moments import joined_into
from svr_lab.engine.data.table import ROW_WEIGHTS, UNNAMED, Column, Table

EMPTY, MOSTLY_EMPTY, CONSTANT, ROW_LABELS = "empty", "mostly empty", "constant", "row labels"
TEXT_LABELS, GAPS = "a different text in most rows", "text that many rows lack"
_FEWEST_LABELS = 10
_SHARE_OF_LABELS = 0.75
# An empty category is a level, but text that so many rows lack is a remark, which may give the target away.
_MOST_GAPS = 0.4
_RARE_STEPS = 0.1
_FEWEST_IN_A_LOG = 20
_FEW_VALUES = 5
_JITTER = 0.002
_SLIGHT_DRIFT = 0.05
_ROWS_TO_JUDGE = 20_000


def flaws_of(table: Table) -> dict[str, str]:
    """What makes each column neither a target nor an input."""
    flaws = {column.name: _flaw(column) for column in table.columns}
    flaws |= {part: f"joined in {whole}" for part, whole in joined_into(table.columns).items() if not flaws[whole]}
    spreads = {c.name: of for c in table.columns if (of := named.spread_of(c.name)) is not None}
    spelled = {named.words(name): name for name in table.names if name not in spreads} if spreads else {}
    for before, column in zip(table.columns, table.columns[1:], strict=False):
        of = spreads.get(column.name)
        follows = of is not None and before is not table.columns[0] and named.words(before.name).startswith(of)
        owner = spelled.get(of or "") or (before.name if follows else "")
        if owner and column.heading.kind == "number" and not (column.values < 0).any():
            flaws[column.name] = flaws[column.name] or f"the uncertainty of {owner}"
        if column.name == ROW_WEIGHTS:
            flaws[column.name] = "the rows' weights"
    numeric = [column for column in table.columns if column.heading.kind == "number" and not flaws[column.name]]
    categories = [column for column in table.columns if column.heading.kind == "category" and not flaws[column.name]]
    return flaws | _plate_labels(categories, numeric)


def _plate_labels(categories: list[Column], numeric: list[Column]) -> dict[str, str]:
    """On a plate, the unknowns have names and a type too, but no value of the input."""
    if not categories or not numeric:
        return {}
    *inputs, target = (column.values[:_ROWS_TO_JUDGE] for column in numeric)
    empty = np.isnan(np.reshape(inputs, (len(inputs), len(target))))
    complete = ~np.isnan(target) & ~empty.any(axis=0)
    fitted = complete | (~np.isnan(target) & ~empty.all(axis=0))
    without_blanks = fitted & (inputs[0] != 0) if len(inputs) == 1 else fitted
    flaws = {}
    for column in categories if complete.any() else ():
        codes = column.values[:_ROWS_TO_JUDGE]
        twins = (o.name for o, x in zip(numeric, inputs, strict=False) if _pair_off(codes[complete], x[complete]))
        if named.is_label(column.name) and (twin := next(twins, None)):
            flaws[column.name] = f"labels for the values of {twin}"
        elif _FEW_VALUES <= fitted.sum() < len(fitted) and len(np.unique(codes[without_blanks])) == 1:
            flaws[column.name] = "the kind of each row, such as blank, standard or unknown"
    return flaws


def _pair_off(first: Floats, second: Floats) -> bool:
    """Whether each value of one goes with just one value of the other."""
    return len(np.unique(first)) == len(np.unique(second)) == np.unique([first, second], axis=1).shape[1]


def _flaw(column: Column) -> str:
    present = column.values[~np.isnan(column.values)]
    if not len(present):
        return EMPTY
    if 2 * len(present) < len(column.values):
        return MOSTLY_EMPTY
    if present.min() == present.max():
        return CONSTANT
    if column.heading.kind == "category":
        if len(present) >= _FEWEST_LABELS and len(column.heading.levels) >= _SHARE_OF_LABELS * len(present):
            return TEXT_LABELS
        allowed = 0 if named.is_remark(column.name) else max(_MOST_GAPS * len(column.values), 1)
        return GAPS if len(column.values) - len(present) > allowed else ""
    if column.heading.kind != "number" or not _are_whole(present[:100]) or not _are_whole(present):
        return ""
    if UNNAMED.fullmatch(column.name):
        return ROW_LABELS if (present[1:] == present[:-1] + 1).all() else ""
    is_label = named.is_label(column.name) or named.is_label(column.heading.unit)
    if is_label and ((present[1:] > present[:-1]).all() or _numbers_the_rows(present)):
        return ROW_LABELS
    if named.is_identifier(column.name) and len(some := present[:_ROWS_TO_JUDGE]) >= _FEWEST_LABELS:
        return ROW_LABELS if len(np.unique(some)) >= _SHARE_OF_LABELS * len(some) else ""
    return ""


def ranks_the_target(column: Column, target: Column) -> str:
    """A count in a file that is sorted by the target gives the answer away, whatever it is called."""
    if column.heading.kind != "number" or column.heading.unit or named.is_axis(column.name):
        return ""
    if len(column.values) < _FEWEST_IN_A_LOG or not _numbers_the_rows(column.values):
        return ""
    ordered = target.values[np.argsort(column.values)]
    return "a count in the order of the target" if _is_monotone(ordered[~np.isnan(ordered)]) else ""


def is_log(table: Table) -> bool:
    """Whether the rows follow a clock or a ramp."""
    clocks = [c for c in table.columns if c.heading.kind == "date" or c.heading.unit or named.is_axis(c.name)]
    clocks += [column for column in table.columns[:1] if UNNAMED.fullmatch(column.name)]
    return len(table) >= _FEWEST_IN_A_LOG and any(_is_clock(column.values) for column in clocks)


def no_measurement(column: Column, in_log: bool) -> str:
    """What makes a column a poor target, although it may be a good input."""
    present = column.values[np.isfinite(column.values)]
    if len(present) < 2:
        return ""
    if named.is_state(column.name):
        return "a setting or a state"
    if named.is_calendar(column.name) and _are_whole(present):
        return "a counter"
    if len(present) < _FEWEST_IN_A_LOG:
        return ""
    with np.errstate(all="ignore"):
        steps = np.diff(present)
        if _numbers_the_rows(present) and not UNNAMED.fullmatch(column.name):
            return "a counter"
        if not in_log:
            return ""
        if named.is_axis(column.name) and _is_clock(present):
            return "a clock"
        if present[0] in (0, 1) and np.isin(steps, (0, 1)).all() and steps.mean() < _RARE_STEPS and present[-1] > 1:
            return "a counter"
        steady = np.ptp(present) < _SLIGHT_DRIFT * abs(present.mean())
        if not steady or _is_monotone(present):
            return ""
        jitters = steps.std() > present.std() and present.std() < _JITTER * abs(present.mean())
        is_held = jitters or "flow" in named.words(column.name) or len(np.unique(present)) <= _FEW_VALUES
        return "nearly constant" if is_held else ""


def _are_whole(values: Floats) -> bool:
    return bool((values == np.round(values)).all())


def _numbers_the_rows(values: Floats) -> bool:
    """Whether they are 1 to n or 0 to n − 1, in any order."""
    low, high = values.min(), values.max()
    return low in (0, 1) and high - low + 1 == len(values) and np.array_equal(np.sort(values), np.arange(low, high + 1))


def _is_monotone(values: Floats) -> bool:
    return bool((values[1:] >= values[:-1]).all() or (values[1:] <= values[:-1]).all())


def _is_clock(values: Floats) -> bool:
    return bool((values[1:] >= values[:-1]).all() and 2 * np.count_nonzero(values[1:] > values[:-1]) > len(values))
