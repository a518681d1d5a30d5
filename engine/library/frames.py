"""Arrays and data frames as the engine's columns. Text is read by the same rules as a file's cells."""

from __future__ import annotations

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from datetime import timedelta
from decimal import Decimal
from numbers import Real
from typing import Any

import narwhals.stable.v2 as nw
import numpy as np
from scipy import sparse
from sklearn.base import BaseEstimator
from sklearn.utils import check_array

from svr_lab.engine.data.dataset import MAX_INPUTS
from svr_lab.engine.data.reading.columns import finish_columns, tidy
from svr_lab.engine.data.reading.grid import RawColumn, Texts
from svr_lab.engine.data.reading.options import Ambiguous, ReadOptions
from svr_lab.engine.data.table import Column, ColumnKind, Heading
from svr_lab.engine.errors import Refusal
from svr_lab.engine.library.forms import MOST_CELLS_MADE_DENSE
from svr_lab.engine.progress import Progress

# How Python, NumPy and pandas print their marks for no value.
_NO_VALUE = frozenset(("None", "nan", "NaN", "NaT", "<NA>"))
_CELLS_TO_JUDGE = 100
_TRUTHS = {"true": 1.0, "false": 0.0}


@dataclass(frozen=True, eq=False)
class Frame:
    """`columns` are arrays or a data frame's series. There are `names` only if every column is named by a text."""

    columns: Sequence[Any]
    names: tuple[str, ...] | None
    rows: int

    @staticmethod
    def of(X: Any, estimator: BaseEstimator, least_rows: int) -> Frame:
        if isinstance(frame := nw.from_native(X, eager_only=True, pass_through=True), nw.DataFrame):
            check_array(np.broadcast_to(0.0, frame.shape), ensure_min_samples=least_rows, estimator=estimator)
            named = all(isinstance(name, str) for name in frame.columns)
            return Frame(list(frame.iter_columns()), tuple(frame.columns) if named else None, len(frame))
        checks = {"dtype": None, "accept_sparse": "csr", "ensure_all_finite": False, "ensure_min_samples": least_rows}
        x = check_array(X, estimator=estimator, input_name="X", **checks)
        if sparse.issparse(x):
            if x.shape[1] > MAX_INPUTS or x.shape[0] * x.shape[1] > MOST_CELLS_MADE_DENSE:
                raise ValueError(f"A sparse X of shape {x.shape} is too large for AutoSVR to make dense, so use SVR.")
            x = x.toarray()
        return Frame(list(x.T), None, len(x))


def as_column(cells: Any, heading: Heading, known: Heading | None = None) -> tuple[Column, list[str]]:
    """With notes on its reading. It gets the kind of `known` and starts with its levels, where the cells allow that."""
    values, is_category = _unwrapped(cells)
    kind = _evident_kind(values)
    if known is None and is_category:
        known = replace(heading, kind="category")
    if known and known.kind == "category":
        return _categories(values, heading, known)
    if kind is None:
        return _read(_texts(values), heading, known)
    if values.dtype.kind in "Mm":
        numbers = (values - (np.datetime64(0, "s") if kind == "date" else 0)) / np.timedelta64(1, "s")
    else:
        numbers = values.astype(float)
    return Column(replace(heading, kind=known.kind if known and np.isnan(numbers).all() else kind), numbers), []


def may_be_clock(cells: Any) -> bool:
    """Whether the first cells are durations, or are written like times of day."""
    values = _unwrapped(cells[:_CELLS_TO_JUDGE])[0]
    return values.dtype.kind == "m" or (values.dtype.kind in "OUS" and any(":" in str(cell) for cell in values))


def _unwrapped(cells: Any) -> tuple[np.ndarray, bool]:
    """The cells as an array, and whether their type says that they are categories."""
    if not isinstance(cells, nw.Series):
        return cells, False
    if cells.dtype.is_numeric():
        return cells.cast(nw.Float64).to_numpy(), False
    if cells.dtype in (nw.Datetime, nw.Duration):
        return cells.to_numpy(), False
    return np.fromiter(cells.to_list(), object, len(cells)), cells.dtype in (nw.Categorical, nw.Enum, nw.Boolean)


def _evident_kind(values: np.ndarray) -> ColumnKind | None:
    if values.dtype.kind == "O":
        types = set(map(type, values)) - {type(None)}
        return "number" if all(issubclass(each, Real | Decimal) and each is not bool for each in types) else None
    return "date" if values.dtype.kind == "M" else "number" if values.dtype.kind in "biufm" else None


def _texts(values: np.ndarray) -> list[str]:
    cells = list(values)
    try:
        spelt = {cell: _text(cell) for cell in set(cells)}
    except TypeError:
        raise TypeError("Each cell of the argument must be a string, a date, a truth value or a number.") from None
    return [spelt[cell] for cell in cells]


def _text(cell: Any) -> str:
    if isinstance(cell, complex | np.complexfloating):
        raise ValueError("Complex data not supported.")
    if isinstance(cell, str | bytes):
        return cell if isinstance(cell, str) else cell.decode(errors="replace")
    text = str(cell.total_seconds() if isinstance(cell, timedelta) else cell)
    return "" if text in _NO_VALUE else text.removesuffix(".0")


def _categories(values: np.ndarray, heading: Heading, known: Heading) -> tuple[Column, list[str]]:
    """A number finds its level however that was spelt, since gaps turn 1 and True into 1.0."""
    texts, by_value = _texts(values), {_value(level): level for level in known.levels}
    levels = {text: tidy(text) for text in dict.fromkeys(texts)}
    if not any(isinstance(cell, str) for cell in values):
        levels = {text: by_value.get(_value(text), text) for text in levels}
    if not known.levels:  # listed beforehand, a level such as “None” isn't taken for an empty cell
        known = replace(known, levels=tuple(dict.fromkeys(filter(None, levels.values()))))
    return _read([levels[text] for text in texts], heading, known)


def _value(text: str) -> float | str:
    with suppress(ValueError):
        return float(text)
    return _TRUTHS.get(text.lower(), text)


def _read(texts: list[str], heading: Heading, known: Heading | None) -> tuple[Column, list[str]]:
    raw = RawColumn(np.full(len(texts), np.nan), plain=False)
    raw.add_texts(0, Texts.of([row for row, text in enumerate(texts) if text], texts))
    try:
        fixed = {heading.name: known} if known else {}
        columns, notes, _ = finish_columns([raw], [heading], fixed, ReadOptions(), Progress())
    except Ambiguous as doubt:
        raise Refusal(f"{doubt.cause}, so convert that column to numbers or dates first.") from None
    return columns[0], notes
